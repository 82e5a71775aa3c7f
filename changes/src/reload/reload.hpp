// Loads a file so that it can be reloaded, and reloads it.
#pragma once

#include <memory>
#include <string_view>

#include "reload/file_version.hpp"

namespace kith::detail::changes {

using NewVersion = Result<std::shared_ptr<FileVersion>>;

/// An ordinary load of the bytes.
NewVersion load_version(State& state, FlatArray<char> bytes, const std::shared_ptr<const LoadOptions>& options,
                        const OtherFiles& others);

/// Takes the world from an earlier version of a file to these bytes: wholly, or not at all.
NewVersion reload_version(State& state, const FileVersion& earlier, std::string_view bytes, const LoadOptions& options,
                          const OtherFiles& others);

/// The version for bytes that have just been saved from the world. It edits nothing. An entity that `belongs`
/// to the file counts as made by it. The other records are outlines of what those refer to.
NewVersion saved_version(State& state, std::string_view bytes, const LoadOptions& options, const OtherFiles& others,
                         FunctionRef<bool(Entity)> belongs);

}  // namespace kith::detail::changes
