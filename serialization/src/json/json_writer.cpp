// The rare paths of the JSON writer: growing, breaking lines and escaping text.
#include "json/json_writer.hpp"

#include <algorithm>

#include "kith/query/detail/text.hpp"

namespace kith::detail::files {
namespace {

void append_json_escaped(std::string& out, std::string_view utf8) {
    constexpr std::string_view with_short_escape = "\"\\\n\r\t";
    constexpr std::string_view short_escapes = "\"\\nrt";
    constexpr std::string_view hex = "0123456789abcdef";
    for (const char letter : utf8) {
        if (static_cast<unsigned char>(letter) >= ' ' && letter != '"' && letter != '\\') {
            out += letter;
        } else if (const std::size_t known = with_short_escape.find(letter); known != std::string_view::npos) {
            out += {'\\', short_escapes[known]};
        } else {
            out += {'\\', 'u', '0', '0', hex[letter / 16], hex[letter % 16]};
        }
    }
}

}  // namespace

std::string JsonWriter::take_text() {
    const std::string_view last{buffer_.data(), end_};
    std::size_t size = last.size();
    for (const FlatArray<char>& piece : full_pieces_) size += piece.size();
    std::string text;
    text.reserve(size);
    for (FlatArray<char>& piece : full_pieces_) {
        text.append(piece.data(), piece.size());
        piece = {};
    }
    text += last;
    clear();
    return text;
}

// The buffer doubles until it is as large as a piece, and from then on is put aside when it is full.
KITH_NOINLINE void JsonWriter::grow(std::size_t bytes) {
    constexpr std::size_t least = 256;
    constexpr std::size_t piece_size = std::size_t{2} << 20U;
    auto used = static_cast<std::size_t>(end_ - buffer_.data());
    if (buffer_.size() < piece_size) {
        buffer_.extend(std::max({bytes, buffer_.size(), least}));
    } else {
        buffer_.resize(used);
        full_pieces_.push_back(std::move(buffer_));
        buffer_ = {};
        buffer_.extend(std::max(bytes, piece_size));
        used = 0;
    }
    end_ = buffer_.data() + used;
    limit_ = buffer_.end();
}

KITH_NOINLINE void JsonWriter::start_line() {
    if (last_ == Last::value) put(',');
    break_line();
    last_ = Last::bracket;  // so that no second comma follows
}

KITH_NOINLINE void JsonWriter::break_line() {
    char* out = room(1 + 2 * depth_);
    *out = '\n';
    end_ = std::fill_n(out + 1, 2 * depth_, ' ');
}

KITH_NOINLINE bool JsonWriter::put_escaped(char* at, std::string_view text) {
    constexpr std::string_view replacement_character = "\xEF\xBF\xBD";
    std::string quoted = "\"";
    bool valid = true;
    while (!text.empty()) {
        const std::size_t length = syntax::valid_length(text);
        append_json_escaped(quoted, text.substr(0, length));
        if (length == text.size()) break;
        quoted += replacement_character;
        valid = false;
        text.remove_prefix(length + 1);
    }
    quoted += '"';
    end_ = at;
    char* out = room(quoted.size());
    end_ = out + quoted.copy(out, quoted.size());
    return valid;
}

}  // namespace kith::detail::files
