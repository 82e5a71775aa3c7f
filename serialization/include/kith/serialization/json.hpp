// Values, entities and query results as JSON, for shells, inspectors and scripts.
#pragma once

#include <string>
#include <string_view>

#include "kith/core/entity.hpp"
#include "kith/core/result.hpp"
#include "kith/query/query.hpp"

namespace kith {

class Type;
class World;

/// Text as a JSON string, with its quotes. Bytes that are not UTF-8 become U+FFFD.
[[nodiscard]] std::string json_string(std::string_view text);

/// A value on one line. It is for showing: a part that has no reflection is null, and so is a dead entity.
[[nodiscard]] std::string value_to_json(const World& world, const Type& type, const void* value);

/// A type's definition as in a world file, on one line: `{"fields":[...]}`, or its `constants` or `alias`. It is null
/// for a type without reflection.
[[nodiscard]] std::string type_to_json(const World& world, const Type& type);

/// An aggregate's result.
[[nodiscard]] std::string number_to_json(const QueryNumber& number);

/// A cell of a row: an entity as its path, and an enum by name.
[[nodiscard]] std::string cell_to_json(const World& world, const QueryCell& cell);

/// Adds the id if the entity lacks it, and writes the fields that `json` gives. An error changes nothing.
Result<> set_json(World& world, Entity entity, Id id, std::string_view json);

/// The entity's record as in a world file, on one line, with whole paths, its own `"path"`, and its label as `"id"`.
/// Values are as in `value_to_json`.
Result<std::string> entity_to_json(const World& world, Entity entity);

/// Runs a query and gives `{"count":N,"rows":[...]}` on one line, or an error if the budget runs out.
/// A query with columns adds `"columns"`, and to each row `"cells"`.
Result<std::string> query_to_json(const QueryBase& query, const Budget& budget = {});

/// The same in pieces, in memory that does not grow with the rows. An answer of over 1 MiB has its `"count"` last. If
/// the run fails, or memory runs out, `write` has either got nothing, or gets an ending with `"error"` in place of
/// `"count"`.
Result<> stream_query_json(const QueryBase& query, FunctionRef<void(std::string_view)> write,
                           const Budget& budget = {});

/// One row of a query, as in `query_to_json`.
[[nodiscard]] std::string row_to_json(const QueryBase& query, Row row);

}  // namespace kith
