// The second step of a load: works out which entity each record and reference means, without touching the world.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "kith/relations/detail/state.hpp"
#include "load/earlier_load.hpp"
#include "load/staged_file.hpp"
#include "messages.hpp"

namespace kith::detail::files {

/// The entities that a file is about. One of the world's has its own index, and those that the load will create are
/// numbered on from there. A named one is known by its parent and name, so it has the same index whether a path, a
/// record or the world mentions it first.
class FileEntities {
public:
    struct NewEntity {
        std::string_view name;
        Index parent = 0;
        std::uint32_t record = none;
        bool implied = false;  // it exists without a record
    };

    FileEntities(StagedFile& file, const State& state);

    /// Finds the index of each record, and refuses two records of one entity.
    Result<> identify_records(const LoadOptions& options);
    /// Finds the index of each reference and constant, and refuses a reference to nothing.
    Result<> resolve_references();
    /// The entity that a path in a value means; a stand-in if it is new. Call it after `resolve_references`.
    Result<Entity> entity_at(std::string_view path);
    /// The same for an index that exists.
    Entity entity_of(Index index);
    /// How many times either has given a stand-in.
    [[nodiscard]] std::size_t stand_ins_given() const { return stand_ins_given_; }
    /// Frees the tables that paths are looked up in. No path may be looked up afterwards.
    void end_lookups() {
        by_name_ = {};
        file_.end_lookups();
    }
    /// The index at a path of today's names, or 0.
    [[nodiscard]] Index find_present(std::string_view path) const;
    /// The same for one name under a parent.
    [[nodiscard]] Index find_child(Index parent, std::string_view name) const;

    [[nodiscard]] Index of_record(std::uint32_t record) const { return of_record_[record]; }
    [[nodiscard]] Index of(Ref ref) const { return ref == none ? 0 : of_reference_[ref]; }
    [[nodiscard]] std::uint32_t record_of(Index index) const;
    /// `none` if the file has no such id.
    [[nodiscard]] std::uint32_t record_with_id(std::uint64_t id) const;
    /// Whether the entity or one above it has a record with "instance" or "part".
    [[nodiscard]] bool is_in_instance(Index index) const { return instance_record_above(index) != none; }
    /// A path that leads below an instance is supposed to mean a part. This refuses those that did not.
    [[nodiscard]] Result<> check_supposed_parts(FunctionRef<bool(Index)> is_part) const;
    [[nodiscard]] bool is_new(Index index) const { return index >= first_new_; }
    [[nodiscard]] Index first_new() const { return first_new_; }
    [[nodiscard]] const std::vector<NewEntity>& new_entities() const { return new_entities_; }
    [[nodiscard]] Index parent(Index index) const {
        if (is_new(index)) return new_entity(index).parent;
        return earlier ? earlier->parent(index) : state_.parent(index);
    }
    /// The index's own name or `#N`, for a message.
    [[nodiscard]] std::string name(Index index) const;
    [[nodiscard]] std::string quoted(Index index) const { return quote(name(index)); }

    /// A value refers to a new entity by a stand-in: its planned index, with this generation.
    static constexpr std::uint32_t stand_in = ~0U;
    /// A reload sets it before the first step.
    EarlierLoad* earlier = nullptr;

private:
    struct Renaming {
        std::vector<std::string> old_names;
        std::vector<std::string> names;
    };
    /// The entity that a path's `#N` or built-in means, or 0, and how many of the path's names that took.
    struct PathStart {
        Index index = 0;
        std::size_t names = 0;
    };
    struct SupposedPart {
        Index index;
        Ref ref;  // or `none`, if a value has the path
    };

    [[nodiscard]] const NewEntity& new_entity(Index index) const { return new_entities_[index - first_new_]; }
    /// Empty if it has none.
    [[nodiscard]] std::string_view own_name(Index index) const {
        return is_new(index) ? new_entity(index).name : state_.names().of(index);
    }
    [[nodiscard]] bool exists(Index index) const;
    [[nodiscard]] std::string unknown_entity(std::string_view path) const;
    [[nodiscard]] std::string path_of(Index index) const;
    [[nodiscard]] Index find_saved(std::span<const std::string> names) const;
    [[nodiscard]] const Renaming* renaming(Index parent, std::string_view name) const;
    Index add(NewEntity entity);
    Index ensure_child(Index parent, std::string_view name, bool implied);
    Index saved_child(Index parent, std::string_view name, bool implied = false);

    Result<> read_renames(const LoadOptions& options);
    Result<> index_ids();
    void find_parents_among_pairs();
    Result<> identify(std::uint32_t record);
    Result<> assign_index(std::uint32_t record, Index index);
    [[nodiscard]] std::uint32_t instance_record_above(Index index) const;
    bool suppose_part(Index index, Ref ref);
    [[nodiscard]] std::uint32_t record_at_start_of(Ref ref) const;
    Result<Index> resolve(Ref ref);
    Result<Index> follow_path(std::string_view text);
    Index follow_from_known_parent(std::string_view text);
    Index follow_name(Index parent, std::string_view name);
    PathStart start_of(const Path& path);

    StagedFile& file_;
    const State& state_;
    Index first_new_;
    std::size_t stand_ins_given_ = 0;
    std::vector<NewEntity> new_entities_;
    std::vector<Index> of_record_;
    std::vector<Index> of_reference_;
    FlatMap<std::uint64_t, Index> by_name_;
    FlatMap<Index, std::uint32_t> record_of_existing_;
    std::vector<std::pair<std::uint64_t, std::uint32_t>> ids_;  // sorted, each with its record
    std::map<std::uint64_t, Index> undefined_ids_;              // which only a lenient load accepts
    mutable FlatMap<Index, std::uint32_t> instance_records_;    // what `instance_record_above` has found
    std::vector<SupposedPart> supposed_parts_;
    std::multimap<std::string, Renaming, std::less<>> renamings_;  // by the last old name
};

}  // namespace kith::detail::files
