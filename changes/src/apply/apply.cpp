// Finds a delta's entities in a world, checks that the world is in its old state, and turns it into a plan.
#include "apply/apply.hpp"

#include <map>

#include "apply/edit_plan.hpp"
#include "delta/fields.hpp"
#include "delta/type_definitions.hpp"
#include "kith/serialization/detail/type_bytes.hpp"
#include "kith/serialization/detail/value_bytes.hpp"
#include "messages.hpp"

namespace kith::detail::changes {
namespace {

class DeltaPlanner {
public:
    DeltaPlanner(EditPlan& plan, const DeltaData& delta, const ApplyOptions& options)
        : plan_{plan},
          state_{plan.before()},
          delta_{delta},
          options_{options},
          is_origin_{delta.origin == state_.contents().types},
          indexes_(delta.entities.size()) {}

    Result<> run() {
        const State::Lock lock{state_};  // constructors and codecs are the user's code
        if (delta_.version.before != delta_.version.after && delta_.version.before != state_.data_version()) {
            return differs("its data is of version " + std::to_string(state_.data_version()) + ", not " +
                           std::to_string(delta_.version.before));
        }
        for (const DeltaEntity& entity : delta_.entities) KITH_TRY(is_origin_ ? find_by_handle(entity) : find(entity));
        for (const DeltaEntity& entity : delta_.entities) KITH_TRY(plan_entity(entity));
        KITH_TRY(plan_types());
        for (const IdChange& change : delta_.changes) KITH_TRY(plan_change(change));
        for (const DeltaEntity& entity : delta_.entities) KITH_TRY(check_outcome(entity));
        return {};
    }

private:
    static Error differs(const std::string& how) {
        return {ErrorCode::invalid, "the world is not in the delta's old state: " + how};
    }

    // ---- Entities ----

    Index& index_of(const DeltaEntity& entity) {
        return indexes_[static_cast<std::size_t>(&entity - delta_.entities.data())];
    }

    // 0 for one that does not exist on that side.
    Index index_of(Entity handle, Side side) {
        if (const DeltaEntity* entity = delta_.find(handle)) return (*entity)[side].exists ? index_of(*entity) : 0;
        return (is_origin_ || is_builtin(handle)) && state_.alive(handle) ? handle.index : 0;
    }

    [[nodiscard]] std::string quoted(const DeltaEntity& entity, Side side) const {
        return files::quote(delta_.is_portable ? delta_.path(entity.handle, side) : entity[side].name);
    }

    Result<> find_by_handle(const DeltaEntity& entity) {
        const bool is_alive = state_.alive(entity.handle);
        if (is_alive && !entity.before.exists) return differs(plan_.quoted(entity.handle.index) + " exists already");
        if (!is_alive && entity.before.exists) return differs(quoted(entity, Side::before) + " does not exist");
        index_of(entity) = is_alive ? entity.handle.index : plan_.make(entity.handle);
        return {};
    }

    Result<> find(const DeltaEntity& entity) {
        if (!entity.before.exists) index_of(entity) = plan_.make();
        std::vector<const DeltaEntity*> unfound;  // the entity, then its ancestors
        for (const DeltaEntity* next = &entity; next && index_of(*next) == 0; next = delta_.find(next->before.parent))
            unfound.push_back(next);
        for (; !unfound.empty(); unfound.pop_back()) {
            const EntityState& old = unfound.back()->before;
            const Entity found =
                old.name.empty() ? state_.labels().find(state_.storage().entities, old.label.value_or(0))
                                 : state_.world().child(state_.handle(index_of(old.parent, Side::before)), old.name);
            if (!found || (old.name.empty() && state_.names().has(found.index)))
                return differs(quoted(*unfound.back(), Side::before) + " does not exist");
            if (!found_.insert(found.index))
                return Error{ErrorCode::invalid, "the delta lists " + plan_.quoted(found.index) + " twice"};
            index_of(*unfound.back()) = found.index;
        }
        return {};
    }

