// The streams that a command uses, and what depends on their being a terminal.
#include "terminal.hpp"

#include <utf8.h>

#include <algorithm>
#include <atomic>
#include <clocale>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cwchar>
#include <iostream>

#include "kith/query/detail/text.hpp"

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

namespace kith::cli {
namespace {

std::atomic<bool> interrupt_seen = false;

#ifdef _WIN32
bool is_terminal(int descriptor) { return _isatty(descriptor) != 0; }
std::size_t character_width(char32_t /*character*/) { return 1; }
#else
bool is_terminal(int descriptor) { return isatty(descriptor) != 0; }

// Names are UTF-8 whatever the user's locale is.
std::size_t character_width(char32_t character) {
    static const auto utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", locale_t{});
    const auto previous = uselocale(utf8);
    const int width = wcwidth(static_cast<wchar_t>(character));
    uselocale(previous);
    return width < 0 ? 1 : static_cast<std::size_t>(width);
}
#endif

bool colour_is_allowed() {
    const char* refusal = std::getenv("NO_COLOR");
    const char* terminal = std::getenv("TERM");
    return (!refusal || *refusal == '\0') && terminal && std::string_view{terminal} != "dumb";
}

std::string paint(Style style, bool colour, const std::string& text) {
    constexpr const char* codes[] = {"1", "2", "1;31", "1;33"};
    return colour && !text.empty() ? std::string{"\x1b["} + codes[static_cast<int>(style)] + 'm' + text + "\x1b[0m"
                                   : text;
}

// The first character of a text, or its first byte if that starts none.
struct Character {
    explicit Character(std::string_view text) : bytes{text.substr(0, 1)} {
        constexpr std::size_t longest = 4;
        if (detail::syntax::valid_length(text.substr(0, longest)) == 0) return;
        auto end = text.begin();
        code = utf8::unchecked::next(end);
        bytes = {text.begin(), end};
    }

    [[nodiscard]] bool is_printable() const { return code >= 0x20 && (code < 0x7F || code >= 0xA0); }

    std::string_view bytes;
    char32_t code = 0;
};

std::string escaped_byte(char byte) {
    if (byte == '\n') return "\\n";
    if (byte == '\t') return "\\t";
    char escape[8];
    std::snprintf(escape, sizeof escape, "\\x%02x", static_cast<unsigned char>(byte));
    return escape;
}

void write_message(const Streams& streams, Style style, const std::string& prefix, std::string text) {
    std::ranges::replace(text, '\t', ' ');
    streams.out.flush();
    streams.err << paint(style, streams.colour_err, prefix) << ' ';
    print_lines(streams.err, text);
}

}  // namespace

std::string Streams::styled(Style style, std::string_view text) const {
    return paint(style, colour_out, printable(text));
}

void Streams::report(const Error& error) const { write_message(*this, Style::error, "error:", error.text()); }

void Streams::warn(std::string_view message) const {
    write_message(*this, Style::warning, "warning:", std::string{message});
}

Streams standard_streams() {
#ifdef SIGPIPE
    std::signal(SIGPIPE, SIG_DFL);
#endif
    std::ios::sync_with_stdio(false);
    Streams streams{std::cin, std::cout, std::cerr};
    streams.interactive = is_terminal(0) && is_terminal(1);
    streams.err_is_terminal = is_terminal(2);
    streams.colour_out = is_terminal(1) && colour_is_allowed();
    streams.colour_err = is_terminal(2) && colour_is_allowed();
    return streams;
}

bool reopen_terminal(Streams& streams) {
    if (&streams.in != &std::cin || !is_terminal(1) || !std::freopen("/dev/tty", "r", stdin)) return false;
    std::cin.clear();
    streams.interactive = true;
    return true;
}

std::string printable(std::string_view text) {
    std::string shown;
    while (!text.empty()) {
        const Character character{text};
        if (character.is_printable()) {
            shown += character.bytes;
        } else {
            for (const char byte : character.bytes) shown += escaped_byte(byte);
        }
        text.remove_prefix(character.bytes.size());
    }
    return shown;
}

void print_lines(std::ostream& out, std::string_view text) {
    for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
        end = std::min(text.find('\n', start), text.size());
        out << printable(text.substr(start, end - start)) << '\n';
    }
}

std::size_t display_width(std::string_view text) {
    std::size_t width = 0;
    while (!text.empty()) {
        const Character character{text};
        width += character.bytes.size() == 1 ? 1 : character_width(character.code);
        text.remove_prefix(character.bytes.size());
    }
    return width;
}

InterruptScope::InterruptScope(int signal_number)
    : signal_{signal_number}, previous_{std::signal(signal_number, [](int /*signal*/) { interrupt_seen = true; })} {}

InterruptScope::~InterruptScope() {
    std::signal(signal_, previous_);
    interrupt_seen = false;
}

bool interrupted() { return interrupt_seen; }

Budget until_interrupted() {
    return {.cancel = [] { return interrupted(); }};
}

}  // namespace kith::cli
