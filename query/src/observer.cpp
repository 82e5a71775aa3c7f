// Keeps the set of entities that match a query, by testing those that an edit may have affected.
#include "kith/query/observer.hpp"

#include <set>

#include "kith/core/buffer.hpp"
#include "query_state.hpp"
#include "resolve/terms.hpp"
#include "run/graph.hpp"

namespace kith {
namespace detail::engine {
namespace {

bool reads_a_name(const Expression& expression) {
    const bool is_call = expression.kind == Expression::Kind::call && expression.function == QueryFunction::name;
    return is_call || is_lookup(expression.pattern.first) || std::ranges::any_of(expression.arguments, reads_a_name);
}

// An entity meets a string as a path or a name, and another entity in the order of their paths.
bool compares_names(const Term& comparison) {
    const auto is_entity = [](const Expression& side) { return is_variable(side.pattern.first); };
    const auto is_string = [](const Expression& side) { return side.pattern.first.kind == Ref::Kind::string; };
    const std::vector<Expression>& sides = comparison.sides;
    if (std::ranges::any_of(sides, reads_a_name)) return true;
    return std::ranges::any_of(sides, is_entity) &&
           (!is_equality(comparison.compare) || std::ranges::any_of(sides, is_string));
}

Result<> check_single_source(const State& state, const Resolved& query) {
    const auto refuse = [&](std::uint32_t offset, std::string_view reason) {
        return syntax::error_at(query.text, offset, ErrorCode::invalid, "an observed query " + std::string{reason});
    };
    if (!query.tree.stages.empty()) return refuse(query.tree.stages[0].offset, "cannot have stages");
    Result<> result;
    if (query.parameters) return refuse(0, "cannot have parameters");
    const auto by_name = [](const Pattern& pattern) {
        return is_lookup(pattern.first) || is_lookup(pattern.source) || is_lookup(pattern.second);
    };
    const auto check = [&](const Term& term, const Pattern& pattern) {
        const bool on_this = pattern.source ? is_variable(pattern.source) && pattern.source.variable == this_variable
                                            : !is_singleton(state, term, pattern);
        if (by_name(pattern)) result = refuse(term.offset, "cannot depend on names");
        if (uses_rule(term) || pattern.hops) result = refuse(term.offset, "cannot have rules or hops");
        if (!on_this) result = refuse(term.offset, "must have $this as the source of every term");
        if (is_list(term.prefix) || is_change(term.prefix)) result = refuse(term.offset, "cannot have this prefix");
    };
    for (const Term& top : query.tree.terms) {
        each_leaf(top, [&](const Term& term, Context /*context*/) {
            each_pattern(term, [&](const Pattern& pattern) { check(term, pattern); });
            if (term.kind == Term::Kind::comparison && compares_names(term))
                result = refuse(term.offset, "cannot depend on names");
        });
    }
    return query.outer[this_variable] || !result ? result : refuse(0, "must bind $this");
}

// Whether only an entity that has gained an id can match the term.
bool needs_an_id(const State& state, const Term& term) {
    const Pattern& pattern = term.left;
    if (term.op != Operator::required || term.kind == Term::Kind::scope) return false;
    if (term.kind == Term::Kind::either) {
        return std::ranges::all_of(term.children, [&](const Term& child) { return needs_an_id(state, child); });
    }
    if (term.kind == Term::Kind::comparison) {
        bool reads_a_field = false;
        each_field(term, [&](const Pattern& /*field*/) { reads_a_field = true; });
        return reads_a_field;
    }
    if (pattern.first.kind != Ref::Kind::entity || pattern.second.kind == Ref::Kind::nothing) return false;
    // Any entity is related to itself by a reflexive relation, but a named target is one that exists already.
    const bool is_reflexive =
        !state.alive(pattern.first.entity) || (state.traits(pattern.first.entity.index) & bit(Reflexive)) != 0;
    return !pattern.second || pattern.second.kind == Ref::Kind::entity || !is_reflexive;
}

// Its members can differ from the query's rows, as it does not hear of writes through pointers. So they go back with a
// snapshot, and the same edits after a restore wake the same callbacks.
class Watcher : public SnapshotPart, public std::enable_shared_from_this<Watcher> {
public:
    Watcher(QueryBase query, MatchCallbacks callbacks)
        : query_{std::move(query)}, state_{QueryState::of(query_).state()}, callbacks_{std::move(callbacks)} {
        for (const Term& top : QueryState::of(query_).query().tree.terms) {
            each_leaf(top, [&](const Term& term, Context /*context*/) {
                each_pattern(term, [&](const Pattern& pattern) { note(pattern); });
            });
        }
    }

    // The observer that it returns owns the watcher, which ends the others when it goes.
    ObserverId start() {
        listen(before_destroy, Any, &Watcher::on_destroy);
        for (const Entity id : {Prefab, Disabled, Destroyed, IsA}) watch(id);
        for (const Entity relation : climbed_) watch(relation);
        const auto& terms = QueryState::of(query_).query().tree.terms;
        if (std::ranges::none_of(terms, [&](const Term& term) { return needs_an_id(state_, term); })) {
            listen(after_create, Any, &Watcher::on_edit);
        }
        restore(nullptr);
        state_.add_snapshot_part(shared_from_this());
        const ObserverId keeper =
            state_.world().observe(never, Any, [owner = Owner{shared_from_this()}](const Event&) {});
        state_.set_binary_of(keeper, binary_of(callbacks_.enter ? callbacks_.enter : callbacks_.leave));
        return keeper;
    }

