// The inspector's server: which route answers, and on which thread.
#include "kith/inspector/inspector.hpp"

#include <charconv>
#include <functional>
#include <optional>

#include "edit/editor.hpp"
#include "http/guards.hpp"
#include "http/mailbox.hpp"
#include "read/entity_page.hpp"
#include "read/listing.hpp"
#include "read/monitors.hpp"
#include "read/queries.hpp"
#include "read/result_table.hpp"

namespace kith {
namespace inspector {
namespace {

using httplib::Request;
using httplib::Response;

struct PageFile {
    const char* route;
    const char* type;
    const char* text;
};

constexpr PageFile page_files[] = {
#include "page_files.inc"
};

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

// One request, as the server's thread sees it: that thread visits the program's for whatever needs the world.
class Errand {
public:
    Errand(World& world, const InspectorOptions& options, Mailbox& mailbox, const Question& question)
        : world_{world}, options_{options}, mailbox_{mailbox}, question_{question} {}

    /// Runs `work` inside a `poll`. It gives the work's reply if there is one, or the mailbox's refusal.
    std::optional<Reply> visit(FunctionRef<std::optional<Reply>(const Call&)> work) {
        const auto timed_work = [&](const Allowance& allowance) {
            const double start = allowance.elapsed();
            std::optional<Reply> reply = work({world_, options_, question_, allowance});
            seconds_ += allowance.elapsed() - start;
            return reply;
        };
        return mailbox_.ask(timed_work, Mailbox::Seconds{options_.patience_seconds});
    }

    /// Gathers in as many polls as it takes, sorts between them, and writes in one more.
    Reply list(Listing listing) {
        while (!listing.is_gathered()) {
            if (auto reply = visit([&](const Call& call) { return listing.gather(call); })) return *reply;
        }
        listing.sort(question_.page);
        return *visit([&](const Call& call) { return listing.write(call); });
    }

    /// Only finding the cells needs the world.
    Reply tabulate(Page page, Reply (ResultTable::*write)() const) {
        ResultTable table{page};
        const std::optional<Reply> refused = visit([&](const Call& call) { return table.fill(call); });
        return refused ? *refused : (table.*write)();
    }

    [[nodiscard]] const Question& question() const { return question_; }
    /// How long it has held up the program.
    [[nodiscard]] double seconds() const { return seconds_; }

private:
    World& world_;
    const InspectorOptions& options_;
    Mailbox& mailbox_;
    const Question& question_;
    double seconds_ = 0;
};

using Route = std::function<Reply(Errand&)>;

// A route that is answered within one `poll`.
template <class Answer>
Route at_once(Answer answer) {
    return [answer](Errand& errand) { return *errand.visit(answer); };
}

}  // namespace
}  // namespace inspector

using inspector::Call;
using inspector::Errand;
using inspector::loopback;
using inspector::refusal;
using inspector::Route;
using inspector::Status;

class Inspector::Server {
public:
    Server(World& world, const InspectorOptions& chosen)
        : options{chosen}, token{chosen.allow_edits ? inspector::random_token() : ""}, world_{world} {
        inspector::add_guards(http_);
        add_page();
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
    std::string warning;
    inspector::Editor editor;
    inspector::Mailbox mailbox;

private:
    void add_page() {
        for (const inspector::PageFile& file : inspector::page_files) {
            http_.Get(file.route, [&file](const httplib::Request&, httplib::Response& response) {
                response.set_content(file.text, file.type);
            });
        }
    }

    void add_routes() {
        using namespace inspector;
        const auto get = [this](const char* path, Route route) { http_.Get(path, handler(std::move(route))); };
        const auto post = [this](const char* path, Route route) { http_.Post(path, handler(std::move(route))); };
        const Route children = [](Errand& errand) { return errand.list(Listing::of_children()); };

        get("/api/world", at_once([this](const Call& call) { return summarise(call, run_, warning); }));
        get("/api/entity", at_once(describe_entity));
        post("/api/entity", at_once(describe_entity));
        get("/api/children", children);
        post("/api/children", children);
        get("/api/search", [](Errand& errand) { return errand.list(Listing::of_matches()); });

        post("/api/query", at_once(answer_query));
        post("/api/explain", at_once(explain_query));
        post("/api/complete", at_once(complete_text));
        post("/api/table", [](Errand& errand) { return errand.tabulate(errand.question().page, &ResultTable::json); });
        post("/api/csv", [](Errand& errand) { return errand.tabulate({.limit = SIZE_MAX}, &ResultTable::csv); });

        get("/api/history", at_once([this](const Call&) { return editor.steps(); }));
        post("/api/preview", at_once(preview_edit));
        post("/api/edit", guarded(at_once([this](const Call& call) { return editor.edit(call); })));

        get("/api/memory", at_once(report_memory));
        get("/api/systems", at_once(list_systems));
        post("/api/systems", guarded(at_once(control_systems)));
    }

    // A route that changes something.
    [[nodiscard]] Route guarded(Route route) const {
        return [this, route = std::move(route)](Errand& errand) {
            if (!options.allow_edits) return refusal(Status::forbidden, "this inspector is read-only");
            if (errand.question().has_token) return route(errand);
            return refusal(Status::unauthorized,
                           "an edit needs the header 'Authorization: Bearer TOKEN', with this run's token");
        };
    }

    httplib::Server::Handler handler(Route route) {
        return [this, route = std::move(route)](const httplib::Request& request, httplib::Response& response) {
            const std::optional<inspector::Page> page = inspector::page_of(request);
            if (!page) {
                const char* rule = "offset and limit are whole numbers, and limit is at most 1000";
                return inspector::send(response, refusal(Status::bad_request, rule));
            }
            const inspector::Question question{request.body, request.params, *page,
                                               inspector::carries_token(request, token)};
            Errand errand{world_, options, mailbox, question};
            inspector::send(response, route(errand));
            const auto microseconds = static_cast<std::uint64_t>(errand.seconds() * 1e6);
            response.set_header("X-Poll-Microseconds", std::to_string(microseconds));
        };
    }

    World& world_;
    std::string run_ = inspector::random_token();  // tells a page that the program has been restarted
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
    return server_->mailbox.serve(inspector::Mailbox::Seconds{wait_seconds}, server_->options);
}

void Inspector::after_edit(Callback<Result<>()> action) { server_->editor.after_edit = std::move(action); }

void Inspector::set_warning(std::string text) { server_->warning = std::move(text); }

int Inspector::port() const { return server_->options.port; }

std::string Inspector::url() const {
    return std::string{"http://"} + loopback + ':' + std::to_string(port()) +
           (token().empty() ? "/" : "/#token=" + token());
}

const std::string& Inspector::token() const { return server_->token; }

std::size_t Inspector::edits() const { return server_->editor.edits(); }

}  // namespace kith
