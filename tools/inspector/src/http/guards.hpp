// Who may ask the inspector, and how much it reads from them.
#pragma once

#include <httplib.h>

#include <string>
#include <string_view>

#include "reply.hpp"

namespace kith::inspector {

inline constexpr const char* loopback = "127.0.0.1";

/// Makes a server refuse other hosts, other sites and large bodies, each with a reply in JSON.
void add_guards(httplib::Server& http);

/// 128 random bits, in hexadecimal.
[[nodiscard]] std::string random_token();
/// Whether the request has the header `Authorization: Bearer TOKEN`.
[[nodiscard]] bool carries_token(const httplib::Request& request, const std::string& token);

void send(httplib::Response& response, const Reply& reply);

}  // namespace kith::inspector
