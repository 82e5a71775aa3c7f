// Chooses the entities of a transfer, matches the rest, and checks all against the destination's rules.
#include "operations/transfer_plan.hpp"

#include <algorithm>

namespace kith::detail {
namespace {

// The source has kept to those that it has, so the destination may ask for no others.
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

TransferPlan::TransferPlan(const State& from, const State& to, Index parent_there)
    : from_{from}, to_{to}, parent_there_{parent_there} {
    find_definitions();
}

// ---- Choosing ----

void TransferPlan::find_definitions() {
    const auto define = [&](Index entity) {
        if (!has_path(entity)) return;
        while (entity != 0 && definitions_.insert(entity)) entity = from_.parent(entity);
    };
    std::vector<Index> ids;
    from_.storage().all_ids(ids);
    for (const Index id : ids) {
        const Type* type = from_.storage().type(id);
        const bool is_type = type || from_.registration(from_.handle(id));
        if (is_builtin(Entity{id}) || !(is_type || from_.traits(id) != 0 || from_.storage().in_use(id))) continue;
        define(id);
        for (const Entity trait : {With, OneOf}) {
            for (const Link& named : from_.targets(id, trait.index)) define(named.entity);
        }
        if (!type) continue;
        for (const Constant& constant : type->constants()) define(from_.names().find(id, constant.name));
    }
}

bool TransferPlan::has_path(Index entity) const {
    while (entity != 0 && from_.names().has(entity)) entity = from_.parent(entity);
    return entity == 0;
}

bool TransferPlan::is_bare(Index entity) const {
    bool bare = true;
    from_.storage().each_id(entity, [&](Index first, Index) { bare = bare && first == ChildOf.index; });
    return bare;
}

Index TransferPlan::match(Index entity) const {
    std::vector<std::string_view> names;
    Index found = 0;
    for (; entity != 0; entity = from_.parent(entity)) {
        if (is_builtin(Entity{entity})) return entity;
        const Registration* type = definitions_.contains(entity) ? from_.registration(from_.handle(entity)) : nullptr;
        found = type ? Access::type_slots(to_.world()).find(*type->native).index : 0;
        if (found != 0) break;
        if (!from_.names().has(entity)) return 0;
        names.push_back(from_.names().of(entity));
    }
    for (; !names.empty(); names.pop_back()) {
        found = to_.names().find(found, names.back());
        if (found == 0) return 0;
    }
    return found;
}

void TransferPlan::add(Index entity) {
    moves_.insert(entity);
    moving_.push_back(entity);
}

Result<> TransferPlan::select(Index root) {
    if (from_.lingers(root)) return cannot_move(ErrorCode::dead_entity, from_, root, "it has been destroyed");
    if (definitions_.contains(root)) {
        return cannot_move(ErrorCode::constraint, from_, root, "it is a type or an id, or has one below it");
    }
    add(root_ = root);
    for (std::size_t next = 0; next < moving_.size(); ++next) {  // NOLINT(modernize-loop-convert): it grows
        for (const Index child : from_.sources(moving_[next], ChildOf.index)) add(child);
    }
    return {};
}

void TransferPlan::select_all() {
    std::vector<Index> order;
    for (const Entity entity : from_.world().entities()) {
        if (from_.parent(entity.index) == 0 && !from_.lingers(entity.index)) order.push_back(entity.index);
    }
    for (std::size_t next = 0; next < order.size(); ++next) {
        const Index entity = order[next];
        const bool is_matched = !moves(from_.parent(entity)) && match(entity) != 0;
        if (is_matched && from_.storage().has(entity, Prefab.index)) continue;  // its parts stay with it
        if (!definitions_.contains(entity) && !(is_matched && is_bare(entity))) add(entity);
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
    std::ranges::stable_sort(missing_, {},
                             [&](Index entity) { return from_.world().path(from_.handle(entity)).size(); });
    return {};
}

Result<> TransferPlan::require(Index definition) {
    if (!definitions_.contains(definition) || !required_.insert(definition)) return {};
    if (const Index there = match(definition)) {
        if (matched_there_.insert(there)) return check_agreement(definition, there);
        return refusal(ErrorCode::name_clash, from_.quoted(definition), " and another id both match ",
                       to_.quoted(there), " in the destination");
    }
    if (from_.storage().type(definition) && !from_.registration(from_.handle(definition))) {
        return refusal(ErrorCode::unknown_name, "the destination lacks the run-time type ", from_.quoted(definition),
                       ": define it there first");
    }
    missing_.push_back(definition);
    return {};
}

Result<> TransferPlan::check_agreement(Index id, Index id_there) const {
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
    if (!is_builtin(Entity{first}) && !definitions_.contains(first) && !moves(first)) {
        return cannot_move(ErrorCode::unknown_name, from_, entity, "it has ", from_.quoted(first),
                           ", which stays behind and has no path of names");
    }
    KITH_TRY(require(first));
    if (second == 0 || moves(second)) return {};
    KITH_TRY(require(second));
    return check_pair_to_match(entity, first, second);
}

Result<> TransferPlan::check_pair_to_match(Index entity, Index relation, Index target) const {
    const Index target_there = match(target);
    if (target_there == 0) return {};
    const Index relation_there = moves(relation) ? 0 : match(relation);
    const Traits traits = to_.traits(target_there);
    const bool is_monogamous = (~to_.traits(relation_there) & bit(Exclusive, Symmetric)) == 0;
    const char* why = nullptr;
    if (relation == IsA.index && (traits & bit(Final)) != 0) why = " is Final";
    if (!is_builtin(Entity{relation}) && (traits & bit(Relationship)) != 0) why = " is a Relationship";
    if (is_monogamous && !to_.targets(target_there, relation_there).empty()) why = " already has a partner";
    if (!why) return {};
    return cannot_move(ErrorCode::constraint, from_, entity, "it has ", from_.quoted(relation, target),
                       ", and in the destination ", to_.quoted(target_there), why);
}

Result<> TransferPlan::check_place(Index entity) const {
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
    if (rival == 0 || rival == entity || !(moves(rival) || definitions_.contains(rival))) return {};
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
