// A bare storage, with the few edits that its tests share.
#pragma once

#include <algorithm>

#include "kith/core/detail/storage.hpp"

namespace kith::detail {

struct StorageFixture {
    Index create() {
        storage.make_room(storage.root());
        const Index entity = storage.entities.allocate();
        storage.place(entity, storage.root());
        return entity;
    }
    IdRecord& create_id(const Layout& layout = {}) {
        IdRecord& record = storage.ensure_id(create());
        storage.configure(record, layout);
        return record;
    }
    [[nodiscard]] std::size_t table_count() const {
        return storage.tables.size() - std::ranges::count(storage.tables, nullptr);
    }

    Storage storage;
    const Type& text = Type::of(Primitive::string);
};

}  // namespace kith::detail
