#include "record/places.hpp"

#include <algorithm>

#include "delta/mentions.hpp"
#include "kith/core/detail/failure.hpp"

namespace kith::detail::changes {
namespace {

// The sources of an `Ordered` target are a delta's business. A list keeps holes from having been that. To count them
// for each source would take the square of its length, so a long one goes without.
std::uint32_t rank_among_sources(const State& state, const Relation& pairs, Attachment at, std::uint32_t link) {
    constexpr std::size_t most_counted = 4096;
    if (is_ordered(state, at)) return Place::none;
    const std::span<const Link> links = pairs.source_links(at.second);
    if (links.size() == pairs.sources(at.second).size()) return link;
    if (links.size() > most_counted) return Place::none;
    return link - static_cast<std::uint32_t>(std::ranges::count(links.first(link), Index{0}, &Link::entity));
}

// An attachment without an id stands for the entity's row.
Place place_of(const State& state, Attachment at) {
    if (at.first == 0) return {state.storage().row_of(at.entity)};
    const Relation* pairs = state.storage().relation(at.first);
    const std::uint32_t among_targets = pairs ? pairs->find(at.entity, at.second) : Relation::absent;
    if (among_targets == Relation::absent) return {};
    return {among_targets, rank_among_sources(state, *pairs, at, pairs->targets(at.entity)[among_targets].twin)};
}

Attachment attachment_of(const Move& move) {
    return {move.entity.index, move.pair.first.index, move.pair.second.index};
}

bool is_alive(const State& state, const Move& move) {
    return state.alive(move.entity) && (!move.pair || (state.alive(move.pair.first) && state.alive(move.pair.second)));
}

// A list may be shorter than it was, if the world has changed during a pause.
void move_to(State& state, Attachment at, Place wanted) {
    const Place present = place_of(state, at);
    if (present.own == Place::none) return;
    if (at.first == 0) {
        const std::span<const Index> rows = state.storage().table_of(at.entity).entities();
        if (wanted.own < rows.size() && wanted.own != present.own) state.swap_rows(at.entity, rows[wanted.own]);
        return;
    }
    const std::span<const Link> targets = state.targets(at.entity, at.first);
    if (wanted.own < targets.size() && wanted.own != present.own) state.swap_targets(at, targets[wanted.own].entity);
    const bool has_place = wanted.among_sources < state.sources(at.second, at.first).size() && !is_ordered(state, at);
    if (has_place && wanted.among_sources != present.among_sources) state.move_among_sources(at, wanted.among_sources);
}

}  // namespace

void PlaceNotes::note(Attachment at, bool is_there) {
    const Entity entity = state_.handle(at.entity);
    const Id pair = state_.handle(at.first, at.second);
    const auto is_it = [&](std::uint32_t i) {
        return moves_.items[i].entity == entity && moves_.items[i].pair == pair;
    };
    if (noted_.find_if(hash_of(at), is_it)) return;
    noted_.make_room();
    moves_.items.push_back({{is_there ? place_of(state_, at) : Place{}}, entity, pair});
    noted_.insert(hash_of(at), static_cast<std::uint32_t>(moves_.items.size() - 1));
}

void PlaceNotes::before_edit(Attachment at) {
    if (!at.is_pair()) {
        if (at.first == Ordered.index) each_pair_to(state_, at.entity, [&](Attachment pair) { note(pair); });
        return;
    }
    note(at);
    if (!state_.owns(at)) return;
    note({at.entity, at.first, state_.targets(at.entity, at.first).back().entity});
    note({state_.sources(at.second, at.first).back(), at.first, at.second});
}

void PlaceNotes::after_creation(Index entity) {
    note({entity}, false);
    if (slots_.insert(entity)) moves_.first_in_slots.push_back(state_.handle(entity));
}

void PlaceNotes::before_erasure(Index entity) {
    slots_.insert(entity);
    each_mention(state_, entity, [&](Attachment at) { before_edit(at); });
}

void PlaceNotes::before_reorder(Index target, Index relation) {
    for (const Index source : state_.sources(target, relation)) note({source, relation, target});
}

// Without the memory for a note, an undo leaves the rows in another order.
void PlaceNotes::before_move(Index entity) noexcept {
    if_memory_allows([&] { note({entity}); });
}

void PlaceNotes::note_all(bool are_there) {
    const EntityIndex& entities = state_.storage().entities;
    for (Index entity = 1; entity < entities.span(); ++entity) {
        if (!entities.occupied(entity)) continue;
        note({entity}, are_there);
        state_.storage().each_id(entity, [&](Index first, Index second) {
            if (second != 0) note({entity, first, second}, are_there);
        });
    }
}

Moves PlaceNotes::take() {
    for (Move& move : moves_.items) {
        if (is_alive(state_, move)) move.after = place_of(state_, attachment_of(move));
    }
    std::erase_if(moves_.items,
                  [](const Move& move) { return move.before.own == Place::none && move.after.own == Place::none; });
    noted_ = {};
    slots_ = {};
    return std::exchange(moves_, {});
}

void put_back(State& state, std::span<const MovesOnSide> wanted) {
    FlatMap<std::uint64_t, Attachment> placed;
    for (const auto& [moves, side] : wanted) {
        for (const Move& move : moves->items) {
            const Attachment at = attachment_of(move);
            if (!is_alive(state, move) || placed.find_if(hash_of(at), [&](Attachment known) { return known == at; }))
                continue;
            placed.insert(hash_of(at), at);
            move_to(state, at, move[side]);
        }
    }
}

void give_slots_back(State& state, std::span<const MovesOnSide> steps) {
    std::vector<Entity> unmade;
    IndexSet slots;
    for (const MovesOnSide& step : steps) {
        for (const Entity entity : step.moves->first_in_slots) {
            const bool is_free = !EntityIndex::is_reserved(entity.index) &&
                                 entity.index < state.storage().entities.span() &&
                                 !state.storage().entities.occupied(entity.index);
            if (is_free && slots.insert(entity.index)) unmade.push_back(entity);
        }
    }
    state.reissue(unmade);
}

}  // namespace kith::detail::changes
