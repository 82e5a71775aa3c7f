// Turns the paths of a file from flecs into references.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_set>

#include "kith/relations/detail/state.hpp"
#include "load/staged_file.hpp"

namespace kith::detail::files {

class FlecsPaths {
public:
    FlecsPaths(StagedFile& file, const State& state) : file_{file}, state_{state} {}

    /// A trait of `flecs.core` is the built-in of its name. Any other part of flecs' machinery gives `none`.
    Ref refer(std::string_view path, std::uint32_t offset);
    /// Flecs spells each entity one way, so this is the same reference that other records use for it.
    Ref refer_to_last_record();
    /// A reference to a child of another, such as the type of a field.
    Ref refer_to_child(Ref parent, std::string_view name);

    /// Whether the file has a record of the entity. Ask only once all records are in.
    [[nodiscard]] bool has_record(Ref ref) { return record_paths().contains(std::string{file_.references[ref].path}); }
    /// Whether the file has a record at this path, or refers to it. Ask only once all records are in.
    [[nodiscard]] bool is_mentioned(std::string_view path);
    /// Whether the world that is being loaded into has a type there.
    [[nodiscard]] bool is_type_of_world(Ref ref) const;

private:
    [[nodiscard]] std::string path_of(const StagedRecord& record) const;
    const std::unordered_set<std::string>& record_paths();

    StagedFile& file_;
    const State& state_;
    std::unordered_set<std::string> record_paths_;  // made on first use
};

}  // namespace kith::detail::files
