#include "kith/query/spatial_index.hpp"

#include "index/point_index.hpp"

namespace kith {
namespace {

using detail::engine::FoundEntities;
using detail::engine::PointIndex;
using detail::engine::PointStore;

constexpr std::size_t all_that_are_found = SIZE_MAX;

PointStore::Center center_of(SpatialIndex::Point point) { return {point.x, point.y, point.z}; }

std::vector<Entity> sorted_handles(const PointIndex& index, FoundEntities& found) {
    found.sort();
    std::vector<Entity> handles(found.size());
    std::ranges::transform(found.entities(), handles.begin(),
                           [&](detail::Index entity) { return index.state().handle(entity); });
    return handles;
}

}  // namespace

Result<SpatialIndex> SpatialIndex::make(World& world, Entity component, std::string_view path) {
    Result<std::unique_ptr<PointIndex>> index =
        PointIndex::make(detail::state_of(world), {component, std::string{path}});
    KITH_TRY(index);
    return SpatialIndex{index->release()};
}

Result<SpatialIndex> SpatialIndex::make(World& world, std::string_view field) {
    const Result<detail::engine::IndexedField> parsed =
        detail::engine::IndexedField::parse(detail::state_of(world), field);
    KITH_TRY(parsed);
    return make(world, parsed->component, parsed->path);
}

SpatialIndex::SpatialIndex(World& world, const detail::IndexedMember& member) {
    detail::State& state = detail::state_of(world);
    index_ = world.check(PointIndex::make(state, detail::engine::IndexedField::of(state, member))).release();
}

SpatialIndex::~SpatialIndex() { delete index_; }

std::vector<Entity> SpatialIndex::within(Point center, double radius) const {
    index_->refresh();
    FoundEntities found;
    index_->points().within(center_of(center), radius, all_that_are_found, found);
    return sorted_handles(*index_, found);
}

void SpatialIndex::each_within(Point center, double radius, FunctionRef<void(Entity)> visit) const {
    index_->refresh();
    FoundEntities found;
    index_->points().within(center_of(center), radius, all_that_are_found, found);
    if (found.size() > FoundEntities::short_list) {
        std::ranges::for_each(sorted_handles(*index_, found), visit);
        return;
    }
    // The handles are all made first, as `visit` may give a slot to another entity.
    found.sort();
    std::array<std::uint32_t, FoundEntities::short_list> generations;
    const std::span<const detail::Index> entities = found.entities();
    const detail::State& state = index_->state();
    for (std::size_t i = 0; i < entities.size(); ++i) generations[i] = state.handle(entities[i]).generation;
    for (std::size_t i = 0; i < entities.size(); ++i) visit({entities[i], generations[i]});
}

std::vector<Entity> SpatialIndex::inside(Point low, Point high) const {
    index_->refresh();
    FoundEntities found;
    index_->points().inside({{{low.x, high.x}, {low.y, high.y}, {low.z, high.z}}}, all_that_are_found, found);
    return sorted_handles(*index_, found);
}

std::vector<Entity> SpatialIndex::nearest(Point center, std::size_t count) const {
    index_->refresh();
    const std::vector<PointStore::Neighbour> found = index_->points().nearest(center_of(center), count);
    std::vector<Entity> handles;
    handles.reserve(found.size());
    for (const PointStore::Neighbour neighbour : found) handles.push_back(index_->state().handle(neighbour.entity));
    return handles;
}

void SpatialIndex::each_pair(double radius, FunctionRef<void(Entity, Entity)> visit) const {
    index_->refresh();
    const detail::State& state = index_->state();
    const detail::State::Lock lock{state};
    using Placed = std::pair<detail::Index, PointStore::Center>;
    std::vector<Placed> points;
    points.reserve(index_->points().size());
    index_->points().each_point(
        [&](detail::Index entity, const PointStore::Center& at) { points.emplace_back(entity, at); });
    std::ranges::sort(points, {}, &Placed::first);

    FoundEntities found;
    for (const auto& [first, at] : points) {
        found.clear();
        index_->points().within(at, radius, all_that_are_found, found);
        found.sort();
        for (const detail::Index second : found.entities()) {
            if (second > first) visit(state.handle(first), state.handle(second));
        }
    }
}

std::size_t SpatialIndex::size() const {
    index_->refresh();
    return index_->points().size();
}

}  // namespace kith
