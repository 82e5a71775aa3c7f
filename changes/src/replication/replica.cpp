// The public face of a replica, and what it remembers of each message.
#include "kith/changes/replica.hpp"

#include <algorithm>

#include "replication/mirror.hpp"

namespace kith {
namespace {

// A twin that has been unmade is then like one that the world's owner has destroyed.
void forget_unmade(detail::replication::Mirror& mirror) {
    for (auto& [slot, twin] : mirror.twins) {
        if (!detail::changes::is_unmade(mirror.state, twin.local)) continue;
        mirror.remotes.erase(std::exchange(twin.local, detail::changes::deleted_for_good));
    }
}

}  // namespace

// If memory runs out part of the way, the sequence is left at 0, which asks for a full state.
void detail::replication::remember(Mirror& mirror, Update& update) {
    mirror.sequence = 0;
    if (update.is_full) {
        mirror.twins.clear();
        mirror.remotes.clear();
    } else {
        for (const Update::Loss& loss : update.losses) mirror.twins.at(loss.key.entity).images.erase(loss.key.id());
    }
    for (const Index entity : update.left) {
        mirror.remotes.erase(mirror.twins.at(entity).local);
        mirror.twins.erase(entity);
    }
    if (!update.entered.empty()) mirror.guard->note_new_handles();
    for (const Twin& twin : update.entered) {
        mirror.twins.emplace(twin.remote.index, twin);
        mirror.remotes.insert_or_assign(twin.local, twin.remote);
    }
    for (const auto& [entity, name] : update.names) mirror.twins.at(entity).name_size = name.size();
    for (Update::Put& put : update.puts) mirror.twins.at(put.key.entity).images[put.key.id()] = std::move(put.image);
    mirror.state_bytes = update.state_bytes;
    mirror.checksum = update.checksum;
    mirror.sequence = update.sequence;
}

Replica::Replica(World& world, const ReplicationSchema& schema, const ReplicaLimits& limits)
    : Replica{world.check(make(world, schema, limits))} {}
Replica::Replica(std::unique_ptr<detail::replication::Mirror> mirror) : mirror_{std::move(mirror)} {}
Replica::Replica(Replica&& other) noexcept = default;
Replica& Replica::operator=(Replica&& other) noexcept = default;
Replica::~Replica() = default;

Result<Replica> Replica::make(World& world, const ReplicationSchema& schema, const ReplicaLimits& limits) {
    using namespace detail::replication;
    detail::State& state = detail::state_of(world);
    Result<Channels> channels = Channels::of(state, schema);
    KITH_TRY(channels);
    auto mirror = std::make_unique<Mirror>(Mirror{state, *std::move(channels), limits});
    mirror->guard = detail::changes::HandleGuard::make(state, [&owner = *mirror] { forget_unmade(owner); });
    return Replica{std::move(mirror)};
}

Result<> Replica::apply(std::string_view message) {
    using namespace detail::replication;
    detail::State& state = mirror_->state;
    KITH_TRY(state.check_unlocked());
    if (state.journal().is_open())
        return Error{ErrorCode::invalid, "a message cannot be applied while a transaction is open"};
    KITH_TRY(mirror_->channels.follow_types(state));
    const auto refusal = [](const Error& error) {
        return Error{error.code, "the message is refused: " + error.message};
    };
    Result<Update> update = read_update(*mirror_, message);
    if (!update) return refusal(update.error());
    if (const Result<> edited = edit_world(*mirror_, *update); !edited) return refusal(edited.error());
    remember(*mirror_, *update);
    state.finish();
    // One that a `Panic` policy of the owner's guards stays, as an entity of the world's own.
    for (const Entity entity : update->doomed) static_cast<void>(state.world().try_destroy(entity));
    return {};
}

void Replica::expect_new_stream() { mirror_->sequence = 0; }

Entity Replica::local(Entity remote) const {
    const detail::replication::Twin* twin = mirror_->find(remote.index);
    return twin && twin->remote == remote && mirror_->state.alive(twin->local) ? twin->local : Entity{};
}

Entity Replica::remote(Entity local) const {
    const auto found = mirror_->remotes.find(local);
    return found != mirror_->remotes.end() ? found->second : Entity{};
}

std::vector<Entity> Replica::entities() const {
    std::vector<Entity> made;
    for (const auto& [slot, twin] : mirror_->twins) {
        if (!twin.is_common && mirror_->state.alive(twin.local)) made.push_back(twin.local);
    }
    std::ranges::sort(made);
    return made;
}

}  // namespace kith
