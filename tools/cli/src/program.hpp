// The command line of the kith program.
#pragma once

#include <string>
#include <vector>

#include "terminal.hpp"

namespace kith::cli {

/// Runs the arguments that follow the program's name. Gives 0 if done, 1 for bad input, and 2 for bad usage.
int run(std::vector<std::string> arguments, const Streams& streams);

}  // namespace kith::cli
