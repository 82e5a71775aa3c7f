// A real world and a model that are given the same random edits, and compared after each.
#pragma once

#include <memory>

#include "kith/relations/snapshot.hpp"
#include "kith/relations/transaction.hpp"
#include "reference/editor.hpp"

namespace reference {

/// The seeds for a property test: `count` of them, or that many times `KITH_TEST_SCALE`, or `KITH_TEST_SEED` alone.
std::vector<unsigned> seeds(unsigned count);
/// False under `KITH_TEST_SEED`, when a test cannot expect to meet every case.
bool runs_every_seed();
/// `KITH_TEST_SCALE`, or 1.
unsigned test_scale();

/// Edits that nobody observes take shorter routes, and a flush merges them.
enum class Observed { everything, pairs, nothing };

/// A world that writes down what its observers hear.
struct ObservedWorld {
    explicit ObservedWorld(Observed observed);

    [[nodiscard]] Contents contents() const { return read(world, mark); }

    std::vector<Heard> heard;
    kith::World world;
    /// A sparse component that the model does not know of. It tells which entity each copy was made from.
    Entity mark;
};

class Scenario {
public:
    /// The seed also decides what is observed.
    explicit Scenario(unsigned seed);
    ~Scenario() { commit_all(); }

    /// Makes one edit. Returns how the world then differs from the model, or an empty string.
    std::string step(const Edit& edit);
    /// The same inside `edit_prefabs`. The model has no account of what instances take, so it checks all else.
    std::string step_as_prefab_edit(const Edit& edit);
    /// Takes a snapshot, or goes back to the latest. Each commits any open transactions, and returns as `step` does.
    std::string take_snapshot();
    std::string restore_snapshot();
    /// Begins a transaction, or ends the innermost. Returns as `step` does.
    std::string begin();
    std::string commit();
    std::string roll_back();
    /// A random one of the above.
    std::string random_step();

    const Observed observed;
    ObservedWorld real{observed};
    Model model;
    Editor editor;
    /// Whether the latest edit was accepted.
    bool accepted = false;
    /// Whether the model has no account of what the latest step wrote: a restore, a rollback or an open outcome.
    bool unpredicted = false;
    /// The entity that was made last.
    Entity newest;
    /// How many rollbacks have had something to take back.
    std::size_t rollbacks = 0;

private:
    struct Open {
        std::unique_ptr<kith::Transaction> transaction;
        Contents contents;
        std::map<Entity, std::uint64_t> labels;
    };

    void commit_all();
    [[nodiscard]] bool is_observed(Id id) const;
    [[nodiscard]] std::map<Entity, std::uint64_t> labels() const;
    [[nodiscard]] std::string replay_events(const Contents& before) const;
    std::string compare(bool copied);
    [[nodiscard]] std::string compare_events() const;
    [[nodiscard]] std::string compare_reads();
    Entity handle_of_new(Entity original, Entity parent);
    void mark_entities();

    std::vector<Open> open_;  // the innermost last
    kith::Snapshot snapshot_;
    Contents contents_at_snapshot_;
    std::size_t accepted_edits_ = 0;
    std::uint32_t invented_ = 1'000'000;
};

}  // namespace reference
