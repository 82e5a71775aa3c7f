// Walks the scopes of a query, gives each variable a route, and lists what each term reads.
#include "watch/reads.hpp"

#include <algorithm>

#include "expression/parameters.hpp"
#include "rules/book.hpp"
#include "watch/conjuncts.hpp"

namespace kith::detail::engine::watching {
namespace {

/// Past this many subtypes of one id, following each costs more than it saves.
constexpr std::size_t most_subtypes = 64;
constexpr std::uint32_t length_of_fixed_route = 1U << 20U;

template <class T>
void add_once(std::vector<T>& items, T item) {
    if (std::ranges::count(items, item) == 0) items.push_back(item);
}

/// What is known of each variable inside one scope.
struct Scope {
    explicit Scope(std::size_t variables) : sureness(variables), routes(variables), is_narrowed(variables) {}

    std::vector<Sureness> sureness;
    std::vector<RouteId> routes;
    /// Whether it can only be an entity that has gained an id, so that making or destroying one shows in an id's log.
    std::vector<bool> is_narrowed;
};

class ReadFinder {
public:
    ReadFinder(const State& state, const Resolved& query, Reads& out) : state_{state}, query_{query}, out_{out} {}

    void run(std::span<const Entity> bound, const Upkeep& upkeep) {
        Scope scope{query_.variables.size()};
        for (Variable variable = 0; variable < bound.size(); ++variable) {
            if (!bound[variable]) continue;
            scope.sureness[variable] = Sureness::certain;
            scope.routes[variable] = fixed_route(bound[variable]);
            scope.is_narrowed[variable] = true;
        }
        if (query_.listed.variable) scope.sureness[*query_.listed.variable] = Sureness::certain;
        const std::vector<Conjunct> terms = conjuncts_of(state_, query_.tree.terms, scope.sureness);
        if (upkeep.is_sliced) {
            for (const Variable anchor : anchors_of(state_, query_, terms, scope.sureness)) {
                if (scope.routes[anchor] == no_route)
                    scope.routes[anchor] = add({.kind = Route::Kind::anchor, .anchor = anchor, .length = 0});
            }
        }
        read_scope(terms, scope, true);
        read_subject(terms, scope);
        for (const Stage& stage : query_.tree.stages) {
            if (stage.kind != Stage::Kind::sort || upkeep.cuts_rows) read_stage(stage, scope);
        }
    }

private:
    // ---- Routes ----

    RouteId add(const Route& route) {
        out_.routes.push_back(route);
        return static_cast<RouteId>(out_.routes.size() - 1);
    }

    [[nodiscard]] std::uint32_t length(RouteId route) const { return out_.routes[route].length; }

    RouteId fixed_route(Entity entity) {
        add_once(out_.named, entity);
        return add({.kind = Route::Kind::fixed, .entity = entity.index, .length = length_of_fixed_route});
    }

    RouteId route_of(const Ref& ref, const Scope& scope) {
        if (ref.kind == Ref::Kind::entity) return fixed_route(ref.entity);
        const std::optional<Variable> variable = plain_variable(ref);
        return variable ? scope.routes[*variable] : no_route;
    }

    RouteId route_of_source(const Term& term, const Pattern& pattern, const Scope& scope) {
        if (pattern.source) return route_of(pattern.source, scope);
        return is_singleton(state_, term, pattern) ? fixed_route(pattern.first.entity) : scope.routes[this_variable];
    }

    // Gives a variable a route that takes `step` and goes on by `next`, if that is shorter than the one it has.
    bool offer(std::optional<Variable> variable, Route step, RouteId next, Scope& scope) {
        if (!variable || next == no_route || length(next) + 1 >= length(scope.routes[*variable])) return false;
        step.next = next;
        step.length = length(next) + 1;
        scope.routes[*variable] = add(step);
        return true;
    }

