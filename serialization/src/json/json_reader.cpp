// Drives nlohmann's SAX parser, and adds what it leaves out: positions, duplicate keys and plain messages.
#include "json/json_reader.hpp"

#include <algorithm>
#include <memory>
#include <nlohmann/json.hpp>

#include "json/plain_text.hpp"
#include "json/syntax_errors.hpp"
#include "kith/serialization/load.hpp"
#include "messages.hpp"

namespace kith::detail::files {
namespace {

// What the tokenizer and the parser's iterator share.
//
// SAX events carry no position, so the iterator reports its own. And the parser takes several nanoseconds a byte, so
// the iterator jumps over the inside of a string that is plain text: given {"name": "é"}, the parser sees {"": "é"}.
struct Progress {
    const char* at;
    const char* jump_from = nullptr;
    const char* jump_to = nullptr;
    std::size_t jumped = 0;  // bytes in all
};

struct ReportingIterator {
    using iterator_category = std::input_iterator_tag;
    using value_type = char;
    using difference_type = std::ptrdiff_t;
    using pointer = const char*;
    using reference = char;

    char operator*() const { return *at; }
    ReportingIterator& operator++() {
        ++at;
        if (at == progress->jump_from) {
            progress->jumped += static_cast<std::size_t>(progress->jump_to - at);
            at = progress->jump_to;
        }
        progress->at = at;
        return *this;
    }
    bool operator==(const ReportingIterator& other) const { return at == other.at; }

    const char* at;
    Progress* progress;
};

constexpr std::string_view line_comment_ends{"\r\n\0", 3};

bool is_space(char letter) { return letter == ' ' || letter == '\n' || letter == '\r' || letter == '\t'; }

// The public members after `run` are the events of nlohmann's SAX interface. Each returns whether to go on.
class Tokenizer {
public:
    Tokenizer(JsonText& source, RecordSink* sink) : source_{source}, text_{source.text}, sink_{sink} {}

    Result<FlatArray<Token>> run() {
        if (text_.size() > max_file_size) return Error{ErrorCode::limit, "the text is larger than the limit of 2 GiB"};
        if (!parse()) return error_;
        // The parser takes a zero byte for the end.
        if (const std::size_t rest = gap_after_token().end; rest < text_.size()) {
            return syntax::error_at(text_, rest, ErrorCode::syntax, "a zero byte after the JSON");
        }
        return std::move(tokens_);
    }

    bool null() { return scalar(JsonKind::null); }
    bool boolean(bool /*value*/) { return scalar(JsonKind::boolean); }
    bool number_integer(std::int64_t /*value*/) { return number(); }
    bool number_unsigned(std::uint64_t /*value*/) { return number(); }
    bool number_float(double /*value*/, const std::string& /*text*/) { return number(); }
    static bool binary(const nlohmann::json::binary_t& /*value*/) { return false; }
    bool start_object(std::size_t /*size*/) { return open(JsonKind::object); }
    bool start_array(std::size_t /*size*/) { return open(JsonKind::array); }

    bool key(const std::string& text) {
        push_string(text);
        return true;
    }

    bool string(const std::string& text) {
        push_string(text);
        end_value();
        return true;
    }

    bool end_object() {
        if (!check_duplicates(close())) return false;
        end_value();
        return true;
    }

    bool end_array() {
        close();
        end_value();
        return true;
    }

    KITH_NOINLINE bool parse_error(std::size_t position, const std::string& /*token*/,
                                   const nlohmann::json::exception& cause) {
        constexpr int number_overflow = 406;
        const Gap gap = gap_after_token();
        error_ = explain_syntax_error(text_, {.expected = expected(),
                                              .separator = gap.separator,
                                              .token = gap.end,
                                              .last_read = position + progress_.jumped - 1,
                                              .number_too_large = cause.id == number_overflow});
        return false;
    }

private:
    // What lies between two tokens: spaces, comments, and at most one comma or colon.
    struct Gap {
        std::size_t end;
        char separator = 0;
    };

    bool parse() {
        next_token_ = gap_after_token().end;
        const ReportingIterator begin{progress_.at, &progress_};
        const ReportingIterator end{text_.data() + text_.size(), nullptr};
        constexpr bool strict = true;
        constexpr bool ignore_comments = true;
        return nlohmann::json::sax_parse(begin, end, this, nlohmann::json::input_format_t::json, strict,
                                         ignore_comments);
    }

