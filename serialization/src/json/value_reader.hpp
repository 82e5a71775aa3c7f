// Reads JSON into a live value, by reflection.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "json/json_reader.hpp"
#include "kith/core/type.hpp"

namespace kith::detail::files {

/// Counts what a load could not keep, by kind.
class DropList {
public:
    void add(const std::string& what) { ++counts_[what]; }
    [[nodiscard]] std::vector<std::string> lines() const;

private:
    std::map<std::string, std::size_t> counts_;
};

/// How the types of a file differ from those that its values are read into.
struct TypeChanges {
    /// The file's own layout of a type that the world already had. A field that only it has is dropped.
    std::unordered_map<const Type*, const Type*> saved;
    /// For a type, the present name of each renamed field or constant.
    std::unordered_map<const Type*, std::map<std::string_view, std::string_view>> renamed;
};

/// Fields that the JSON leaves out keep their values; containers are replaced whole.
class ValueReader {
public:
    /// The entity that a string refers to.
    using Resolve = FunctionRef<Result<Entity>(Json)>;

    /// `budget` is the most bytes that `spend` allows in all.
    ValueReader(Resolve resolve, std::size_t budget) : resolve_{resolve}, budget_{budget} {}

    /// An error's message starts with the way to the field, as in ".items[2].name: ...".
    Result<> read(const Type& type, void* value, Json json);
    /// Accounts for a new value, and refuses one that cannot be made or is over the budget.
    Result<> spend(const Type& type);

    /// Whether values are in flecs' forms: characters as strings, flags as "A|B", and null for what has no reflection.
    bool flecs = false;
    TypeChanges changes;
    /// The offsets of values to pass over.
    std::unordered_set<std::uint32_t> taken;
    /// Receives the way to each dropped field, as in ".shield".
    std::vector<std::string> dropped;

private:
    Result<> spend_at(const Type& type, Json where);
    Result<> read_any(const Type& type, const Type* saved, void* value, Json json);
    Result<> read_part(std::string_view field, std::size_t index, const Type& type, const Type* saved, void* value,
                       Json json);
    Result<> read_scalar(const Type& type, void* value, Json json);
    Result<std::int64_t> read_constant(const Type& type, Json json, std::string_view name) const;
    Result<std::int64_t> read_enum(const Type& type, Json json) const;
    Result<> read_struct(const Type& type, const Type* saved, void* value, Json json);
    Result<> read_array(const Type& type, const Type* saved, void* value, Json json);
    Result<> read_container(const Type& type, const Type* saved, void* value, Json json);
    Result<> read_map(const Type& type, const Type* saved, void* value, Json json);
    Result<> read_entry(const Type& type, const Type* saved, void* container, Json key, Json element);
    Result<> read_codec(const Type& type, const Type* saved, void* value, Json json);
    [[nodiscard]] std::string_view present_name(const Type& type, std::string_view name) const;

    struct PathPart {
        std::string_view field;
        std::size_t index;
    };
    [[nodiscard]] std::string way(bool with_indexes) const;

    Resolve resolve_;
    std::size_t budget_;
    std::vector<PathPart> way_;  // left as it is by an error
};

}  // namespace kith::detail::files
