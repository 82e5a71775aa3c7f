// The API's answers. They use the world, so they run only inside `Inspector::poll`.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kith/changes/history.hpp"
#include "kith/inspector/inspector.hpp"
#include "reply.hpp"

namespace kith::inspector {

/// A part of a list.
struct Page {
    static constexpr std::size_t longest = 1000;

    std::size_t offset = 0;
    std::size_t limit = 100;

    [[nodiscard]] bool holds(std::size_t index) const { return index >= offset && index - offset < limit; }
};

/// Values for parameters, each as `NAME=JSON`.
using Assignments = std::vector<std::string>;

class Api {
public:
    Api(World& world, const InspectorOptions& options) : world_{world}, options_{options} {}

    [[nodiscard]] Reply summary() const;
    [[nodiscard]] Reply query(std::string_view text, const Assignments& parameters, Page page) const;
    [[nodiscard]] Reply entity(std::string_view path) const;
    /// An empty path gives the roots.
    [[nodiscard]] Reply children(std::string_view path, Page page) const;
    /// The command may be `undo` or `redo`.
    Reply edit(std::string_view command, const Assignments& parameters);
    [[nodiscard]] Reply steps() const;

    [[nodiscard]] std::size_t edits() const { return edits_; }

    Callback<Result<>()> after_edit;

private:
    [[nodiscard]] Budget budget() const { return {options_.query_steps, options_.query_seconds}; }
    /// These give the JSON of the reply.
    Result<std::string> run_edit(std::string_view command, const Assignments& parameters);
    Result<std::string> apply_command(std::string_view command, const Assignments& parameters);

    World& world_;
    InspectorOptions options_;
    std::size_t edits_ = 0;
    std::optional<History> history_;  // from the first edit on, and paused between edits
};

}  // namespace kith::inspector
