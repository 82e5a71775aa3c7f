// Loads a file so that it can be reloaded, and reloads it.
#pragma once

#include <memory>
#include <string_view>

#include "reload/file_version.hpp"

namespace kith::detail::changes {

using VersionPointer = std::shared_ptr<const FileVersion>;

/// An ordinary load of the bytes.
Result<VersionPointer> load_version(State& state, FlatArray<char> bytes,
                                    const std::shared_ptr<const LoadOptions>& options, const OtherFiles& others);

/// Takes the world from an earlier version of a file to these bytes: wholly, or not at all.
Result<VersionPointer> reload_version(State& state, const FileVersion& earlier, std::string_view bytes,
                                      const LoadOptions& options, const OtherFiles& others);

/// The version for bytes that have just been saved from the world. It edits nothing.
Result<VersionPointer> saved_version(State& state, std::string_view bytes, const LoadOptions& options);

}  // namespace kith::detail::changes
