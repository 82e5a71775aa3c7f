// Applies a patch that only changes plain values, as tuning a prefab does, at about the cost of a loop that sets them.
#include <algorithm>
#include <cstring>

#include "kith/core/detail/copy_bytes.hpp"
#include "prefabs/patch.hpp"

namespace kith::detail::prefabs {
namespace {

// As `memcmp`, for equality. The sizes that most components have take no call.
KITH_INLINE bool are_same_bytes(const void* a, const void* b, std::size_t size) {
    const auto have_same_ends = [&](auto half) {
        const std::size_t back = size - half;
        return std::memcmp(a, b, half) == 0 && std::memcmp(at_offset(a, back), at_offset(b, back), half) == 0;
    };
    if (size >= 8 && size <= 16) return have_same_ends(std::integral_constant<std::size_t, 8>{});
    if (size >= 4 && size < 8) return have_same_ends(std::integral_constant<std::size_t, 4>{});
    return std::memcmp(a, b, size) == 0;
}

// Carries one change of a component to entities.
class ByteWriter {
public:
    ByteWriter(State& state, const OwnedId& was, const OwnedId& now, std::span<const Leaf> leaves)
        : state_{state},
          record_{state.record(now.id.first.index)},
          old_value_{was.value()},
          new_value_{now.value()},
          size_{now.type->size()},
          leaves_{leaves},
          is_attended_{record_.layout.shared || state.storage().needs(record_, attention::to_set & ~attention::stamps)},
          scratch_{*now.type, now.value()} {}

    // It passes over those that lack the component, and 0.
    void write_to(std::span<const Index> entities) const {
        if (!is_attended_ && !record_.layout.sparse && !record_.marks_writes()) return write_to_columns(entities);
        const Storage& storage = state_.storage();
        for (const Index entity : entities) {
            void* value = entity == 0 ? nullptr : storage.value(entity, record_);
            if (!value) continue;
            if (is_attended_) {
                set_through_gate(entity, value);
            } else if (merge(value)) {
                storage.touch(entity, record_, 0, storage.now());
            }
        }
    }

private:
    // Neighbouring instances mostly have their rows in one page, whose column is then looked up once. The members are
    // copied, as any write of bytes might change them for all that the compiler knows.
    void write_to_columns(std::span<const Index> entities) const {
        const RowId* rows = state_.storage().entities.rows();
        const void* const old_value = old_value_;
        const void* const new_value = new_value_;
        const std::size_t size = size_;
        RowId page = ~RowId{0};
        void* values = nullptr;
        for (const Index entity : entities) {
            const RowId row = rows[entity];
            if (row / page_rows != page) {
                page = row / page_rows;
                const Location first = state_.storage().locate_row(page * page_rows);
                const Column* column = first.table ? first.table->find(record_.id) : nullptr;
                values = column ? column->at(first.row) : nullptr;
            }
            if (!values) continue;
            void* value = at_offset(values, row % page_rows * size);
            if (are_same_bytes(value, old_value, size)) {
                copy_bytes(value, new_value, size);
            } else {
                merge_leaves(value);
            }
        }
    }

    // Says whether it wrote anything.
    bool merge(void* value) const {
        if (!are_same_bytes(value, old_value_, size_)) return merge_leaves(value);
        copy_bytes(value, new_value_, size_);
        return true;
    }

    bool merge_leaves(void* value) const {
        bool has_written = false;
        for (const Leaf& leaf : leaves_) {
            void* place = at_offset(value, leaf.offset);
            const bool is_same = are_same_bytes(place, at_offset(old_value_, leaf.offset), leaf.type->size()) ||
                                 (leaf.type->kind() > TypeKind::flags && leaf.is_same(value, old_value_));
            if (is_same) copy_bytes(place, at_offset(new_value_, leaf.offset), leaf.type->size());
            has_written = has_written || is_same;
        }
        return has_written;
    }

    void set_through_gate(Index entity, const void* value) const {
        copy_bytes(scratch_.get(), value, size_);
        if (merge(scratch_.get())) state_.overwrite({entity, record_.id}, Initializer::copying(scratch_.get()));
    }

    State& state_;
    const IdRecord& record_;
    const void* old_value_;
    const void* new_value_;
    std::size_t size_;
    std::span<const Leaf> leaves_;
    bool is_attended_;  // an observer, a journal or a witness must hear of a write, or it moves the entity
    Boxed scratch_;
};

}  // namespace

bool Patch::only_writes_bytes(const State& state) const {
    const auto writes_bytes = [&](const IdChange& change) {
        if (change.kind != IdChange::Kind::edit) return false;
        const OwnedId& now = *change.after->owned;
        return now.is_on == change.before->owned->is_on && !now.id.is_pair() && now.type->trivial() &&
               !now.has_entities && state.storage().type(now.id.first.index) == now.type;
    };
    return !changes_parts_ && order_changes_.empty() && std::ranges::all_of(id_changes_, writes_bytes);
}

// Every copy is found before any is written, as an unnamed one is found by its old values.
void Patch::write_bytes(State& state, std::span<const Index> instances) const {
    std::vector<bool> wanted(before_.parts().size());
    std::map<std::size_t, std::vector<Index>> copies_by_part;
    for (const IdChange& change : id_changes_) {
        if (change.part != 0) copies_by_part[origins_[change.part]].reserve(instances.size());
        for (std::size_t part = origins_[change.part]; part != no_part && !wanted[part];) {
            wanted[part] = true;
            part = before_.parts()[part].parent;
        }
    }
    Copies copies;
    for (const Index instance : copies_by_part.empty() ? std::span<const Index>{} : instances) {
        before_.find_copies(state, instance, copies, wanted);
        for (auto& [part, found] : copies_by_part) found.push_back(copies[part].index);
    }
    for (const IdChange& change : id_changes_) {
        const ByteWriter writer{state, *change.before->owned, *change.after->owned, change.leaves};
        writer.write_to(change.part == 0 ? instances : copies_by_part[origins_[change.part]]);
    }
}

}  // namespace kith::detail::prefabs
