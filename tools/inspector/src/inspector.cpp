// The inspector's HTTP side: who may ask, and which route answers.
#include "kith/inspector/inspector.hpp"

#include <httplib.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <random>

#include "api.hpp"
#include "kith/query/detail/spelling.hpp"
#include "mailbox.hpp"

namespace kith {
namespace {

using httplib::Request;
using httplib::Response;
using inspector::Page;
using inspector::refusal;
using inspector::Reply;
using inspector::Status;

constexpr const char* loopback = "127.0.0.1";
constexpr std::size_t thread_count = 8;  // more than the connections that a browser opens
constexpr std::size_t max_body_bytes = std::size_t{64} * 1024;

struct PageFile {
    const char* route;
    const char* type;
    const char* text;
};

constexpr PageFile page_files[] = {
    {
        "/",
        "text/html; charset=utf-8",
#include "page/index.html.inc"
    },
    {
        "/inspector.css",
        "text/css; charset=utf-8",
#include "page/inspector.css.inc"
    },
    {
        "/inspector.js",
        "text/javascript; charset=utf-8",
#include "page/inspector.js.inc"
    },
};

std::string random_token() {
    std::random_device random;
    std::string token(32, '0');
    for (char& digit : token) digit = "0123456789abcdef"[random() % 16];
    return token;
}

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

void send(Response& response, const Reply& reply) {
    response.status = static_cast<int>(reply.status);
    response.set_content(reply.json, "application/json; charset=utf-8");
}

// Gives the refusals of cpp-httplib itself a body like all the others.
void explain_refusal(const Request& /*request*/, Response& response) {
    if (!response.body.empty()) return;
    const auto status = static_cast<Status>(response.status);
    send(response, refusal(status, status == Status::not_found   ? "there is no such route for this method"
                                   : status == Status::too_large ? "a body may have 64 KiB"
                                                                 : "the request could not be read or answered"));
}

std::optional<Page> page_of(const Request& request) {
    const auto read = [&](const char* name, std::size_t& number) {
        if (!request.has_param(name)) return true;
        const std::string text = request.get_param_value(name);
        const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), number);
        return failure == std::errc{} && end == text.data() + text.size();
    };
    Page page;
    if (read("offset", page.offset) && read("limit", page.limit) && page.limit <= Page::longest) return page;
    return std::nullopt;
}

// Each `@NAME=JSON` of the address.
inspector::Assignments parameters_of(const Request& request) {
    inspector::Assignments assignments;
    for (const auto& [key, value] : request.params) {
        if (key.starts_with('@')) assignments.push_back(std::string{key}.append("=").append(value));
    }
    return assignments;
}

// By default cpp-httplib lets two servers share a port, and each would get some of the requests.
void reuse_address_only([[maybe_unused]] socket_t socket) {
#ifndef _WIN32
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
#endif
}

}  // namespace

class Inspector::Server {
public:
    Server(World& world, const InspectorOptions& chosen)
        : options{chosen}, token{chosen.allow_edits ? random_token() : ""}, api{world, chosen} {
        add_guards();
        add_routes();
    }
    Server(const Server&) = delete;
    Server& operator=(const Server&) = delete;
    ~Server() {
        mailbox.close();
        if (!listener_.valid()) return;
        // `stop` does nothing to a server that has not yet begun to listen.
        while (!http_.is_running() && listener_.wait_for(std::chrono::milliseconds{1}) != std::future_status::ready) {
        }
        http_.stop();
        listener_.wait();
    }

    bool listen() {
        if (options.port == 0) {
            options.port = http_.bind_to_any_port(loopback);
            if (options.port <= 0) return false;
        } else if (!http_.bind_to_port(loopback, options.port)) {
            return false;
        }
        listener_ = std::async(std::launch::async, [this] { http_.listen_after_bind(); });
        return true;
    }

