// Turns a lack of memory into an error that the program can survive.
#include "memory_ceiling.hpp"

#ifdef __linux__
#include <sys/resource.h>

#include <algorithm>
#include <fstream>
#include <string>
#include <string_view>
#endif

namespace kith::cli {

#ifdef __linux__

namespace {

// The bytes on a line such as "MemAvailable:  1024 kB".
std::optional<std::uint64_t> reported_bytes(const char* file, std::string_view label) {
    std::ifstream in{file};
    for (std::string word; in >> word;) {
        if (std::uint64_t kilobytes = 0; word == label && in >> kilobytes) return kilobytes * 1024;
    }
    return std::nullopt;
}

// What the machine has free, or less inside a container with a limit.
std::optional<std::uint64_t> free_bytes() {
    const auto available = reported_bytes("/proc/meminfo", "MemAvailable:");
    std::uint64_t allowed = 0;
    if (!available || !(std::ifstream{"/sys/fs/cgroup/memory.max"} >> allowed)) return available;
    const std::uint64_t used = reported_bytes("/proc/self/status", "VmRSS:").value_or(0);
    return std::min(*available, allowed - std::min(allowed, used));
}

}  // namespace

MemoryCeiling::MemoryCeiling() {
    const auto held = reported_bytes("/proc/self/status", "VmData:");
    const auto spare = free_bytes();
    rlimit limit{};
    if (!held || !spare || getrlimit(RLIMIT_DATA, &limit) != 0 || limit.rlim_cur <= *held + *spare) return;
    previous_limit_ = limit.rlim_cur;
    limit.rlim_cur = static_cast<rlim_t>(*held + *spare);
    setrlimit(RLIMIT_DATA, &limit);
}

MemoryCeiling::~MemoryCeiling() {
    rlimit limit{};
    if (!previous_limit_ || getrlimit(RLIMIT_DATA, &limit) != 0) return;
    limit.rlim_cur = static_cast<rlim_t>(*previous_limit_);
    setrlimit(RLIMIT_DATA, &limit);
}

#else

MemoryCeiling::MemoryCeiling() = default;
MemoryCeiling::~MemoryCeiling() = default;

#endif

}  // namespace kith::cli
