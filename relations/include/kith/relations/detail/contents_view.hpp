// Reads what a world holds, or a snapshot of it, in one way.
#pragma once

#include <string>
#include <string_view>

#include "kith/relations/detail/gate.hpp"

namespace kith {
class Snapshot;
}

namespace kith::detail {

/// Its members mean what those of `State` do. One of a snapshot shares only the types with the world, so it may be read
/// on any thread while that changes.
class ContentsView {
public:
    ContentsView(const Gate& gate) : contents_{&gate.contents()}, data_version_{gate.data_version()} {}
    /// The snapshot must not be empty.
    explicit ContentsView(const Snapshot& snapshot);

    [[nodiscard]] const Storage& storage() const { return contents_->storage; }
    [[nodiscard]] const Names& names() const { return contents_->names; }
    [[nodiscard]] const Labels& labels() const { return contents_->labels; }
    [[nodiscard]] std::uint32_t data_version() const { return data_version_; }

    [[nodiscard]] bool alive(Entity entity) const { return storage().entities.alive(entity); }
    [[nodiscard]] Entity handle(Index index) const { return storage().entities.handle(index); }
    [[nodiscard]] Traits traits(Index index) const { return contents_->traits(index); }
    [[nodiscard]] std::span<const Link> targets(Index entity, Index relation) const {
        return contents_->targets(entity, relation);
    }
    [[nodiscard]] Linked sources(Index entity, Index relation) const { return contents_->sources(entity, relation); }
    [[nodiscard]] Index parent(Index entity) const { return contents_->parent(entity); }
    [[nodiscard]] bool lingers(Index entity) const {
        return storage().id(Destroyed.index) && storage().table_of(entity).find(Destroyed.index);
    }

    [[nodiscard]] Index find_builtin(std::string_view name) const { return names().find(Any.index, name); }
    void append_path(std::string& out, Index entity) const;
    [[nodiscard]] std::string quoted(Index entity) const;

private:
    const Contents* contents_;
    std::uint32_t data_version_;
};

}  // namespace kith::detail
