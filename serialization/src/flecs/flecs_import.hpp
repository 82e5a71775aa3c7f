// Stages what flecs' `world.to_json()` writes, as if it were a world file.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "kith/relations/detail/state.hpp"
#include "load/staged_file.hpp"

namespace kith::detail::files {

/// A flecs path in kith's spelling. Flecs escapes dots only.
[[nodiscard]] std::string path_from_flecs(std::string_view path);

/// Whether a path is of one of flecs' own entities.
[[nodiscard]] bool is_flecs_path(std::string_view path);

class FlecsImport {
public:
    FlecsImport(StagedFile& file, const State& state) : file_{file}, state_{state} {}

    /// Takes one element of "results".
    Result<> read(Json record);
    /// Completes the types, once all records are in.
    void finish();

private:
    Result<> read_identity(Json record);
    Ref refer(std::string_view path, std::uint32_t offset);
    Ref refer_to_self();
    void add_id(Json where, std::string_view first, std::string_view second, Json value);
    Result<> read_layout(Json components);
    Result<> read_constant(Json value, std::string_view integer);
    Result<FieldType> read_type(StagedType& type, Json owner, std::string_view key, bool held);
    void forget_incomplete_types();

    StagedFile& file_;
    const State& state_;
    std::map<Index, Ref> builtins_;
    std::map<Ref, std::vector<Constant>> constants_;
};

/// Gives a layout to each component that has values but no definition, as those of flecs' modules do.
void infer_layouts(StagedFile& file);

}  // namespace kith::detail::files