    [[nodiscard]] std::shared_ptr<const void> save() const override { return std::make_shared<IndexSet>(members_); }

    void restore(const void* saved) override {
        watch_ids_and_subtypes();
        members_ = saved ? *static_cast<const IndexSet*>(saved) : current();
    }

private:
    // Ends the watcher's observers when its own is ended.
    struct Owner {
        explicit Owner(std::shared_ptr<Watcher> owned) : watcher{std::move(owned)} {}
        Owner(Owner&&) noexcept = default;
        Owner& operator=(Owner&&) = delete;
        ~Owner() {
            if (!watcher) return;
            for (const ObserverId listener : watcher->listeners_) watcher->state_.unobserve(listener);
        }

        std::shared_ptr<Watcher> watcher;
    };

    void note(const Pattern& pattern) {
        ids_.push_back(pattern.first.kind == Ref::Kind::entity ? pattern.first.entity : Any);
        if (climbs(pattern)) climbed_.push_back(pattern.via ? pattern.via.entity : ChildOf);
    }

    void listen(Trigger trigger, Id id, void (Watcher::*method)(const Event&)) {
        listeners_.push_back(state_.world().observe(trigger, id, [weak = weak_from_this(), method](const Event& event) {
            if (const std::shared_ptr<Watcher> self = weak.lock()) ((*self).*method)(event);
        }));
    }

    void watch(Entity id) {
        if ((id != Any && !state_.alive(id)) || !watched_.emplace(id).second) return;
        listen(after_edit, id, &Watcher::on_edit);
        listen(after_edit, {id, Any}, &Watcher::on_edit);
    }

    void watch_ids_and_subtypes() {
        Meter meter;
        Closure subtypes{state_.storage(), Direction::back};
        for (const Entity id : ids_) {
            watch(id);
            if (!state_.alive(id)) continue;
            for (const Index subtype : subtypes.of(IsA.index, id.index, meter).all()) watch(state_.handle(subtype));
        }
    }

    [[nodiscard]] IndexSet current() const {
        IndexSet found;
        QueryState::of(query_).peek(
            [&](const Block& block) {
                for (std::size_t row = block.begin; row < block.end; ++row) {
                    if (const Entity entity = Row{block, row}.entity()) found.insert(entity.index);
                }
            },
            QueryState::unlimited);
        return found;
    }

    void on_destroy(const Event& event) { update(event, event.entity, false); }

    void on_edit(const Event& event) {
        if (event.id.first == IsA && watched_.contains(event.id.second)) {
            // The subtypes of an id have changed, and with them perhaps any entity's match.
            watch_ids_and_subtypes();
            std::vector<Index> affected;
            current().members(affected);
            members_.members(affected);
            std::ranges::sort(affected);
            for (const Index index : affected)
                update(event, state_.handle(index), query_.matches(state_.handle(index)));
            return;
        }
        for (const Index index : dependants(event.entity.index)) {
            update(event, state_.handle(index), query_.matches(state_.handle(index)));
        }
    }

    // The entity, and those that may find an id on or through it.
    Buffer<Index, 64> dependants(Index entity) {
        Buffer<Index, 16> relations;
        for (const Entity relation : climbed_) relations.push_back(state_.alive(relation) ? relation.index : 0);
        for (const Entity id : watched_) {
            const Traits traits =
                state_.alive(id) && (id != IsA || std::ranges::count(ids_, IsA) != 0) ? state_.traits(id.index) : 0;
            if ((traits & bit(Inherit)) != 0) relations.push_back(IsA.index);
            if ((traits & bit(Transitive)) != 0) relations.push_back(id.index);
        }
        if (relations.empty()) return {entity};
        visited_.reset(state_.storage().entities.span());
        visited_.insert(entity);
        for (std::size_t next = 0; next < visited_.all().size(); ++next) {
            for (const Index relation : relations) {
                for (const Index source : state_.sources(visited_.all()[next], relation)) visited_.insert(source);
            }
        }
        Buffer<Index, 64> found;
        std::ranges::copy(visited_.all(), std::back_inserter(found));
        return found;
    }

    void update(const Event& cause, Entity entity, bool matches) {
        const bool has_changed = matches ? members_.insert(entity.index) : members_.erase(entity.index);
        if (!has_changed) return;
        const auto& callback = matches ? callbacks_.enter : callbacks_.leave;
        const Trigger trigger = matches ? Trigger::add : Trigger::remove;
        if (callback) callback({cause.world, cause.commands, trigger, entity, cause.id, nullptr, cause.entity});
    }

    QueryBase query_;
    State& state_;
    MatchCallbacks callbacks_;
    std::vector<Entity> ids_;
    std::vector<Entity> climbed_;
    std::set<Entity> watched_;
    IndexSet members_;
    std::vector<ObserverId> listeners_;
    Visited visited_;
};

}  // namespace
}  // namespace detail::engine

Result<ObserverId> observe_matches(QueryBase query, MatchCallbacks callbacks) {
    const detail::engine::QueryState& inside = detail::engine::QueryState::of(query);
    KITH_TRY(detail::engine::check_single_source(inside.state(), inside.query()));
    return std::make_shared<detail::engine::Watcher>(std::move(query), std::move(callbacks))->start();
}

}  // namespace kith
