// Carries out a checked transfer. Nothing here can be refused.
#include "kith/relations/transfer.hpp"

#include <algorithm>
#include <new>

#include "kith/core/detail/failure.hpp"
#include "operations/transfer_plan.hpp"

namespace kith {
namespace detail {
namespace {

class Transfer {
public:
    Transfer(State& from, State& to, TransferPlan& plan, Index parent)
        : from_{from}, to_{to}, plan_{plan}, parent_{parent} {}

    // Values leave the source one by one, so from then on neither world can be put back as it was.
    TransferReport run() && {
        for (const Index entity : plan_.moving()) announce_departure(entity);
        try {
            for (const Index definition : plan_.missing()) declare(definition);
            plan_.forget_matches();
            OnFailure failure{[&] {
                to_.mark_broken();
                from_.mark_broken();
            }};
            move_all();
            failure.succeed();
        } catch (const std::bad_alloc&) {
            to_.mark_broken();
            from_.break_down();
        }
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

    // Names come last: until then, no entity that has moved can be taken for the match of one that stays.
    void move_all() {
        for (const Index entity : plan_.moving()) create(entity);
        for (const Index definition : plan_.missing()) copy_traits(definition);
        for (const Index entity : plan_.moving()) {
            if (from_.storage().id(entity)) copy_traits(entity);
        }
        for (const Index entity : plan_.moving()) move_components(entity);
        for (const Index entity : plan_.moving()) move_pairs(entity);
        for (const Index entity : plan_.moving()) copy_order(entity);
        for (const Index entity : plan_.moving()) {
            if (from_.names().has(entity)) to_.rename(there(entity), std::string{from_.names().of(entity)});
        }
        erase_originals();
    }

    // The destination's entity for one of the source's, or 0.
    Index there(Index entity) {
        const Index* moved = counterparts_.find(entity);
        return moved ? *moved : plan_.match(entity);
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
        from_.announce_destruction(entity);
        from_.storage().each_relation(entity, [&](const IdRecord& record) {
            for (const Index source : record.relation->sources(entity)) {
                if (plan_.moves(source)) continue;
                from_.announce_removal({source, record.id, entity});
                from_.note_loss({source, record.id, entity});
                if (is_trait(record.id)) lost_traits_.push_back(source);
            }
        });
    }

    // It may be there by now, as the type of another's field or as an enum's constant.
    void declare(Index definition) {
        if (plan_.match_anew(definition) != 0) return;
        const Index parent = plan_.match(from_.parent(definition));
        Path path{{}, {std::string{from_.names().of(definition)}}};
        if (parent != 0) path.label = to_.labels().of(to_.handle(parent));
        if (const Registration* type = from_.registration(from_.handle(definition))) {
            std::string text = path.label ? "#" + std::to_string(*path.label) + "." : "";
            append_escaped(text, path.names[0]);
            to_.world().check(to_.register_type(*type->native, text));
        } else {
            const auto create_it = [&] {
                to_.world().check(to_.find_or_create(path, EntityIndex::is_reserved(definition)));
            };
            // A type outlasts a transaction of the destination, and so must its namespaces.
            plan_.declares_a_type() ? to_.atomically_for_good(create_it) : create_it();
        }
        plan_.match_anew(definition);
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
            const Attachment at{there(entity), first, second == 0 ? 0 : there(second)};
            if ((second == 0 || at.is_pair()) && check_gain(to_, at, to_.record(first), false)) to_.put(at);
        });
    }

    ValueMove value_move(Index entity, const IdRecord& record, Index target) {
        return {this, &record, to_.storage().type(there(record.id)), from_.storage().value(entity, record.id, target),
                target == 0 && record.layout.shared};
    }

    void move_components(Index entity) {
        values_.clear();
        additions_.clear();
        from_.storage().each_id(entity, [&](Index first, Index second) {
            if (second == 0 && !is_trait(first)) values_.push_back(value_move(entity, *from_.storage().id(first), 0));
        });
        for (ValueMove& value : values_) {
            additions_.push_back({{there(entity), there(value.record->id)}, Initializer::building(value)});
        }
        const Index moved = there(entity);
        to_.put_all(moved, additions_);
        for (const ValueMove& value : values_) {
            const Index id = value.record->id;
            const bool is_off = value.record->layout.toggled && !from_.storage().enabled(entity, id);
            if (is_off && to_.storage().id(there(id))->layout.toggled) to_.toggle(moved, there(id), false);
        }
    }

    void move_pairs(Index entity) {
        const Index parent = plan_.is_root(entity) ? parent_ : there(from_.parent(entity));
        if (parent != 0) to_.insert({there(entity), ChildOf.index, parent});
        from_.storage().each_relation(entity, [&](const IdRecord& record) {
            if (record.id == ChildOf.index || is_trait(record.id)) return;
            for (const Link& target : record.relation->targets(entity)) move_pair(entity, record, target.entity);
        });
    }

    void move_pair(Index entity, const IdRecord& record, Index target) {
        const Attachment at{there(entity), there(record.id), there(target)};
        if (!at.is_pair() || to_.owns(at)) {  // two targets may have one match
            ++report_.dropped_references;
            return;
        }
        ValueMove value = value_move(entity, record, target);
        to_.insert(at, Initializer::building(value));
        if (plan_.moves(target) || !rulebook::SymmetricRule::is_mirrored(case_of(to_, at))) return;
        const void* mirrored = to_.value(at);
        to_.insert(at.reversed(), mirrored ? Initializer::copying(mirrored) : Initializer{});
    }

    void copy_order(Index entity) {
        if (!from_.storage().has(entity, Ordered.index)) return;
        from_.storage().each_relation(entity, [&](const IdRecord& record) {
            std::vector<Index> order;
            for (const Index source : record.relation->sources(entity)) {
                if (plan_.moves(source)) order.push_back(there(source));
            }
            if (!order.empty() && order.size() == to_.sources(there(entity), there(record.id)).size()) {
                to_.reorder(there(entity), there(record.id), order);
            }
        });
    }

    void erase_originals() {
        std::for_each(plan_.moving().rbegin(), plan_.moving().rend(), [&](Index entity) { from_.erase(entity); });
        for (const Index entity : lost_traits_) from_.refresh_traits(entity);
    }

    State& from_;
    State& to_;
    TransferPlan& plan_;
    Index parent_;
    TransferReport report_;
    FlatMap<Index, Index> counterparts_;
    IndexSet described_;  // ids whose types have been searched for entity fields
    IndexSet with_entities_;
    std::vector<Index> lost_traits_;  // staying entities with a trait that names a moving one
    std::vector<ValueMove> values_;
    std::vector<Addition> additions_;
};

// A null root stands for every entity.
Result<TransferReport> transfer_from(State& from, Index root, State& to, Entity parent) {
    if (&from == &to) return refusal(ErrorCode::invalid, "a transfer needs two worlds");
    KITH_TRY(from.check_unlocked());
    KITH_TRY(to.check_unlocked());
    if (from.journal().is_open()) {
        return refusal(ErrorCode::invalid, "entities cannot leave a world while a transaction is open in it");
    }
    if (parent) KITH_TRY(check_alive(to, parent));
    if (parent) KITH_TRY(check_parent(to, parent.index));
    TransferPlan plan{from, to, parent.index};
    if (root == 0) {
        plan.select_all();
    } else {
        KITH_TRY(plan.select(root));
    }
    KITH_TRY(plan.check());
    for (const Index entity : plan.moving()) from.announce_erasure(entity);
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
