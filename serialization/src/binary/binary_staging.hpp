// Says what a binary file holds in the loader's own terms, which know no format.
#pragma once

#include <vector>

#include "binary/binary_file.hpp"
#include "kith/relations/detail/state.hpp"
#include "load/staged_file.hpp"

namespace kith::detail::files {

/// The limit, in bytes, on listing each id of each row. A table names each tag once, so a small file can have very
/// many.
[[nodiscard]] std::uint64_t memory_for_ids(const BinaryFile& binary, const LoadOptions& options);

/// Stages every entity with all that it has, for a merge. The binary file must outlive the staged one.
Result<> stage_binary(const BinaryFile& binary, const State& state, const LoadOptions& options, StagedFile& file);

/// Stages only the names, parents and types of the entities that a load must recognise: ids, types, those in reserved
/// slots, those in `also`, and their ancestors. Returns the entity of each record.
std::vector<Index> stage_declarations(const BinaryFile& binary, const State& state, std::span<const Index> also,
                                      StagedFile& file);

}  // namespace kith::detail::files
