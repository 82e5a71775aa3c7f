// Carries out a checked transfer. Nothing here can be refused.
#include "kith/relations/transfer.hpp"

#include <algorithm>

#include "operations/transfer_plan.hpp"

namespace kith {
namespace detail {
namespace {

class Transfer {
public:
    Transfer(State& from, State& to, const TransferPlan& plan, Index parent)
        : from_{from}, to_{to}, plan_{plan}, parent_{parent} {}

    TransferReport run() && {
        for (const Index entity : plan_.moving()) announce_departure(entity);
        for (const Index definition : plan_.missing()) declare(definition);
        for (const Index entity : plan_.moving()) create(entity);
        for (const Index definition : plan_.missing()) copy_traits(definition);
        for (const Index entity : plan_.moving()) {
            if (from_.storage().id(entity)) copy_traits(entity);
        }
        for (const Index entity : plan_.moving()) move_components(entity);
        for (const Index entity : plan_.moving()) move_pairs(entity);
        for (const Index entity : plan_.moving()) copy_order(entity);
        erase_originals();
        std::ranges::sort(report_.moved, {}, &Transferred::from);
        return std::move(report_);
    }

private:
    // Constructs the destination's value from the source's, with its entity fields remapped.
    struct ValueMove {
        Transfer* transfer;
        const IdRecord* record;
        const Type* type_there;
        void* value;
        bool keeps_original;

        void operator()(void* at) const {
            const Type& type = *record->layout.type;
            const bool same = type.native() && type_there->native() && same_type(*type.native(), *type_there->native());
            if (!same) {
                convert(*type_there, at, type, value);
            } else if (keeps_original) {
                type.copy(at, value);
            } else {
                type.move(at, value);
            }
            // Only one of the worlds may have described the fields of a C++ type.
            const Type& described = same && type.reflected() ? type : *type_there;
            if (!transfer->has_entities(record->id, described)) return;
            described.map_entities(at, [&](Entity entity) { return transfer->remap(entity); });
        }
    };

    // The destination's entity for one of the source's, or 0.
    Index there(Index entity) {
        if (const Index* known = counterparts_.find(entity)) return *known;
        const Index found = plan_.match(entity);
        counterparts_.insert(entity, found);
        return found;
    }

    Entity remap(Entity entity) {
        const Index found = from_.alive(entity) ? there(entity.index) : 0;
        report_.dropped_references += found == 0 ? 1 : 0;
        return to_.handle(found);
    }

    bool has_entities(Index id, const Type& type) {
        if (described_.insert(id) && type.has_entities()) with_entities_.insert(id);
        return with_entities_.contains(id);
    }

    void announce_departure(Index entity) {
        if (!from_.observers.empty()) from_.notify(before_destroy, from_.handle(entity), Any);
        from_.storage().each_relation(entity, [&](const IdRecord& record) {
            for (const Index source : record.relation->sources(entity)) {
                if (plan_.moves(source)) continue;
                from_.announce_removal(source, record.id, entity);
                from_.note_loss(source, record.id, entity);
                if (is_trait(record.id)) lost_traits_.push_back(source);
            }
        });
    }

    // It may be there by now, as the type of another's field or as an enum's constant.
    void declare(Index definition) {
        if (plan_.match(definition) != 0) return;
        std::string path = to_.world().path(to_.handle(plan_.match(from_.parent(definition))));
        append_escaped(path.empty() ? path : path += '.', from_.names().of(definition));
        if (const Registration* type = from_.registration(from_.handle(definition))) {
            to_.world().check(to_.register_type(*type->native, path));
        } else {
            to_.world().check(to_.find_or_create(*parse_path(path), EntityIndex::is_reserved(definition)));
        }
    }

    void create(Index entity) {
        const Index created = to_.create();
        counterparts_.insert(entity, created);
        report_.moved.push_back({from_.handle(entity), to_.handle(created)});
    }

    // Shared is left out for a type whose fields only the source has described.
    void copy_traits(Index entity) {
        from_.storage().each_id(entity, [&](Index first, Index second) {
            if (!is_trait(first)) return;
            const Step step{there(entity), &to_.storage().ensure_id(first), second == 0 ? 0 : there(second)};
            if ((second == 0 || step.target != 0) && check_gain(to_, step, false)) {
                to_.put(step.entity, *step.record, step.target);
            }
        });
    }

    ValueMove value_move(Index entity, const IdRecord& record, Index target) {
        return {this, &record, to_.storage().type(there(record.id)), from_.storage().value(entity, record.id, target),
                target == 0 && record.layout.shared};
    }

