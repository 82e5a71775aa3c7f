#include "index/matching_index.hpp"

#include <algorithm>

namespace kith::detail::engine {
namespace {

// The type of a member that is not reflected may be described apart from that of a field, so kinds are compared.
bool is_same_place(const Place& a, const Place& b) { return a.offset == b.offset && a.type->kind() == b.type->kind(); }

// The first index of a kind on the component for which `suits(place)` holds. An index may not have caught up with the
// component's type, so it is asked where its field lies now.
template <class Suits>
WorldIndex* first_index(const State& state, WorldIndex::Kind kind, Index component, Suits suits) {
    const IndexList* list = IndexList::of(state);
    const Type* type = state.storage().type(component);
    if (!list || !type) return nullptr;
    for (WorldIndex* index : list->indexes) {
        if (index->kind() != kind || index->field().component != state.handle(component)) continue;
        if (const Result<Place> place = index->field().place_in(*type); place && suits(*place)) return index;
    }
    return nullptr;
}

}  // namespace

KeyIndex* key_index_on(const State& state, Index component, const Place& place) {
    const auto is_it = [&](const Place& indexed) { return is_same_place(indexed, place); };
    return static_cast<KeyIndex*>(first_index(state, WorldIndex::Kind::keys, component, is_it));
}

IndexedAxis point_index_with(const State& state, Index component, const Place& place) {
    std::size_t axis = 0;
    const auto has_it = [&](const Place& indexed) {
        const std::vector<Place> axes = coordinates_in(indexed);
        for (axis = 0; axis < axes.size() && !is_same_place(axes[axis], place);) ++axis;
        return axis < axes.size();
    };
    WorldIndex* index = first_index(state, WorldIndex::Kind::points, component, has_it);
    return {static_cast<PointIndex*>(index), axis};
}

PointIndex* point_index_on(const State& state, std::span<const Bound> coordinates) {
    const auto* first = coordinates.empty() ? nullptr : coordinates[0].get_if<FieldRef>();
    if (!first) return nullptr;
    const auto is_coordinate = [&](const Place& axis, const Bound& value) {
        const auto* field = value.get_if<FieldRef>();
        return field && field->component == first->component && is_same_place(axis, field->place);
    };
    const auto has_them = [&](const Place& indexed) {
        return std::ranges::equal(coordinates_in(indexed), coordinates, is_coordinate);
    };
    return static_cast<PointIndex*>(first_index(state, WorldIndex::Kind::points, first->component, has_them));
}

}  // namespace kith::detail::engine
