#include "kith/core/detail/type_names.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "type_tokens.hpp"

namespace kith::detail {
namespace {

// ---- Literal paths. Files hold them, so these rules must not change. ----

// Replaces `from` wherever it is not part of a longer word.
void replace_words(std::string& text, std::string_view from, std::string_view to) {
    for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at)) {
        const std::size_t end = at + from.size();
        const bool joined = (at > 0 && is_word(from.front()) && is_word(text[at - 1])) ||
                            (end < text.size() && is_word(from.back()) && is_word(text[end]));
        if (!joined) text.replace(at, from.size(), to);
        at += joined ? 1 : to.size();
    }
}

// Keeps a space only between words, and drops the suffix of a number such as `3UL`.
std::string without_noise(std::string_view name) {
    std::string text;
    bool in_number = false;
    for (std::size_t i = 0; i < name.size(); ++i) {
        const char letter = name[i];
        const bool after_word = !text.empty() && is_word(text.back());
        if (letter == ' ' && !(after_word && i + 1 < name.size() && is_word(name[i + 1]))) continue;
        in_number = is_word(letter) && (after_word ? in_number : is_digit(letter));
        if (!in_number || is_digit(letter)) text += letter;
    }
    return text;
}

std::string common_spelling(std::string_view name) {
    static constexpr std::array<std::pair<std::string_view, std::string_view>, 18> spellings{{
        {"{anonymous}::", ""},
        {"(anonymous namespace)::", ""},
        {"`anonymous namespace'::", ""},
        {"`anonymous-namespace'::", ""},
        {"struct ", ""},
        {"class ", ""},
        {"enum ", ""},
        {"union ", ""},
        {"__cxx11::", ""},
        {"__1::", ""},
        {"long long unsigned int", "unsigned long long"},
        {"long unsigned int", "unsigned long"},
        {"short unsigned int", "unsigned short"},
        {"long int", "long"},
        {"short int", "short"},
        {"__int64", "long long"},
        {"basic_string<char,std::char_traits<char>,std::allocator<char>>", "string"},
        {"basic_string<char>", "string"},
    }};
    std::string text = without_noise(name);
    for (const auto& [from, to] : spellings) replace_words(text, from, to);
    return text;
}

bool is_function_scope(std::string_view segment) {
    return segment.ends_with(')') || segment.ends_with(")const") || segment.starts_with('<') ||
           segment.starts_with('`');
}

TypePath split_at_scopes(const std::string& name) {
    TypePath path(1);
    int depth = 0;
    for (std::size_t i = 0; i < name.size(); ++i) {
        if (name[i] == '<' || name[i] == '(') ++depth;
        if (name[i] == '>' || name[i] == ')') --depth;
        if (depth > 0 || name.compare(i, 2, "::") != 0) {
            path.back() += name[i];
            continue;
        }
        // Clang shows nothing of the function around a type, nor of that function's namespace.
        if (is_function_scope(path.back())) path.clear();
        path.emplace_back();
        ++i;
    }
    return path;
}

// ---- Default paths ----

// `v2`, `v1_3` and `json_abi_v3_11`. No compiler can be asked whether a namespace is inline, and such ones mostly are.
bool is_version(std::string_view scope) {
    if (const std::size_t abi = scope.find("abi_v"); abi != std::string_view::npos) scope.remove_prefix(abi + 4);
    return scope.size() > 1 && scope[0] == 'v' && is_digit(scope[1]) &&
           scope.find_first_not_of("0123456789_", 1) == std::string_view::npos;
}

std::string joined(std::span<const std::string> path) {
    std::string name;
    for (const std::string& segment : path) name.append(name.empty() ? "" : "::") += segment;
    return name;
}

// ---- Likeness ----

// Whether `longer` is `shorter` with more scopes, and if so whether those are all versions that are not outermost.
Likeness with_extra_scopes(const TypePath& longer, const TypePath& shorter, bool may_be_inline) {
    Likeness found = Likeness::same;
    std::size_t matched = 0;
    for (std::size_t i = 0; i < longer.size(); ++i) {
        if (matched < shorter.size() && longer[i] == shorter[matched]) {
            ++matched;
        } else if (i == 0 || !is_version(longer[i])) {
            const bool is_possible = may_be_inline && (i != 0 || is_version(longer[i]));
            found = std::min(found, is_possible ? Likeness::possible : Likeness::none);
        }
    }
    return matched == shorter.size() ? found : Likeness::none;
}

Likeness scope_likeness(const TypePath& written, const TypePath& own, bool shows_inline) {
    if (written.size() <= own.size()) return with_extra_scopes(own, written, shows_inline);
    return std::min(with_extra_scopes(written, own, !shows_inline), shows_inline ? Likeness::likely : Likeness::same);
}

