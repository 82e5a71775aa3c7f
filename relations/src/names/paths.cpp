// From entities to paths and back.
#include <algorithm>

#include "checked_edits.hpp"
#include "kith/relations/detail/contents_view.hpp"
#include "kith/relations/detail/state.hpp"

namespace kith::detail {
namespace {

constexpr std::string_view builtin_scope = "kith";

// The built-in of `kith.Name`, or 0.
Index qualified_builtin(const State& state, const Path& path) {
    const bool qualified = !path.label && path.names.size() >= 2 && path.names[0] == builtin_scope;
    return qualified ? state.find_builtin(path.names[1]) : 0;
}

// Whether the entity's own path would be taken for a built-in's.
bool is_hidden_by_builtin(const ContentsView& view, Index entity) {
    const Index parent = view.parent(entity);
    return view.names().of(parent) == builtin_scope && view.parent(parent) == 0 &&
           view.find_builtin(view.names().of(entity)) != 0;
}

}  // namespace

State::Reached State::follow(const Path& path, Reached from) const {
    for (; from.names < path.names.size(); ++from.names) {
        const Index child = names().find(from.entity, path.names[from.names]);
        if (child == 0) break;
        from.entity = child;
    }
    return from;
}

// Looks for a C++ type among the starts of the path that reach past where it got stuck, the longest first.
State::Reached State::follow_other_spelling(const Path& path, Reached stuck) const {
    for (std::size_t count = path.names.size(); !path.label && count > stuck.names; --count) {
        if (const Index type = find_type(std::span{path.names}.first(count))) return follow(path, {type, count});
    }
    return stuck;
}

Index State::find(const Path& path) const {
    if (const Index entity = find_as_written(path)) return entity;
    const Reached reached = follow_other_spelling(path, {0, 0});
    return reached.names == path.names.size() ? reached.entity : 0;
}

Index State::find_as_written(const Path& path) const {
    if (const Index builtin = qualified_builtin(*this, path)) return path.names.size() == 2 ? builtin : 0;
    Index entity = path.label ? labels().find(storage().entities, *path.label).index : 0;
    if (path.label && entity == 0) return 0;
    for (const std::string& name : path.names) {
        entity = names().find(entity, name);
        if (entity == 0) break;
    }
    return entity == 0 && !path.label && path.names.size() == 1 ? find_builtin(path.names[0]) : entity;
}

Result<Index> State::find_or_create(const Path& path, bool for_type) {
    if (const Index builtin = qualified_builtin(*this, path)) {
        if (path.names.size() == 2) return builtin;
        return refusal(ErrorCode::constraint, quoted(builtin), " is built in, and cannot have children");
    }
    Index entity = path.label ? labels().find(storage().entities, *path.label).index : 0;
    if (path.label && entity == 0) {
        return refusal(ErrorCode::unknown_name, "no entity is '#", std::to_string(*path.label), "'");
    }
    Reached reached = follow(path, {entity, 0});
    if (!for_type) reached = follow_other_spelling(path, reached);
    entity = reached.entity;
    auto name = path.names.begin() + static_cast<std::ptrdiff_t>(reached.names);
    if (name == path.names.end()) return entity;

    KITH_TRY(check_unlocked());
    if (entity != 0) KITH_TRY(check_parent(*this, entity));
    atomically([&] {
        for (; name != path.names.end(); ++name) {
            const Index parent = std::exchange(entity, for_type ? create_in_next_reserved_slot() : create());
            if (parent != 0) insert({entity, ChildOf.index, parent});
            rename(entity, *name);
        }
    });
    return entity;
}

void ContentsView::append_path(std::string& out, Index entity) const {
    if (is_builtin(Entity{entity})) {
        if (names().find(0, names().of(entity)) != 0) out.append(builtin_scope) += '.';
        out += names().of(entity);
        return;
    }
    std::vector<Index> named;
    for (; entity != 0 && names().has(entity) && !is_hidden_by_builtin(*this, entity); entity = parent(entity)) {
        named.push_back(entity);
    }
    if (entity != 0) out.append("#").append(std::to_string(labels().of(handle(entity))));
    for (auto next = named.rbegin(); next != named.rend(); ++next) {
        if (entity != 0 || next != named.rbegin()) out += '.';
        append_escaped(out, names().of(*next));
    }
}

std::string ContentsView::quoted(Index entity) const {
    constexpr std::size_t longest = 120;
    std::string path;
    append_path(path, entity);
    if (path.size() <= longest) return "'" + path + "'";
    const auto starts_character = [](char byte) { return (byte & 0xC0) != 0x80; };
    return "'..." + std::string{std::find_if(path.end() - longest, path.end(), starts_character), path.end()} + "'";
}

void State::append_path(std::string& out, Index entity) const { ContentsView{*this}.append_path(out, entity); }

std::string State::quoted(Index entity) const { return ContentsView{*this}.quoted(entity); }

std::string State::quoted(Index first, Index second) const {
    return second == 0 ? quoted(first) : "(" + quoted(first) + ", " + quoted(second) + ")";
}

}  // namespace kith::detail
