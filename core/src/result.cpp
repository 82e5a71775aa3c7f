#include "kith/core/result.hpp"

#include <cstdio>
#include <cstdlib>
#include <ostream>

namespace kith {

std::string Error::text() const {
    std::string text;
    if (position.line != 0) {
        text = "line " + std::to_string(position.line) + ", column " + std::to_string(position.column) + ": ";
    }
    text += message;
    if (!excerpt.empty()) text += '\n' + excerpt;
    return text;
}

std::ostream& operator<<(std::ostream& out, const Error& error) { return out << error.text(); }

Result<void>::Result(const Error& error) : error_{new Error{error}} {}

void Result<void>::release() { delete error_; }

void detail::abort_with(const Error& error) {
    std::fprintf(stderr, "kith: %s\n", error.text().c_str());
    std::abort();
}

void detail::abort_for_lack_of_error() { abort_with({ErrorCode::invalid, "error() was called on a success"}); }

}  // namespace kith
