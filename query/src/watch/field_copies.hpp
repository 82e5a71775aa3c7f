// A watch's own copy of the fields that it reads, which tells a write that changed one from a write that did not.
#pragma once

#include <set>
#include <vector>

#include "resolve/values.hpp"

namespace kith::detail::engine::watching {

/// Of one component, or of one relation's pairs. A field that is more than bytes, such as a string, is not copied:
/// each write counts as a change.
class FieldCopies {
public:
    /// No loop may be running.
    FieldCopies(State& state, Entity id) : state_{&state}, cursor_{state.follow_values(id)} {}

    [[nodiscard]] Entity id() const { return cursor_.id(); }
    [[nodiscard]] bool is_current() const { return cursor_.is_current(); }
    /// Whether a field is an entity, which reads as null once that has died.
    [[nodiscard]] bool names_entities() const { return names_entities_; }

    /// Makes the copies current, as copies of these fields. It costs all holders only if the fields are new.
    void restart(std::span<const Place> places);
    /// Appends the values whose fields differ from their copies, and makes the copies current.
    void find_changes(std::vector<Touched>& changed);
    /// Appends the values in which a field names the slot `entity`: that at `offset`, if one is given.
    void add_referrers(Index entity, std::optional<std::size_t> offset, std::vector<Touched>& out) const;

private:
    struct Reference {
        Index referred;
        Touched holder;
        std::size_t offset;

        friend auto operator<=>(const Reference&, const Reference&) = default;
    };

    void list_all_values();
    bool update(Touched at);
    [[nodiscard]] bool matches(const std::byte* copy, const void* value) const;
    void note_references(Touched at, const std::byte* copy, bool are_there);
    [[nodiscard]] std::uint32_t number_of(Touched at) const;
    std::uint32_t add(Touched at);
    void forget(Touched at, std::uint32_t number);

    const State* state_;
    ValueCursor cursor_;
    /// False before the first restart, and after memory has run out.
    bool is_sound_ = false;
    std::vector<Place> wanted_;
    std::vector<Place> places_;  // those that are copied, one after the other
    std::size_t copy_size_ = 0;
    bool copies_all_ = true;
    bool names_entities_ = false;

    // Copies are numbered from 1.
    IndexMap<std::uint32_t> own_values_;
    FlatMap<std::uint64_t, std::uint32_t> pair_values_;
    FlatArray<std::byte> bytes_;
    std::uint32_t last_number_ = 0;
    FlatArray<std::uint32_t> free_numbers_;
    std::set<Reference> references_;
    std::vector<Touched> touched_;
    std::vector<Index> holders_;
};

}  // namespace kith::detail::engine::watching
