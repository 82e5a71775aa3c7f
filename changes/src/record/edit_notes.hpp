// Remembers the old state of all that is edited, so that a delta can be made of it.
//
// The first time that an id of an entity is about to be edited, its state is noted. Later edits of it cost one lookup.
// `take` then compares each note with the world, so an edit that was made and taken back, or a value that was written
// as it was, is no change:
//
//     set Health 60      notes (Probe, Health): {80}        take: {80} became {55}
//     set Health 55      noted already
//     add Hurt           notes (Probe, Hurt): not owned     take: still not owned, so nothing
//     remove Hurt        noted already
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "delta/delta_data.hpp"
#include "record/value_copies.hpp"

namespace kith::detail::changes {

class EditNotes final : Witness, ValueKeeper {
public:
    /// Starts to listen. See `DeltaData::is_portable`.
    EditNotes(State& state, bool is_portable);
    EditNotes(const EditNotes&) = delete;
    EditNotes& operator=(const EditNotes&) = delete;
    ~EditNotes() { state_.remove_witness(*this); }

    /// Whether the world is between edits, with no transaction open that could take back more than was noted.
    [[nodiscard]] static Result<> check_at_rest(const State& state);

    /// The net change, after which the notes start afresh. The world must be at rest.
    Result<Delta> take();
    /// Starts afresh.
    void discard();
    [[nodiscard]] std::size_t bytes() const;

    /// Says whether an earlier delta may bring a dead entity back.
    Callback<bool(Entity)> is_remembered;

private:
    class Comparison;

    struct EntityNote {
        Entity handle;
        EntityState before;
        /// It lacked each id that has no note, so later edits of its ids need none.
        bool is_complete = false;
    };
    struct IdNote {
        Entity entity;
        Id id;
        IdState before;
    };
    struct Notes {
        std::vector<EntityNote> entities;
        FlatMap<std::uint64_t, std::uint32_t> entity_places;
        std::vector<IdNote> ids;
        FlatMap<std::uint64_t, std::uint32_t> id_places;
        ValueStore values;
        std::uint32_t version = 0;

        [[nodiscard]] EntityNote* find(Entity handle);
        [[nodiscard]] bool has(Attachment at, Entity entity, Id id) const;
    };

    void before_edit(Attachment at) override;
    void before_entity_edit(Index entity) override { note_entity(entity); }
    void after_creation(Index entity) override;
    void before_erasure(Index entity) override;
    void before_reorder(Index target, Index relation) override;
    void before_run(Index id) override;
    void before_retype(Index id) override;
    void before_restore() override;
    void after_restore() override;
    [[nodiscard]] bool may_revive(Entity entity) const override;
    [[nodiscard]] ValueKeeper* kept_values() override { return this; }
    void each_value(const Retyping& retyping, ValueVisitor visit) const override;
    void retype(const Retyping& retyping) override;

    EntityNote& note_entity(Index entity);
    EntityNote& add_note(EntityNote added);
    void note(Attachment at);
    void update_copies();
    void start_afresh();

    State& state_;
    bool is_portable_;
    std::unique_ptr<Notes> notes_;
    std::map<Index, ValueCopies> copies_;  // of the ids that a query has been allowed to write
};

}  // namespace kith::detail::changes
