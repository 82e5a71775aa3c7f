// Reads JSON into a live value, by reflection.
#pragma once

#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "json/json_reader.hpp"
#include "load/file_source.hpp"
#include "member_index.hpp"

namespace kith::detail::files {

/// Flecs has forms of its own: a `char` as a string, "#0" for no entity, and null for what has no reflection.
enum class Dialect { kith, flecs };

/// Fields that the JSON leaves out keep their values; containers are replaced whole.
///
/// It recurses as deeply as the value nests, and must do so on a small stack. So the functions that recurse hold no
/// string or `Error`: those that make one are apart, and never inlined.
class ValueReader {
public:
    explicit ValueReader(ValueContext& context, Dialect dialect = Dialect::kith)
        : context_{context}, dialect_{dialect} {}

    /// An error's message starts with the path of the field, as in ".items[2].name: ...".
    Result<> read(const Type& type, void* value, Json json);

    /// The offsets of values to pass over.
    std::unordered_set<std::uint32_t> skipped;

private:
    struct Part;

    Result<> read_part(const Part& part);
    Result<> read_struct(const Part& part);
    Result<> read_variant(const Part& part);
    Result<> read_array(const Part& part);
    Result<> read_list(const Part& part);
    Result<> read_optional(const Part& part);
    Result<> read_map(const Part& part);
    Result<> read_codec(const Part& part);
    Result<> read_and_insert(Part& inner, void* key);
    static Result<> find_entries(const Part& part, std::vector<Json::Member>& entries);
    static Result<> decode(const Part& part, const void* stored);

    Result<> read_scalar(const Part& part);
    Result<> read_whole_number(const Type& type, void* value, Json json);
    Result<> read_entity(const Part& part);
    Result<std::int64_t> read_constant(const Type& type, Json json, std::string_view name);
    Result<std::int64_t> read_flags(const Type& type, Json json);

    Result<> find_field(const Part& part, Json value, const Field*& field);
    Result<> check_length(const Part& part);
    Result<> reserve(const Part& part);
    [[nodiscard]] const Type* saved_type(const Part& part);
    [[nodiscard]] std::string_view present_name(const Type& type, std::string_view name) const;

    ValueContext& context_;
    Dialect dialect_;
    MemberIndex members_;
};

}  // namespace kith::detail::files
