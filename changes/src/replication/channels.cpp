// Checks a schema, and works out what both sides must agree on.
#include "replication/channels.hpp"

#include <algorithm>

namespace kith::detail::replication {
namespace {

Result<Channel> channel_of(const State& state, Entity id, std::span<const Quantized> of_all_ids) {
    if (is_builtin(id) && id != ChildOf && id != IsA && id != Prefab && id != Disabled)
        return Error{ErrorCode::constraint, "of the built-in ids, only ChildOf, IsA, Prefab and Disabled can be"};
    std::vector<Quantized> quantized;
    for (const Quantized& field : of_all_ids) {
        if (field.component == id) quantized.push_back(field);
    }
    Channel channel{id, state.storage().type(id.index)};
    if (channel.type) {
        if (!channel.type->default_constructible() || !channel.type->movable())
            return Error{ErrorCode::type_mismatch, "its type needs a default value, and must be movable"};
        Result<ValueParts> parts = ValueParts::of(*channel.type, quantized);
        KITH_TRY(parts);
        channel.parts = *std::move(parts);
    } else if (!quantized.empty()) {
        return Error{ErrorCode::type_mismatch, "it has no float to quantize"};
    }
    const std::uint64_t of_type = channel.parts ? channel.parts->fingerprint() : 0;
    channel.fingerprint = static_cast<std::uint32_t>(xxhash(state.names().of(id.index), of_type));
    return channel;
}

void list_shared(const State& state, const ReplicationSchema& schema, Channels& channels) {
    IndexSet listed;
    std::uint64_t hash = schema.names ? 1 : 0;
    const auto add = [&](Entity entity) {
        if (!entity || !listed.insert(entity.index)) return;
        channels.common.push_back(entity);
        hash = xxhash(state.names().of(entity.index), hash);
    };
    std::ranges::for_each(schema.ids, add);
    for (const Channel& channel : channels.all) {
        if (!channel.type) continue;
        for (const Constant& constant : channel.type->constants()) add(state.world().child(channel.id, constant.name));
    }
    std::ranges::for_each(schema.common, add);
    channels.shared_fingerprint = static_cast<std::uint32_t>(hash);
}

}  // namespace

Result<Channels> Channels::of(const State& state, const ReplicationSchema& schema) {
    const auto is_dead = [&](Entity entity) { return !state.alive(entity); };
    if (std::ranges::any_of(schema.ids, is_dead) || std::ranges::any_of(schema.common, is_dead) ||
        std::ranges::any_of(schema.quantized, is_dead, &Quantized::component)) {
        return Error{ErrorCode::dead_entity, "the schema lists an entity that is null or has been deleted"};
    }
    Channels channels{.has_names = schema.names, .quantized = schema.quantized};
    for (const Entity id : schema.ids) {
        Result<Channel> channel = channels.find(id) ? Error{ErrorCode::invalid, "it is listed twice"}
                                                    : channel_of(state, id, schema.quantized);
        if (!channel) {
            return Error{channel.error().code,
                         state.quoted(id.index) + " cannot be replicated: " + channel.error().message};
        }
        channels.all.push_back(*std::move(channel));
    }
    for (const Quantized& field : schema.quantized) {
        if (channels.find(field.component)) continue;
        return Error{ErrorCode::invalid, state.quoted(field.component.index) + " is quantized, but not among the ids"};
    }
    list_shared(state, schema, channels);
    return channels;
}

Result<> Channels::follow_types(const State& state) {
    for (Channel& channel : all) {
        if (!state.alive(channel.id) || state.storage().type(channel.id.index) == channel.type) continue;
        Result<Channel> present = channel_of(state, channel.id, quantized);
        if (!present || present->fingerprint != channel.fingerprint) {
            return Error{ErrorCode::type_mismatch,
                         state.quoted(channel.id.index) + " has got another type since the schema was given"};
        }
        channel = *std::move(present);
    }
    return {};
}

std::optional<std::uint32_t> Channels::find(Entity id) const {
    const auto found = std::ranges::find(all, id, &Channel::id);
    return found != all.end() ? std::optional{static_cast<std::uint32_t>(found - all.begin())} : std::nullopt;
}

}  // namespace kith::detail::replication
