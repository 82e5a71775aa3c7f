// The API's answers. They use the world, so they run only inside `Inspector::poll`.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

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

class Api {
public:
    Api(World& world, const InspectorOptions& options) : world_{world}, options_{options} {}

    [[nodiscard]] Reply summary() const;
    [[nodiscard]] Reply query(std::string_view text, Page page) const;
    [[nodiscard]] Reply entity(std::string_view path) const;
    /// An empty path gives the roots.
    [[nodiscard]] Reply children(std::string_view path, Page page) const;
    /// The command may be `undo` or `redo`.
    Reply edit(std::string_view command);
    [[nodiscard]] Reply steps() const;

    [[nodiscard]] std::size_t edits() const { return edits_; }

    Callback<Result<>()> after_edit;

private:
    Result<> run_edit(std::string_view command);

    World& world_;
    InspectorOptions options_;
    std::size_t edits_ = 0;
    std::optional<History> history_;  // from the first edit on, and paused between edits
};

}  // namespace kith::inspector
