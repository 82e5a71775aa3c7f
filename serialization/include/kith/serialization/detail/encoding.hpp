// Decodes text in the encodings that editors save.
#pragma once

#include <string>
#include <string_view>

#include "kith/core/result.hpp"

namespace kith::detail::files {

/// The text as UTF-8 without a byte order mark. UTF-16 and UTF-32 are converted into `storage`.
Result<std::string_view> decode_text(std::string_view bytes, std::string& storage);

}  // namespace kith::detail::files
