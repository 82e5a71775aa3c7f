// What Tab does in the shell.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "kith/relations/world.hpp"

namespace kith::cli {

struct Completion {
    /// Everything that fits, sorted.
    std::vector<std::string> candidates;
    /// The line from `start` on becomes `replacement`, which is as much as all the candidates share.
    std::size_t start = 0;
    std::string replacement;
};

/// The names that earlier commands have defined.
struct KeptNames {
    /// As a query spells them.
    std::vector<std::string> rules;
    std::vector<std::string> parameters;
};

/// Completes the command, file, entity, field or other word of a query that `line` ends with.
[[nodiscard]] Completion complete(const World& world, std::string_view line, const KeptNames& kept = {});

}  // namespace kith::cli
