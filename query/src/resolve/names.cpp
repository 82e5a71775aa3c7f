// Looks up the words of a query, and suggests what a wrong one may have meant.
#include "resolve/names.hpp"

#include <algorithm>

#include "resolve/terms.hpp"

namespace kith::detail::engine {
namespace {

std::string shortened(std::string text) {
    constexpr std::size_t longest = 120;
    if (text.size() <= longest) return text;
    return std::string{syntax::cut_to(text, longest)} + "...";
}

// The built-in that flecs calls `flecs.core.Name`, or null.
Entity flecs_builtin(const State& state, std::string_view path) {
    const Index builtin = state.find_builtin(syntax::builtin_name_from_flecs(path));
    return builtin == 0 ? Entity{} : state.handle(builtin);
}

// The entity whose children are the targets of a `OneOf` relation or an enum, or 0.
Index scope_of_targets(const State& state, Index relation) {
    if (const auto scopes = state.targets(relation, OneOf.index); !scopes.empty()) return scopes[0].entity;
    const Type* type = state.storage().type(relation);
    return (type && type->is_enum()) || state.storage().has(relation, OneOf.index) ? relation : 0;
}

}  // namespace

Error NameResolver::error(std::uint32_t offset, std::string message, ErrorCode code) const {
    return syntax::error_at(query_.text, offset, code, std::move(message));
}

// Looks at many names, as this is the path of an error.
Error NameResolver::unknown(const Ref& ref) const {
    std::size_t last = 0;
    for (std::size_t end = 0; (end = syntax::segment_end(ref.text, last)) < ref.text.size();) last = end + 1;
    const std::string name = syntax::unescaped(std::string_view{ref.text}.substr(last));
    syntax::Suggestion suggestion{name};
    Index best = 0;
    const std::size_t slots = std::min(state_.storage().entities.span(), syntax::slots_for_suggestions);
    for (Index entity = 1; entity < slots; ++entity) {
        if (suggestion.consider(state_.names().of(entity))) best = entity;
    }
    if (best != 0) suggestion.show(shortened(syntax::spelling_of_path(state_.world().path(state_.handle(best)))));
    return error(ref.offset, "unknown name '" + shortened(syntax::spelling_of_path(ref.text)) + "'" + suggestion.text(),
                 ErrorCode::unknown_name);
}

Result<> NameResolver::variable(Ref& ref) {
    const std::string_view name = std::string_view{ref.text}.substr(0, ref.text.find('.'));
    if (name.empty() || !std::ranges::all_of(name, syntax::is_name_byte) ||
        (is_lookup(ref) && !parse_path("_" + ref.text))) {
        return error(ref.offset, "'" + ref.text + "' is not the name of a variable; give it without the '$'");
    }
    ref.variable = query_.find(name);
    if (ref.variable == query_.variables.size()) query_.variables.emplace_back(name);
    return {};
}

Result<> NameResolver::known_variable(Ref& ref) const {
    if (is_lookup(ref)) return error(ref.offset, "a stage cannot take a lookup; bind it first, as in '$x == $this.a'");
    ref.variable = query_.find(ref.text);
    if (ref.variable < query_.variables.size()) return {};
    syntax::Suggestion suggestion{ref.text};
    for (const std::string& name : query_.variables) {
        if (suggestion.consider(name)) suggestion.show('$' + name);
    }
    return error(ref.offset, "no term binds $" + ref.text + suggestion.text(), ErrorCode::unknown_name);
}

Result<> NameResolver::entity(Ref& ref) {
    switch (ref.kind) {
        case Ref::Kind::variable: return variable(ref);
        case Ref::Kind::path:
            ref.entity = state_.world().lookup(ref.text);
            if (!ref.entity) ref.entity = flecs_builtin(state_, ref.text);
            if (!ref.entity) return unknown(ref);
            ref.kind = Ref::Kind::entity;
            ref.text.clear();
            return {};
        case Ref::Kind::entity:
            if (is_member(ref)) return error(ref.offset, "a field cannot stand here");
            if (state_.alive(ref.entity)) return {};
            return error(ref.offset, "a term names a null or deleted entity", ErrorCode::dead_entity);
        case Ref::Kind::string:
            return error(ref.offset,
                         std::string{"expected an entity or a variable, not a string; a name goes in "} +
                             (ref.offset == syntax::nowhere ? "Operand::path" : "backticks"),
                         ErrorCode::type_mismatch);
        case Ref::Kind::parameter:
        case Ref::Kind::number: return error(ref.offset, "expected an entity or a variable", ErrorCode::type_mismatch);
        default: return {};
    }
}

void NameResolver::try_short_target(const Ref& relation, Ref& target) const {
    if (relation.kind != Ref::Kind::entity || is_member(relation) || target.kind != Ref::Kind::path) return;
    const Index scope = scope_of_targets(state_, relation.entity.index);
    if (scope == 0 || target.text.starts_with('#') || syntax::segment_end(target.text) != target.text.size()) return;
    const Index child = state_.names().find(scope, syntax::unescaped(target.text));
    if (child == 0) return;
    target.kind = Ref::Kind::entity;
    target.entity = state_.handle(child);
    target.text.clear();
}

Result<> NameResolver::arguments(Pattern& pattern) {
    try_short_target(pattern.first, pattern.second);
    for (Ref* ref : {&pattern.source, &pattern.second}) {
        if (ref->kind != Ref::Kind::same) {
            KITH_TRY(entity(*ref));
        } else if (pattern.first.kind == Ref::Kind::entity) {
            *ref = {Ref::Kind::entity, ref->self, ref->offset, 0, pattern.first.entity};
        } else {
            return error(ref->offset, "'$' stands for the term's id, which must then be a name");
        }
    }
    return traversal(pattern);
}

Result<> NameResolver::traversal(Pattern& pattern) {
    const std::uint32_t offset = pattern.first.offset;
    if (pattern.descending && !pattern.cascade) return error(offset, "'desc' needs 'cascade'");
    if (pattern.cascade && std::exchange(cascades_, true)) {
        return error(offset, "only one term can have 'cascade'");
    }
    if (!pattern.via) return {};
    KITH_TRY(entity(pattern.via));
    const Index via = pattern.via.entity.index;
    if (pattern.via.kind != Ref::Kind::entity) return error(pattern.via.offset, "expected a relation");
    if ((state_.traits(via) & bit(Traversable, Transitive)) != 0) return {};
    return error(pattern.via.offset, state_.quoted(via) + " is neither Traversable nor Transitive",
                 ErrorCode::constraint);
}

Result<> NameResolver::entity_or_member(Ref& ref) {
    const bool maybe_member = ref.kind == Ref::Kind::path && ref.text.find('.') != std::string::npos;
    if (maybe_member && !state_.world().lookup(ref.text)) try_member(ref);
    return is_member(ref) ? Result<>{} : entity(ref);
}

bool NameResolver::try_member(Ref& ref) const {
    if (ref.kind != Ref::Kind::path) return is_member(ref);
    const std::string_view path = ref.text;
    Entity component;
    std::size_t rest = 0;
    // `kith` is no entity, and nor is an inline namespace in a type's other spelling.
    constexpr int most_gaps = 8;
    int gaps = 0;
    for (std::size_t end = syntax::segment_end(path); end < path.size(); end = syntax::segment_end(path, end + 1)) {
        const Entity entity = state_.world().lookup(path.substr(0, end));
        if (!entity && ++gaps > most_gaps) break;
        const Type* type = entity ? state_.storage().type(entity.index) : nullptr;
        if (!type || (type->is_enum() && (path.substr(end + 1) != whole_value || type->constant(whole_value))))
            continue;
        component = entity;
        rest = end + 1;
        if (find_place(*type, path.substr(rest))) break;
    }
    if (!component) return false;
    ref.kind = Ref::Kind::entity;
    ref.entity = component;
    ref.text.erase(0, rest);
    return true;
}

Result<Place> NameResolver::place(const Ref& member) const {
    if (!state_.alive(member.entity)) {
        return error(member.offset, "a field names a null or deleted component", ErrorCode::dead_entity);
    }
    const Type* type = state_.storage().type(member.entity.index);
    Result<Place> found = type ? find_place(*type, member.text) : Error{ErrorCode::unknown_name, "has no fields"};
    if (found) return found;
    return error(member.offset, state_.quoted(member.entity.index) + ' ' + found.error().message, found.error().code);
}

Error NameResolver::not_a_field(const Ref& ref, const std::string& wanted) const {
    const Entity entity = ref.kind == Ref::Kind::path ? state_.world().lookup(ref.text) : Entity{};
    if (ref.kind == Ref::Kind::path && !entity) {
        Ref component = ref;
        component.text.resize(syntax::segment_end(ref.text));
        return unknown(state_.world().lookup(component.text) ? ref : component);
    }
    const Type* type = entity ? state_.storage().type(entity.index) : nullptr;
    if (!type || (type->fields().empty() && !is_one_value(*type)))
        return error(ref.offset, wanted, ErrorCode::type_mismatch);
    const std::string field = is_one_value(*type) ? std::string{whole_value} : type->fields()[0].name;
    return error(ref.offset, wanted + "; did you mean '" + ref.text + '.' + field + "'?", ErrorCode::type_mismatch);
}

}  // namespace kith::detail::engine
