#include "type_tokens.hpp"

#include <algorithm>
#include <charconv>
#include <climits>
#include <initializer_list>
#include <utility>

namespace kith::detail {
namespace {

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::ranges::find(words, word) != words.end();
}

// `__1`, `__cxx11`, `__ndk1`, `__fs` and `_V2`.
bool is_library_scope(std::string_view word) {
    return word.starts_with("__") || (word.size() == 3 && word.starts_with("_V") && is_digit(word[2]));
}

class TypeTokenizer {
public:
    explicit TypeTokenizer(std::string_view name) : rest_{name} {}

    std::vector<TypeToken> run() && {
        while (!rest_.empty()) {
            if (take(" ")) continue;
            if (is_digit(rest_[0])) {
                add_number(std::string{take_word()});
            } else if (is_word(rest_[0])) {
                read_word();
            } else if (take("'")) {
                read_character();
            } else if (take("::")) {
                read_scope_mark();
            } else if (take(">")) {
                close_arguments();
            } else {
                tokens_.push_back({Kind::mark, std::string{rest_[0]}});
                rest_.remove_prefix(1);
            }
        }
        return std::move(tokens_);
    }

private:
    using Kind = TypeToken::Kind;

    bool take(std::string_view text) {
        if (!rest_.starts_with(text)) return false;
        rest_.remove_prefix(text.size());
        return true;
    }

    [[nodiscard]] std::string_view next_word() const {
        return rest_.substr(0, static_cast<std::size_t>(std::ranges::find_if_not(rest_, is_word) - rest_.begin()));
    }

    std::string_view take_word() {
        const std::string_view word = next_word();
        rest_.remove_prefix(word.size());
        return word;
    }

    [[nodiscard]] bool ends_in(std::string_view text) const { return !tokens_.empty() && tokens_.back().text == text; }

    // Where the argument that ends at `end` begins.
    [[nodiscard]] std::size_t argument_start(std::size_t end) const {
        for (int depth = 0; end > 0; --end) {
            const std::string& text = tokens_[end - 1].text;
            if (depth == 0 && is_among(text, {"<", "(", ","})) break;
            depth += int{text == ">" || text == ")"} - int{text == "<" || text == "("};
        }
        return end;
    }

    void drop_from(std::size_t start) { tokens_.erase(position(start), tokens_.end()); }
    std::vector<TypeToken>::iterator position(std::size_t index) {
        return tokens_.begin() + static_cast<std::ptrdiff_t>(index);
    }

    void read_word() {
        // `u8` may also be the prefix of a character, and any of the short names a namespace.
        const std::string_view after = rest_.substr(next_word().size());
        if (is_integer_word(next_word()) && !after.starts_with('\'') && !after.starts_with("::")) return read_integer();
        TypeToken token{Kind::word, std::string{take_word()}};
        // The prefix of a character, and MSVC's notes on pointers and functions.
        if (rest_.starts_with('\'') || is_among(token.text, {"__ptr64", "__cdecl"})) return;
        while (token.text != "const" && rest_.size() > 2 && is_word(rest_[2]) && take("::")) {
            if (token.scopes.empty() || !is_library_scope(token.text)) token.scopes.push_back(token.text);
            token.text = take_word();
        }
        // MSVC writes `int const`.
        const bool trails = token.text == "const" && !ends_in("*") && !ends_in(")");
        tokens_.insert(position(trails ? argument_start(tokens_.size()) : tokens_.size()), std::move(token));
    }

    void read_integer() {
        bool is_unsigned = false;
        int longs = 0;
        std::size_t bits = 32;
        while (is_integer_word(next_word()) || next_word() == "char") {
            const std::string_view word = take_word();
            take(" ");
            is_unsigned |= word.starts_with('u');
            if (word == "long") bits = ++longs == 1 ? sizeof(long) * CHAR_BIT : 64;
            if (word == "short") bits = 16;
            if (word == "char") bits = 8;
            if (is_digit(word.back())) {
                std::from_chars(word.data() + word.find_first_of("1368"), word.data() + word.size(), bits);
            }
        }
        if (take("double")) return tokens_.push_back({Kind::word, "long double"});
        tokens_.push_back({Kind::integer, (is_unsigned ? "u" : "i") + std::to_string(bits), {}, longs == 1});
    }

