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

Result<> ValueContext::reserve(const Type& type) {
    if (!type.default_constructible() && !type.trivial()) {
        return Error{ErrorCode::type_mismatch, "its C++ type has no default constructor"};
    }
    if (type.size() > bytes_left) return Error{ErrorCode::limit, "the values take more memory than the limit"};
    bytes_left -= type.size();
    return {};
}

}  // namespace kith::detail::files
