// Links and unlinks matches.
#include "watch/matches.hpp"

#include <algorithm>

namespace kith::detail::engine::watching {

void Matches::restart(std::span<const Variable> anchors) {
    anchors_.assign(anchors.begin(), anchors.end());
    heads_.assign(anchors.size(), {});
    nodes_.clear();
    last_ = 0;
    free_.clear();
}

Matches::Number Matches::add(std::span<const Index> entities) {
    if (free_.empty()) nodes_.extend(anchors_.size());
    const Number match = free_.empty() ? ++last_ : free_.take_back();
    for (std::size_t place = 0; place < anchors_.size(); ++place) {
        const Number next = std::exchange(heads_[place].ensure(entities[place]), match);
        node(match, place) = {entities[place], 0, next};
        if (next != 0) node(next, place).previous = match;
    }
    return match;
}

std::span<const Matches::Number> Matches::take(const Slice& slice) {
    std::size_t place = place_of(slice.first);
    Index entity = slice.first_entity;
    std::size_t other_place = place_of(slice.second);
    Index other_entity = slice.second_entity;
    if (slice.is_of_pair() && is_shorter(other_place, other_entity, place, entity)) {
        std::swap(place, other_place);
        std::swap(entity, other_entity);
    }
    taken_.clear();
    for (Number match = heads_[place].get(entity); match != 0; match = node(match, place).next) {
        if (node(match, other_place).entity == other_entity) taken_.push_back(match);
    }
    for (const Number match : taken_) remove(match);
    return taken_;
}

std::size_t Matches::place_of(Variable anchor) const {
    return static_cast<std::size_t>(std::ranges::find(anchors_, anchor) - anchors_.begin());
}

bool Matches::is_shorter(std::size_t place, Index entity, std::size_t other_place, Index other_entity) const {
    Number match = heads_[place].get(entity);
    Number other = heads_[other_place].get(other_entity);
    while (match != 0 && other != 0) {
        match = node(match, place).next;
        other = node(other, other_place).next;
    }
    return match == 0;
}

void Matches::remove(Number match) {
    free_.push_back(match);
    for (std::size_t place = 0; place < anchors_.size(); ++place) {
        const auto [entity, previous, next] = node(match, place);
        if (next != 0) node(next, place).previous = previous;
        if (previous != 0) {
            node(previous, place).next = next;
        } else if (next != 0) {
            heads_[place].at(entity) = next;
        } else {
            heads_[place].erase(entity);
        }
    }
}

}  // namespace kith::detail::engine::watching