    // Routes each end of a term that every row of the scope matches through its other end.
    bool route_through(const Term& term, Scope& scope) {
        if (const std::optional<FieldLink> link = field_link_of(state_, query_, term)) {
            const Route step{.kind = Route::Kind::referrers, .id = link->component, .offset = link->offset};
            return offer(link->referred, step, scope.routes[link->holder], scope);
        }
        bool has_improved = false;
        each_pattern(term, [&](const Pattern& pattern) {
            const Search search = search_of(state_, query_, term, pattern);
            if (!search.is_direct() || !search.is_pair) return;
            has_improved |= offer(plain_variable(pattern.second), {.kind = Route::Kind::sources, .id = search.id},
                                  route_of_source(term, pattern, scope), scope);
            has_improved |=
                offer(source_variable(state_, term, pattern), {.kind = Route::Kind::targets, .id = search.id},
                      route_of(pattern.second, scope), scope);
        });
        return has_improved;
    }

    // ---- Scopes ----

    [[nodiscard]] bool narrows(const Term& term, Variable variable) const {
        const auto child_narrows = [&](const Term& child) {
            return child.op == Operator::required && narrows(child, variable);
        };
        if (term.kind == Term::Kind::either) return std::ranges::all_of(term.children, child_narrows);
        if (term.kind == Term::Kind::scope || is_list(term.prefix)) return false;
        const std::optional<FieldLink> link = field_link_of(state_, query_, term);
        bool found = link && link->referred == variable;
        each_pattern(term, [&](const Pattern& pattern) {
            if (!needs_an_id(term, pattern)) return;
            found |= source_variable(state_, term, pattern) == variable || plain_variable(pattern.second) == variable;
        });
        return found;
    }

    [[nodiscard]] bool needs_an_id(const Term& term, const Pattern& pattern) const {
        const Search search = search_of(state_, query_, term, pattern);
        const bool has_named_end = pattern.source.kind == Ref::Kind::entity || pattern.second.kind == Ref::Kind::entity;
        return !is_list(term.prefix) && pattern.source.kind != Ref::Kind::nothing &&
               !(search.is_pair && pattern.second.kind == Ref::Kind::nothing) && (!search.reflexive || has_named_end);
    }

    void read_scope(const std::vector<Conjunct>& terms, Scope& scope, bool is_outermost) {
        for (const Conjunct& conjunct : terms) {
            if (!conjunct.always_holds()) continue;
            for (const Mention& mention : conjunct.mentions) {
                if (narrows(*conjunct.term, mention.variable)) scope.is_narrowed[mention.variable] = true;
            }
        }
        for (bool has_improved = true; std::exchange(has_improved, false);) {
            for (const Conjunct& conjunct : terms)
                has_improved |= conjunct.is_firm() && route_through(*conjunct.term, scope);
        }
        for (const Conjunct& conjunct : terms) {
            if (conjunct.is_firm()) {
                read_leaf(conjunct, scope);
            } else {
                read_nested(conjunct, scope, is_outermost);
            }
        }
    }

    // A `!`, a `?`, a `||`, or a term that may be skipped.
    void read_nested(const Conjunct& conjunct, Scope& scope, bool is_outermost) {
        const Term& term = *conjunct.term;
        for (const Mention& mention : conjunct.mentions) {
            if (mention.source && term.kind == Term::Kind::pattern && conjunct.op != Operator::required)
                read_existence_of(mention.variable, scope);
        }
        Scope start = scope;
        std::ranges::replace(start.sureness, Sureness::maybe_unset, Sureness::unmentioned);
        for (const Variable variable : conjunct.unset_inputs) start.sureness[variable] = Sureness::certain;

        const bool is_choice = term.kind == Term::Kind::either;
        for (const Term& body : is_choice ? std::span{term.children} : std::span{&term, 1}) {
            Scope inside = start;
            read_scope(conjuncts_inside(state_, body, inside.sureness), inside, false);
            if (!is_outermost) continue;
            for (const Variable variable : conjunct.optional_outputs) {
                if (!is_choice) scope.routes[variable] = inside.routes[variable];
                scope.is_narrowed[variable] = true;
            }
        }
    }

