// Opens and writes the world files that commands are given.
#pragma once

#include <string>

#include "kith/changes/loaded_file.hpp"
#include "kith/serialization/binary.hpp"
#include "kith/serialization/load.hpp"
#include "terminal.hpp"

namespace kith::cli {

/// All of a stream. An endless one is read only until it is past `max_file_size`, for which a reader then refuses it.
[[nodiscard]] std::string read_input(std::istream& in);

/// Merges a file, or standard input for `-`, into the world. It warns of what was dropped, and a terminal sees
/// progress.
Result<LoadReport> open_world(const Streams& streams, World& world, const std::string& file);

/// The same for a file that may be reloaded.
Result<LoadedFile> open_and_keep(const Streams& streams, World& world, const std::string& file);

/// Reloads it, with the same warnings.
Result<> reload_world(const Streams& streams, LoadedFile& file);

/// Saves to a file, which is binary if its name ends in ".kith", or as JSON to standard output for `-`.
Result<> write_world(const Streams& streams, const World& world, const std::string& file, const SaveOptions& options);

}  // namespace kith::cli
