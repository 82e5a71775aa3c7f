// Stages what flecs' `world.to_json()` writes, as if it were a world file.
#pragma once

#include <string_view>

#include "flecs/flecs_paths.hpp"
#include "flecs/flecs_types.hpp"
#include "json/json_source.hpp"

namespace kith::detail::files {

class FlecsImport {
public:
    FlecsImport(StagedFile& file, JsonSource& source, const State& state)
        : file_{file}, source_{source}, paths_{file, state}, types_{file, source, paths_} {}

    /// Takes one element of "results".
    Result<> read(Json record);
    /// Checks the rest of the root object and completes the types, once all records are in.
    Result<> finish(Json root);

private:
    Result<> read_identity(Json record);
    Result<> read_components(Json components);
    void add_id(Json where, std::string_view first, std::string_view second, Json value);

    StagedFile& file_;
    JsonSource& source_;
    FlecsPaths paths_;
    FlecsTypes types_;
    bool has_ordered_children_ = false;
};

}  // namespace kith::detail::files
