// The second step of a load: works out which entity each record and reference means, without touching the world.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "kith/relations/detail/state.hpp"
#include "staged_file.hpp"
#include "text.hpp"

namespace kith::detail::files {

/// An entity of the world, by its index, or one that the load will create, numbered on from there. 0 is none.
using Actor = std::uint32_t;

/// The entities that a file is about. A named one is known by its parent and name, so it is the same actor whether a
/// path, a record or the world mentions it first.
class Cast {
public:
    struct Newcomer {
        std::string_view name;
        Actor parent = 0;
        std::uint32_t record = none;
        bool implied = false;  // it exists without a record
    };

    Cast(StagedFile& file, const State& state);

    /// Finds the actor of each record, and refuses two records of one entity.
    Result<> identify_records(const LoadOptions& options);
    /// Finds the actor of each reference and constant, and refuses a reference to nothing.
    Result<> resolve_references();
    /// The entity that a path in a value means; a stand-in if it is new. Call it after `resolve_references`.
    Result<Entity> entity_at(Json path);
    /// The actor at a path of today's names, or 0.
    [[nodiscard]] Actor find_present(std::string_view path) const;

    [[nodiscard]] Actor of_record(std::uint32_t record) const { return of_record_[record]; }
    [[nodiscard]] Actor of(Ref ref) const { return ref == none ? 0 : of_reference_[ref]; }
    [[nodiscard]] std::uint32_t record_of(Actor actor) const;
    [[nodiscard]] bool is_new(Actor actor) const { return actor >= first_new_; }
    [[nodiscard]] Actor first_new() const { return first_new_; }
    [[nodiscard]] const std::vector<Newcomer>& newcomers() const { return newcomers_; }
    [[nodiscard]] Actor parent(Actor actor) const {
        return is_new(actor) ? newcomer(actor).parent : state_.parent(actor);
    }
    /// The actor's own name or `#N`, for a message.
    [[nodiscard]] std::string name(Actor actor) const;
    [[nodiscard]] std::string quoted(Actor actor) const { return quote(name(actor)); }

    /// The generation of a stand-in, whose index is the actor.
    static constexpr std::uint32_t stand_in = ~0U;

private:
    struct Renaming {
        std::vector<std::string> old_names;
        std::vector<std::string> names;
    };

    [[nodiscard]] const Newcomer& newcomer(Actor actor) const { return newcomers_[actor - first_new_]; }
    [[nodiscard]] bool exists(Actor actor) const;
    [[nodiscard]] std::string unknown_entity(std::string_view path) const;
    [[nodiscard]] std::string path_of(Actor actor) const;
    [[nodiscard]] Actor find_child(Actor parent, std::string_view name) const;
    [[nodiscard]] Actor find_saved(std::span<const std::string> names) const;
    [[nodiscard]] const Renaming* renaming(Actor parent, std::string_view name) const;
    Actor add(Newcomer newcomer);
    Actor ensure_child(Actor parent, std::string_view name, bool implied);
    Actor saved_child(Actor parent, std::string_view name, bool implied = false);

    Result<> read_renames(const LoadOptions& options);
    Result<> index_ids();
    void find_parents_among_pairs();
    Result<> identify(std::uint32_t record);
    Result<> claim(std::uint32_t record, Actor actor);
    [[nodiscard]] std::uint32_t record_with_id(std::uint64_t id) const;
    [[nodiscard]] std::uint32_t anchor_of(Ref ref) const;
    Result<Actor> resolve(Ref ref);
    Result<Actor> walk(std::string_view text);
    Actor start_of(const Path& path, std::size_t& names_used);

    StagedFile& file_;
    const State& state_;
    Actor first_new_;
    std::vector<Newcomer> newcomers_;
    std::vector<Actor> of_record_;
    std::vector<Actor> of_reference_;
    FlatMap<std::uint64_t, Actor> by_name_;
    FlatMap<Index, std::uint32_t> record_of_existing_;
    std::vector<std::pair<std::uint64_t, std::uint32_t>> ids_;     // sorted, each with its record
    std::map<std::uint64_t, Actor> undefined_ids_;                 // which only flecs may refer to
    std::multimap<std::string, Renaming, std::less<>> renamings_;  // by the last old name
};

}  // namespace kith::detail::files
