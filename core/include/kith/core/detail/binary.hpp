// Tells an executable and its shared libraries apart, so that kith can let go of one that is about to be unloaded.
#pragma once

namespace kith::detail {

/// Each binary has its own, and is known by its address. It is set once a `PluginScope` owns the binary.
#if defined(__GNUC__) && !defined(_WIN32)
[[gnu::visibility("hidden")]]
#endif
inline char this_binary = 0;

/// Whether a binary that is loaded now may be unloaded while its worlds live.
inline bool is_unloadable(const void* binary) { return *static_cast<const char*>(binary) != 0; }

/// As a default argument, the binary of the code that calls.
struct Caller {
    const void* binary;
};

}  // namespace kith::detail