    // `$this` is bound outside every scope, and is never a prefab or disabled.
    void read_subject(const std::vector<Conjunct>& terms, const Scope& scope) {
        const auto mentions_it = [](const Conjunct& conjunct) {
            return std::ranges::count(conjunct.mentions, this_variable, &Mention::variable) != 0;
        };
        if (std::ranges::none_of(terms, mentions_it)) return;
        read_existence_of(this_variable, scope);
        for (const Entity tag : {Prefab, Disabled}) {
            out_.reads.push_back({.id = tag.index, .from_source = scope.routes[this_variable]});
        }
    }

    // ---- Terms ----

    void read_leaf(const Conjunct& conjunct, const Scope& scope) {
        const Term& term = *conjunct.term;
        for (const Mention& mention : conjunct.mentions) read_existence_of(mention.variable, scope);
        if (is_list(term.prefix)) out_.reads_all_structure = "a term takes its ids from a list";
        if (term.kind == Term::Kind::comparison) return read_comparison(term, scope);
        if (term.left.source.kind != Ref::Kind::nothing) read_pattern(term, term.left, scope);
    }

    void read_pattern(const Term& term, const Pattern& pattern, const Scope& scope) {
        for (const Ref* ref : {&pattern.first, &pattern.source, &pattern.second, &pattern.via}) read_word(*ref);
        if (is_open(pattern.source) && !needs_an_id(term, pattern)) read_every_birth_and_death();
        if (uses_rule(term) || is_list(term.prefix)) return;
        if (pattern.first.kind != Ref::Kind::entity) {
            out_.reads_all_structure = "a term's id is a variable or a wildcard";
            return;
        }
        if (reads_value(term, pattern)) read_field(pattern);
        const Search search = search_of(state_, query_, term, pattern);
        if (search.id == 0 || (pattern.via && !state_.alive(pattern.via.entity))) return;

        Read read{.kind = reads_value(term, pattern) ? Read::Kind::value : Read::Kind::id,
                  .id = search.id,
                  .is_pair = search.is_pair,
                  .from_source = route_of_source(term, pattern, scope)};
        if (!search.is_direct()) return read_search(search, std::move(read));
        if (search.is_pair) choose_end(read, route_of(pattern.second, scope));
        out_.reads.push_back(std::move(read));
    }

    // An edit of a direct pair tells both its ends, so it is traced from the one that is nearer to an anchor.
    void choose_end(Read& read, RouteId from_target) const {
        const Route& source = out_.routes[read.from_source];
        const Route& target = out_.routes[from_target];
        if (source.kind == Route::Kind::fixed) read.only_source = source.entity;
        if (target.kind == Route::Kind::fixed) read.only_target = target.entity;
        const bool links_anchors = source.length == 0 && target.length == 0 && source.anchor != target.anchor;
        if (links_anchors && (state_.traits(read.id) & bit(Exclusive)) == 0) {
            read.from_target = from_target;
        } else if (target.length < source.length) {
            read.from_source = no_route;
            read.from_target = from_target;
        }
    }

    void read_search(const Search& search, Read read) {
        const std::vector<Index> ids = search.has_subtypes ? with_subtypes(search.id) : std::vector{search.id};
        std::vector<Index> ways_up;
        if (search.via != 0) ways_up.push_back(search.via);
        if (search.inherits && search.via != IsA.index) ways_up.push_back(IsA.index);
        read.passes_down = ways_up;
        if (search.transitive) read.passes_down.insert(read.passes_down.end(), ids.begin(), ids.end());
        if (!search.is_pair && !search.has_subtypes) read.stop = search.id;

        for (const Index id : ids) {
            read.id = id;
            out_.reads.push_back(read);
        }
        read.kind = Read::Kind::id;
        read.is_pair = true;
        for (const Index relation : ways_up) {
            read.id = relation;
            out_.reads.push_back(read);
        }
    }

