#include "delta/mentions.hpp"

namespace kith::detail::changes {
namespace {

std::uint32_t place_among_sources(const Relation& pairs, Attachment at) {
    return pairs.targets(at.entity)[pairs.find(at.entity, at.second)].twin;
}

}  // namespace

Index previous_source(const State& state, Attachment at) {
    const Relation& pairs = *state.storage().relation(at.first);
    if (pairs.sources(at.second).front() == at.entity) return 0;
    const std::span<const Link> links = pairs.source_links(at.second);
    std::uint32_t place = place_among_sources(pairs, at) - 1;
    while (links[place].entity == 0) --place;
    return links[place].entity;
}

Index next_source(const State& state, Attachment at) {
    const Relation& pairs = *state.storage().relation(at.first);
    for (const Link& link : pairs.source_links(at.second).subspan(place_among_sources(pairs, at) + 1)) {
        if (link.entity != 0) return link.entity;
    }
    return 0;
}

void each_use(const State& state, Index id, FunctionRef<void(Attachment)> visit) {
    if (!state.storage().id(id)) return;
    std::vector<Index> users;
    state.storage().holders(id, users);
    for (const Index holder : std::exchange(users, {})) visit({holder, id});
    if (const Relation* pairs = state.storage().relation(id)) pairs->all_sources(users);
    for (const Index source : users) {
        for (const Link& link : state.targets(source, id)) visit({source, id, link.entity});
    }
}

void each_pair_to(const State& state, Index target, FunctionRef<void(Attachment)> visit) {
    state.storage().each_relation(target, [&](const IdRecord& record) {
        for (const Index source : record.relation->sources(target)) visit({source, record.id, target});
    });
}

void each_mention(const State& state, Index entity, FunctionRef<void(Attachment)> visit) {
    state.storage().each_id(entity, [&](Index first, Index second) { visit({entity, first, second}); });
    each_pair_to(state, entity, visit);
    each_use(state, entity, visit);
}

}  // namespace kith::detail::changes
