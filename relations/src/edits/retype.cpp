// How the gate moves values to the successors of their types: in the world, in its snapshots and with their keepers.
#include <algorithm>

#include "checked_edits.hpp"
#include "kith/core/detail/retyping.hpp"

namespace kith::detail {
namespace {

struct RetypedId {
    Index id;
    const Type* old;
    const Type* successor;
};

std::vector<RetypedId> retyped_ids(const Storage& storage, const Retyping& retyping) {
    std::vector<Index> ids;
    storage.all_ids(ids);
    std::vector<RetypedId> found;
    for (const Index id : ids) {
        const Type* old = storage.type(id);
        const Type* successor = retyping.successor(storage.entities.handle(id), old);
        if (successor != old) found.push_back({id, old, successor});
    }
    return found;
}

// Its holders, and then its pairs, in the order of each target's sources.
std::vector<Attachment> uses_of(const Storage& storage, Index id) {
    std::vector<Index> entities;
    storage.holders(id, entities);
    std::vector<Attachment> uses(entities.size());
    std::ranges::transform(entities, uses.begin(), [&](Index holder) { return Attachment{holder, id}; });
    entities.clear();
    const Relation* pairs = storage.relation(id);
    if (pairs) pairs->all_targets(entities);
    for (const Index target : entities) {
        for (const Index source : pairs->sources(target)) uses.push_back({source, id, target});
    }
    return uses;
}

// Whether only the layout of each value changes, and not which stores have values.
bool keeps_its_stores(const IdRecord& record, const Type* successor) {
    const Type* old = record.layout.type;
    if (!old || !successor || old->is_enum() != successor->is_enum()) return false;
    Layout layout = layout_of(record.traits, successor);
    layout.type = old;
    return layout == record.layout;
}

// A tag gains or loses its value: each use is taken off, and put back with the default.
void attach_anew(Storage& storage, IdRecord& record, const Type* type) {
    const std::vector<Attachment> uses = uses_of(storage, record.id);
    std::vector<Index> switched_off;
    for (const Attachment at : uses) {
        if (!at.is_pair() && !storage.enabled(at.entity, at.first)) switched_off.push_back(at.entity);
    }
    storage.remove_everywhere(record);
    storage.configure(record, layout_of(record.traits, type));
    for (const Attachment at : uses) {
        void* value = at.is_pair() ? storage.link(at.entity, record, at.second) : storage.add(at.entity, record);
        if (value && record.value_type(at.second)) type->construct(value);
    }
    for (const Index entity : switched_off) storage.set_enabled(entity, record.id, false);
}

void retype_ids(Storage& storage, std::span<const RetypedId> ids) {
    for (const RetypedId& retyped : ids) {
        IdRecord& record = *storage.id(retyped.id);
        if (keeps_its_stores(record, retyped.successor)) {
            storage.retype(record, *retyped.successor);
        } else {
            attach_anew(storage, record, retyped.successor);
        }
        if (record.writes) record.writes->lapse();
    }
}

// Why the id's traits or holders rule its successor out, or null.
const char* objection_to(const Storage& storage, const RetypedId& retyped) {
    const IdRecord& record = *storage.id(retyped.id);
    const Type* type = retyped.successor;
    if (const char* why = trait_conflict(record.traits, type)) return why;
    if (!type || !storage.in_use(retyped.id) || keeps_its_stores(record, type)) return nullptr;
    if (retyped.old && retyped.old->movable() != type->movable()) return "only one of the two types can be moved";
    if (record.layout.shared) return "a Shared value cannot become an enum, nor stop being one";
    return type->default_constructible() || type->trivial() ? nullptr : "it has no default constructor";
}

Result<> check_storage(const Storage& storage, const World& world, const Retyping& retyping, Gate::ValueCheck check) {
    for (const RetypedId& retyped : retyped_ids(storage, retyping)) {
        if (const char* why = objection_to(storage, retyped)) {
            return refusal(ErrorCode::constraint, "'", world.path(storage.entities.handle(retyped.id)),
                           "' cannot have its new type: ", why);
        }
        if (!retyped.old) continue;
        for (const Attachment at : uses_of(storage, retyped.id)) {
            if (const void* value = storage.value(at.entity, at.first, at.second)) KITH_TRY(check(*retyped.old, value));
        }
    }
    return {};
}

Result<> check_keeper(const ValueKeeper& keeper, const Retyping& retyping, Gate::ValueCheck check) {
    Result<> outcome;
    keeper.each_value(retyping, [&](const Type& type, const void* value) {
        if (outcome) outcome = check(type, value);
    });
    return outcome;
}

Result<> found_in(const char* place, const Result<>& outcome) {
    return outcome ? outcome : refusal(outcome.error().code, outcome.error().message, " (found in ", place, ")");
}

}  // namespace

// A witness gives up its own copies of an id's values when it hears, and keeps only those that it must.
void Gate::announce_retyping(const Retyping& retyping) {
    for (const RetypedId& retyped : retyped_ids(storage(), retyping))
        tell_each_witness([&](Witness& witness) { witness.before_retype(retyped.id); });
}

Result<> Gate::check_retyping(const Retyping& retyping, ValueCheck check) {
    announce_retyping(retyping);
    const Lock lock{*this};  // constructors and codecs are the user's code
    KITH_TRY(check_storage(storage(), world_, retyping, check));
    for (const auto& snapshot : live_snapshots())
        KITH_TRY(found_in("a snapshot", check_storage(snapshot->storage, world_, retyping, check)));
    for (Witness* witness : witnesses_) {
        if (const ValueKeeper* keeper = witness->kept_values())
            KITH_TRY(found_in("the edits that a recorder or a history holds", check_keeper(*keeper, retyping, check)));
    }
    for (const auto& keeper : types().keepers()->alive())
        KITH_TRY(found_in("a history or a delta", check_keeper(*keeper, retyping, check)));
    return {};
}

void Gate::retype(Retyping& retyping) {
    announce_retyping(retyping);
    retyping.keep_twins_in(types());
    irreversibly([&] {
        const Lock lock{*this};
        const std::vector<RetypedId> ids = retyped_ids(storage(), retyping);
        retype_ids(contents_.storage, ids);
        for (const RetypedId& retyped : ids) {
            has_uncopyable_type_ = has_uncopyable_type_ || (retyped.successor && !retyped.successor->copyable());
            refresh_attention(writable(retyped.id));
        }
        for (const auto& snapshot : live_snapshots()) {
            Storage& copy = const_cast<Storage&>(snapshot->storage);  // it is const only to those who restore it
            retype_ids(copy, retyped_ids(copy, retyping));
        }
        for (Witness* witness : witnesses_) {
            if (ValueKeeper* keeper = witness->kept_values()) keeper->retype(retyping);
        }
        for (const auto& keeper : types().keepers()->alive()) keeper->retype(retyping);
    });
    forget_base_skips();
    note_schema_change();
}

}  // namespace kith::detail
