// A world's beginning and end.
#include "kith/relations/detail/state.hpp"

#include "checked_edits.hpp"
#include "kith/core/detail/failure.hpp"
#include "kith/relations/detail/scopes.hpp"

namespace kith::detail {

State::State(World& owner, Allocator* allocator)
    : Gate{owner, allocator, [this](const NativeType& native) -> const Type& { return type_of_field(native); }} {}

State::~State() {
    if_memory_allows([&] {
        if (check_whole()) announce_end(*this);
    });
    end();
}

KITH_NOINLINE void State::fail(const Error& error) const {
    if (scopes_) scopes_->intercept(error);
    if (error_handler_) error_handler_(error);
    abort_with(error);
}

Scopes& State::scopes() {
    if (!scopes_) scopes_ = std::make_unique<Scopes>(*this);
    return *scopes_;
}

void State::add_snapshot_part(const std::shared_ptr<SnapshotPart>& part) {
    if (snapshot_parts_.size() == snapshot_parts_.capacity()) {
        std::erase_if(snapshot_parts_, [](const auto& known) { return known.expired(); });
        snapshot_parts_.reserve(2 * snapshot_parts_.size());
    }
    snapshot_parts_.push_back(part);
}

}  // namespace kith::detail
