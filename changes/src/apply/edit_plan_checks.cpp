// Works out what follows from a plan, and asks the rulebook about the world that it would leave.
#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <unordered_set>

#include "apply/edit_plan.hpp"
#include "delta/fields.hpp"
#include "kith/relations/detail/rulebook.hpp"

namespace kith::detail::changes {

// It is the rulebook's view, too.
class EditPlan::Check {
public:
    Check(EditPlan& plan, std::size_t most) : plan_{plan}, state_{plan.state_}, most_{most} {}

    std::vector<Error> run() {
        take_mentions_of_destroyed();
        list_gains();
        plan_traits();
        for (const EntityEdit& edit : plan_.entities_) check_entity(edit);
        for (IdEdit& edit : plan_.ids_) check_id(edit);
        for (const Attachment at : gains_) search_for_cycle(at);
        for (const Attachment at : rechecked_) search_for_cycle(at);
        return std::move(errors_);
    }

    [[nodiscard]] const State& before() const { return state_; }
    [[nodiscard]] bool is_new(Index entity) const { return plan_.is_new(entity); }
    [[nodiscard]] const Type* type(Index index) const { return plan_.type(index); }
    [[nodiscard]] bool has(Attachment at) const { return plan_.has(at); }
    [[nodiscard]] bool lingers(Index entity) const { return has({entity, Destroyed.index}); }
    [[nodiscard]] Traits traits(Index index) const {
        const EntityEdit* edit = plan_.find(index);
        return edit && edit->traits ? *edit->traits : old_traits(index);
    }
    [[nodiscard]] std::size_t target_count(Index entity, Index relation) const {
        return targets(entity, relation).size();
    }
    /// `search_for_cycle` looks for them all in one pass.
    [[nodiscard]] static bool closes_cycle(Attachment /*at*/) { return false; }

private:
    struct Visit {
        explicit operator bool() const { return stage != not_reached; }

        enum : std::uint8_t { not_reached, on_path, finished } stage;
    };
    struct Frame {
        Index entity;
        std::vector<Index> targets;
    };

    [[nodiscard]] Traits old_traits(Index index) const { return is_new(index) ? 0 : state_.traits(index); }
    [[nodiscard]] bool is_full() const { return errors_.size() >= most_; }

    void refuse(ErrorCode code, std::string message) {
        if (!is_full()) errors_.push_back({code, std::move(message)});
    }

    [[nodiscard]] std::vector<Index> targets(Index entity, Index relation) const {
        std::vector<Index> found;
        const bool is_old = !is_new(std::max(entity, relation));
        for (const Link& link : is_old ? state_.targets(entity, relation) : std::span<const Link>{}) {
            if (has({entity, relation, link.entity})) found.push_back(link.entity);
        }
        const auto holder_and_id = [](Attachment at) { return std::pair{at.entity, at.first}; };
        for (const Attachment at : std::ranges::equal_range(gains_, std::pair{entity, relation}, {}, holder_and_id)) {
            if (at.is_pair()) found.push_back(at.second);
        }
        return found;
    }

    // ---- What follows from the plan ----

    void take_mentions_of_destroyed() {
        for (const EntityEdit& edit : plan_.entities_) {
            if (edit.is_destroyed) each_mention(state_, edit.entity, [&](Attachment at) { plan_.take(at); });
        }
    }

    void list_gains() {
        for (const IdEdit& edit : plan_.ids_) {
            if (edit.is_put && !edit.was_owned) gains_.push_back(edit.at);
            if (edit.is_put && edit.at.is_pair()) new_targets_.insert(edit.at.second);
            // These bear on the entity's name.
            if (edit.at.first == ChildOf.index || edit.at.first == Destroyed.index) plan_.edit_of(edit.at.entity);
            if (state_.has_cleanup() && lingers(edit.at.entity)) plan_.edit_of(edit.at.entity);
        }
        std::ranges::sort(gains_, {}, [](Attachment at) { return std::tuple{at.entity, at.first, at.second}; });
    }