    Result<> plan_entity(const DeltaEntity& entity) {
        const Index index = index_of(entity);
        const auto& [before, after] = static_cast<const Sides<EntityState>&>(entity);
        if (!after.exists) {
            plan_.destroy(index);
            return {};
        }
        if (before.name != after.name) {
            if (is_origin_ && before.exists && options_.checks_values && state_.names().of(index) != before.name)
                return differs(plan_.quoted(index) + " is not named " + files::quote(before.name));
            plan_.rename(index, after.name);
        }
        const bool is_computed = is_origin_ && after.name.empty() && after.label == Labels::computed_for(entity.handle);
        if (before.label != after.label) plan_.relabel(index, is_computed ? std::nullopt : after.label);
        return {};
    }

    // A deletion must not take away what the delta does not know of, and a new path must be the one that it states.
    Result<> check_outcome(const DeltaEntity& entity) {
        const Index index = index_of(entity);
        if (entity.after.exists) {
            const Index parent = index_of(entity.after.parent, Side::after);
            if (parent == 0 || entity.before.parent == entity.after.parent || plan_.has({index, ChildOf.index, parent}))
                return {};
            return differs(quoted(entity, Side::after) + " would not be a child of " + plan_.quoted(parent));
        }
        Attachment unlisted;
        each_mention(state_, index, [&](Attachment at) {
            if (unlisted.entity == 0 && plan_.has(at) && !is_transient(state_, at.first)) unlisted = at;
        });
        if (unlisted.entity == 0) return {};
        return differs(plan_.quoted(unlisted.entity) + " has " + plan_.quoted(unlisted.first, unlisted.second) +
                       ", which deleting " + plan_.quoted(index) + " would take away");
    }

    // ---- Types ----

    Result<> plan_types() {
        std::vector<TypeDefinition> definitions;
        for (const DeltaEntity& entity : delta_.entities) {
            if (entity.before.type == entity.after.type) continue;
            const Index index = index_of(entity);
            const Type* present = plan_.type(index);
            const Type* wanted = entity.after.type;
            // The program decides what a C++ type is. It may have been registered since the delta was recorded.
            const bool is_native = entity.before.exists && state_.registration(state_.handle(index));
            if (is_native && (is_origin_ || (present && wanted && same_shape(*present, *wanted)))) continue;
            const Type* expected = entity.before.type;
            if (present != expected && !(present && expected && same_encoding(*present, *expected)))
                return differs(plan_.quoted(index) + " has another type");
            if (wanted && !is_origin_) {
                definitions.push_back(definition_of(*wanted, plan_.declare_type(index)));
            } else if (entity.after.exists) {
                plan_.set_type(index, wanted);
            }
        }
        if (is_origin_) return check_parts_of_returning_types();
        return define_types(plan_.new_types, definitions,
                            [&](Entity named) { return plan_.type(index_of(named, Side::after)); });
    }

    // A spec is read from the type's bytes, in which each named type is its handle in the delta.
    TypeDefinition definition_of(const Type& original, Type& declared) const {
        ByteWriter out;
        write_type_bytes(out, original, [&](const Type& named) { return delta_.owner(named).bits(); });
        ByteReader in{out.view()};
        TypeDefinition definition{&declared};
        definition.spec = read_type_bytes(in, [&](std::uint64_t bits, bool by_value) {
            const Entity named{static_cast<Index>(bits), static_cast<std::uint32_t>(bits >> 32U)};
            if (by_value) definition.held_by_value.push_back(named);
            return named;
        });
        return definition;
    }

    Result<> check_parts_of_returning_types() {
        for (const DeltaEntity& entity : delta_.entities) {
            if (!entity.after.type || entity.after.type == entity.before.type) continue;
            for (const Type* part : named_parts(*entity.after.type)) {
                if (!plan_.type(index_of(part->entity(), Side::after)))
                    return differs("the type of a field of " + quoted(entity, Side::after) + " is gone");
            }
        }
        return {};
    }

    // ---- Ids ----