    [[nodiscard]] std::size_t bytes_read() const { return static_cast<std::size_t>(progress_.at - text_.data()); }

    [[nodiscard]] KITH_NOINLINE Gap gap_after_token() const {
        Gap gap{token_end_};
        for (std::size_t& at = gap.end; at < text_.size(); ++at) {
            const char letter = text_[at];
            if (letter == '/' && text_.substr(at).starts_with("//")) {
                at = std::min(text_.find_first_of(line_comment_ends, at), text_.size() - 1);
            } else if (letter == '/' && text_.substr(at).starts_with("/*")) {
                at = std::min(text_.find("*/", at + 2), text_.size() - 2) + 1;
            } else if ((letter == ',' || letter == ':') && gap.separator == 0) {
                gap.separator = letter;
            } else if (!is_space(letter)) {
                break;
            }
        }
        return gap;
    }

    // Notes the end of a token, and finds the start of the next before the parser comes to it.
    KITH_INLINE void end_token(std::size_t end) {
        token_end_ = end;
        if (end + 2 > text_.size()) {
            next_token_ = end;
            return;
        }
        // Mostly only a separator comes between.
        std::size_t next = end + (text_[end] == ',' || text_[end] == ':' ? 1 : 0);
        if (is_space(text_[next]) || text_[next] == '/') next = gap_after_token().end;
        next_token_ = next;
        if (next == text_.size() || text_[next] != '"') return;
        const std::string_view inside{text_.data() + next + 1, text_.size() - next - 1};
        const std::size_t length = plain_length(inside);
        if (length == inside.size() || inside[length] != '"') return;
        progress_.jump_from = inside.data();
        progress_.jump_to = inside.data() + length;
    }

    [[nodiscard]] Expected expected() const {
        if (open_.empty()) return tokens_.empty() ? Expected::root : Expected::end;
        const bool in_array = tokens_[open_.back()].kind == JsonKind::array;
        if (last_ == open_.back()) return in_array ? Expected::first_element : Expected::first_key;
        if (in_array) return Expected::next_element;
        std::size_t items = 0;
        for (std::size_t i = open_.back() + 1; i < tokens_.size(); i += at(i).tokens().size()) ++items;
        return items % 2 == 0 ? Expected::next_key : Expected::member_value;
    }

    [[nodiscard]] Json at(std::size_t token) const { return {source_, &tokens_[token]}; }

    Token& push(JsonKind kind, std::size_t end) {
        const std::size_t start = next_token_;
        end_token(end);
        last_ = tokens_.size();
        Token& token = *tokens_.extend(1);
        token = {static_cast<std::uint32_t>(start), static_cast<std::uint32_t>(end - start), kind, false};
        return token;
    }

    void push_string(const std::string& text) {
        const bool was_jumped = progress_.at - 1 == progress_.jump_to;
        Token& token = push(JsonKind::string, bytes_read());
        token.size -= 2;
        if (!was_jumped && token.size != text.size()) keep_unescaped(token, text);
    }

    KITH_NOINLINE void keep_unescaped(Token& token, const std::string& text) {
        token.has_escapes = true;
        token.size = static_cast<std::uint32_t>(source_.unescaped.size());
        source_.unescaped.push_back(text);
    }

    bool scalar(JsonKind kind) {
        push(kind, bytes_read());
        end_value();
        return true;
    }

    // A number ends with a digit. The parser has looked one byte past it, unless the text ends there.
    bool number() {
        const bool looked_past = progress_.at[-1] < '0' || progress_.at[-1] > '9';
        push(JsonKind::number, bytes_read() - (looked_past ? 1 : 0));
        end_value();
        return true;
    }

    bool open(JsonKind kind) {
        push(kind, bytes_read());
        open_.push_back(last_);
        return open_.size() <= max_json_depth || refuse_depth();
    }

    KITH_NOINLINE bool refuse_depth() {
        error_ =
            at(last_).error(ErrorCode::limit, "JSON nests deeper than the limit of " + std::to_string(max_json_depth));
        return false;
    }