    void plan_traits() {
        for (const IdEdit& edit : plan_.ids_) {
            const Index entity = edit.at.entity;
            if (!is_trait(edit.at.first) || plan_.edit_of(entity).traits) continue;
            Traits declared = 0;
            for (Index trait = Exclusive.index; is_trait(trait); ++trait) {
                if (has({entity, trait})) declared |= trait_of(trait, 0);
                for (const Index target : targets(entity, trait)) declared |= trait_of(trait, target);
            }
            plan_.edit_of(entity).traits = declared;
        }
    }

    // An id's layout can change only while nothing has it, so each use is taken off, and put back afterwards.
    void lift_uses(Index id) {
        const IdRecord* record = is_new(id) ? nullptr : state_.storage().id(id);
        const Layout layout = layout_of(traits(id), type(id));
        if (!record || layout == record->layout || Storage::can_adopt_in_use(*record, layout)) return;
        if (record->layout.type && !record->layout.type->movable() && state_.storage().in_use(id))
            return refuse(ErrorCode::constraint, "the traits of " + plan_.quoted(id) + " are fixed, as it is in use");
        each_use(state_, id, [&](Attachment at) {
            IdEdit& edit = plan_.edit_of(at);
            if (!edit.is_owned() || edit.is_taken) return;
            edit.is_taken = true;
            const bool was_put = std::exchange(edit.is_put, true);
            if (!edit.is_on && layout.toggled && is_off(state_, at)) edit.is_on = false;
            const Value old = value_at(state_, at);
            const Type* value_type = plan_.type(id, at.second);
            if (was_put && (edit.value || !value_type)) return;
            if (old.type == value_type) edit.value = plan_.values.copy(old);
            if (edit.value || (!old && !value_type)) return;
            refuse(ErrorCode::constraint, "cannot change how " + plan_.quoted(id) + " is stored, as " +
                                              plan_.quoted(at.entity) + " has a value that cannot be carried over");
        });
    }

    // ---- Entities ----

    void check_entity(const EntityEdit& edit) {
        const Index entity = edit.entity;
        const bool is_edited = edit.is_destroyed || edit.name || edit.is_relabelled || edit.type;
        if (is_builtin({entity}) && is_edited)
            return refuse(ErrorCode::constraint, plan_.quoted(entity) + " is built in, and cannot be edited");
        if (edit.is_destroyed || edit.type) check_loss_of_type(entity);
        if (edit.is_destroyed) return;
        if (edit.revived) check_slot(edit);
        if (edit.revived || edit.is_relabelled) check_label(edit);
        check_name(entity);
        if (edit.traits || edit.type) check_declaration(entity);
        if (lingers(entity)) check_lingering(entity);
    }

    void check_loss_of_type(Index entity) {
        if (is_new(entity)) return;
        const auto refuse_as = [&](const std::string& why) {
            refuse(ErrorCode::constraint, "cannot delete or redefine " + plan_.quoted(entity) + ": " + why);
        };
        if (state_.registration(state_.handle(entity))) return refuse_as("it stands for a C++ type");
        const Type* old = state_.storage().type(entity);
        for (const Type* whole : old ? state_.types().holders_of(*old) : std::vector<const Type*>{}) {
            const Entity other = whole->entity();
            if (!state_.alive(other) || plan_.is_destroyed(other.index) || type(other.index) != whole) continue;
            // An undo gives both their earlier types, which fit each other.
            const bool is_replaced = !plan_.is_destroyed(entity) && type(entity) != old;
            if (is_replaced && std::ranges::count(named_parts(*whole), type(entity)) != 0) continue;
            refuse_as("it is the type of a field of " + plan_.quoted(other.index));
        }
    }

    void check_slot(const EntityEdit& edit) {
        const Index slot = edit.revived.index;
        const bool is_taken = !is_new(slot) && state_.storage().entities.occupied(slot) && !plan_.is_destroyed(slot);
        if (state_.journal().is_open()) {
            refuse(ErrorCode::invalid, plan_.quoted(edit.entity) + " cannot come back while a transaction is open");
        } else if (is_taken) {
            refuse(ErrorCode::constraint, plan_.quoted(edit.entity) + " cannot come back under its handle, as " +
                                              plan_.quoted(slot) + " has taken its slot");
        }
    }