    [[nodiscard]] std::string whose(Attachment at, const FieldPath* field = nullptr) const {
        std::string id = plan_.quoted(at.first, at.second);
        return id.insert(id.size() - 1, text_of(field)) + " of " + plan_.quoted(at.entity);
    }

    // No file holds a `Transient` id, so a world that was loaded from one is forgiven any old state of it.
    Result<> plan_change(const IdChange& change) {
        const Side side = change.before.is_owned ? Side::before : Side::after;
        const Attachment at{index_of(change.entity, side), index_of(change.id.first, side),
                            index_of(change.id.second, side)};
        if (at.entity == 0 || at.first == 0 || at.is_pair() != change.id.is_pair())
            return differs("an entity that it edits or refers to does not exist");
        const bool is_forgiven = !plan_.is_new(at.first) && is_transient(state_, at.first);
        if (plan_.had(at) != change.before.is_owned) {
            if (!is_forgiven) {
                return differs(plan_.quoted(at.entity) + (change.before.is_owned ? " lacks " : " already has ") +
                               plan_.quoted(at.first, at.second));
            }
            if (change.before.is_owned) return {};
        }
        const bool checks = options_.checks_values && !is_forgiven && change.before.is_owned;
        if (checks) KITH_TRY(check_switch_and_place(at, change));
        const Type* type = plan_.type(at.first, at.second);
        if (change.is_by_field() && type && type == state_.storage().type(at.first, at.second)) {
            KITH_TRY(plan_fields(at, change, checks));
        } else {
            if (checks && change.before.value) KITH_TRY(check_whole_value(at, change.before.value));
            KITH_TRY(plan_whole_id(at, change, type));
        }
        if (!change.after.is_owned) return {};
        if (change.before.is_off != change.after.is_off) plan_.toggle(at, !change.after.is_off);
        const Entity previous = change.after.previous;
        if (previous && previous != change.before.previous)
            plan_.place_after(at, previous == Any ? Any.index : index_of(previous, Side::after));
        return {};
    }

    Result<> check_switch_and_place(Attachment at, const IdChange& change) {
        const bool knows_switch = !change.after.is_owned || change.before.is_off != change.after.is_off;
        if (knows_switch && is_off(state_, at) != change.before.is_off)
            return differs(whose(at) + (change.before.is_off ? " is on" : " is off"));
        const Entity previous = change.before.previous;
        if (!previous || previous == change.after.previous) return {};
        if (is_ordered(state_, at) && previous_source(state_, at) == index_of(previous, Side::before)) return {};
        return differs(whose(at) + " has another place in its target's order");
    }

    Result<> plan_whole_id(Attachment at, const IdChange& change, const Type* type) {
        if (!change.after.is_owned) {
            plan_.take(at);
        } else if (change.after.value) {
            KITH_TRY(check_shape(at, *change.after.value.type, type));
            const Value value = in_world(change.after.value, *type, Side::after);
            if (!value) return cannot_hold(at);
            plan_.put(at, value);
        } else if (!change.before.is_owned || change.before.value) {
            if (type && type->copyable())
                return differs(plan_.quoted(at.first) + " has a value, and the delta has none");
            if (type && !is_transient(state_, at.first)) return cannot_hold(at);
            plan_.put(at);
        }
        return {};
    }

    // ---- Values ----

    [[nodiscard]] Error cannot_hold(Attachment at) const {
        return {ErrorCode::type_mismatch, "cannot give " + whose(at) + " its value: the type cannot be copied, " +
                                              "has no default, or has a codec that refuses it"};
    }

    Result<> check_shape(Attachment at, const Type& type, const Type* present) {
        if (&type == present) return {};
        const auto [known, is_new] = same_shapes_.try_emplace({&type, present});
        if (is_new) known->second = present && same_shape(type, *present);
        return known->second ? Result<>{} : differs(plan_.quoted(at.first) + " has other fields");
    }

    // A copy in the world's type, with the world's entities.
    Value in_world(Value value, const Type& type, Side side) {
        const Value copy = plan_.values.copy_as(type, value);
        if (copy && !is_origin_)
            type.map_entities(copy.data, [&](Entity held) { return plan_.stand_in(index_of(held, side)); });
        return copy;
    }

