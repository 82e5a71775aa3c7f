// Which other binaries use a C++ type that one of them registered.
#pragma once

#include <array>
#include <atomic>
#include <vector>

#include "kith/core/callback.hpp"
#include "kith/core/detail/native_type.hpp"
#include "kith/core/entity.hpp"

namespace kith::detail {

/// Each binary has its own record of a type, and the world keeps the first. A lookup by any other notes it here, so
/// that it can stand in when the first is unloaded.
class OtherRecords {
public:
    OtherRecords() = default;
    OtherRecords(const OtherRecords&) = delete;
    OtherRecords& operator=(const OtherRecords&) = delete;
    ~OtherRecords();

    /// Any thread that reads the world may call it. It takes no lock, and writes only the first time.
    void note(const NativeType& native, Entity type) noexcept;
    /// Those of the type that is registered with this record, the earliest first.
    [[nodiscard]] std::vector<const NativeType*> of(const NativeType& native, Entity type) const;
    void forget(const void* binary);

private:
    struct Note {
        const NativeType* native;
        const void* binary;  // which may be gone, and `native` with it
        Entity type;
        Note* next;
    };

    std::array<std::atomic<Note*>, 256> by_name_hash_{};
};

}  // namespace kith::detail
