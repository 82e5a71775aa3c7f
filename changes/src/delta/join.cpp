// Makes one delta of two.
//
// The joined delta has the first one's handles. The second's entities are found among them by handle if one world
// recorded both, and else by their paths in the world between the two. Then each id that both change is folded:
//
//     first    Position {x: 1} to {x: 2}        joined    {x: 1, y: 5} to {x: 2, y: 6}
//     second   Position {y: 5} to {y: 6}
#include <algorithm>
#include <map>

#include "delta/delta_data.hpp"
#include "delta/fields.hpp"
#include "messages.hpp"

namespace kith::detail::changes {
namespace {

class Join {
public:
    Join(const DeltaData& first, const DeltaData& second)
        : first_{first}, second_{second}, shares_handles_{first.origin && first.origin == second.origin} {}

    Result<Delta> run() {
        DeltaData& joined = builder_.data;
        if (shares_handles_) joined.origin = first_.origin;
        joined.is_portable = first_.is_portable && second_.is_portable;
        const bool first_sets_version = first_.version.before != first_.version.after;
        const bool second_sets_version = second_.version.before != second_.version.after;
        joined.version = {(first_sets_version ? first_ : second_).version.before,
                          (second_sets_version ? second_ : first_).version.after};
        builder_.values().hold_types_of(*first_.store);
        builder_.values().hold_types_of(*second_.store);
        if (!shares_handles_) match_entities();
        KITH_TRY(join_entities());
        KITH_TRY(join_changes());
        return builder_.finish();
    }

private:
    static Error gap(const std::string& what) {
        return {ErrorCode::invalid, "the second delta does not start where the first ends: they disagree on " + what};
    }

    // ---- Entities ----

    [[nodiscard]] Entity in_first(Entity of_second) const {
        if (shares_handles_ || is_builtin(of_second)) return of_second;
        const auto found = matches_.find(of_second);
        return found != matches_.end() ? found->second : Entity{};
    }

    void match_entities() {
        std::map<std::pair<Entity, std::string_view>, Entity> by_name;
        std::map<std::optional<std::uint64_t>, Entity> by_label;
        for (const DeltaEntity& entity : first_.entities) {
            const EntityState& state = entity.after;
            if (!state.exists) continue;
            if (state.name.empty()) {
                by_label[state.label] = entity.handle;
            } else {
                by_name[{state.parent, state.name}] = entity.handle;
            }
        }
        std::size_t next_number = first_.entities.empty() ? 0 : first_.entities.back().handle.index;
        const auto match = [&](const EntityState& state) {
            if (!state.exists) return made_up_handle(next_number++);
            Entity& known = state.name.empty() ? by_label[state.label] : by_name[{in_first(state.parent), state.name}];
            if (!known) known = made_up_handle(next_number++);
            return known;
        };
        std::vector<const DeltaEntity*> unmatched;  // an entity, then its ancestors
        for (const DeltaEntity& entity : second_.entities) {
            for (const DeltaEntity* next = &entity; next && !in_first(next->handle);
                 next = second_.find(next->before.parent))
                unmatched.push_back(next);
            for (; !unmatched.empty(); unmatched.pop_back())
                matches_.emplace(unmatched.back()->handle, match(unmatched.back()->before));
        }
    }

    Result<> join_entities() {
        for (const DeltaEntity& entity : first_.entities) builder_.add(entity);
        for (DeltaEntity entity : second_.entities) {
            const Entity own_handle = std::exchange(entity.handle, in_first(entity.handle));
            for (const Side side : both_sides) entity[side].parent = in_first(entity[side].parent);
            DeltaEntity* known = builder_.find(entity.handle);
            if (!known) {
                builder_.add(entity);
            } else if (!continue_entity(*known, entity)) {
                return gap(files::quote(second_.path(own_handle, entity.before.exists ? Side::before : Side::after)));
            }
        }
        builder_.data.owners = first_.owners;
        for (const auto& [type, owner] : second_.owners) builder_.data.owners.emplace(type, in_first(owner));
        std::erase_if(builder_.data.entities,
                      [](const DeltaEntity& entity) { return !entity.before.exists && !entity.after.exists; });
        return {};
    }

    // A type that both describe is the first's from here on, so that values of it can be compared.
    bool continue_entity(DeltaEntity& known, const DeltaEntity& next) {
        if (known.after.exists != next.before.exists) return false;
        const Type* shared = known.after.type;
        if (shared != next.before.type && !shares_handles_) {
            if (!shared || !next.before.type || !same_shape(*shared, *next.before.type)) return false;
            same_types_.emplace(next.before.type, shared);
        }
        // JSON gives a named entity's id only if its path or id changes.
        const bool next_keeps_path = next.before.has_same_path(next.after);
        if (known.before.has_same_path(known.after) && !next_keeps_path) known.before.label = next.before.label;
        const std::optional<std::uint64_t> label = (next_keeps_path ? known : next).after.label;
        known.after = next.after;
        known.after.label = label;
        known.after.name = builder_.values().keep(next.after.name);
        if (next.before.type == next.after.type) known.after.type = shared;
        return true;
    }

