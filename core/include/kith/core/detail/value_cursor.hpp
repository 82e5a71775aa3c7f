// Tells a reader which values of one id it must look at again.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "kith/core/detail/change_log.hpp"
#include "kith/core/detail/write_log.hpp"

namespace kith::detail {

class Storage;

/// Follows one component, tag or relation, of any storage kind, through every route that can change it.
///
///     if (cursor.is_current()) return;
///     if (!cursor.pull(touched)) return rebuild();
///     for (const Touched value : touched) compare_with_own_copy(value);
///
/// It says only what *may* have changed: a loop or a pointer counts as a write of all that it was given, at the time
/// it was given. Cursors on several threads may pull at once. One may outlive its storage, but not be used then.
class ValueCursor {
public:
    ValueCursor(const Storage& storage, Entity id, std::shared_ptr<WriteLog> writes)
        : storage_{&storage}, id_{id}, writes_{std::move(writes)} {}

    [[nodiscard]] Entity id() const { return id_; }
    [[nodiscard]] const WriteLog& writes() const { return *writes_; }
    /// Whether a pull would give nothing, and ask for no rebuild.
    [[nodiscard]] bool is_current() const { return position_ == writes_->end() && (!edits_ || edits_->is_current()); }

    /// Appends each value that may have been written, gained, lost or toggled since the last pull. One may come more
    /// than once, and its entity may be dead, or the slot another's. A pull inside a loop that writes the id gets that
    /// loop's rows again once it has ended.
    ///
    /// False if the reader must look at all holders instead: on the first pull, after a restore or the id's deletion,
    /// and when about a quarter of the world or more has been touched.
    [[nodiscard]] bool pull(std::vector<Touched>& out);

private:
    const Storage* storage_;
    Entity id_;
    std::shared_ptr<WriteLog> writes_;
    WriteLog::Position position_ = 0;
    std::optional<ChangeCursor> edits_;  // absent while the id has no record
};

}  // namespace kith::detail
