// What all kinds of goal have in common.
#include "plan/goal.hpp"

#include <concepts>

namespace kith::detail::engine {
namespace {

const Nesting* nesting_of(const Goal& goal) {
    const auto of_kind = []<class Kind>(const Kind& kind) -> const Nesting* {
        if constexpr (std::derived_from<Kind, Nesting>) {
            return &kind;
        } else {
            return nullptr;
        }
    };
    return std::visit(of_kind, goal.kind);
}

}  // namespace

Operands Goal::operands() const {
    const auto of_kind = [](const auto& goal) -> Operands {
        if constexpr (requires { goal.operands(); }) {
            return goal.operands();
        } else {
            return {};
        }
    };
    return std::visit(of_kind, kind);
}

std::span<const Group> Goal::bodies() const {
    const Nesting* nesting = nesting_of(*this);
    return nesting ? nesting->bodies : std::span<const Group>{};
}

std::span<const Slot> Goal::gives() const {
    const Nesting* nesting = nesting_of(*this);
    return nesting ? nesting->gives : std::span<const Slot>{};
}

}  // namespace kith::detail::engine
