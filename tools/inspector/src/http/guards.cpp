// Who may ask the inspector, and how much it reads from them.
#include "http/guards.hpp"

#include <algorithm>
#include <optional>
#include <random>

#include "kith/query/detail/spelling.hpp"

namespace kith::inspector {
namespace {

using httplib::Request;
using httplib::Response;

constexpr std::size_t thread_count = 8;  // more than the connections that a browser opens
constexpr std::size_t max_body_bytes = std::size_t{64} * 1024;

// Its time does not depend on where the texts differ.
bool same_secret(std::string_view given, std::string_view secret) {
    if (given.size() != secret.size()) return false;
    unsigned difference = 0;
    for (std::size_t i = 0; i < secret.size(); ++i) difference |= static_cast<unsigned char>(given[i] ^ secret[i]);
    return difference == 0;
}

// Any port passes, so that a tunnel works. It is the name that another site would have to use.
bool is_local(std::string_view host) {
    const std::size_t colon = std::min(host.find(':'), host.size());
    const std::string_view name = host.substr(0, colon);
    return (name == loopback || name == "localhost") &&
           host.find_first_not_of("0123456789", colon + 1) == std::string_view::npos;
}

// Runs before the body is read.
std::optional<Reply> screen(const Request& request) {
    const std::string host = request.get_header_value("Host");
    if (!is_local(host)) return refusal(Status::forbidden, "the Host must be 127.0.0.1 or localhost");
    const std::string site = request.get_header_value("Sec-Fetch-Site");
    const bool other_origin = request.has_header("Origin") && request.get_header_value("Origin") != "http://" + host;
    const bool other_site = request.path != "/" && (site == "cross-site" || site == "same-site");
    if (other_origin || other_site) return refusal(Status::forbidden, "requests from other sites are refused");

    // Some versions of cpp-httplib limit only a body whose size is declared, and not what it unpacks to.
    const bool has_body = request.method != "GET" && request.method != "HEAD";
    if (request.has_header("Transfer-Encoding") || request.has_header("Content-Encoding") ||
        (has_body && !request.has_header("Content-Length"))) {
        return refusal(Status::length_required, "a body needs a Content-Length, and no encoding");
    }
    return std::nullopt;
}

// Gives the refusals of cpp-httplib itself a body like all the others.
void explain_refusal(const Request& /*request*/, Response& response) {
    if (!response.body.empty()) return;
    const auto status = static_cast<Status>(response.status);
    send(response, refusal(status, status == Status::not_found   ? "there is no such route for this method"
                                   : status == Status::too_large ? "a body may have 64 KiB"
                                                                 : "the request could not be read or answered"));
}

// By default cpp-httplib lets two servers share a port, and each would get some of the requests.
void reuse_address_only([[maybe_unused]] socket_t socket) {
#ifndef _WIN32
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
#endif
}

}  // namespace

void add_guards(httplib::Server& http) {
    using Handled = httplib::Server::HandlerResponse;
    http.new_task_queue = [] { return new httplib::ThreadPool{thread_count}; };
    http.set_socket_options(reuse_address_only);
    http.set_payload_max_length(max_body_bytes);
    // An idle connection holds a thread, and the unread body of a refused request must not pass for another.
    http.set_keep_alive_max_count(1);
    http.set_keep_alive_timeout(1);
    http.set_default_headers({{"Content-Security-Policy",
                               "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
                               "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
                              {"X-Content-Type-Options", "nosniff"},
                              {"Cache-Control", "no-store"}});
    http.set_error_handler(httplib::Server::Handler{explain_refusal});
    http.set_pre_routing_handler([](const Request& request, Response& response) {
        const_cast<Request&>(request).ranges.clear();                 // answers are always whole
        const_cast<Request&>(request).headers.erase("Content-Type");  // a body is text, even if sent as a form
        const std::optional<Reply> refused = screen(request);
        if (refused) send(response, *refused);
        return refused ? Handled::Handled : Handled::Unhandled;
    });
}

std::string random_token() {
    std::random_device random;
    std::string token(32, '0');
    for (char& digit : token) digit = "0123456789abcdef"[random() % 16];
    return token;
}

bool carries_token(const Request& request, const std::string& token) {
    std::string given = request.get_header_value("Authorization");
    std::ranges::transform(given, given.begin(), detail::syntax::lower);  // the scheme may be in any case
    return !token.empty() && same_secret(given, "bearer " + token);
}

void send(Response& response, const Reply& reply) {
    response.status = static_cast<int>(reply.status);
    response.set_content(reply.body, reply.type);
}

}  // namespace kith::inspector
