// How flecs spells paths, characters and strings.
#include "flecs/flecs_text.hpp"

#include <utf8.h>

#include <algorithm>
#include <array>

#include "kith/query/detail/text.hpp"
#include "kith/relations/detail/names.hpp"

namespace kith::detail::files {
namespace {

constexpr std::string_view json_spaces = " \t\r\n";

bool starts_as_flecs_does(std::string_view text) {
    for (const std::string_view token : {"{", "\"results\""}) {
        text.remove_prefix(std::min(text.find_first_not_of(json_spaces), text.size()));
        if (!text.starts_with(token)) return false;
        text.remove_prefix(token.size());
    }
    return true;
}

// Copies the text only once there is something to replace.
class StringMender {
public:
    explicit StringMender(std::string_view text) : text_{text} {}

    std::optional<MendedText> run() {
        while (at_ < text_.size()) {
            if (text_[at_] == '"') {
                mend_string();
            } else if (text_[at_] == '/') {
                skip_comment();
            } else {
                ++at_;
            }
        }
        if (copied_ == 0) return {};
        mended_.text += text_.substr(copied_);
        return std::move(mended_);
    }

private:
    void skip_comment() {
        const std::string_view rest = text_.substr(at_);
        std::size_t length = 1;
        if (rest.starts_with("//")) length = rest.find_first_of("\r\n");
        if (rest.starts_with("/*")) length = std::min(rest.find("*/", 2), rest.size()) + 2;
        at_ += std::min(length, rest.size());
    }

    void mend_string() {
        const std::size_t first = ++at_;
        while (at_ < text_.size()) {
            const auto byte = static_cast<unsigned char>(text_[at_]);
            if (byte == '"' && is_closing_quote()) break;
            if (byte == '\\') {
                mend_escape();
            } else if (byte >= 0x80) {
                mend_character(at_ == first && text_.substr(at_ + 1).starts_with('"'));
            } else if (byte < ' ' || byte == '"') {
                replace(1, byte);
            } else {
                ++at_;
            }
        }
        ++at_;
    }

    [[nodiscard]] bool is_closing_quote() const {
        constexpr std::string_view after_a_string = ",:]}/ \t\r\n";
        return at_ + 1 == text_.size() || after_a_string.find(text_[at_ + 1]) != std::string_view::npos;
    }

    void mend_escape() {
        constexpr std::string_view json_escapes = "\"\\/bfnrtu";
        const char letter = at_ + 1 < text_.size() ? text_[at_ + 1] : '"';
        if (letter == 'a') return replace(2, '\a');
        if (letter == 'v') return replace(2, '\v');
        if (json_escapes.find(letter) == std::string_view::npos) return replace(1, '\\');
        at_ += 2;
    }

    void mend_character(bool is_whole_string) {
        constexpr std::size_t longest = 4;
        const std::string_view window = text_.substr(at_, longest);
        if (syntax::valid_length(window) == 0) {
            mended_.had_latin_1 |= !is_whole_string;
            return replace(1, static_cast<unsigned char>(window[0]));
        }
        const char* next = window.data();
        utf8::unchecked::next(next);
        at_ += static_cast<std::size_t>(next - window.data());
    }

    // Puts the escape of a character in place of the next `length` bytes.
    void replace(std::size_t length, unsigned char character) {
        constexpr std::string_view hex = "0123456789abcdef";
        mended_.text += text_.substr(copied_, at_ - copied_);
        mended_.text += {'\\', 'u', '0', '0', hex[character / 16], hex[character % 16]};
        at_ += length;
        copied_ = at_;
    }

    std::string_view text_;
    std::size_t at_ = 0;
    std::size_t copied_ = 0;
    MendedText mended_;
};

}  // namespace

std::string path_from_flecs(std::string_view path) {
    std::string spelled;
    // "#7" is an id, and any other name that starts with "#" is only a name.
    if (path.starts_with('#') && !parse_path(path.substr(0, path.find('.')))) spelled += '\\';
    for (std::size_t i = 0; i < path.size(); ++i) {
        const bool starts_name = i > 0 && path[i - 1] == '.';
        if ((path[i] == '\\' && !path.substr(i).starts_with("\\.")) || (path[i] == '#' && starts_name)) spelled += '\\';
        spelled += path[i];
    }
    return spelled;
}

bool is_flecs_internal(std::string_view path) {
    constexpr std::string_view scope = "flecs.";
    constexpr auto modules =
        std::to_array<std::string_view>({"core", "meta", "doc", "cpp", "system", "pipeline", "timer", "script", "units",
                                         "stats", "monitor", "metrics", "alerts", "rest", "http", "app"});
    if (!path.starts_with(scope)) return path == "flecs";
    path.remove_prefix(scope.size());
    return std::ranges::find(modules, path.substr(0, path.find('.'))) != modules.end();
}

std::optional<unsigned char> flecs_char(std::string_view text) {
    if (text.empty()) return 0;
    const char* next = text.data();
    const auto code = static_cast<std::uint32_t>(utf8::unchecked::next(next));
    if (code > 0xFF || next != text.data() + text.size()) return {};
    return static_cast<unsigned char>(code);
}

std::optional<MendedText> mend_flecs_strings(std::string_view text) {
    return starts_as_flecs_does(text) ? StringMender{text}.run() : std::nullopt;
}

}  // namespace kith::detail::files
