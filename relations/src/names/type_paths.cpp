// Where a C++ type is put by default, and how it is found by the other spellings of its name.
#include <algorithm>

#include "kith/core/detail/native_type.hpp"
#include "kith/core/detail/sort_unique.hpp"
#include "kith/relations/detail/state.hpp"

namespace kith::detail {
namespace {

// No compiler shows more inline namespaces than this in one path. It keeps a search linear in a path's length.
constexpr std::size_t most_inline_namespaces = 4;

// Never 0, which a FlatMap reserves.
std::uint64_t stem_key(std::string_view name) { return std::uint64_t{hash_name(stem_of(name))} + 1; }

}  // namespace

TypePath State::names_of(Index entity, std::size_t most) const {
    TypePath path;
    for (; entity != 0; entity = parent(entity)) {
        if (!names().has(entity) || path.size() == most) return {};
        path.emplace_back(names().of(entity));
    }
    std::ranges::reverse(path);
    return path;
}

void State::index_stem(std::uint32_t position) {
    registration_by_stem_.insert(stem_key(registrations_[position].literal_path.back()), position);
}

// A type that was given a name of the user's, or was moved, no longer answers to its C++ name.
bool State::has_its_own_name(const Registration& known) const {
    if (!alive(known.entity)) return false;
    const TypePath present = names_of(known.entity.index, known.literal_path.size() + most_inline_namespaces);
    return present == known.default_path || likeness(present, known.literal_path) >= Likeness::same;
}

// The index may hold positions of registrations that were taken back, and then a later one twice.
std::vector<const Registration*> State::types_named_like(std::string_view first, std::string_view last) const {
    std::vector<const Registration*> found;
    static_cast<void>(registration_by_stem_.find_if(stem_key(last), [&](std::uint32_t position) {
        const Registration* known = position < registrations_.size() ? &registrations_[position] : nullptr;
        if (known && may_start_alike(first, known->literal_path[0])) found.push_back(known);
        return false;
    }));
    sort_unique(found);
    return found;
}

std::vector<TypeMatch> State::types_spelt(std::span<const std::string> written) const {
    std::vector<TypeMatch> matches;
    for (const Registration* known : types_named_like(written.front(), written.back())) {
        if (written.size() > known->literal_path.size() + most_inline_namespaces) continue;
        const Likeness found = likeness(written, known->literal_path);
        if (found != Likeness::none && has_its_own_name(*known)) matches.push_back({known->entity.index, found});
    }
    std::ranges::stable_sort(matches, std::greater{}, &TypeMatch::likeness);
    return matches;
}

Index State::find_type(std::span<const std::string> written) const {
    const std::vector<TypeMatch> matches = types_spelt(written);
    if (matches.empty() || matches[0].likeness < Likeness::same) return 0;
    return matches.size() > 1 && matches[1].likeness == matches[0].likeness ? 0 : matches[0].entity;
}

Index State::find_type_under(Index parent, std::string_view name) const {
    if (!registration_by_stem_.find(stem_key(name))) return 0;
    constexpr std::size_t deepest_namespace = 16;
    TypePath path = names_of(parent, deepest_namespace);
    if (parent != 0 && path.empty()) return 0;
    path.emplace_back(name);
    return find_type(path);
}

// A file that was loaded before the type was registered may spell its template arguments in another way. Finding that
// costs a look at every name, so it is done for templates and integers alone.
Index State::find_unregistered(const TypePath& literal) const {
    const std::string_view stem = stem_of(literal.back());
    if (stem == literal.back() && stem != "int") return 0;
    Index found = 0;
    names().each([&](Index entity, std::string_view name) {
        if ((found != 0 && found < entity) || (stem != "int" && !name.starts_with(stem)) || stem_of(name) != stem)
            return;
        if (registration(handle(entity))) return;
        const TypePath path = names_of(entity, literal.size() + most_inline_namespaces);
        if (likeness(path, literal) >= Likeness::same) found = entity;
    });
    return found;
}

// Types that share a default path all take their literal paths, so that the order of registration does not matter.
State::TypePlace State::place_for(const NativeType& native) const {
    const TypePath literal = literal_path(native.name);
    const TypePath usual = default_path(literal);
    const Index holder = find_as_written({{}, usual});
    bool is_shared = false;
    for (const Registration* known : types_named_like(literal.front(), literal.back())) {
        if (known->default_path != usual || known->literal_path == literal || !has_its_own_name(*known)) continue;
        is_shared = true;
        const bool can_move = known->entity.index == holder && find_as_written({{}, known->literal_path}) == 0;
        if (can_move) return {{{}, literal}, known->entity, {{}, known->literal_path}};
    }
    const bool is_taken = holder != 0 && registration(handle(holder));
    if (is_shared || is_taken) return {{{}, literal}};
    if (holder != 0) return {{{}, usual}};
    if (find_as_written({{}, literal}) != 0) return {{{}, literal}};
    const Index loaded = find_unregistered(literal);
    return {{{}, loaded != 0 ? names_of(loaded, literal.size() + most_inline_namespaces) : usual}};
}

}  // namespace kith::detail
