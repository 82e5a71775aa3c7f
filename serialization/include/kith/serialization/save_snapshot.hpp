// Saves a world as it was when a snapshot was taken. These calls may run on any thread while the world is edited, so
// long as the snapshot is not taken again, and no type that it holds is described anew. Codecs run on that thread.
//
// <kith/kith.hpp> leaves this header out, as a program for 0.1 may pass `to_json` or `save_json` to `std::async`, which
// takes no overloaded function.
#pragma once

#include "kith/relations/snapshot.hpp"
#include "kith/serialization/binary.hpp"
#include "kith/serialization/save.hpp"

namespace kith {

/// Each is as the function of the same name that takes a world, and refuses an empty snapshot.
Result<std::string> to_json(const Snapshot& snapshot, const SaveOptions& options = {});
Result<SavedBytes> to_binary(const Snapshot& snapshot, const SaveOptions& options = {});
Result<> save_json(const Snapshot& snapshot, std::string_view path, const SaveOptions& options = {});
Result<> save_binary(const Snapshot& snapshot, std::string_view path, const SaveOptions& options = {});
Result<> save_file(const Snapshot& snapshot, std::string_view path, const SaveOptions& options = {});

/// That of the world as it was; 0 for an empty snapshot.
[[nodiscard]] std::uint64_t checksum(const Snapshot& snapshot);

}  // namespace kith
