#include "kith/core/detail/value_cursor.hpp"

#include "kith/core/detail/storage.hpp"

namespace kith::detail {

// If memory runs out part of the way, the position is left at 0, which asks for a rebuild.
bool ValueCursor::pull(std::vector<Touched>& out) {
    WriteLog::Position position = std::exchange(position_, 0);
    bool is_complete = writes_->read(position, out);
    const std::optional<std::span<const Change>> edits = edits_ ? edits_->pull() : std::nullopt;
    if (!edits) {
        const IdRecord* record = storage_->entities.alive(id_) ? storage_->id(id_.index) : nullptr;
        is_complete = is_complete && !edits_ && !record;
        edits_ = record ? std::optional{storage_->follow_id(*record)} : std::nullopt;
    } else if (is_complete) {
        for (const Change& change : *edits) {
            if (change.kind != Change::Kind::reordered) out.push_back({change.entity, change.detail});
        }
    }
    position_ = position;
    return is_complete;
}

}  // namespace kith::detail
