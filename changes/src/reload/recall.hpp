// Tells the loader which entity each of a file's names meant the last time.
#pragma once

#include <map>

#include "kith/core/detail/index_map.hpp"
#include "load/load_plan.hpp"
#include "reload/file_version.hpp"

namespace kith::detail::changes {

/// Whether the entity is alive, and does not just linger for its `Cleanup` components.
[[nodiscard]] inline bool is_present(const State& state, Entity entity) {
    return state.alive(entity) && !state.lingers(entity.index);
}

/// What one pass over a file's names finds out for the next.
struct Findings {
    /// The types that the file now defines otherwise.
    IndexSet redefined;
    /// By the id of a new record with "part", the copy that its instance already has.
    std::map<std::uint64_t, Index> copies;
};

/// A name means the entity that it meant before, wherever that is now. Failing that, it means what it does in any load.
class Recall final : public files::EarlierLoad {
public:
    /// It serves that plan from now on.
    Recall(files::LoadPlan& plan, const Digest& earlier, const OtherFiles& others, const Findings& findings);
    Recall(const Recall&) = delete;
    Recall& operator=(const Recall&) = delete;
    ~Recall() = default;

    /// The `FileNode::key` of an entity of the plan.
    [[nodiscard]] std::uint64_t key_of(Index entity);
    /// Its node in the earlier digest. That may be of a dead entity, whose name this one has now.
    [[nodiscard]] NodeNumber earlier_node(Index entity);

    [[nodiscard]] Index child(Index parent_index, std::string_view name) override;
    [[nodiscard]] Index unnamed(std::uint64_t id) override;
    [[nodiscard]] Index parent(Index entity) const override;
    [[nodiscard]] bool was_deleted(Index entity) override;
    [[nodiscard]] bool redefines(Index entity) const override;
    [[nodiscard]] bool gave(Attachment trait) const override;

    bool takes_ids_as_labels = false;

private:
    /// How the file first named one of the world's entities.
    struct Naming {
        std::uint64_t key;
        Index parent;

        explicit operator bool() const { return key != 0; }
    };

    [[nodiscard]] Index remembered(std::uint64_t key) const;
    [[nodiscard]] std::uint64_t key_of_new(Index entity);
    Index note(Index entity, Naming naming);

    const files::LoadPlan& plan_;
    const State& state_;
    const Digest& earlier_;
    const OtherFiles& others_;
    const Findings& findings_;
    IndexMap<Naming> namings_;
    std::vector<std::uint64_t> new_keys_;  // of the first so many new entities
};

}  // namespace kith::detail::changes
