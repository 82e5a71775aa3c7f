// What a delta can say of itself.
#include "kith/changes/delta.hpp"

#include <algorithm>

#include "delta/delta_data.hpp"

namespace kith {

using namespace detail::changes;

Delta detail::changes::delta_of(std::shared_ptr<const DeltaData> data) {
    data->store->enlist(std::const_pointer_cast<DeltaData>(data));
    Delta delta;
    delta.data_ = std::move(data);
    return delta;
}

const DeltaData& detail::changes::data_of(const Delta& delta) {
    static const DeltaData no_change;
    return delta.data_ ? *delta.data_ : no_change;
}

bool Delta::empty() const {
    return data().changes.empty() && data().version.before == data().version.after &&
           std::ranges::none_of(data().entities, &DeltaEntity::changes);
}

std::size_t Delta::memory() const {
    if (!data_) return 0;
    return sizeof(DeltaData) + data_->entities.capacity() * sizeof(DeltaEntity) +
           data_->changes.capacity() * sizeof(IdChange) + data_->store->bytes();
}

// The values and names are shared.
Delta Delta::inverted() const {
    if (!data_) return {};
    auto inverse = std::make_shared<DeltaData>(*data_);
    std::swap(inverse->version.before, inverse->version.after);
    for (DeltaEntity& entity : inverse->entities) std::swap(entity.before, entity.after);
    for (IdChange& change : inverse->changes) std::swap(change.before, change.after);
    return delta_of(std::move(inverse));
}

}  // namespace kith
