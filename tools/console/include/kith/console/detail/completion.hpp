// Completes the word that a query or a command ends with, for the shell and the inspector.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "kith/relations/world.hpp"

namespace kith::detail {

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

/// What a line may hold, other than paths.
struct CompletionOptions {
    KeptNames kept;
    /// The words that it may start with.
    std::vector<std::string> commands;
    bool is_query = true;
    /// Whether its query may end in edits.
    bool edits = false;
    /// It looks at no more children than this, and takes no more roots.
    std::size_t most_entities = SIZE_MAX;
};

/// Completes the command, entity, field or other word of a query that `line` ends with.
[[nodiscard]] Completion complete_line(const World& world, std::string_view line, const CompletionOptions& options);
/// Completes `typed`, which stands at `start` of its line, to one of these words.
[[nodiscard]] Completion complete_word(std::vector<std::string> words, std::string_view typed, std::size_t start);
/// A name as a query spells it, with backticks if it needs them.
[[nodiscard]] std::string spelling_of_name(std::string_view name);

}  // namespace kith::detail
