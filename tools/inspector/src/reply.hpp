// The answer to a request of the API.
#pragma once

#include <string>

#include "kith/core/result.hpp"
#include "kith/serialization/json.hpp"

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
    std::string json;
    Status status = Status::ok;
};

/// `{"error": message}`, with the place in the text if the error has one.
inline Reply refusal(Status status, const Error& error) {
    std::string json = R"({"error":)" + json_string(error.message);
    if (error.position.line != 0) {
        json += R"(,"line":)" + std::to_string(error.position.line) + R"(,"column":)" +
                std::to_string(error.position.column) + R"(,"excerpt":)" + json_string(error.excerpt);
    }
    return {json + '}', status};
}

inline Reply refusal(Status status, std::string message) {
    return refusal(status, Error{.message = std::move(message)});
}

}  // namespace kith::inspector
