// Tells the readers of values when a loop that writes them starts and ends.
#pragma once

#include <span>

#include "kith/core/buffer.hpp"
#include "kith/core/detail/storage.hpp"
#include "kith/core/detail/write_log.hpp"
#include "kith/query/detail/block.hpp"

namespace kith::detail::engine {

/// Lives from before a run marks its first row until it has visited its last: see `WriteLog::open_loop`.
/// The world must stay locked meanwhile.
class LoopWrites {
public:
    LoopWrites(const Storage& storage, std::span<const TypedField> fields) : storage_{storage} {
        if (KITH_UNLIKELY(storage.has_write_logs())) open(fields);
    }
    LoopWrites(const LoopWrites&) = delete;
    LoopWrites& operator=(const LoopWrites&) = delete;
    KITH_INLINE ~LoopWrites() {
        if (KITH_UNLIKELY(!opened_.empty())) close();
    }

private:
    struct Opened {
        WriteLog* log;
        WriteLog::Position position;
    };

    KITH_NOINLINE void open(std::span<const TypedField> fields) {
        for (const TypedField& field : fields) {
            const IdRecord* record = field.writes ? storage_.id(field.type.index) : nullptr;
            if (!record || !record->writes) continue;
            if (opened_.size() == opened_.capacity()) opened_.reserve(fields.size());
            opened_.push_back({record->writes, record->writes->open_loop()});
        }
    }

    KITH_NOINLINE void close() {
        for (const Opened& loop : opened_) loop.log->close_loop(loop.position, storage_.entities.count());
    }

    const Storage& storage_;
    Buffer<Opened, 8> opened_;
};

}  // namespace kith::detail::engine