    InspectorOptions options;
    std::string token;
    inspector::Api api;
    inspector::Mailbox mailbox;

private:
    void add_guards() {
        using Handled = httplib::Server::HandlerResponse;
        http_.new_task_queue = [] { return new httplib::ThreadPool{thread_count}; };
        http_.set_socket_options(reuse_address_only);
        http_.set_payload_max_length(max_body_bytes);
        // An idle connection holds a thread, and the unread body of a refused request must not pass for another.
        http_.set_keep_alive_max_count(1);
        http_.set_keep_alive_timeout(1);
        http_.set_default_headers({{"Content-Security-Policy",
                                    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
                                    "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
                                   {"X-Content-Type-Options", "nosniff"},
                                   {"Cache-Control", "no-store"}});
        http_.set_error_handler(httplib::Server::Handler{explain_refusal});
        http_.set_pre_routing_handler([](const Request& request, Response& response) {
            const_cast<Request&>(request).ranges.clear();                 // answers are always whole
            const_cast<Request&>(request).headers.erase("Content-Type");  // a body is text, even if sent as a form
            const std::optional<Reply> refused = screen(request);
            if (refused) send(response, *refused);
            return refused ? Handled::Handled : Handled::Unhandled;
        });
    }

    void add_routes() {
        for (const PageFile& file : page_files) {
            http_.Get(file.route,
                      [&file](const Request&, Response& response) { response.set_content(file.text, file.type); });
        }
        http_.Get("/api/world", polled([this](const Request&, Page) { return api.summary(); }));
        http_.Post("/api/query", polled([this](const Request& request, Page page) {
                       return api.query(request.body, parameters_of(request), page);
                   }));
        http_.Get("/api/entity",
                  polled([this](const Request& request, Page) { return api.entity(request.get_param_value("path")); }));
        http_.Get("/api/children", polled([this](const Request& request, Page page) {
                      return api.children(request.get_param_value("path"), page);
                  }));
        http_.Get("/api/history", polled([this](const Request&, Page) { return api.steps(); }));
        http_.Post("/api/edit", [this](const Request& request, Response& response) { send(response, edit(request)); });
    }

    // A handler that has `answer` run inside `poll`.
    httplib::Server::Handler polled(const std::function<Reply(const Request&, Page)>& answer) {
        return [this, answer](const Request& request, Response& response) {
            const std::optional<Page> page = page_of(request);
            send(response,
                 page ? ask([&] { return answer(request, *page); })
                      : refusal(Status::bad_request, "offset and limit are whole numbers, and limit is at most 1000"));
        };
    }

    Reply edit(const Request& request) {
        if (!options.allow_edits) return refusal(Status::forbidden, "this inspector is read-only");
        std::string given = request.get_header_value("Authorization");
        std::ranges::transform(given, given.begin(), detail::syntax::lower);  // the scheme may be in any case
        if (!same_secret(given, "bearer " + token)) {
            return refusal(Status::unauthorized,
                           "an edit needs the header 'Authorization: Bearer TOKEN', with this run's token");
        }
        return ask([&] { return api.edit(request.body, parameters_of(request)); });
    }

    Reply ask(FunctionRef<Reply()> work) {
        return mailbox.ask(work, inspector::Mailbox::Seconds{options.patience_seconds});
    }

    httplib::Server http_;
    std::future<void> listener_;
};

Result<Inspector> Inspector::start(World& world, const InspectorOptions& options) {
    constexpr int last_port = 65535;
    if (options.port < 0 || options.port > last_port) return Error{ErrorCode::invalid, "a port is from 0 to 65535"};
    Inspector started{new Server{world, options}};
    if (started.server_->listen()) return started;
    return Error{ErrorCode::io, "could not listen on port " + std::to_string(options.port) + " of " + loopback +
                                    "; it may be in use, and port 0 takes any that is free"};
}

Inspector::~Inspector() { delete server_; }

std::size_t Inspector::poll(double wait_seconds) {
    using Seconds = inspector::Mailbox::Seconds;
    return server_->mailbox.serve(Seconds{wait_seconds}, Seconds{server_->options.query_seconds});
}

void Inspector::after_edit(Callback<Result<>()> action) { server_->api.after_edit = std::move(action); }

int Inspector::port() const { return server_->options.port; }

std::string Inspector::url() const {
    return std::string{"http://"} + loopback + ':' + std::to_string(port()) +
           (token().empty() ? "/" : "/#token=" + token());
}

const std::string& Inspector::token() const { return server_->token; }

std::size_t Inspector::edits() const { return server_->api.edits(); }

}  // namespace kith