    // A dead entity is saved as null, and so counts as that.
    Value with_dead_as_null(Value value) {
        const Value copy = plan_.values.copy(value);
        if (copy) copy.type->map_entities(copy.data, [&](Entity held) { return state_.alive(held) ? held : Entity{}; });
        return copy ? copy : value;
    }

    Result<> check_leaf(Attachment at, const FieldPath* field, Value expected, Value present) {
        if (compare(expected, present) != Match::different) return {};
        if (compare(with_dead_as_null(expected), with_dead_as_null(present)) != Match::different) return {};
        const auto path_of = [&](Entity held) { return state_.world().path(held); };
        return differs(whose(at, field) + " is " + excerpt_of(present, path_of) + ", not " +
                       excerpt_of(expected, path_of));
    }

    Result<> check_whole_value(Attachment at, Value before) {
        const Value present = value_at(state_, at);
        KITH_TRY(check_shape(at, *before.type, present.type));
        const Value expected = in_world(before, *present.type, Side::before);
        if (!expected) return cannot_hold(at);
        Result<> outcome;
        each_changed_leaf(expected, present, present, [&](const ChangedLeaf& leaf) {
            if (outcome) outcome = check_leaf(at, leaf.path, leaf.before, leaf.after);
        });
        return outcome;
    }

    Result<> plan_fields(Attachment at, const IdChange& change, bool checks) {
        const Value present = value_at(state_, at);
        const Value before = change.before.value;
        KITH_TRY(check_shape(at, *before.type, present.type));
        // This way, members without reflection come back too.
        const bool is_whole = is_origin_ && before.type == present.type && is_identical(before, present);
        const Value written = plan_.values.copy(is_whole ? change.after.value : present);
        if (!written) return cannot_hold(at);
        plan_.put(at, written);
        if (is_whole) return {};
        Result<> outcome;
        each_changed_leaf(before, change.after.value, written, [&](const ChangedLeaf& leaf) {
            const Type& type = *leaf.other.type;
            if (outcome && checks) {
                const Value expected = in_world(leaf.before, type, Side::before);
                outcome = expected ? check_leaf(at, leaf.path, expected, leaf.other) : cannot_hold(at);
            }
            if (outcome && !move_assign(leaf.other, in_world(leaf.after, type, Side::after))) outcome = cannot_hold(at);
        });
        return outcome;
    }

    EditPlan& plan_;
    const State& state_;
    const DeltaData& delta_;
    const ApplyOptions& options_;
    bool is_origin_;
    std::vector<Index> indexes_;  // in the plan, of each of the delta's entities
    IndexSet found_;
    std::map<std::pair<const Type*, const Type*>, bool> same_shapes_;
};

}  // namespace

std::vector<Error> apply_delta(State& state, const DeltaData& delta, const ApplyOptions& options) {
    if (const Result<> unlocked = state.check_unlocked(); !unlocked) return {unlocked.error()};
    EditPlan plan{state};
    plan.rewinds_handles = options.rewinds_handles;
    if (const Result<> planned = DeltaPlanner{plan, delta, options}.run(); !planned) return {planned.error()};
    std::vector<Error> errors = plan.check(options.most_errors);
    if (!errors.empty() || options.is_trial) return errors;
    plan.commit();
    if (delta.version.before != delta.version.after) state.set_data_version(delta.version.after);
    return {};
}

}  // namespace kith::detail::changes

namespace kith {

Result<> Delta::apply(World& world) const {
    detail::State& state = detail::state_of(world);
    const std::vector<Error> errors = detail::changes::apply_delta(state, data(), {});
    return state.finished(errors.empty() ? Result<>{} : errors.front());
}

void Delta::reserve_labels(World& world) const {
    detail::State& state = detail::state_of(world);
    world.check(state.check_unlocked());
    for (const detail::changes::DeltaEntity& entity : data().entities) {
        if (entity.after.label && entity.after.label != entity.before.label) state.avoid_label(*entity.after.label);
    }
}

}  // namespace kith
