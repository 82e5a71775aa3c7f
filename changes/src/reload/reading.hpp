// Reads a file as a load would, up to the point at which that edits the world, and digests it.
#pragma once

#include <optional>

#include "binary/binary_file.hpp"
#include "reload/file_version.hpp"
#include "reload/leaf_hasher.hpp"
#include "reload/recall.hpp"

namespace kith::detail::changes {

/// What a reading knows of a node, beyond what its digest keeps.
struct NodeDetail {
    Index planned;  // its index in the `LoadPlan`
    NodeNumber earlier;
    NodeNumber parent = no_node;
};

class Reading {
public:
    /// All four must outlive it. A file that is read for the first time has an empty `earlier`.
    Reading(State& state, const LoadOptions& options, const Digest& earlier, const OtherFiles& others);
    Reading(const Reading&) = delete;
    Reading& operator=(const Reading&) = delete;
    ~Reading() = default;

    /// Call it once. The bytes must outlive this too. Traits are checked only in a first reading: later
    /// that needs to know what is to go.
    Result<> read(std::string_view bytes);

    /// The digest, with the handles that an ordinary load of the same bytes gave to the new entities of a world.
    [[nodiscard]] Digest digest_after_load(const LoadReport& report, const State& loaded);

    /// All but the count of what was `created`. Call it once the digest has its handles.
    [[nodiscard]] LoadReport report() const;

    [[nodiscard]] files::LoadPlan& load() { return *load_; }
    [[nodiscard]] const Digest& earlier() const { return earlier_; }
    [[nodiscard]] const OtherFiles& others() const { return others_; }
    [[nodiscard]] LeafHasher& hasher() { return hasher_; }

    /// The node of an entity of the plan, which is added if need be; `no_node` for 0.
    NodeNumber node_of(Index index);
    [[nodiscard]] Index planned(NodeNumber node) const { return node == no_node ? 0 : details[node].planned; }
    [[nodiscard]] Attachment planned(const FactNodes& fact) const {
        return {planned(fact[0]), planned(fact[1]), planned(fact[2])};
    }
    [[nodiscard]] bool mentions(Index index) const { return numbers_.get(index) != 0; }
    /// The same nodes in the earlier digest, if it has them all.
    [[nodiscard]] std::optional<FactNodes> earlier_nodes(FactNodes nodes) const;
    /// The same fact in the earlier digest, or null.
    [[nodiscard]] const FileFact* earlier_fact(const FactNodes& fact) const;
    /// Marks the descendants of the marked nodes, through those that `passes_on` accepts.
    void mark_descendants(std::vector<bool>& marks, FunctionRef<bool(NodeNumber)> passes_on) const;

    /// Set it before `read`, if the bytes have just been saved from this world. Each id is then an entity's label.
    bool is_own_save = false;
    /// Its new entities have no handles yet.
    Digest digest;
    std::vector<NodeDetail> details;  // one for each node

private:
    Result<> stage(std::string_view bytes);
    Result<> recognise();
    Result<> recognise_once();
    [[nodiscard]] bool find_copies();
    [[nodiscard]] const Type* layout_in_file(Index entity) const;
    [[nodiscard]] std::uint64_t hash_definition(Index entity);
    [[nodiscard]] IndexSet changed_types();
    void forget_dropped_types();

    void add_stated_nodes();
    void add_facts();
    void add_fact(Attachment at, Value value);
    void add_orders();
    void add_remarks();
    void add_ancestors();
    void settle_history();

    State& state_;
    const LoadOptions& options_;
    const Digest& earlier_;
    const OtherFiles& others_;
    std::optional<files::BinaryFile> binary_;
    files::StagedFile file_;
    std::optional<files::LoadPlan> load_;
    Findings findings_;
    std::optional<Recall> recall_;
    LeafHasher hasher_;                // after the plan, whose types it needs
    IndexMap<std::uint32_t> numbers_;  // by planned index, each one more than the node's
};

}  // namespace kith::detail::changes