    Json close() {
        end_token(bytes_read());
        last_ = open_.take_back();
        tokens_[last_].size = static_cast<std::uint32_t>(tokens_.size() - last_ - 1);
        return at(last_);
    }

    // Most objects are small, and comparing all their pairs of keys is quicker than sorting them.
    KITH_NOINLINE bool check_duplicates(Json object) {
        constexpr std::size_t few = 8;
        keys_.clear();
        for (const auto [name, value] : object.members()) {
            if (keys_.size() == few) return check_duplicates_by_sorting(object);
            const std::string_view text = name.text();
            for (const Key& earlier : keys_) {
                const bool alike = earlier.text.size() == text.size() && (text.empty() || earlier.text[0] == text[0]);
                if (alike && earlier.text == text) return refuse_duplicate({text, name.offset()});
            }
            keys_.push_back({text, name.offset()});
        }
        return true;
    }

    struct Key {
        std::string_view text;
        std::uint32_t offset;

        auto operator<=>(const Key&) const = default;
    };

    bool check_duplicates_by_sorting(Json object) {
        keys_.clear();
        for (const auto [name, value] : object.members()) keys_.push_back({name.text(), name.offset()});
        std::ranges::sort(keys_);
        const Key* first = std::ranges::adjacent_find(keys_, {}, &Key::text);
        return first == keys_.end() || refuse_duplicate(first[1]);
    }

    KITH_NOINLINE bool refuse_duplicate(const Key& key) {
        const bool member_of_record = open_.size() == 3 && is_in_list() && at(open_[2]).is(JsonKind::object);
        if (member_of_record && sink_->allows_duplicates(list_key(), at(last_ - 1).text())) return true;
        error_ = syntax::error_at(text_, key.offset, ErrorCode::syntax, "duplicate key " + quote(key.text));
        return false;
    }

    // Whether the parser is inside an array of the root object, whose elements go to the sink.
    [[nodiscard]] bool is_in_list() const {
        return sink_ && tokens_[0].kind == JsonKind::object && tokens_[open_[1]].kind == JsonKind::array;
    }
    [[nodiscard]] std::string_view list_key() const { return at(open_[1] - 1).text(); }

    void end_value() {
        if (open_.size() == 2) hand_over_record();
    }

    KITH_NOINLINE void hand_over_record() {
        if (!is_in_list()) return;
        sink_->take(list_key(), at(last_));
        tokens_.resize(last_);
    }

    JsonText& source_;
    std::string_view text_;
    RecordSink* sink_;
    Progress progress_{std::to_address(text_.begin())};
    std::size_t next_token_ = 0;  // in the text, where it starts
    std::size_t token_end_ = 0;   // in the text, of the last token
    std::size_t last_ = 0;        // the first token of the last key or value
    FlatArray<Token> tokens_;
    FlatArray<std::size_t> open_;  // the arrays and objects that the parser is inside
    FlatArray<Key> keys_;
    Error error_;
};

}  // namespace

Json Json::operator[](std::string_view key) const {
    for (const Member member : members()) {
        if (member.key.text() == key) return member.value;
    }
    return {};
}

Error Json::error(ErrorCode code, std::string message) const {
    return syntax::error_at(source_->text, offset(), code, std::move(message));
}

Error Json::expected(std::string_view what) const {
    std::string found{text().substr(0, 40)};
    if (is(JsonKind::string)) found = quote(text());
    if (is(JsonKind::array)) found = "an array";
    if (is(JsonKind::object)) found = "an object";
    return error(ErrorCode::type_mismatch, "expected " + std::string{what} + ", but found " + found);
}

Result<FlatArray<Token>> parse_json(JsonText& source, RecordSink* sink) { return Tokenizer{source, sink}.run(); }

Error unknown_key(Json key, std::string_view what, std::span<const std::string_view> known) {
    return key.error(ErrorCode::unknown_name,
                     "unknown key " + quote(key.text()) + " in " + std::string{what} + suggest(key.text(), known));
}

Result<> check_keys(Json object, std::string_view what, std::span<const std::string_view> known) {
    if (!object.is(JsonKind::object)) return object.expected("an object for " + std::string{what});
    for (const auto [key, value] : object.members()) {
        if (std::ranges::find(known, key.text()) == known.end()) return unknown_key(key, what, known);
    }
    return {};
}

}  // namespace kith::detail::files
