// Edits written as text, for the shell, the inspector and a game's own console.
#pragma once

#include <string_view>

#include "kith/core/result.hpp"

namespace kith {

class World;

/// What an edit may have changed.
enum class EditScope {
    data,    ///< Only what entities have.
    schema,  ///< Names, traits or subtypes too, so the text of a query may now mean something else.
};

/// Runs `new PATH`, `add PATH ID`, `remove PATH ID`, `set PATH ID JSON`, `toggle PATH ID on|off`,
/// `rename PATH NAME` or `delete PATH`. An error changes nothing.
Result<EditScope> apply_edit(World& world, std::string_view command);

}  // namespace kith