// A `long` has 64 bits where `std::int64_t` is one, and 32 on Windows and the web.
Likeness integer_likeness(const TypeToken& written, const TypeToken& own) {
    if (!written.is_long || own.is_long) return written.text == own.text ? Likeness::same : Likeness::none;
    if (written.text[0] != own.text[0]) return Likeness::none;
    if (own.text.ends_with("64")) return Likeness::same;
    return own.text.ends_with("32") ? Likeness::likely : Likeness::none;
}

// Clang writes a `std::int8_t` of -3 as the character 253.
bool is_same_byte(const std::string& a, const std::string& b) {
    std::int16_t left = 0;
    std::int16_t right = 0;
    std::from_chars(a.data(), a.data() + a.size(), left);
    std::from_chars(b.data(), b.data() + b.size(), right);
    const int low = std::min(left, right);
    return low >= -128 && low < 0 && std::max(left, right) == low + 256;
}

// MSVC writes a `bool` as a number.
std::string_view plain_text(const TypeToken& token) {
    if (token.text == "true") return "1";
    return token.text == "false" ? "0" : std::string_view{token.text};
}

Likeness token_likeness(const TypeToken& written, const TypeToken& own, bool shows_inline) {
    const auto both = [&](TypeToken::Kind kind) { return written.kind == kind && own.kind == kind; };
    if (both(TypeToken::Kind::integer)) return integer_likeness(written, own);
    if (both(TypeToken::Kind::number) && is_same_byte(written.text, own.text)) return Likeness::likely;
    if (plain_text(written) != plain_text(own)) return Likeness::none;
    return scope_likeness(written.scopes, own.scopes, shows_inline);
}

// MSVC writes the arguments that others leave to their defaults. If some start at `at`, this goes to the `>` after
// them.
bool skip_arguments(const std::vector<TypeToken>& tokens, std::size_t& at) {
    if (tokens[at].text != "," && (at == 0 || tokens[at - 1].text != "<")) return false;
    for (int depth = 0; at < tokens.size(); ++at) {
        depth += int{tokens[at].text == "<"} - int{tokens[at].text == ">"};
        if (depth < 0) return true;
    }
    return false;
}

}  // namespace

TypePath literal_path(std::string_view compilers_name) { return split_at_scopes(common_spelling(compilers_name)); }

TypePath default_path(std::span<const std::string> literal) {
    std::string name;
    for (const TypeToken& token : type_tokens(joined(literal))) {
        if (!name.empty() && is_word(name.back()) && is_word(token.text[0])) name += ' ';
        for (std::size_t i = 0; i < token.scopes.size(); ++i) {
            if (i == 0 || !is_version(token.scopes[i])) name += token.scopes[i] + "::";
        }
        name += token.text;
    }
    return split_at_scopes(name);
}

Likeness likeness(std::span<const std::string> written, std::span<const std::string> literal,
                  bool shows_inline_namespaces) {
    if (std::ranges::equal(written, literal)) return Likeness::exact;
    const std::string written_name = joined(written);
    const std::string own_name = joined(literal);
    // Default arguments make a name ten times as long. Tokens can cost the square of a length, which a file chooses.
    if (written_name.size() > 32 * own_name.size() + 256) return Likeness::none;
    const std::vector<TypeToken> theirs = type_tokens(common_spelling(written_name));
    const std::vector<TypeToken> ours = type_tokens(own_name);

    Likeness found = Likeness::same;
    std::size_t their = 0;
    std::size_t our = 0;
    for (; their < theirs.size() && our < ours.size() && found != Likeness::none; ++their, ++our) {
        const bool they_close = theirs[their].text == ">";
        if (they_close == (ours[our].text == ">")) {
            found = std::min(found, token_likeness(theirs[their], ours[our], shows_inline_namespaces));
        } else {
            const bool skipped = they_close ? skip_arguments(ours, our) : skip_arguments(theirs, their);
            found = skipped ? Likeness::possible : Likeness::none;
        }
    }
    return their == theirs.size() && our == ours.size() ? found : Likeness::none;
}

std::string_view stem_of(std::string_view name) {
    const auto length = static_cast<std::size_t>(std::ranges::find_if_not(name, is_word) - name.begin());
    const std::string_view word = name.substr(0, length);
    return is_integer_word(word) ? "int" : word;
}

bool may_start_alike(std::string_view first, std::string_view other_first) {
    return stem_of(first) == stem_of(other_first) || is_version(first) || is_version(other_first);
}

}  // namespace kith::detail
