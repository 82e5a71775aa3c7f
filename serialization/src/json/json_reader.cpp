// Drives nlohmann's SAX parser, and adds what it leaves out: positions, duplicate keys and plain messages.
#include "json/json_reader.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "json/text.hpp"
#include "kith/serialization/load.hpp"

namespace kith::detail::files {
namespace {

// SAX events carry no position, so the parser reads through an iterator that shares its own.
struct SharedCursor {
    using iterator_category = std::input_iterator_tag;
    using value_type = char;
    using difference_type = std::ptrdiff_t;
    using pointer = const char*;
    using reference = char;

    char operator*() const { return **at; }
    SharedCursor& operator++() { return ++*at, *this; }
    bool operator==(const SharedCursor& other) const { return *at == *other.at; }

    const char** at;
};

bool is_number_part(char letter) {
    return (letter >= '0' && letter <= '9') || letter == '.' || letter == '-' || letter == '+' || (letter | ' ') == 'e';
}

class Tokenizer {
public:
    Tokenizer(JsonText& source, const RecordSink* sink) : source_{source}, text_{source.text}, sink_{sink} {}

    Result<std::vector<Token>> run() {
        if (text_.size() > max_file_size) return Error{ErrorCode::limit, "the text is larger than the limit of 2 GiB"};
        const char* end = text_.data() + text_.size();
        if (!nlohmann::json::sax_parse(SharedCursor{&cursor_}, SharedCursor{&end}, this,
                                       nlohmann::json::input_format_t::json, true, true)) {
            return error_;
        }
        // The parser takes a zero byte for the end.
        if (const std::size_t rest = next_token(); rest < text_.size()) {
            return error_at(text_, rest, ErrorCode::syntax, "a zero byte after the JSON");
        }
        return std::move(tokens_);
    }

    bool null() { return scalar(JsonKind::null); }
    bool boolean(bool /*value*/) { return scalar(JsonKind::boolean); }
    bool number_integer(std::int64_t /*value*/) { return scalar(JsonKind::number); }
    bool number_unsigned(std::uint64_t /*value*/) { return scalar(JsonKind::number); }
    bool number_float(double /*value*/, const std::string& /*text*/) { return scalar(JsonKind::number); }
    bool string(const std::string& text) { return key(text) && finish_value(); }
    static bool binary(const nlohmann::json::binary_t& /*value*/) { return false; }
    bool start_object(std::size_t /*size*/) { return open(JsonKind::object); }
    bool start_array(std::size_t /*size*/) { return open(JsonKind::array); }
    bool end_object() { return check_duplicates(close()) && finish_value(); }
    bool end_array() { return close(), finish_value(); }

    bool key(const std::string& text) {
        Token& token = push(JsonKind::string);
        token.size = static_cast<std::uint32_t>(text.size());
        if (done_ - token.offset == text.size() + 2) return true;
        source_.unescaped.push_back(text);
        token.unescaped = static_cast<std::uint32_t>(source_.unescaped.size());
        return true;
    }

    bool parse_error(std::size_t /*position*/, const std::string& /*token*/, const nlohmann::json::exception& cause) {
        const std::size_t start = next_token();
        const bool in_string = text_.substr(start).starts_with('"') && std::strstr(cause.what(), "invalid string");
        return fail(in_string ? read() - 1 : start, ErrorCode::syntax, explain(start, cause.what()));
    }

private:
    [[nodiscard]] std::size_t read() const { return static_cast<std::size_t>(cursor_ - text_.data()); }

    // The start of the token after the last one taken, past spaces, separators and comments.
    [[nodiscard]] std::size_t next_token() const {
        std::size_t at = done_;
        for (bool separated = false; at < text_.size(); ++at) {
            const char letter = text_[at];
            if (letter == '/' && text_.substr(at).starts_with("//")) {
                at = std::min(text_.find_first_of("\r\n", at), text_.size() - 1);
            } else if (letter == '/' && text_.substr(at).starts_with("/*")) {
                at = std::min(text_.find("*/", at + 2), text_.size() - 2) + 1;
            } else if (letter == ',' || letter == ':') {
                if (std::exchange(separated, true)) break;
            } else if (letter != ' ' && letter != '\n' && letter != '\r' && letter != '\t') {
                break;
            }
        }
        return at;
    }

