// Reads the members of a record that define a type.
#pragma once

#include "json/json_reader.hpp"
#include "load/staged_file.hpp"

namespace kith::detail::files {

/// Reads the name of an entity, a field or a constant.
Result<std::string_view> read_name(Json json);

/// Stages the type that the file's last record defines with "fields", "constants" or "alias".
Result<> read_type_definition(StagedFile& file, Json record);

}  // namespace kith::detail::files
