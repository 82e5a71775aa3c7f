// A web page and a JSON API for looking into a running world, and editing it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

#include "kith/core/callback.hpp"
#include "kith/core/result.hpp"

namespace kith {

class RuleSet;
class Schedule;
class World;

/// Where an inspector listens, and what it may do.
struct InspectorOptions {
    /// The port on 127.0.0.1; 0 takes any that is free.
    int port = 0;
    /// Accepts edits from requests that carry `Inspector::token`.
    bool allow_edits = false;
    /// The budget of each `poll`, and so of each query, as in `Budget`. Zero means no limit.
    double query_seconds = 0.05;
    std::uint64_t query_steps = 0;
    /// How long a request waits for `poll` before it is refused.
    double patience_seconds = 5;
    /// Rules of the same world that each query may use. They must outlive the inspector.
    const RuleSet* rules = nullptr;
    /// A schedule of the same world, whose systems the page times, pauses and steps. It must outlive the inspector.
    Schedule* schedule = nullptr;
};

/// Serves one world, which must outlive it. Its threads only queue requests: all use of the world is inside `poll`.
class Inspector {
public:
    /// Starts listening, or says why the port cannot be used.
    static Result<Inspector> start(World& world, const InspectorOptions& options = {});

    Inspector(Inspector&& other) noexcept : server_{std::exchange(other.server_, nullptr)} {}
    Inspector& operator=(Inspector&& other) noexcept {
        std::swap(server_, other.server_);
        return *this;
    }
    /// Refuses the requests that are waiting, and stops listening.
    ~Inspector();

    /// Works on waiting requests for at most `query_seconds`, and gives their number. Call it between frames.
    /// With none waiting it returns at once, or waits up to `wait_seconds` for one.
    std::size_t poll(double wait_seconds = 0);

    /// Sets what `poll` does after each edit, such as saving. Its error goes into the reply; the edit stays.
    void after_edit(Callback<Result<>()> action);

    /// Shows a text at the top of the page, until an empty one replaces it. Call it on the thread that calls `poll`.
    void set_warning(std::string text);

    /// The port in use.
    [[nodiscard]] int port() const;
    /// The page's address, which holds the token if there is one.
    [[nodiscard]] std::string url() const;
    /// The random secret that edits need; empty unless they are allowed.
    [[nodiscard]] const std::string& token() const;
    /// How many edits it has made.
    [[nodiscard]] std::size_t edits() const;

private:
    class Server;

    explicit Inspector(Server* server) : server_{server} {}

    Server* server_;
};

}  // namespace kith
