// Decides when a store that has emptied should give its memory back.
#pragma once

#include <cstddef>
#include <cstdint>

namespace kith::detail {

/// Giving memory back and taking it again is costly, so a store does so once it has settled far below its peak. One
/// that then fills again, as a game's bullets do, waits longer the next time.
class Slack {
public:
    /// Call it now and then with the store's size. Whether to shrink now.
    bool is_due(std::size_t size);

private:
    std::uint32_t peak_ = 0;
    std::uint32_t last_size_ = 0;
    std::uint32_t peak_given_up_ = 0;
    std::uint16_t calls_settled_ = 0;
    std::uint16_t patience_ = 1;
};

}  // namespace kith::detail
