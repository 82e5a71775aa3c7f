// Says in plain words why a text is not JSON. The cause comes from the text, never from the parser's own message.
#include "json/syntax_errors.hpp"

#include "messages.hpp"

namespace kith::detail::files {
namespace {

char separator_before(Expected expected) {
    if (expected == Expected::member_value) return ':';
    return expected == Expected::next_element || expected == Expected::next_key ? ',' : '\0';
}

std::string_view what_was_expected(const ParseFailure& failure) {
    const bool separated = failure.separator == separator_before(failure.expected);
    switch (failure.expected) {
        case Expected::first_element: return "a value or ']'";
        case Expected::next_element: return separated ? "a value" : "',' or ']'";
        case Expected::first_key: return "a key in double quotes, or '}'";
        case Expected::next_key: return separated ? "a key in double quotes" : "',' or '}'";
        default: return separated ? "a value" : "':' after the key";
    }
}

// `string` is the text from the opening quote on, and the parser refused its byte at `bad`.
std::string_view why_string_is_broken(std::string_view string, std::size_t bad) {
    constexpr std::size_t longest_character = 4;
    if (syntax::valid_length(string.substr(0, bad + longest_character)) <= bad) {
        return "the text is not UTF-8: save it as UTF-8 or UTF-16";
    }
    if (string[bad] == '\n' || string[bad] == '\r')
        return R"(a string lacks its closing quote, or has a line break that should be \n)";
    if (static_cast<unsigned char>(string[bad]) < ' ') return "a control character in a string needs an escape";
    return R"(a string has an escape that JSON does not know; write \\ for a backslash)";
}

std::string why_token_is_refused(std::string_view token, const ParseFailure& failure) {
    if (failure.number_too_large) return "the number is too large for any type";
    if (failure.separator == ',' && failure.separator == separator_before(failure.expected) &&
        (token.starts_with(']') || token.starts_with('}'))) {
        return "a trailing comma, which JSON forbids";
    }
    if (token.starts_with('\'')) return "a string needs straight double quotes";
    if (token.size() > 1 && (token[0] == '+' || token[0] == '.') && token[1] >= '0' && token[1] <= '9')
        return "a number in JSON starts with a digit or a minus, as in 0.5";
    if (failure.expected == Expected::root) return R"(this text is not JSON, or has other text before its first "{")";
    if (token.starts_with("NaN") || token.starts_with("Infinity") || token.starts_with("-Infinity")) {
        return "NaN and Infinity are written as strings";
    }
    if (token.starts_with('\0')) return "a zero byte in the JSON: the file may be damaged";
    return "not valid JSON: expected " + std::string{what_was_expected(failure)};
}

}  // namespace

Error explain_syntax_error(std::string_view text, const ParseFailure& failure) {
    const auto error = [&](std::size_t offset, std::string_view message) {
        return syntax::error_at(text, offset, ErrorCode::syntax, std::string{message});
    };
    const std::string_view token = text.substr(failure.token);
    if (failure.expected == Expected::root && token.empty()) return error(failure.token, "the text is empty");
    if (failure.expected == Expected::end) return error(failure.token, "more text follows the end of the JSON");
    if (failure.last_read >= text.size())
        return error(text.size(), "the text ends too soon: it may have been cut short");
    // A string is allowed as any key or value, so if its separator is right then the fault is inside it.
    if (token.starts_with('"') && failure.separator == separator_before(failure.expected)) {
        return error(failure.last_read, why_string_is_broken(token, failure.last_read - failure.token));
    }
    return error(failure.token, why_token_is_refused(token, failure));
}

}  // namespace kith::detail::files
