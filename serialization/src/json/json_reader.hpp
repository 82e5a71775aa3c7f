// JSON as flat tokens that remember their place in the text. A file's records come one at a time.
#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <string_view>

#include "kith/core/callback.hpp"
#include "kith/core/detail/flat_array.hpp"
#include "kith/core/result.hpp"

namespace kith::detail::files {

enum class JsonKind : std::uint8_t { null, boolean, number, string, array, object };

/// An array is followed by its elements, and an object by its keys and values in turn.
struct Token {
    std::uint32_t offset;  // in the text
    /// The length of a scalar's text, or the number of tokens inside an array or object. For a string with escapes,
    /// its place in `JsonText::unescaped`.
    std::uint32_t size;
    JsonKind kind;
    bool has_escapes;
};

/// The text that tokens point into. Numbers stay text until their type is known, so that each is rounded only once.
struct JsonText {
    std::string_view text;
    std::deque<std::string> unescaped;
};

/// A view of one value.
class Json {
public:
    struct Member;
    template <class Item>
    class Range;

    Json() = default;
    Json(const JsonText& source, const Token* token) : source_{&source}, token_{token} {}

    /// False for the result of a failed lookup, which has no kind, text, elements or members.
    explicit operator bool() const { return token_ != nullptr; }
    [[nodiscard]] bool is(JsonKind kind) const { return token_ && token_->kind == kind; }
    [[nodiscard]] std::uint32_t offset() const { return token_->offset; }
    /// A string's contents, or how any other scalar is written.
    [[nodiscard]] KITH_INLINE std::string_view text() const {
        if (!token_ || token_->kind >= JsonKind::array) return {};
        if (token_->has_escapes) return source_->unescaped[token_->size];
        return {source_->text.data() + token_->offset + (token_->kind == JsonKind::string ? 1 : 0), token_->size};
    }
    [[nodiscard]] std::span<const Token> tokens() const {
        return {token_, token_->kind >= JsonKind::array ? token_->size + std::size_t{1} : 1};
    }

    /// This value, unless it is null, which stands for a key that is left out.
    [[nodiscard]] Json unless_null() const { return is(JsonKind::null) ? Json{} : *this; }

    /// The elements of an array. Any other value is a list of one.
    [[nodiscard]] Range<Json> elements() const;
    /// This value as a list of one, even if it is an array.
    [[nodiscard]] Range<Json> alone() const;
    /// The key of a value that is a member of an object.
    [[nodiscard]] Json key() const { return {*source_, token_ - 1}; }
    /// The members of an object; none for any other value.
    [[nodiscard]] Range<Member> members() const;
    /// The value of a key, if this is an object that has it.
    [[nodiscard]] Json operator[](std::string_view key) const;

    /// An error at this value. Finding its line costs its offset, so do not make one only to discard it.
    [[nodiscard]] Error error(ErrorCode code, std::string message) const;
    /// An error that says what should have been here.
    [[nodiscard]] Error expected(std::string_view what) const;

private:
    [[nodiscard]] Json next() const { return {*source_, token_ + tokens().size()}; }

    const JsonText* source_ = nullptr;
    const Token* token_ = nullptr;
};

struct Json::Member {
    Json key;
    Json value;
};

template <class Item>
class Json::Range {
public:
    Range() = default;
    Range(Json first, const Token* end) : at_{first}, end_{end} {}

    [[nodiscard]] Range begin() const { return *this; }
    [[nodiscard]] const Token* end() const { return end_; }
    [[nodiscard]] bool empty() const { return at_.token_ == end_; }
    [[nodiscard]] std::size_t count() const {
        std::size_t items = 0;
        for (Range rest = *this; !rest.empty(); ++rest) ++items;
        return items;
    }

    bool operator==(const Token* token) const { return at_.token_ == token; }
    void operator++() { at_ = std::is_same_v<Item, Member> ? at_.next().next() : at_.next(); }
    Item operator*() const {
        if constexpr (std::is_same_v<Item, Member>) {
            return {at_, at_.next()};
        } else {
            return at_;
        }
    }

private:
    Json at_;
    const Token* end_ = nullptr;
};

inline Json::Range<Json> Json::elements() const {
    if (!token_) return {};
    return {{*source_, is(JsonKind::array) ? token_ + 1 : token_}, next().token_};
}

inline Json::Range<Json> Json::alone() const { return {*this, next().token_}; }

inline Json::Range<Json::Member> Json::members() const {
    if (!is(JsonKind::object)) return {};
    return {{*source_, token_ + 1}, next().token_};
}

/// Receives each element of an array in the root object, so that a file's tokens are never all in memory.
class RecordSink {
public:
    /// `list` is the array's key. The record's tokens last for the call only.
    virtual void take(std::string_view list, Json record) = 0;
    /// Whether the object at this key of a record may have a key twice.
    [[nodiscard]] virtual bool allows_duplicates(std::string_view list, std::string_view key) const = 0;

protected:
    ~RecordSink() = default;
};

/// The tokens of a text. Comments are allowed, and a key that an object has twice is not. With a sink, the arrays of
/// the root object stay empty.
Result<FlatArray<Token>> parse_json(JsonText& source, RecordSink* sink = nullptr);

/// The error for a key that is not among `known`. `what` names the object, as in "an entity".
[[nodiscard]] Error unknown_key(Json key, std::string_view what, std::span<const std::string_view> known);

/// Refuses anything but an object whose keys are among `known`.
Result<> check_keys(Json object, std::string_view what, std::span<const std::string_view> known);

}  // namespace kith::detail::files