    void move_components(Index entity) {
        values_.clear();
        items_.clear();
        from_.storage().each_id(entity, [&](Index first, Index second) {
            if (second == 0 && !is_trait(first)) values_.push_back(value_move(entity, *from_.storage().id(first), 0));
        });
        for (ValueMove& value : values_) {
            items_.push_back({&to_.storage().ensure_id(there(value.record->id)), 0, Initializer::building(value)});
        }
        const Index moved = there(entity);
        to_.put_all(moved, items_);
        for (const ValueMove& value : values_) {
            const Index id = value.record->id;
            const bool is_off = value.record->layout.toggled && !from_.storage().enabled(entity, id);
            if (is_off && to_.storage().id(there(id))->layout.toggled) to_.toggle(moved, there(id), false);
        }
    }

    void move_pairs(Index entity) {
        const Index parent = plan_.is_root(entity) ? parent_ : there(from_.parent(entity));
        if (parent != 0) to_.insert(there(entity), *to_.storage().id(ChildOf.index), parent, {});
        if (from_.names().has(entity)) to_.rename(there(entity), std::string{from_.names().of(entity)});
        from_.storage().each_relation(entity, [&](const IdRecord& record) {
            if (record.id == ChildOf.index || is_trait(record.id)) return;
            for (const Link& target : record.relation->targets(entity)) move_pair(entity, record, target.entity);
        });
    }

    void move_pair(Index entity, const IdRecord& record, Index target) {
        const Step step{there(entity), &to_.storage().ensure_id(there(record.id)), there(target)};
        if (step.target == 0) {
            ++report_.dropped_references;
            return;
        }
        ValueMove value = value_move(entity, record, target);
        to_.insert(step.entity, *step.record, step.target, Initializer::building(value));
        if (!step.is_mirrored() || plan_.moves(target)) return;
        const void* mirrored = to_.storage().value(step.entity, step.record->id, step.target);
        to_.insert(step.target, *step.record, step.entity, mirrored ? Initializer::copying(mirrored) : Initializer{});
    }

    void copy_order(Index entity) {
        if (!from_.storage().has(entity, Ordered.index)) return;
        from_.storage().each_relation(entity, [&](const IdRecord& record) {
            std::vector<Index> order;
            for (const Index source : record.relation->sources(entity)) {
                if (plan_.moves(source)) order.push_back(there(source));
            }
            if (!order.empty() && order.size() == to_.sources(there(entity), there(record.id)).size()) {
                to_.storage().reorder(*to_.storage().id(there(record.id)), there(entity), order);
            }
        });
    }

    void erase_originals() {
        std::for_each(plan_.moving().rbegin(), plan_.moving().rend(), [&](Index entity) { erase(from_, entity); });
        for (const Index entity : lost_traits_) from_.refresh_traits(entity);
    }

    State& from_;
    State& to_;
    const TransferPlan& plan_;
    Index parent_;
    TransferReport report_;
    FlatMap<Index, Index> counterparts_;
    IndexSet described_;  // ids whose types have been searched for entity fields
    IndexSet with_entities_;
    std::vector<Index> lost_traits_;  // staying entities with a trait that names a moving one
    std::vector<ValueMove> values_;
    std::vector<Item> items_;
};

// A null root stands for every entity.
Result<TransferReport> transfer_from(State& from, Index root, State& to, Entity parent) {
    if (&from == &to) return refusal(ErrorCode::invalid, "a transfer needs two worlds");
    KITH_TRY(from.check_unlocked());
    KITH_TRY(to.check_unlocked());
    if (parent) KITH_TRY(check_alive(to, parent));
    if (parent) KITH_TRY(check_parent(to, parent.index));
    TransferPlan plan{from, to, parent.index};
    if (root == 0) {
        plan.select_all();
    } else {
        KITH_TRY(plan.select(root));
    }
    KITH_TRY(plan.check());
    TransferReport report = Transfer{from, to, plan, parent.index}.run();
    to.finish();
    from.finish();
    return report;
}

}  // namespace
}  // namespace detail

Entity TransferReport::entity(Entity from) const {
    const auto found = std::ranges::lower_bound(moved, from, {}, &Transferred::from);
    return found != moved.end() && found->from == from ? found->to : Entity{};
}

Result<TransferReport> transfer(World& from, Entity root, World& to, TransferOptions options) {
    KITH_TRY(check_editable(detail::state_of(from), root));
    return detail::transfer_from(detail::state_of(from), root.index, detail::state_of(to), options.parent);
}

Result<TransferReport> transfer_all(World& from, World& to, TransferOptions options) {
    return detail::transfer_from(detail::state_of(from), 0, detail::state_of(to), options.parent);
}

}  // namespace kith