    void check_label(const EntityEdit& edit) {
        const Entity handle = is_new(edit.entity) ? edit.revived : state_.handle(edit.entity);
        if (!edit.label && !handle) return;
        const std::uint64_t label = edit.label.value_or(Labels::computed_for(handle));
        const Index holder = state_.labels().find(state_.storage().entities, label).index;
        const EntityEdit* of_holder = holder != 0 ? plan_.find(holder) : nullptr;
        const bool is_free = holder == 0 || (of_holder && (of_holder->is_destroyed || of_holder->is_relabelled));
        if (is_free && labels_.insert(label).second) return;
        refuse(ErrorCode::name_clash,
               "the id " + std::to_string(label) + " is taken" + (is_free ? " twice" : " by " + plan_.quoted(holder)));
    }

    // Every entity whose name or parent changes has an edit, so one without keeps its path.
    void check_name(Index entity) {
        const std::string_view name = plan_.name(entity);
        if (name.empty()) return;
        if (!is_utf8(name)) return refuse(ErrorCode::invalid, "a name must be UTF-8");
        const std::vector<Index> parents = targets(entity, ChildOf.index);
        const Index parent = parents.empty() ? 0 : parents.back();
        const Index sibling = is_new(parent) ? 0 : state_.names().find(parent, name);
        if (is_builtin({entity}) || ((sibling == 0 || plan_.find(sibling)) && paths_.emplace(parent, name).second))
            return;
        refuse(ErrorCode::name_clash, "two entities would be named '" + std::string{name} + "' under " +
                                          (parent == 0 ? "the root" : plan_.quoted(parent)));
    }

    // What the world already does with the entity was checked against its old traits, so it is checked again.
    void check_declaration(Index entity) {
        if (const char* why = trait_conflict(traits(entity), type(entity)))
            return refuse(ErrorCode::constraint, "the traits of " + plan_.quoted(entity) + " clash: " + why);
        if (is_new(entity)) return;
        lift_uses(entity);
        const Traits gained = traits(entity) & ~old_traits(entity);
        const Traits changed = traits(entity) ^ old_traits(entity);
        if ((changed & fixed_in_use) != 0) each_use(state_, entity, [&](Attachment at) { recheck(at); });
        if ((gained & bit(Final, Relationship)) != 0) each_pair_to(state_, entity, [&](Attachment at) { recheck(at); });
    }

    void check_lingering(Index entity) {
        auto ids = std::ranges::equal_range(gains_, entity, {}, &Attachment::entity).size();
        if (!is_new(entity)) {
            each_mention(state_, entity, [&](Attachment at) {
                recheck(at);
                ids += at.entity == entity && has(at) ? 1 : 0;
            });
        }
        if (ids > 1 && plan_.name(entity).empty() && !type(entity)) return;
        refuse(ErrorCode::constraint,
               plan_.quoted(entity) + " would be Destroyed, so it must have Cleanup components, and no name or type");
    }

    // ---- Ids ----

    void refuse_id(Attachment at, Breach breach) {
        if (!breach || is_full()) return;
        std::string message = plan_.quoted(at.entity) + " cannot have " + plan_.quoted(at.first, at.second) + ": ";
        message += breach.why;
        if (breach.why == rulebook::ExclusiveRule::two_targets) {
            if (!overfull_.emplace(at.entity, at.first).second) return;
            const std::vector<Index> both = targets(at.entity, at.first);
            message += ", " + plan_.quoted(both[0]) + " and " + plan_.quoted(both[1]);
        }
        refuse(breach.code, std::move(message));
    }

    void ask_rulebook(Attachment at) {
        if (!is_full()) refuse_id(at, rulebook::refuse_outcome(*this, rulebook::case_of(*this, at)));
    }

    void recheck(Attachment at) {
        if (!has(at)) return;
        ask_rulebook(at);
        rechecked_.push_back(at);
    }

