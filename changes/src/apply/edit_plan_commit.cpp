// Carries out a checked plan. All that goes, goes first; then come entities, their types and traits, and the rest.
#include <algorithm>
#include <map>
#include <unordered_map>

#include "apply/edit_plan.hpp"

namespace kith::detail::changes {

class EditPlan::Commit {
public:
    explicit Commit(EditPlan& plan) : plan_{plan}, state_{plan.state_} {}

    void run() {
        plan_orders();
        announce();
        state_.irreversibly([&] {
            remove();
            create_entities();
            declare();
            replace_stand_ins();
            give_ids();
            name_entities();
            put_in_order();
        });
    }

private:
    struct Order {
        std::vector<const IdEdit*> edits;
        std::vector<Index> sources;
    };

    [[nodiscard]] Attachment committed(Attachment at) const {
        return {plan_.committed(at.entity), plan_.committed(at.first), plan_.committed(at.second)};
    }

    // Only these bear on a layout, so they change once the uses are gone and before any come.
    [[nodiscard]] static bool is_trait_tag(Attachment at) { return is_trait(at.first) && !at.is_pair(); }

    // ---- Orders ----

    void plan_orders() {
        for (const IdEdit& edit : plan_.ids_) {
            const bool moves = edit.at.is_pair() && (edit.previous != 0 || edit.is_inserted());
            if (moves && plan_.has({edit.at.second, Ordered.index}))
                orders_[{edit.at.second, edit.at.first}].edits.push_back(&edit);
        }
        for (auto& [key, order] : orders_) arrange(key.first, key.second, order);
    }

    // Each source follows one other: the one that the plan names, or else the one that it follows now. That makes a
    // tree, which is read depth first. With a, b, c and "x after a", both x and b follow a, and the named one goes
    // first: a, x, b, c. A source that the tree does not reach keeps its turn among those at the end.
    void arrange(Index target, Index relation, Order& order) const {
        std::vector<Index> all;
        std::unordered_map<Index, std::vector<Index>> followers;  // the last goes first
        if (!plan_.is_new(std::max(target, relation))) {
            for (const Index source : state_.sources(target, relation)) {
                const IdEdit* edit = plan_.find({source, relation, target});
                if (edit && !edit->is_owned()) continue;
                if (!edit || edit->previous == 0) followers[all.empty() ? Any.index : all.back()].push_back(source);
                all.push_back(source);
            }
        }
        for (const IdEdit* edit : order.edits) {
            if (edit->previous != 0) followers[edit->previous].push_back(edit->at.entity);
            if (!edit->was_owned) all.push_back(edit->at.entity);
        }
        std::vector<Index> pending{all.rbegin(), all.rend()};
        pending.push_back(Any.index);
        IndexSet placed;
        while (!pending.empty()) {
            const Index source = pending.back();
            pending.pop_back();
            if (!placed.insert(source)) continue;
            if (source != Any.index) order.sources.push_back(source);
            if (const auto next = followers.find(source); next != followers.end())
                pending.insert(pending.end(), next->second.begin(), next->second.end());
        }
    }

    void put_in_order() {
        for (auto& [key, order] : orders_) {
            for (Index& source : order.sources) source = plan_.committed(source);
            state_.reorder(plan_.committed(key.first), plan_.committed(key.second), order.sources);
        }
    }

    // ---- What goes ----

    [[nodiscard]] std::vector<Index> destroyed_children_first() const {
        std::vector<Index> order;
        for (const EntityEdit& edit : plan_.entities_) {
            if (edit.is_destroyed && !plan_.is_destroyed(state_.parent(edit.entity))) order.push_back(edit.entity);
        }
        for (std::size_t next = 0; next < order.size(); ++next) {
            for (const Index child : state_.sources(order[next], ChildOf.index)) {
                if (plan_.is_destroyed(child)) order.push_back(child);
            }
        }
        std::ranges::reverse(order);
        return order;
    }

    [[nodiscard]] bool is_taken_from_survivor(const IdEdit& edit) const {
        return edit.is_taken && !plan_.is_destroyed(edit.at.entity);
    }

