// Value indexes and spatial ones, behind one handle.
#include <variant>

#include "handles.hpp"
#include "kith/query/spatial_index.hpp"
#include "kith/query/value_index.hpp"
#include "kith/relations/detail/state.hpp"

struct kith_index final : kith::detail::c_api::ChildWith<std::variant<kith::ValueIndex, kith::SpatialIndex>> {
    using ChildWith::ChildWith;
};

namespace kith::detail::c_api {
namespace {

template <class Kind>
kith_status make_index(kith_world* world, const char* field, kith_index** index) {
    return guard([&] {
        kith_index*& made = owned_output(index, "index");
        World& indexed = to_world(world);
        must(state_of(indexed).check_unlocked());
        made = new kith_index{*world, must(Kind::make(indexed, std::string_view{required(field, "field")}))};
    });
}

template <class Kind>
const Kind& index_as(const kith_index* index) {
    if (const Kind* found = std::get_if<Kind>(&required(index, "index")->get())) return *found;
    refuse(KITH_ERROR_INVALID,
           std::is_same_v<Kind, SpatialIndex> ? "the index is not spatial" : "the index is spatial");
}

}  // namespace
}  // namespace kith::detail::c_api

using namespace kith;
using namespace kith::detail::c_api;

kith_status kith_index_new(kith_world* world, const char* field, kith_index** index) {
    return make_index<ValueIndex>(world, field, index);
}

kith_status kith_index_new_spatial(kith_world* world, const char* field, kith_index** index) {
    return make_index<SpatialIndex>(world, field, index);
}

kith_status kith_index_free(kith_index* index) { return free_listener(index); }

kith_status kith_index_find_range(kith_index* index, const kith_cell* low, const kith_cell* high, kith_entity* entities,
                                  size_t capacity, size_t* count) {
    zero(count);
    return guard([&] {
        const auto end = [](const kith_cell* cell) { return cell ? to_cell(*cell) : QueryCell{}; };
        output_entities(index_as<ValueIndex>(index).find_range(end(low), end(high)), entities, capacity, count);
    });
}

kith_status kith_index_within(kith_index* index, double x, double y, double z, double radius, kith_entity* entities,
                              size_t capacity, size_t* count) {
    zero(count);
    return guard(
        [&] { output_entities(index_as<SpatialIndex>(index).within({x, y, z}, radius), entities, capacity, count); });
}

kith_status kith_index_nearest(kith_index* index, double x, double y, double z, kith_entity* entities, size_t capacity,
                               size_t* count) {
    zero(count);
    return guard([&] {
        output_entities(index_as<SpatialIndex>(index).nearest({x, y, z}, capacity), entities, capacity, count);
    });
}
