#include "index/point_index.hpp"

#include <algorithm>

namespace kith::detail::engine {

std::vector<Place> coordinates_in(const Place& whole) {
    std::vector<Place> parts;
    const Type& type = *whole.type;
    for (const Field& part : type.fields()) parts.push_back({whole.offset + part.offset, part.type});
    for (std::size_t i = 0; type.kind() == TypeKind::array && type.count() <= 3 && i < type.count(); ++i)
        parts.push_back({whole.offset + i * type.element()->size(), type.element()});
    const auto is_number = [](const Place& part) {
        return part.type->is_integer() || part.type->kind() == TypeKind::f32 || part.type->kind() == TypeKind::f64;
    };
    if (parts.size() < 2 || parts.size() > 3 || !std::ranges::all_of(parts, is_number)) parts.clear();
    return parts;
}

Result<std::unique_ptr<PointIndex>> PointIndex::make(State& state, const IndexedField& field) {
    const Result<Place> whole = field.place_for_new_index(state);
    KITH_TRY(whole);
    if (coordinates_in(*whole).empty()) {
        const char* hint = whole->type->reflected() ? "" : ", as its type is not reflected";
        return Error{ErrorCode::type_mismatch,
                     "a spatial index takes two or three numbers, which " + field.quoted(state) + " is not" + hint};
    }
    auto index = std::make_unique<PointIndex>(state, field, Visibility::shown);
    index->start(state, std::make_unique<PointIndex>(state, field, Visibility::hidden));
    return index;
}

PointIndex::PointIndex(State& world_state, IndexedField indexed, Visibility visibility)
    : WorldIndex{Kind::points, world_state, std::move(indexed), visibility, PointStore::price_of_move},
      store_{PointStore::make(world_state, values_, {})} {}

void PointIndex::follow_type() {
    const std::uint64_t schema = state().storage().schema_version();
    if (followed_at_ == schema) return;
    const Result<Place> whole = values_.type() ? field().place_in(*values_.type()) : Error{};
    std::vector<Place> coordinates = whole ? coordinates_in(*whole) : std::vector<Place>{};
    const auto is_same = [](const Place& a, const Place& b) { return a.offset == b.offset && a.type == b.type; };
    if (!std::ranges::equal(coordinates, store_->coordinates, is_same))
        store_ = PointStore::make(state(), values_, std::move(coordinates));
    followed_at_ = schema;
}

WorldIndex::Price PointIndex::rebuild() {
    follow_type();
    store_->rebuild();
    return PointStore::price_of_building_point * store_->size();
}

}  // namespace kith::detail::engine
