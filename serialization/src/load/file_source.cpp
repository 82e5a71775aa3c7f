// The bookkeeping that every format's values share.
#include "load/file_source.hpp"

namespace kith::detail::files {

std::vector<std::string> DropList::lines() const {
    std::vector<std::string> lines;
    lines.reserve(counts_.size());
    for (const auto& [what, count] : counts_) {
        lines.push_back(count == 1 ? what : what + " (" + std::to_string(count) + " times)");
    }
    return lines;
}

Result<> ValueContext::reserve(const Type& type, std::size_t count) {
    if (!type.default_constructible() && !type.trivial()) {
        return Error{ErrorCode::type_mismatch, "its C++ type has no default constructor"};
    }
    const std::uint64_t bytes = std::uint64_t{type.size()} * count;
    if (bytes > bytes_left) return Error{ErrorCode::limit, "the values take more memory than the limit"};
    bytes_left -= static_cast<std::size_t>(bytes);
    return {};
}

}  // namespace kith::detail::files
