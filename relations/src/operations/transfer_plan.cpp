// Chooses the entities of a transfer, matches the rest, and checks all against the destination's rules.
#include "operations/transfer_plan.hpp"

#include <algorithm>

#include "rules/planned_world.hpp"

namespace kith::detail {
namespace {

// Refuse any of these that only the destination declares: the source's pairs were never checked against it.
constexpr Traits binding_traits = bit(Exclusive, Symmetric, With, OneOf, Singleton, Relationship, Target);

Traits rules_of(Traits traits) { return (traits & binding_traits) | ((traits & no_cycles) != 0 ? no_cycles : 0); }

bool carries_over(const Type* from, const Type* to) {
    if (!from || !to) return from == to;
    return (from->native() && to->native() && same_type(*from->native(), *to->native())) || same_shape(*from, *to);
}

template <class... Text>
Error cannot_move(ErrorCode code, const State& from, Index entity, const Text&... why) {
    return refusal(code, "cannot move ", from.quoted(entity), ": ", why...);
}

}  // namespace

// ---- Choosing ----

bool TransferPlan::defines_an_id(Index entity) const {
    if (is_builtin(Entity{entity}) || !from_.storage().id(entity)) return false;
    return from_.storage().type(entity) || from_.registration(from_.handle(entity)) || from_.traits(entity) != 0 ||
           from_.storage().in_use(entity);
}

// Whether it is a definition for a reason other than having one below it.
bool TransferPlan::is_own_definition(Index entity) {
    if (!from_.names().has(entity) || is_builtin(Entity{entity})) return false;
    const Type* enumeration = from_.storage().type(from_.parent(entity));
    const bool is_constant = enumeration && enumeration->constant(from_.names().of(entity));
    const bool is_named_by_trait =
        !from_.sources(entity, With.index).empty() || !from_.sources(entity, OneOf.index).empty();
    return (defines_an_id(entity) || is_constant || is_named_by_trait) && has_path(entity);
}

bool TransferPlan::is_definition(Index entity) {
    if (definitions_) return definitions_->contains(entity);
    if (is_own_definition(entity)) return true;
    if (is_builtin(Entity{entity}) || from_.sources(entity, ChildOf.index).empty() || !has_path(entity)) return false;
    find_all_definitions();
    return is_definition(entity);
}

void TransferPlan::find_all_definitions() {
    IndexSet found;
    const auto define = [&](Index entity) {
        if (entity == 0 || !is_own_definition(entity)) return;
        while (entity != 0 && found.insert(entity)) entity = from_.parent(entity);
    };
    std::vector<Index> ids;
    from_.storage().all_ids(ids);
    for (const Index id : ids) {
        define(id);
        for (const Entity trait : {With, OneOf}) {
            for (const Link& named : from_.targets(id, trait.index)) define(named.entity);
        }
        const Type* type = from_.storage().type(id);
        if (!type) continue;
        for (const Constant& constant : type->constants()) define(from_.names().find(id, constant.name));
    }
    definitions_ = std::move(found);
}

// The number of names in the entity's path, or `no_path` if it or an ancestor has none.
std::uint32_t TransferPlan::path_length(Index entity) {
    std::vector<Index> below;
    std::uint32_t length = 0;
    for (; entity != 0; entity = from_.parent(entity)) {
        const std::uint32_t* known = from_.names().has(entity) ? path_lengths_.find(entity) : &no_path;
        if (known) {
            length = *known;
            break;
        }
        below.push_back(entity);
    }
    for (; !below.empty(); below.pop_back()) {
        if (length != no_path) ++length;
        path_lengths_.insert(below.back(), length);
    }
    return length;
}

bool TransferPlan::is_bare(Index entity) const {
    bool bare = true;
    from_.storage().each_id(entity, [&](Index first, Index) { bare = bare && first == ChildOf.index; });
    return bare;
}

Index TransferPlan::match(Index entity) {
    if (is_builtin(Entity{entity})) return entity;
    std::vector<Index> below;  // from the entity up to the first whose match is known
    Index found = 0;
    for (; entity != 0; entity = from_.parent(entity)) {
        if (const Index* known = matches_.find(entity)) {
            found = *known;
            break;
        }
        const Registration* type = from_.registration(from_.handle(entity));
        found = type && has_path(entity) ? Access::type_slots(to_.world()).find(*type->native).index : 0;
        if (found != 0 || !from_.names().has(entity)) break;
        below.push_back(entity);
    }
    bool is_lost = entity != 0 && found == 0;
    for (; !below.empty(); below.pop_back()) {
        if (!is_lost) found = to_.names().find(found, from_.names().of(below.back()));
        is_lost = found == 0;
        matches_.insert(below.back(), found);
    }
    return found;
}

Index TransferPlan::match_anew(Index entity) {
    if (const Index* known = matches_.find(entity)) matches_.erase(known);
    return match(entity);
}

void TransferPlan::add(Index entity) {
    moves_.insert(entity);
    moving_.push_back(entity);
}

Result<> TransferPlan::select(Index root) {
    if (from_.lingers(root)) return cannot_move(ErrorCode::dead_entity, from_, root, "it has been destroyed");
    root_ = root;
    add(root);
    for (std::size_t next = 0; next < moving_.size(); ++next) {  // NOLINT(modernize-loop-convert): it grows
        if (is_own_definition(moving_[next])) {
            return cannot_move(ErrorCode::constraint, from_, root, "it is a type or an id, or has one below it");
        }
        for (const Index child : from_.sources(moving_[next], ChildOf.index)) add(child);
    }
    return {};
}

void TransferPlan::select_all() {
    find_all_definitions();
    std::vector<Index> order;
    for (const Entity entity : from_.world().entities()) {
        if (from_.parent(entity.index) == 0 && !from_.lingers(entity.index)) order.push_back(entity.index);
    }
    for (std::size_t next = 0; next < order.size(); ++next) {
        const Index entity = order[next];
        const bool is_matched = !moves(from_.parent(entity)) && match(entity) != 0;
        if (is_matched && from_.storage().has(entity, Prefab.index)) continue;  // its parts stay with it
        if (!is_definition(entity) && !(is_matched && is_bare(entity))) add(entity);
        for (const Index child : from_.sources(entity, ChildOf.index)) order.push_back(child);
    }
}

// ---- Checking ----

Result<> TransferPlan::check() {
    for (const Index entity : moving_) {
        KITH_TRY(check_place(entity));
        if (from_.storage().id(entity)) KITH_TRY(check_users(entity));
        Result<> allowed;
        from_.storage().each_id(entity, [&](Index first, Index second) {
            if (allowed && !(first == ChildOf.index && is_root(entity))) allowed = check_id(entity, first, second);
        });
        KITH_TRY(allowed);
    }
    // A declaration needs its ancestors and the targets of its traits.
    for (std::size_t next = 0; next < missing_.size(); ++next) {  // NOLINT(modernize-loop-convert): it grows
        for (const Entity relation : {ChildOf, With, OneOf}) {
            for (const Link& link : from_.targets(missing_[next], relation.index)) KITH_TRY(require(link.entity));
        }
    }
    std::ranges::stable_sort(missing_, {}, [&](Index entity) { return path_length(entity); });
    for (const Index definition : declares_a_type_&& to_.journal().in_transaction() ? missing_ : std::vector<Index>{}) {
        const std::string path = from_.world().path(from_.handle(definition));
        KITH_TRY(to_.check_outlasts_rollback(path, *parse_path(path)));
    }
    return check_pairs_to_matches();
}

Result<> TransferPlan::require(Index definition) {
    if (required_.contains(definition)) return {};
    const Index there = match(definition);
    if (!(there != 0 ? is_own_definition(definition) : is_definition(definition))) return {};
    required_.insert(definition);
    if (there != 0) {
        if (matched_there_.insert(there)) return check_agreement(definition, there);
        return refusal(ErrorCode::name_clash, from_.quoted(definition), " and another id both match ",
                       to_.quoted(there), " in the destination");
    }
    if (from_.storage().type(definition) && !from_.registration(from_.handle(definition))) {
        return refusal(ErrorCode::unknown_name, "the destination lacks the run-time type ", from_.quoted(definition),
                       ": define it there first");
    }
    missing_.push_back(definition);
    declares_a_type_ = declares_a_type_ || from_.registration(from_.handle(definition));
    return {};
}

Result<> TransferPlan::check_agreement(Index id, Index id_there) {
    if (!carries_over(from_.storage().type(id), to_.storage().type(id_there))) {
        return refusal(ErrorCode::type_mismatch, from_.quoted(id), " has another type in the destination");
    }
    bool agrees = (rules_of(to_.traits(id_there)) & ~rules_of(from_.traits(id))) == 0;
    for (const Entity trait : {With, OneOf}) {
        for (const Link& wanted : to_.targets(id_there, trait.index)) {
            agrees = agrees && std::ranges::any_of(from_.targets(id, trait.index), [&](const Link& declared) {
                         return match(declared.entity) == wanted.entity;
                     });
        }
    }
    if (agrees) return {};
    return refusal(ErrorCode::constraint, from_.quoted(id),
                   " has stricter traits in the destination: declare the same in the source");
}

Result<> TransferPlan::check_id(Index entity, Index first, Index second) {
    const Type* type = from_.storage().type(first, second);
    if (type && !type->movable()) {
        return cannot_move(ErrorCode::type_mismatch, from_, entity, "a ", from_.quoted(first), " cannot be moved");
    }
    if (!is_builtin(Entity{first}) && !moves(first) && !required_.contains(first) && !is_own_definition(first)) {
        return cannot_move(ErrorCode::unknown_name, from_, entity, "it has ", from_.quoted(first),
                           ", which stays behind and has no path of names");
    }
    KITH_TRY(require(first));
    if (second == 0 || moves(second)) return {};
    pairs_out_.push_back({entity, first, second});
    return require(second);
}

// The index that stands for an entity of the source in the planned destination, or 0 if it will have none.
Index TransferPlan::planned(Index entity) {
    const Index there = moves(entity) ? 0 : match(entity);
    return there == 0 && (moves(entity) || required_.contains(entity)) ? PlannedWorld::first_new(to_) + entity : there;
}

// The pairs among the entities that move have kept to traits at least as strict. Those that leave them end at a match,
// which may be another kind of thing, so the rulebook is asked about each, and about its mirror.
Result<> TransferPlan::check_pairs_to_matches() {
    const PlannedWorld traits_only{to_, {}, &from_};
    const auto each_end = [&](Attachment pair, FunctionRef<void(const rulebook::Case&)> visit) {
        const Attachment at{planned(pair.entity), planned(pair.first), planned(pair.second)};
        if (!at.is_pair()) return;
        const rulebook::Case forward = rulebook::case_of(traits_only, at);
        visit(forward);
        if (rulebook::SymmetricRule::is_mirrored(forward)) visit({at.reversed(), forward.traits});
    };
    std::vector<Attachment> additions;
    for (const Attachment pair : pairs_out_) {
        each_end(pair, [&](Attachment at) { additions.push_back(at); });
    }
    const PlannedWorld outcome{to_, std::move(additions), &from_};
    for (const Attachment pair : pairs_out_) {
        Breach breach;
        each_end(pair, [&](const rulebook::Case& at) {
            if (!breach) breach = rulebook::refuse_outcome(outcome, at);
        });
        if (!breach) continue;
        const bool is_taken = breach.why == rulebook::ExclusiveRule::two_targets;
        return cannot_move(breach.code, from_, pair.entity, "it has ", from_.quoted(pair.first, pair.second),
                           ", and in the destination ", is_taken ? "the target already has a partner" : breach.why);
    }
    return {};
}

Result<> TransferPlan::check_place(Index entity) {
    const Index parent = from_.parent(entity);
    if (!from_.names().has(entity) || moves(parent)) return {};
    const Index parent_there = is_root(entity) ? parent_there_ : match(parent);
    if (parent_there == 0 && !is_root(entity)) return {};  // it is yet to be declared
    const std::string_view name = from_.names().of(entity);
    if (const Index sibling = to_.names().find(parent_there, name)) {
        return cannot_move(ErrorCode::name_clash, from_, entity, "the destination already has ", to_.quoted(sibling));
    }
    // A root may land beside something else of the source's that has its name.
    const Index parent_here = from_.world().lookup(to_.world().path(to_.handle(parent_there))).index;
    const bool is_known_here = parent_there == 0 || (parent_here != 0 && match(parent_here) == parent_there);
    const Index rival = is_known_here ? from_.names().find(parent_here, name) : 0;
    if (rival == 0 || rival == entity || !(moves(rival) || is_definition(rival))) return {};
    return cannot_move(ErrorCode::name_clash, from_, entity, "it would take the path of ", from_.quoted(rival));
}

// An id without a path moves like any entity, and so must all that have it.
Result<> TransferPlan::check_users(Index id) const {
    if (from_.storage().type(id) || from_.registration(from_.handle(id))) {
        return cannot_move(ErrorCode::unknown_name, from_, id, "it is a type without a path of names");
    }
    std::vector<Index> users;
    from_.storage().holders(id, users);
    if (const Relation* pairs = from_.storage().relation(id)) pairs->all_sources(users);
    const auto stays = std::ranges::find_if(users, [&](Index user) { return !moves(user); });
    if (stays == users.end()) return {};
    return cannot_move(ErrorCode::constraint, from_, id, from_.quoted(*stays), " has it, and stays behind");
}

}  // namespace kith::detail