    void announce() {
        destroyed_ = destroyed_children_first();
        if (!state_.hears_of_deletions()) return;
        for (const Index entity : destroyed_) {
            state_.announce_destruction(entity);
            state_.storage().each_id(
                entity, [&](Index first, Index second) { state_.announce_removal({entity, first, second}); });
        }
        for (const IdEdit& edit : plan_.ids_) {
            if (is_taken_from_survivor(edit)) state_.announce_removal(edit.at);
        }
    }

    // Last first: that empties each list and table from its end, which moves the least.
    void remove() {
        for (auto edit = plan_.ids_.rbegin(); edit != plan_.ids_.rend(); ++edit) {
            if (is_taken_from_survivor(*edit) && !is_trait_tag(edit->at)) state_.take(edit->at);
        }
        for (const Index entity : destroyed_) state_.erase(entity);
        for (const IdEdit& edit : plan_.ids_) {
            if (is_taken_from_survivor(edit) && is_trait_tag(edit.at)) state_.take(edit.at);
        }
    }

    // ---- What comes ----

    void create_entities() {
        std::vector<Entity> revived;
        for (const EntityEdit& edit : plan_.entities_) {
            if (edit.label) state_.reserve_label(*edit.label);
            if (edit.revived) revived.push_back(edit.revived);
        }
        state_.revive(revived, plan_.rewinds_handles);
        for (const EntityEdit& edit : plan_.entities_) {
            if (plan_.is_new(edit.entity))
                plan_.made_[edit.entity - plan_.first_new_] = edit.revived ? edit.revived.index : state_.create();
        }
    }

    void declare() {
        state_.types().absorb(plan_.new_types);
        for (const EntityEdit& edit : plan_.entities_) {
            if (!edit.type || edit.is_destroyed) continue;
            const Entity entity = plan_.handle(edit.entity);
            if (edit.declared) TypeRegistry::bind(*edit.declared, entity);
            if (*edit.type) {
                state_.set_type(entity.index, **edit.type);
            } else {
                state_.clear_type(entity.index);
            }
        }
        for (const IdEdit& edit : plan_.ids_) {
            if (edit.is_inserted() && is_trait(edit.at.first)) state_.insert(committed(edit.at));
        }
    }

    void replace_stand_ins() {
        if (!plan_.has_stand_ins_) return;
        const auto created = [&](Entity entity) {
            return entity.generation == stand_in_generation ? plan_.handle(entity.index) : entity;
        };
        for (const IdEdit& edit : plan_.ids_) {
            if (edit.value) edit.value.type->map_entities(edit.value.data, created);
        }
    }

    [[nodiscard]] static Initializer initializer_of(Value value) {
        if (!value) return {};
        return value.type->movable() ? Initializer::moving(value.data) : Initializer::copying(value.data);
    }

    // The ids of one entity that are listed together arrive in one move between tables.
    void give_ids() {
        std::vector<Addition> additions;
        const auto flush = [&] {
            if (!additions.empty()) state_.put_all(additions[0].entity, additions);
            additions.clear();
        };
        for (const IdEdit& edit : plan_.ids_) {
            if (!edit.is_put || is_trait(edit.at.first)) continue;
            const Attachment at = committed(edit.at);
            if (!additions.empty() && additions[0].entity != at.entity) flush();
            if (edit.is_inserted()) {
                additions.push_back({at, initializer_of(edit.value)});
            } else {
                state_.overwrite(at, initializer_of(edit.value));
            }
        }
        flush();
        for (const IdEdit& edit : plan_.ids_) {
            const Attachment at = committed(edit.at);
            if (edit.is_on && *edit.is_on == is_off(state_, at)) state_.toggle(at.entity, at.first, *edit.is_on);
        }
    }

    void name_entities() {
        for (const EntityEdit& edit : plan_.entities_) {
            if (edit.is_destroyed) continue;
            const Entity entity = plan_.handle(edit.entity);
            if (edit.name) state_.rename(entity.index, std::string{*edit.name});
            if (edit.is_relabelled) state_.relabel(entity.index, edit.label);
        }
    }

    EditPlan& plan_;
    State& state_;
    std::map<std::pair<Index, Index>, Order> orders_;  // by target and relation
    std::vector<Index> destroyed_;
};

void EditPlan::commit() { Commit{*this}.run(); }

}  // namespace kith::detail::changes
