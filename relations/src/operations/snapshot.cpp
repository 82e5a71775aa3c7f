#include "kith/relations/snapshot.hpp"

#include <algorithm>

#include "checked_edits.hpp"
#include "kith/core/detail/failure.hpp"
#include "kith/relations/detail/contents_view.hpp"

namespace kith {

struct Snapshot::Contents {
    // Shared with the world, which asks it which entities may come back.
    std::shared_ptr<detail::Contents> world;
    std::vector<std::pair<std::weak_ptr<detail::SnapshotPart>, std::shared_ptr<const void>>> parts;
    std::uint32_t data_version = 0;  // for a save of it
};

namespace detail {
namespace {

std::vector<const IdRecord*> uncopyable_ids(const State& state) {
    const Storage& storage = state.storage();
    std::vector<Index> ids;
    if (state.has_uncopyable_type()) storage.all_ids(ids);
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
    for (const IdRecord* record : uncopyable_ids(state)) {
        const Type& type = *record->layout.type;
        if (!type.movable() || !type.default_constructible() || record->layout.shared) continue;
        const Entity first = state.handle(record->id);
        for (const Id pattern : {Id{first}, Id{first, Any}}) {
            for (const Entity owner : state.world().owners(pattern)) {
                each_match(state, owner.index, pattern, [&](Attachment at) {
                    kept.push_back({owner, state.handle(at.first, at.second), &type, Boxed{type}});
                    swap_in(type, kept.back().value.get(), state.value(at));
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
        if (state.is_loaded_slot(slot)) continue;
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
            if (check_id(state, id)) state.put({entity.index, id.first.index, id.second.index});
        }
        if (check_name(state, entity.index, state.parent(entity.index), name)) state.rename(entity.index, name);
    }
}

}  // namespace

ContentsView::ContentsView(const Snapshot& snapshot)
    : contents_{snapshot.contents_->world.get()}, data_version_{snapshot.contents_->data_version} {}

}  // namespace detail

Snapshot::~Snapshot() { delete contents_; }

Result<> Snapshot::take(const World& world) {
    const detail::State& state = detail::state_of(world);
    KITH_TRY(state.check_whole());
    if (state.storage().is_in_flux()) return state.check_unlocked();
    for (const detail::IdRecord* record : detail::uncopyable_ids(state)) {
        if ((record->traits & detail::bit(Transient)) != 0 && record->layout.type->default_constructible()) continue;
        return detail::refusal(ErrorCode::type_mismatch, "cannot take a snapshot: ", state.quoted(record->id),
                               " cannot be copied, so it must be Transient and have a default constructor");
    }
    const detail::State::Lock lock{state};  // the copies' constructors and destructors are the user's code
    const auto forget = [&] { delete std::exchange(contents_, nullptr); };
    if (contents_ && contents_->world->types != state.contents().types) forget();
    detail::OnFailure failure{forget};
    if (!contents_) {
        contents_ = new Contents{std::make_shared<detail::Contents>(state.storage().allocator()), {}};
        state.note_snapshot(contents_->world);
    }
    contents_->world->assign(state.contents());
    state.recycle_held_slots(*contents_->world);
    contents_->data_version = state.data_version();
    contents_->parts.clear();
    for (const auto& known : state.snapshot_parts()) {
        if (const auto part = known.lock()) contents_->parts.emplace_back(part, part->save());
    }
    failure.succeed();
    return {};
}

Result<> Snapshot::restore(World& world) const {
    detail::State& state = detail::state_of(world);
    KITH_TRY(state.check_unlocked());
    if (!contents_) return detail::refusal(ErrorCode::invalid, "the snapshot is empty");
    if (contents_->world->types != state.contents().types) {
        return detail::refusal(ErrorCode::invalid, "the snapshot is of another world");
    }
    if (state.journal().is_open()) {
        return detail::refusal(ErrorCode::invalid, "a snapshot cannot be restored while a transaction is open");
    }
    const auto late = detail::late_entities(state, *contents_->world);
    state.irreversibly([&] {
        {
            const detail::State::Lock lock{state};
            const auto kept = detail::take_uncopyable_values(state);
            state.assign(*contents_->world);
            detail::recreate(state, late);
            state.reattach_types();
            detail::put_back(state, kept);
        }
        state.discard_events();
        // Both lists are oldest first, and a part that the snapshot lacks is younger than all that it has.
        auto saved = contents_->parts.begin();
        for (const auto& known : state.snapshot_parts()) {
            const auto part = known.lock();
            if (!part) continue;
            while (saved != contents_->parts.end() && saved->first.lock() != part) ++saved;
            part->restore(saved != contents_->parts.end() ? saved->second.get() : nullptr);
        }
    });
    return {};
}

}  // namespace kith
