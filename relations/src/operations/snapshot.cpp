#include "kith/relations/snapshot.hpp"

#include <algorithm>

#include "rules.hpp"

namespace kith {

struct Snapshot::Contents : detail::Contents {};

namespace detail {
namespace {

std::vector<const IdRecord*> uncopyable_ids(const Storage& storage) {
    std::vector<Index> ids;
    storage.all_ids(ids);
    std::vector<const IdRecord*> found;
    for (const Index id : ids) {
        const Type* type = storage.type(id);
        if (type && !type->copyable() && storage.in_use(id)) found.push_back(storage.id(id));
    }
    return found;
}

// A value that no snapshot holds, taken out of the world for the length of a restore.
struct KeptValue {
    Entity entity;
    Id id;
    const Type* type;
    Boxed value;
};

void swap_in(const Type& type, void* to, void* from) {
    type.destroy(to);
    type.move(to, from);
}

std::vector<KeptValue> take_uncopyable_values(State& state) {
    std::vector<KeptValue> kept;
    for (const IdRecord* record : uncopyable_ids(state.storage())) {
        const Type& type = *record->layout.type;
        if (!type.movable() || !type.default_constructible() || record->layout.shared) continue;
        const Entity first = state.handle(record->id);
        for (const Id pattern : {Id{first}, Id{first, Any}}) {
            for (const Entity owner : state.world().owners(pattern)) {
                each_match(state, owner.index, pattern, [&](const Step& step) {
                    kept.push_back({owner, state.handle(record->id, step.target), &type, Boxed{type}});
                    swap_in(type, kept.back().value.get(), state.storage().value(owner.index, record->id, step.target));
                });
            }
        }
    }
    return kept;
}

void put_back(const State& state, std::span<const KeptValue> kept) {
    for (const auto& [entity, id, type, value] : kept) {
        if (!state.world().owns(entity, id) || state.world().type(id) != type) continue;
        swap_in(*type, state.storage().value(entity.index, id.first.index, id.second.index), value.get());
    }
}

// An entity that came with a C++ type after the snapshot was taken: the type's, a namespace's or a constant's.
struct LateEntity {
    Entity entity;
    std::string name;
    std::vector<Id> declarations;  // its parent and its traits
};

std::vector<LateEntity> late_entities(const State& state, const Contents& snapshot) {
    std::vector<LateEntity> late;
    const EntityIndex& entities = state.storage().entities;
    for (Index slot = 0; slot < entities.span();
         slot += slot < EntityIndex::low_slots ? 1 : EntityIndex::reserved_stride) {
        if (!entities.occupied(slot) || snapshot.storage.entities.issued(state.handle(slot))) continue;
        LateEntity& entity = late.emplace_back(LateEntity{state.handle(slot), std::string{state.names().of(slot)}});
        state.storage().each_id(slot, [&](Index first, Index second) {
            if (is_trait(first) || first == ChildOf.index) entity.declarations.push_back(state.handle(first, second));
        });
    }
    return late;
}

void recreate(State& state, std::span<const LateEntity> late) {
    for (const LateEntity& entity : late) state.create_reserved(entity.entity.index);
    for (const auto& [entity, name, declarations] : late) {
        for (const Id id : declarations) {
            if (check_id(state, id))
                state.put(entity.index, state.storage().ensure_id(id.first.index), id.second.index);
        }
        if (check_name(state, entity.index, state.parent(entity.index), name)) state.rename(entity.index, name);
    }
}

// A type may have been registered since, on an entity that the snapshot knows as a tag or by a run-time type.
void reattach_types(State& state) {
    std::erase_if(state.registrations, [&](const Registration& known) {
        if (!state.alive(known.entity)) return !state.storage().entities.issued(known.entity);
        return state.storage().type(known.entity.index) != known.type &&
               !state.give_type(known.entity.index, *known.type);
    });
    state.index_registrations();
}

}  // namespace
}  // namespace detail

Snapshot::~Snapshot() { delete contents_; }

Result<> Snapshot::take(const World& world) {
    const detail::State& state = detail::state_of(world);
    for (const detail::IdRecord* record : detail::uncopyable_ids(state.storage())) {
        if ((record->traits & detail::bit(Transient)) != 0 && record->layout.type->default_constructible()) continue;
        return detail::refusal(ErrorCode::type_mismatch, "cannot take a snapshot: ", state.quoted(record->id),
                               " cannot be copied, so it must be Transient and have a default constructor");
    }
    if (contents_ && contents_->types != state.types) delete std::exchange(contents_, nullptr);
    if (!contents_) contents_ = new Contents;
    contents_->assign(state);
    return {};
}

Result<> Snapshot::restore(World& world) const {
    detail::State& state = detail::state_of(world);
    KITH_TRY(state.check_unlocked());
    if (!contents_ || contents_->types != state.types) {
        return detail::refusal(ErrorCode::invalid,
                               contents_ ? "the snapshot is of another world" : "the snapshot is empty");
    }
    const auto kept = detail::take_uncopyable_values(state);
    const auto late = detail::late_entities(state, *contents_);
    state.assign(*contents_);
    detail::recreate(state, late);
    detail::reattach_types(state);
    detail::put_back(state, kept);
    state.discard_events();
    state.notify(detail::after_restore, {}, Any);
    return {};
}

}  // namespace kith