    void add_number(std::string digits) {
        if (ends_in("-")) {
            tokens_.pop_back();
            digits.insert(0, 1, '-');
        }
        if (ends_in(")")) drop_from(argument_start(tokens_.size()));  // a cast
        tokens_.push_back({Kind::number, std::move(digits)});
    }

    // Clang writes a `std::uint8_t` of 3 as '\x03', and g++ a `char` of 200 as '\37777777710'. A literal path has lost
    // the space of ' '.
    void read_character() {
        std::uint32_t code = ' ';
        if (take("\\")) {
            code = read_escape();
        } else if (!rest_.empty() && rest_[0] != '\'') {
            code = static_cast<unsigned char>(rest_[0]);
            rest_.remove_prefix(1);
        }
        take("'");
        add_number(std::to_string(code));
    }

    std::uint32_t read_escape() {
        if (rest_.empty()) return 0;
        const bool is_hex = take("x") || take("u") || take("U");
        std::uint32_t code = 0;
        if (is_hex || is_digit(rest_[0])) {
            const std::string_view digits = take_word();
            std::from_chars(digits.data(), digits.data() + digits.size(), code, is_hex ? 16 : 8);
            return is_hex ? code : code & 0xFFU;
        }
        const std::size_t control = std::string_view{"abtnvfr"}.find(rest_[0]);  // the codes 7 to 13
        code = control == std::string_view::npos ? static_cast<unsigned char>(rest_[0])
                                                 : static_cast<std::uint32_t>('\a' + control);
        rest_.remove_prefix(1);
        return code;
    }

    // Clang shows nothing of the function around a type.
    void read_scope_mark() {
        if (ends_in(")") || ends_in("const")) return drop_from(argument_start(tokens_.size()));
        tokens_.push_back({Kind::mark, "::"});
    }

    // The standard template whose last argument starts at `start`, or null.
    TypeToken* standard_template(std::size_t start) {
        while (start > 0 && tokens_[start - 1].text == ",") start = argument_start(start - 1);
        if (start < 2 || tokens_[start - 1].text != "<") return nullptr;
        TypeToken& name = tokens_[start - 2];
        return !name.scopes.empty() && name.scopes[0] == "std" ? &name : nullptr;
    }

    [[nodiscard]] bool is_default_argument(std::string_view owner, std::size_t start) const {
        if (start == tokens_.size() || tokens_[start - 1].text != ",") return false;
        const TypeToken& first = tokens_[start];
        if (owner == "ratio") return first.text == "1";
        if (owner == "duration") return tokens_.size() == start + 4 && tokens_[start + 2].text == "1";
        return first.scopes.size() == 1 && first.scopes[0] == "std" &&
               is_among(first.text, {"allocator", "char_traits", "less", "hash", "equal_to", "default_delete"});
    }

    // MSVC writes every default argument, g++ writes some, and clang none.
    void close_arguments() {
        std::size_t start = argument_start(tokens_.size());
        TypeToken* owner = standard_template(start);
        while (owner && is_default_argument(owner->text, start)) {
            drop_from(start - 1);
            start = argument_start(tokens_.size());
        }
        const bool is_text = owner && is_among(owner->text, {"basic_string", "basic_string_view"}) &&
                             tokens_[start - 1].text == "<" && (ends_in("char") || ends_in("wchar_t"));
        if (!is_text) return tokens_.push_back({Kind::mark, ">"});
        owner->text.replace(0, std::string_view{"basic_"}.size(), ends_in("char") ? "" : "w");
        drop_from(start - 1);
    }

    std::string_view rest_;
    std::vector<TypeToken> tokens_;
};

}  // namespace

bool is_integer_word(std::string_view word) {
    if (word.size() < 2 || word.size() > 8 || word[0] < '_') return false;
    return is_among(word, {"int", "long", "short", "signed", "unsigned", "__int64", "__int128", "i8", "i16", "i32",
                           "i64", "i128", "u8", "u16", "u32", "u64", "u128"});
}

std::vector<TypeToken> type_tokens(std::string_view name) { return TypeTokenizer{name}.run(); }

}  // namespace kith::detail
