// One reading of a loaded file, and what the other loaded files of a world have to say about its entities.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "kith/relations/detail/state.hpp"
#include "kith/serialization/load.hpp"
#include "reload/digest.hpp"

namespace kith::detail::changes {

class FileVersion;
using VersionPointer = std::shared_ptr<const FileVersion>;

/// It never changes once its file has adopted it, so a history and snapshots can share it.
class FileVersion : public std::enable_shared_from_this<FileVersion> {
public:
    FileVersion(Digest digest, LoadReport load_report);
    /// For a file that went into an empty world. Many of those are never reloaded, so the digest is put off.
    FileVersion(const State& state, FlatArray<char> bytes, std::shared_ptr<const LoadOptions> options,
                LoadReport load_report);

    [[nodiscard]] const LoadReport& report() const { return report_; }
    [[nodiscard]] const Digest& digest() const;
    /// `FileNode::is_stated` and `is_made` of an entity. Neither needs the digest.
    [[nodiscard]] bool states(Entity entity) const;
    [[nodiscard]] bool made(Entity entity) const;
    /// About how much memory it takes.
    [[nodiscard]] std::size_t bytes() const;
    /// This one, or a copy in which the entities that have been unmade count as deleted by the game.
    [[nodiscard]] VersionPointer without_unmade(const State& state) const;

    /// How often its `LoadedFile` had saved by then.
    std::uint64_t saves = 0;

private:
    struct Undigested {
        const State* state;
        FlatArray<char> bytes;
        std::shared_ptr<const LoadOptions> options;
        std::vector<Entity> sorted_entities;  // filled when first needed
    };

    LoadReport report_;
    mutable Digest digest_;
    mutable std::optional<Undigested> undigested_;
};

/// Saves describe their own types and ancestors, so two files often have records of one entity. It belongs to both,
/// and goes when the last of them drops it.
class OtherFiles {
public:
    /// An earlier load of the same file hands its entities on, and holds on to none.
    void add(VersionPointer version, bool is_same_file);

    [[nodiscard]] bool made(Entity entity) const;
    [[nodiscard]] bool state(Entity entity) const;
    /// Whether one gives the entity that id.
    [[nodiscard]] bool list(Entity entity, Id id) const;
    /// Whether one defines a type for the entity.
    [[nodiscard]] bool define(Entity entity) const;

private:
    using Versions = std::vector<VersionPointer>;

    Versions all_;
    Versions of_other_paths_;
};

}  // namespace kith::detail::changes
