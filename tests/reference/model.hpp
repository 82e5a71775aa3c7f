// A naive world: the rules written over maps, with no index, cache or regard for speed.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <set>

#include "reference/edit.hpp"

namespace reference {

inline bool is_trait(Entity id) { return id.index >= kith::Exclusive.index && id.index <= kith::OnInstantiate.index; }

inline bool contains(const Entities& entities, Entity entity) { return std::ranges::count(entities, entity) != 0; }

class Model {
public:
    /// Gives the handle of a new entity, which is a copy of `original` under `parent` unless `original` is null.
    using Handles = std::function<Entity(Entity original, Entity parent)>;

    /// `open` is for the few copies and transfers of which more than one outcome is right.
    enum class Verdict { accepted, refused, open };

    /// Changes nothing unless it accepts the edit.
    Verdict apply(const Edit& edit, const Handles& handles);

    [[nodiscard]] bool alive(Entity entity) const;
    /// The entity, if it is alive; a built-in has its traits.
    [[nodiscard]] const Node& node(Entity entity) const;
    /// The entity's own ids that fit a pattern, which may have `Any` in it.
    [[nodiscard]] std::vector<Id> matching(Entity entity, Id pattern) const;
    [[nodiscard]] bool owns(Entity entity, Id pattern) const;
    [[nodiscard]] Entities owners(Id pattern) const;
    /// Whether any entity has the id, alone or as a relation.
    [[nodiscard]] bool in_use(Entity id) const { return !owners(id).empty() || !owners({id, kith::Any}).empty(); }
    [[nodiscard]] Entities targets(Entity entity, Entity relation) const;
    [[nodiscard]] Entities sources(Entity entity, Entity relation) const;
    /// All that is one or more steps away along a relation, nearest first.
    [[nodiscard]] Entities reachable(Entity entity, Entity relation) const;
    [[nodiscard]] Entity parent(Entity entity) const;
    /// Whether the entity and all its ancestors have names, so that a file or another world can refer to it.
    [[nodiscard]] bool has_path(Entity entity) const;
    /// Whether the contents keep the rules that hold of a world at all times.
    [[nodiscard]] bool is_whole() const;

    Contents contents;
    /// Whether a transaction is open.
    bool in_transaction = false;
    /// What observers should have heard of the latest edit, in any order.
    std::vector<Heard> heard;

private:
    struct Stop {
        Verdict verdict;
    };
    using Copies = std::map<Entity, Entity>;

    static void require(bool condition) {
        if (!condition) throw Stop{Verdict::refused};
    }
    static void open_if(bool condition) {
        if (condition) throw Stop{Verdict::open};
    }
    void require_editable(Entity entity) const;
    void require_allowed(Entity entity, Id id) const;
    void require_alive(Id pattern) const;
    void require_whole() const { require(is_whole()); }
    [[nodiscard]] bool keeps_rules(Entity entity, Id id) const;
    [[nodiscard]] bool suits_one_of(Id pair) const;

    void run(const Edit& edit);
    Entity create(Entity original = {}, Entity parent = {});
    void put(Entity entity, Id id, std::optional<Value> value = {});
    void gain(Entity entity, Id id, Value value);
    void insert(Entity entity, Id id, Held held);
    void erase(Entity entity, Id id);
    void remove(const Entities& entities, Id pattern);
    void relate_all(const Entities& sources, Id pair);
    void set_order(Entity target, Entity relation, const Entities& order);
    void destroy(const Entities& roots);
    void bury_cleaned_up();
    void report_arrivals();

    void instantiate(Entity instance, Entity base);
    void clone(Entity original, bool children);
    void create_descendants(Entity original, Copies& copies, Entities& made, bool as_prefabs = false);
    void match_descendants(Entity original, Entity counterpart, Copies& copies) const;
    void copy_id(Entity original, Id id, const Copies& copies, bool keeps_target = false);
    [[nodiscard]] bool is_copied(Id id) const;
    [[nodiscard]] std::vector<Id> ids_in_order(Entity entity) const;

    void load(std::vector<Fact> facts);
    void complete(std::vector<Fact>& facts) const;
    [[nodiscard]] Entities movable_subtree(Entity root) const;
    void transfer_out(Entity root);
    void transfer_in(Entity root, Entity new_parent);

    const Handles* handles_ = nullptr;
    Entities cpp_types_;
};

}  // namespace reference