    void check_id(IdEdit& edit) {
        const Attachment at = edit.at;
        if (edit.is_taken && is_builtin({at.entity}) && !is_storage_choice(at.entity, at.first, at.second))
            return refuse(ErrorCode::constraint, plan_.quoted(at.entity) + " is built in, and cannot be edited");
        if (!edit.is_owned()) {
            if (edit.is_on || edit.previous != 0) refuse_id(at, {"it is to be toggled or moved, but is not there"});
            const bool is_mirrored = rulebook::SymmetricRule::is_mirrored(rulebook::case_of(*this, at));
            if (is_mirrored && has(at.reversed())) ask_rulebook(at.reversed());
            return;
        }
        if (plan_.is_destroyed(at.entity) || plan_.is_destroyed(at.first) || plan_.is_destroyed(at.second))
            return refuse_id(at, {"one of them is to be deleted", ErrorCode::dead_entity});
        const bool can_toggle = !at.is_pair() && (traits(at.first) & bit(CanToggle)) != 0;
        if (edit.is_on == false && !can_toggle) refuse_id(at, {"it is to be off, but lacks the trait CanToggle"});
        if (!can_toggle) edit.is_on.reset();
        if (!edit.was_owned) ask_rulebook(at);
        if (edit.is_put) check_value(edit);
    }

    void check_value(IdEdit& edit) {
        const Type* value_type = plan_.type(edit.at.first, edit.at.second);
        if (!value_type || (!edit.value && !edit.is_inserted())) return;
        if (!edit.value && !value_type->default_constructible())
            return refuse_id(edit.at, {"its type has no default value"});
        if (!value_type->movable()) {
            if (edit.value && !value_type->copyable()) refuse_id(edit.at, {"its type can be neither moved nor copied"});
        } else if (!edit.value) {
            edit.value = plan_.values.make(*value_type);
        }
    }

    // ---- Cycles ----

    [[nodiscard]] bool may_be_target(Index entity, Index relation) const {
        if (new_targets_.contains(entity)) return true;
        return !is_new(std::max(entity, relation)) && !state_.sources(entity, relation).empty();
    }

    // A depth-first search from the pair's source. No entity is entered twice, whichever pair leads to it.
    void search_for_cycle(Attachment at) {
        if (!at.is_pair() || (traits(at.first) & no_cycles) == 0 || !may_be_target(at.entity, at.first)) return;
        IndexMap<Visit>& visits = visits_[at.first];
        std::vector<Frame> path{{0, {at.entity}}};
        while (!path.empty() && !is_full()) {
            if (path.back().targets.empty()) {
                if (path.size() > 1) visits.at(path.back().entity) = {Visit::finished};
                path.pop_back();
                continue;
            }
            const Index next = path.back().targets.back();
            path.back().targets.pop_back();
            if (visits.get(next).stage == Visit::on_path) refuse_cycle(at.first, path, next);
            if (visits.get(next)) continue;
            visits.ensure(next) = {Visit::on_path};
            path.push_back({next, targets(next, at.first)});
        }
    }

    void refuse_cycle(Index relation, const std::vector<Frame>& path, Index again) {
        constexpr std::ptrdiff_t shown = 8;
        std::string message = plan_.quoted(relation) + " is Acyclic, but there would be a cycle: ";
        const auto first = std::ranges::find(path, again, &Frame::entity);
        for (auto step = first; step != path.end() && step - first <= shown; ++step)
            message += (step - first < shown ? plan_.quoted(step->entity) : "...") + " -> ";
        refuse(ErrorCode::cycle, message + plan_.quoted(again));
    }

    EditPlan& plan_;
    const State& state_;
    std::size_t most_;
    std::vector<Error> errors_;

    std::vector<Attachment> gains_;  // sorted
    std::vector<Attachment> rechecked_;
    IndexSet new_targets_;
    std::set<std::pair<Index, std::string_view>> paths_;
    std::set<std::pair<Index, Index>> overfull_;  // sources and their exclusive relations, once reported
    std::unordered_set<std::uint64_t> labels_;
    std::map<Index, IndexMap<Visit>> visits_;  // by relation
};

std::vector<Error> EditPlan::check(std::size_t most) {
    const State::Lock lock{state_};  // constructors are the user's code
    return Check{*this, most}.run();
}

}  // namespace kith::detail::changes