    [[nodiscard]] std::string explain(std::size_t start, std::string_view cause) const {
        const std::string_view rest = text_.substr(start);
        const bool after_comma = text_.substr(done_, start - done_).find(',') != std::string_view::npos;
        const auto says = [cause](std::string_view words) { return cause.find(words) != std::string_view::npos; };
        if (rest.empty() && tokens_.empty()) return "the text is empty";
        if (says("end of input;") || says("missing closing"))
            return "the text ends too soon: it may have been cut short";
        if (open_.empty() && !tokens_.empty()) return "more text follows the end of the JSON";
        if (after_comma && (rest.starts_with(']') || rest.starts_with('}')))
            return "a trailing comma, which JSON forbids";
        if (says("ill-formed UTF-8")) return "the text is not UTF-8: save it as UTF-8 or UTF-16";
        if (says("number overflow")) return "the number is too large for any type";
        if (rest.starts_with('\'') || rest.starts_with("“")) return "a string needs straight double quotes";
        if (tokens_.empty()) return R"(this text is not JSON, or has other text before its first "{")";
        if (rest.starts_with("NaN") || rest.starts_with("Infinity") || rest.starts_with("-Infinity")) {
            return "NaN and Infinity are written as strings";
        }
        cause.remove_prefix(says(" - ") ? cause.find(" - ") + 3 : 0);
        return "not valid JSON: " + std::string{cause.substr(0, cause.find("; last read"))};
    }

    bool fail(std::size_t offset, ErrorCode code, std::string message) {
        error_ = error_at(text_, offset, code, std::move(message));
        return false;
    }

    Token& push(JsonKind kind) {
        const std::size_t start = next_token();
        done_ = read();
        // The parser has looked one byte past a number, unless the text ends there.
        if (kind == JsonKind::number && !is_number_part(text_[done_ - 1])) --done_;
        last_ = tokens_.size();
        return tokens_.emplace_back(
            Token{static_cast<std::uint32_t>(start), static_cast<std::uint32_t>(done_ - start), 0, kind});
    }

    bool scalar(JsonKind kind) { return push(kind), finish_value(); }

    bool open(JsonKind kind) {
        const std::uint32_t offset = push(kind).offset;
        open_.push_back(last_);
        return open_.size() <= max_json_depth ||
               fail(offset, ErrorCode::limit, "JSON nests deeper than the limit of " + std::to_string(max_json_depth));
    }

    Json close() {
        done_ = read();
        last_ = open_.back();
        open_.pop_back();
        tokens_[last_].size = static_cast<std::uint32_t>(tokens_.size() - last_ - 1);
        return {source_, &tokens_[last_]};
    }

    bool check_duplicates(Json object) {
        keys_.clear();
        for (const auto [name, value] : object.members()) keys_.emplace_back(name.text(), name.offset());
        std::ranges::sort(keys_);
        const auto first = std::ranges::adjacent_find(keys_, {}, &Key::first);
        return first == keys_.end() || fail(first[1].second, ErrorCode::syntax, "duplicate key " + quote(first->first));
    }

    bool finish_value() {
        if (open_.size() != 2 || !sink_) return true;
        if (tokens_[0].kind != JsonKind::object || tokens_[open_[1]].kind != JsonKind::array) return true;
        (*sink_)(Json{source_, &tokens_[open_[1] - 1]}.text(), {source_, &tokens_[last_]});
        tokens_.resize(last_);
        return true;
    }

    using Key = std::pair<std::string_view, std::uint32_t>;

    JsonText& source_;
    std::string_view text_;
    const RecordSink* sink_;
    const char* cursor_ = text_.data();
    std::size_t done_ = 0;  // the end of the last token
    std::size_t last_ = 0;  // the first token of the last value
    std::vector<Token> tokens_;
    std::vector<std::size_t> open_;
    std::vector<Key> keys_;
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
    return error_at(source_->text, offset(), code, std::move(message));
}

Error Json::expected(std::string_view what) const {
    const std::string found = is(JsonKind::array)    ? "an array"
                              : is(JsonKind::object) ? "an object"
                              : is(JsonKind::string) ? quote(text())
                                                     : std::string{text().substr(0, 40)};
    return error(ErrorCode::type_mismatch, "expected " + std::string{what} + ", but found " + found);
}

Result<std::vector<Token>> parse_json(JsonText& source) { return Tokenizer{source, nullptr}.run(); }

Result<std::vector<Token>> parse_json(JsonText& source, RecordSink sink) { return Tokenizer{source, &sink}.run(); }

Result<> check_keys(Json object, std::string_view what, std::span<const std::string_view> known) {
    if (!object.is(JsonKind::object)) return object.expected("an object for " + std::string{what});
    for (const auto [key, value] : object.members()) {
        if (std::ranges::find(known, key.text()) != known.end()) continue;
        return key.error(ErrorCode::unknown_name,
                         "unknown key " + quote(key.text()) + " in " + std::string{what} + suggest(key.text(), known));
    }
    return {};
}

}  // namespace kith::detail::files
