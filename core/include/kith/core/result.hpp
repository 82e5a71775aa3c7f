// How kith reports bad data: a value, or an error with its cause and place.
#pragma once

#include <cstddef>
#include <iosfwd>
#include <optional>
#include <string>
#include <utility>

namespace kith {

/// The kind of an error, for programs. The message is for people.
enum class ErrorCode {
    syntax,         ///< Text that is not a query, a path or JSON.
    unknown_name,   ///< A name that means nothing in this world.
    name_clash,     ///< Two siblings would have the same name.
    dead_entity,    ///< A null or deleted entity.
    constraint,     ///< An edit or a file would break a trait.
    cycle,          ///< A cycle where none is allowed.
    type_mismatch,  ///< A value or type that does not fit.
    locked,         ///< A structural edit during iteration or inside an observer.
    limit,          ///< Input past a stated limit, or a budget used up.
    cancelled,      ///< A run that the caller stopped.
    io,             ///< A file or socket that could not be used.
    invalid,        ///< Any other request that makes no sense.
};

/// A place in a text. Lines and columns count from 1, columns in characters; line 0 means no place.
struct TextPosition {
    std::size_t line = 0;
    std::size_t column = 0;
};

/// What went wrong, and where.
struct Error {
    ErrorCode code = ErrorCode::invalid;
    std::string message;
    TextPosition position;
    /// The offending line with a caret under the place, or empty.
    std::string excerpt;

    /// The position, the message and the excerpt, as shown to people.
    [[nodiscard]] std::string text() const;
};

/// Writes `error.text()`.
std::ostream& operator<<(std::ostream& out, const Error& error);

namespace detail {
/// Prints the error and aborts.
[[noreturn]] void abort_with(const Error& error);
[[noreturn]] void abort_for_lack_of_error();
}  // namespace detail

/// A value or an error. Taking the one that is not there prints why, and aborts.
template <class T = void>
class [[nodiscard]] Result {
public:
    Result(T value) : value_{std::move(value)} {}
    Result(Error error) : error_{std::move(error)} {}

    /// Whether there is a value.
    explicit operator bool() const { return !error_; }
    /// The error of a failed result.
    [[nodiscard]] const Error& error() const {
        if (!error_) detail::abort_for_lack_of_error();
        return *error_;
    }

    T& operator*() & {
        require_value();
        return *value_;
    }
    const T& operator*() const& {
        require_value();
        return *value_;
    }
    T operator*() && { return std::move(**this); }
    T* operator->() { return &**this; }
    const T* operator->() const { return &**this; }

private:
    void require_value() const {
        if (error_) detail::abort_with(*error_);
    }

    std::optional<T> value_;
    std::optional<Error> error_;
};

/// Success or an error. Success is one null pointer, so that checked edits cost nothing extra.
template <>
class [[nodiscard]] Result<void> {
public:
    Result() = default;
    Result(const Error& error);
    Result(const Result& other) : error_{other.error_ ? new Error{*other.error_} : nullptr} {}
    Result(Result&& other) noexcept : error_{std::exchange(other.error_, nullptr)} {}
    Result& operator=(Result other) noexcept {
        std::swap(error_, other.error_);
        return *this;
    }
    ~Result() {
        if (error_) release();
    }

    /// Whether it succeeded.
    explicit operator bool() const { return error_ == nullptr; }
    /// The error of a failed result.
    [[nodiscard]] const Error& error() const {
        if (!error_) detail::abort_for_lack_of_error();
        return *error_;
    }

private:
    void release();

    Error* error_ = nullptr;
};

}  // namespace kith

/// Returns the error of a failed result from the enclosing function.
#define KITH_TRY(...)                                                                       \
    do {                                                                                    \
        if (const auto& kith_tried = (__VA_ARGS__); !kith_tried) return kith_tried.error(); \
    } while (false)
