// What the command line gives a query from outside: `--rules`, `--var` and `--param`.
#pragma once

#include "commands.hpp"

namespace kith::cli {

/// Fixes the query's variables, sets its parameters, and writes its warnings.
Result<> give_inputs(const Invocation& call, QueryBase& query);

/// The command's query, with its inputs.
Result<Query<>> compile_query(const Invocation& call);

}  // namespace kith::cli
