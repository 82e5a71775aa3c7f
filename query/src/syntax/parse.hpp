// From text to a syntax tree, and back.
#pragma once

#include <string>
#include <string_view>

#include "kith/query/detail/syntax.hpp"

namespace kith::detail::syntax {

Result<Tree> parse(std::string_view text, const QueryLimits& limits);

/// Text that parses to the same meaning. The world gives the paths of entities.
std::string print(const Tree& tree, FunctionRef<std::string(Entity)> path_of);
std::string print(const Term& term, FunctionRef<std::string(Entity)> path_of);
std::string print(const Expression& expression, FunctionRef<std::string(Entity)> path_of);
/// Without its name.
std::string print(const Fold& fold, FunctionRef<std::string(Entity)> path_of);
std::string print(const Stage& stage, FunctionRef<std::string(Entity)> path_of);

}  // namespace kith::detail::syntax