    // ---- Ids ----

    IdChange copy_of_first(IdChange change) {
        for (const Side side : both_sides) change[side].value = builder_.values().copy(change[side].value);
        if (shares_handles_) return change;
        // A handle that was dead when it was recorded must not come to mean one of the second's entities.
        const auto if_listed = [&](Entity held) { return is_builtin(held) || first_.find(held) ? held : Entity{}; };
        for (const Side side : both_sides) {
            if (const Value value = change[side].value) value.type->map_entities(value.data, if_listed);
        }
        return change;
    }

    IdChange copy_of_second(IdChange change) {
        change.entity = in_first(change.entity);
        change.id = id_of(in_first(change.id.first), in_first(change.id.second));
        for (const Side side : both_sides) {
            IdState& state = change[side];
            state.previous = in_first(state.previous);
            if (!state.value) continue;
            const auto same = same_types_.find(state.value.type);
            state.value =
                builder_.values().copy_as(same != same_types_.end() ? *same->second : *state.value.type, state.value);
            if (state.value && !shares_handles_)
                state.value.type->map_entities(state.value.data, [&](Entity held) { return in_first(held); });
        }
        return change;
    }

    Result<> join_changes() {
        std::vector<IdChange> later;
        later.reserve(second_.changes.size());
        for (const IdChange& change : second_.changes) later.push_back(copy_of_second(change));
        const auto key = [](const IdChange& change) { return std::pair{change.entity, change.id}; };
        std::ranges::sort(later, {}, key);
        auto next = later.begin();
        for (const IdChange& change : first_.changes) {
            for (; next != later.end() && key(*next) < key(change); ++next) builder_.add(*next);
            if (next == later.end() || key(*next) != key(change)) {
                builder_.add(copy_of_first(change));
            } else if (change.after.is_owned == next->before.is_owned) {
                builder_.add(fold(copy_of_first(change), *next++));
            } else {
                const Side side = change.after.is_owned ? Side::after : Side::before;
                return gap(files::quote(first_.id_text(change.id, side)) + " of " +
                           files::quote(first_.path(change.entity, side)));
            }
        }
        for (; next != later.end(); ++next) builder_.add(*next);
        return {};
    }

    // What one of the two leaves alone is as the other has it, on both sides.
    template <class Member>
    static void fold_member(IdChange& joined, const IdChange& a, const IdChange& b, Member IdState::* member,
                            FunctionRef<bool(const IdChange&)> stays) {
        const bool first_stays = a.is_kept() && stays(a);
        const bool second_stays = b.is_kept() && stays(b);
        joined.before.*member = (first_stays && !second_stays ? b : a).before.*member;
        joined.after.*member = (second_stays ? a : b).after.*member;
    }

    IdChange fold(const IdChange& a, const IdChange& b) {
        IdChange joined{{a.before, b.after}, a.entity, a.id};
        fold_member(joined, a, b, &IdState::is_off, [](auto& c) { return c.before.is_off == c.after.is_off; });
        fold_member(joined, a, b, &IdState::previous, [](auto& c) { return c.before.previous == c.after.previous; });
        fold_member(joined, a, b, &IdState::value, [](auto& c) { return !c.before.value && !c.after.value; });

        // If the two differ on the value between them, each knows only the fields that it changes.
        const Value middle = a.after.value;
        if (!middle || middle.type != b.before.value.type || is_identical(middle, b.before.value)) return joined;
        if (a.is_by_field()) joined.before.value = overlay(b.before.value, a.after.value, a.before.value);
        if (b.is_by_field()) joined.after.value = overlay(a.after.value, b.before.value, b.after.value);
        return joined;
    }

    // A copy of `base`, with those leaves of `to` that differ from `from`.
    Value overlay(Value base, Value from, Value to) {
        const Value result = builder_.values().copy(base);
        each_changed_leaf(from, to, result, [&](const ChangedLeaf& leaf) {
            static_cast<void>(move_assign(leaf.other, builder_.values().copy(leaf.after)));
        });
        return result;
    }

    const DeltaData& first_;
    const DeltaData& second_;
    bool shares_handles_;
    DeltaBuilder builder_;
    std::unordered_map<Entity, Entity> matches_;               // of the second's entities
    std::unordered_map<const Type*, const Type*> same_types_;  // the first's, for each of the second's
};

}  // namespace
}  // namespace kith::detail::changes

kith::Result<kith::Delta> kith::Delta::then(const Delta& next) const {
    if (empty()) return next;
    if (next.empty()) return *this;
    return detail::changes::Join{data(), next.data()}.run();
}
