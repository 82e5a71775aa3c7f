// The answer to a request of the API, and the writer of its JSON.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "json/json_writer.hpp"
#include "kith/core/result.hpp"

namespace kith::inspector {

enum class Status {
    ok = 200,
    bad_request = 400,
    unauthorized = 401,
    forbidden = 403,
    not_found = 404,
    length_required = 411,
    too_large = 413,
    failed = 500,
    unavailable = 503,
};

struct Reply {
    std::string body;
    Status status = Status::ok;
    const char* type = "application/json; charset=utf-8";
};

/// Writes the members of a reply's object.
class ReplyWriter {
public:
    ReplyWriter() { json_.open('{'); }

    void text(std::string_view name, std::string_view value) { key(name).string(value); }
    void flag(std::string_view name, bool value) { key(name).raw(value ? "true" : "false"); }
    template <class Number>
    void number(std::string_view name, Number value) {
        key(name).number(value);
    }
    void texts(std::string_view name, const std::vector<std::string>& values);
    /// `error`, with the place in the text if it has one.
    void error(const Error& cause);

    /// An object, whose members `write` adds.
    template <class Write>
    void object(std::string_view name, Write write) {
        key(name);
        bracketed('{', '}', write);
    }
    /// An array, whose elements `write` adds.
    template <class Write>
    void array(std::string_view name, Write write) {
        key(name);
        bracketed('[', ']', write);
    }
    /// An object as an element of an array.
    template <class Write>
    void element(Write write) {
        bracketed('{', '}', write);
    }
    /// An array with an object for each item, whose members `write(item)` adds.
    template <class Items, class Write>
    void objects(std::string_view name, const Items& items, Write write) {
        array(name, [&] {
            for (const auto& item : items) element([&] { write(item); });
        });
    }

    /// Starts a member, whose value the caller writes.
    detail::files::JsonWriter& key(std::string_view name) {
        json_.key(name);
        return json_;
    }
    detail::files::JsonWriter& json() { return json_; }

    [[nodiscard]] Reply finish(Status status = Status::ok);

private:
    template <class Write>
    void bracketed(char opening, char closing, Write& write) {
        json_.open(opening);
        write();
        json_.close(closing);
    }

    detail::files::JsonWriter json_;
};

[[nodiscard]] Reply refusal(Status status, const Error& error);
[[nodiscard]] Reply refusal(Status status, std::string message);

}  // namespace kith::inspector
