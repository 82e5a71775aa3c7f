// The inside of a spatial index.
#pragma once

#include <memory>

#include "index/point_store.hpp"
#include "index/world_index.hpp"

namespace kith::detail::engine {

/// The two or three numbers that a value consists of; else nothing.
std::vector<Place> coordinates_in(const Place& whole);

/// It takes another store whenever the component's type comes to have other coordinates.
class PointIndex final : public WorldIndex {
public:
    static Result<std::unique_ptr<PointIndex>> make(State& state, const IndexedField& field);
    PointIndex(State& world_state, IndexedField indexed, Visibility visibility);

    /// Good from a `refresh` until the next. It has no coordinates while the component's type does not suit an index.
    [[nodiscard]] const PointStore& points() const { return *store_; }

private:
    void follow_type();

    void update(std::span<const Touched> touched) override { store_->update(touched); }
    Price rebuild() override;
    void clear() override { store_->clear(); }
    [[nodiscard]] MemoryUse memory_use_of_entries() const override { return store_->memory_use(); }

    std::unique_ptr<PointStore> store_;
    std::uint64_t followed_at_ = 0;  // the schema version, which is never 0
};

}  // namespace kith::detail::engine