    std::vector<Index> with_subtypes(Index id) {
        std::vector<Index> ids{id};
        for (std::size_t next = 0; next < ids.size(); ++next) {
            for (const Index subtype : state_.sources(ids[next], IsA.index)) {
                if (ids.size() > most_subtypes) {
                    out_.reads_all_structure = "an id has very many subtypes";
                    return {id};
                }
                add_once(ids, subtype);
            }
        }
        return ids;
    }

    // ---- Expressions and stages ----

    [[nodiscard]] bool is_entity(const Expression& expression) const {
        const Ref& word = expression.pattern.first;
        if (expression.kind == Expression::Kind::field) {
            const std::optional<Place> place = place_of(state_, expression.pattern);
            return place && class_of(*place->type) == ValueClass::entity;
        }
        if (expression.kind == Expression::Kind::call && expression.function == QueryFunction::coalesce)
            return std::ranges::any_of(expression.arguments, [&](const Expression& each) { return is_entity(each); });
        if (word.kind == Ref::Kind::column) return entity_columns_[word.variable];
        if (word.kind == Ref::Kind::parameter) return bool{value_of(word).entity};
        return word.kind == Ref::Kind::variable || word.kind == Ref::Kind::entity;
    }

    [[nodiscard]] QueryCell value_of(const Ref& parameter) const {
        return query_.parameters->list[parameter.variable].value();
    }

    void read_comparison(const Term& term, const Scope& scope) {
        const bool of_entities = is_entity(term.sides[0]) || is_entity(term.sides[1]);
        const bool of_name = of_entities && term.compare == Compare::contains;
        if (of_name) read_name(term.sides[0], scope);
        if (of_entities && !of_name && !is_equality(term.compare)) read_paths();
        for (const Expression& side : term.sides) read_expression(side, of_entities && !of_name, scope);
    }

    // A string that meets an entity is a path.
    void read_expression(const Expression& expression, bool meets_entity, const Scope& scope) {
        if (expression.kind == Expression::Kind::field)
            return read_pattern({.kind = Term::Kind::comparison}, expression.pattern, scope);
        if (expression.kind == Expression::Kind::operand) {
            const Ref& word = expression.pattern.first;
            const QueryCell given = word.kind == Ref::Kind::parameter ? value_of(word) : QueryCell{};
            read_word(word);
            if (given.entity) add_once(out_.named, given.entity);
            if (!meets_entity || (word.kind != Ref::Kind::string && given.kind != QueryCell::Kind::string)) return;
            read_paths();
            return read_every_birth_and_death();
        }
        const bool is_name = expression.kind == Expression::Kind::call && expression.function == QueryFunction::name;
        if (is_name) read_name(expression.arguments[0], scope);
        for (const Expression& argument : expression.arguments)
            read_expression(argument, is_name || meets_entity || is_entity(expression), scope);
    }

    void read_name(const Expression& entity, const Scope& scope) {
        const bool is_word = entity.kind == Expression::Kind::operand;
        out_.reads.push_back(
            {.kind = Read::Kind::name, .from_source = is_word ? route_of(entity.pattern.first, scope) : no_route});
    }

    void read_stage(const Stage& stage, const Scope& scope) {
        for (const Term& condition : stage.terms) {
            each_leaf(condition, [&](const Term& leaf, Context /*context*/) {
                if (leaf.kind == Term::Kind::comparison) read_comparison(leaf, scope);
            });
        }
        std::vector<bool> columns;
        for (const syntax::Key& key : stage.keys) {
            read_expression(key.value, false, scope);
            columns.push_back(is_entity(key.value));
            if (stage.kind == Stage::Kind::sort && columns.back()) read_paths();
        }
        for (const syntax::Fold& fold : stage.folds) {
            read_expression(fold.key.value, false, scope);
            columns.push_back(fold.aggregate != Aggregate::count && is_entity(fold.key.value));
            if (columns.back()) read_paths();
        }
        if (stage.makes_columns()) entity_columns_ = std::move(columns);
    }

