// Escapes text for JSON.
#include "json/json_writer.hpp"

#include "json/text.hpp"

namespace kith::detail::files {
namespace {

void append_escape(std::string& out, char letter) {
    constexpr std::string_view letters = "\"\\\n\r\t";
    constexpr std::string_view hex = "0123456789abcdef";
    if (const std::size_t known = letters.find(letter); known != std::string_view::npos) {
        out += {'\\', "\"\\nrt"[known]};
    } else {
        out += {'\\', 'u', '0', '0', hex[letter / 16], hex[letter % 16]};
    }
}

}  // namespace

bool append_json_text(std::string& out, std::string_view text) {
    bool valid = true;
    while (true) {
        std::size_t plain = 0;
        while (plain < text.size() && is_plain(text[plain])) ++plain;
        out += text.substr(0, plain);
        text.remove_prefix(plain);
        if (text.empty()) return valid;
        const std::size_t length = character_length(text);
        if (length == 1) append_escape(out, text[0]);
        if (length > 1) out += text.substr(0, length);
        if (length == 0) out += "\xEF\xBF\xBD";
        valid = valid && length != 0;
        text.remove_prefix(length == 0 ? 1 : length);
    }
}

bool JsonWriter::escape_last(std::string_view text) {
    std::string escaped;
    const bool valid = append_json_text(escaped, text);
    text_.resize(text_.size() - text.size() - 1);
    put(escaped + '"');
    return valid;
}

}  // namespace kith::detail::files
