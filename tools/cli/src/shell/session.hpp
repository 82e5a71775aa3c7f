// What the shell keeps from one command to the next.
#pragma once

#include <map>
#include <memory>
#include <string_view>
#include <typeindex>
#include <vector>

#include "kith/changes/history.hpp"
#include "kith/changes/loaded_file.hpp"
#include "kith/console/detail/parameter_values.hpp"
#include "kith/query/rules.hpp"
#include "shell/query_cache.hpp"
#include "terminal.hpp"

namespace kith::cli {

class Session {
public:
    Session(const Streams& shell_streams, const RuleSet& first_rules)
        : streams{shell_streams}, world{first_rules.world()}, rules{first_rules} {}

    const Streams streams;
    World& world;
    detail::ParameterValues parameters;
    /// Whoever changes them calls `forget_queries`.
    RuleSet rules;
    History history{world, {.max_bytes = std::size_t{1} << 30U}};
    /// One for each load, oldest first, undone ones too.
    std::vector<LoadedFile> files;
    /// The command that is running.
    std::string_view line;

    /// Compiles a query anew, for a command that keeps it.
    Result<Query<>> compile(std::string_view text);
    /// The same from the cache of recent queries. It is valid until the next call.
    Result<const Query<>*> cached_query(std::string_view text);
    /// Empties that cache, as a text may now mean something else.
    void forget_queries() { queries_.clear(); }

    /// Each command that edits the world calls this once, when the edit has been accepted. It makes a step of the
    /// history.
    void edited(EditScope scope);
    /// The same without a step.
    void note_change(EditScope scope);
    /// Notes that a file now holds all that the world does.
    void saved() { unsaved_ = false; }
    [[nodiscard]] bool has_unsaved_edits() const { return unsaved_; }
    /// The reply of a command that has nothing else to say.
    void acknowledge() const;

    /// Ends the session. At a terminal, the first attempt with unsaved edits only warns.
    void leave();
    [[nodiscard]] bool done() const { return done_; }

    /// The session's one `State`, which is made on first use. A command's file can thus keep a type of its own here.
    template <class State>
    State& state() {
        std::shared_ptr<void>& kept = states_[typeid(State)];
        if (!kept) kept = std::make_shared<State>();
        return *static_cast<State*>(kept.get());
    }

private:
    std::map<std::type_index, std::shared_ptr<void>> states_;
    QueryCache queries_;
    bool unsaved_ = false;
    bool warned_ = false;  // of unsaved edits, since the last of them
    bool done_ = false;
};

}  // namespace kith::cli