    // ---- Words ----

    void read_word(const Ref& ref) {
        if (ref.kind == Ref::Kind::entity) add_once(out_.named, ref.entity);
        if (is_lookup(ref)) read_paths();
    }

    void read_paths() {
        out_.reads.push_back({.kind = Read::Kind::name});
        out_.reads.push_back({.id = ChildOf.index, .is_pair = true});
    }

    void read_existence_of(Variable variable, const Scope& scope) {
        if (!scope.is_narrowed[variable])
            out_.reads.push_back({.kind = Read::Kind::existence, .from_source = scope.routes[variable]});
    }

    void read_every_birth_and_death() { out_.reads.push_back({.kind = Read::Kind::existence}); }

    void read_field(const Pattern& field) {
        auto known = std::ranges::find(out_.fields, field.first.entity, &ReadFields::id);
        if (known == out_.fields.end()) known = out_.fields.insert(known, {field.first.entity});
        const std::optional<Place> place = place_of(state_, field);
        const auto is_same = [&](const Place& other) {
            return other.offset == place->offset && other.type == place->type;
        };
        if (!place || std::ranges::any_of(known->places, is_same)) return;
        known->places.push_back(*place);
        // An entity reads as null once it has died. Only a plain field is followed back from the entity that it names.
        if (place->type->kind() != TypeKind::entity && class_of(*place->type) == ValueClass::entity)
            read_every_birth_and_death();
    }

    const State& state_;
    const Resolved& query_;
    Reads& out_;
    std::vector<bool> entity_columns_;  // of the latest stage that made any
};

void list_anchors(Reads& reads) {
    for (const Read& read : reads.reads) {
        for (RouteId route : {read.from_source, read.from_target}) {
            while (reads.routes[route].next != no_route) route = reads.routes[route].next;
            const Route& end = reads.routes[route];
            if (end.kind == Route::Kind::anchor) add_once(reads.anchors, end.anchor);
        }
    }
    std::ranges::sort(reads.anchors);
}

}  // namespace

Reads reads_of(const State& state, const Resolved& query, std::span<const Entity> bound, const Upkeep& upkeep) {
    Reads reads;
    if (upkeep.depends_on_order) reads.reads_all_structure = "a limit or an offset depends on the order of rows";
    ReadFinder{state, query, reads}.run(bound, upkeep);
    if (query.listed.variable) reads.reads.push_back({.kind = Read::Kind::existence});
    each_used_clause(query, [&](const Clause& clause) { ReadFinder{state, clause.body, reads}.run({}, {}); });
    list_anchors(reads);
    for (const Read& read : reads.reads) {
        if (read.id != 0) add_once(reads.ids, state.handle(read.id));
    }
    return reads;
}

void signature_of(const State& state, const Reads& reads, std::vector<std::uint64_t>& out) {
    out.clear();
    for (const Entity entity : reads.named) out.push_back(state.alive(entity) ? 1 : 0);
    for (const Entity id : reads.ids) {
        out.push_back(state.alive(id) ? 1 : 0);
        if (!state.alive(id)) continue;
        // An id without a record has no log to follow yet.
        const IdRecord* record = state.storage().id(id.index);
        out.push_back(record ? 1 : 0);
        out.push_back(state.traits(id.index));
        out.push_back(reinterpret_cast<std::uintptr_t>(state.storage().type(id.index)));
        const Linked subtypes = state.sources(id.index, IsA.index);
        out.push_back(std::min(subtypes.size(), most_subtypes + 1));
        if (subtypes.size() > most_subtypes) continue;
        for (const Index subtype : subtypes) out.push_back(state.handle(subtype).bits());
    }
}

}  // namespace kith::detail::engine::watching
