// The commands of `kith shell`.
#pragma once

#include <span>
#include <string_view>

#include "kith/console/detail/arguments.hpp"
#include "query_cache.hpp"
#include "terminal.hpp"

namespace kith::cli {

class Shell {
public:
    struct Command {
        std::string_view name;
        std::string_view arguments;
        std::string_view effect;
        Result<> (Shell::*run)(detail::Arguments&);
    };

    Shell(const Streams& streams, World& world) : streams_{streams}, world_{world}, queries_{world} {}

    [[nodiscard]] static std::span<const Command> commands();

    /// Runs lines until the input ends or says `quit`. False if a line that came from a pipe was refused.
    bool run();

private:
    bool execute(std::string_view line);
    Result<> dispatch();
    void leave();
    void record_edit(EditScope scope);
    void acknowledge() const;

    Result<> query(detail::Arguments& arguments);
    Result<> explain(detail::Arguments& arguments);
    Result<> show(detail::Arguments& arguments);
    Result<> tree(detail::Arguments& arguments);
    Result<> path(detail::Arguments& arguments);
    Result<> cycles(detail::Arguments& arguments);
    Result<> stats(detail::Arguments& arguments);
    Result<> edit(detail::Arguments& arguments);
    Result<> save(detail::Arguments& arguments);
    Result<> load(detail::Arguments& arguments);
    Result<> help(detail::Arguments& arguments);
    Result<> quit(detail::Arguments& arguments);

    Streams streams_;
    World& world_;
    QueryCache queries_;
    std::string_view line_;
    bool unsaved_ = false;
    bool warned_ = false;  // of unsaved edits, since the last of them
    bool done_ = false;
};

}  // namespace kith::cli
