#include "formats/delta_reader.hpp"

#include <algorithm>

#include "load/load_plan.hpp"
#include "messages.hpp"

namespace kith::detail::changes {
namespace {

Error malformed(const std::string& why) { return {ErrorCode::invalid, "the delta is not well formed: " + why}; }

// Each walk up marks what it passes with its own number. To meet that number again is a cycle.
Result<> check_paths(const DeltaData& delta, Side side) {
    std::vector<std::size_t> walk_of(delta.entities.size());
    for (std::size_t walk = 1; walk <= delta.entities.size(); ++walk) {
        for (const DeltaEntity* entity = &delta.entities[walk - 1]; entity;) {
            std::size_t& mark = walk_of[static_cast<std::size_t>(entity - delta.entities.data())];
            if (mark == walk) return malformed("an entity is its own ancestor");
            if (mark != 0) break;
            mark = walk;
            const Entity parent = (*entity)[side].parent;
            entity = delta.find(parent);
            if (parent && (!entity || !(*entity)[side].exists)) return malformed("an entity's parent does not exist");
        }
    }
    return {};
}

Result<> check_change(const DeltaData& delta, const IdChange& change) {
    for (const Side side : both_sides) {
        const Entity previous = change[side].previous;
        for (const Entity entity :
             {change.entity, change.id.first, change.id.second, previous == Any ? Entity{} : previous}) {
            if (!change[side].is_owned || !entity || delta.exists(entity, side)) continue;
            const Side other = side == Side::before ? Side::after : Side::before;
            return malformed("it refers to " + files::quote(delta.path(entity, other)) + " in the " +
                             (side == Side::before ? "old" : "new") + " world, which lacks it");
        }
        if (previous && !change.id.is_pair()) return malformed("only a pair has a place in an order");
    }
    return {};
}

}  // namespace

DeltaReader::DeltaReader(std::size_t input_bytes) : memory_left{files::most_value_bytes(input_bytes, {})} {
    builder.values().hold(types_);
}

Result<TypeDefinition*> DeltaReader::declare_type(Entity owner, Sides<bool> is_on) {
    DeltaEntity* entity = builder.find(owner);
    Type& type = types_->declare();
    TypeRegistry::bind(type, owner);
    builder.data.owners.emplace(&type, owner);
    for (const Side side : both_sides) {
        if (!is_on[side]) continue;
        if (!entity || !(*entity)[side].exists || (*entity)[side].type)
            return malformed("a type is defined twice, or for an entity that cannot have one");
        (*entity)[side].type = &type;
    }
    return &definitions_.emplace_back(TypeDefinition{&type});
}

Result<> DeltaReader::define_declared_types(FunctionRef<std::pair<Entity, Side>(Entity placeholder)> named) {
    return define_types(*types_, definitions_, [&](Entity placeholder) {
        const auto [owner, side] = named(placeholder);
        return builder.data.type(owner, side);
    });
}

Result<Value> DeltaReader::make_value(const Type& type) {
    if (type.size() > memory_left) return Error{ErrorCode::limit, "the delta's values take more memory than the limit"};
    memory_left -= type.size();
    return builder.values().make(type);
}

Result<Delta> DeltaReader::finish() {
    Delta delta = builder.finish();
    const DeltaData& data = data_of(delta);
    for (const DeltaEntity& entity : data.entities) {
        if (!entity.before.exists && !entity.after.exists) return malformed("an entity is in neither world");
    }
    for (const Side side : both_sides) KITH_TRY(check_paths(data, side));
    for (const IdChange& change : data.changes) KITH_TRY(check_change(data, change));
    const auto twice = std::ranges::adjacent_find(
        data.changes, [](const IdChange& a, const IdChange& b) { return a.entity == b.entity && a.id == b.id; });
    if (twice == data.changes.end()) return delta;
    const Side side = twice->after.is_owned ? Side::after : Side::before;
    return malformed("it changes " + files::quote(data.id_text(twice->id, side)) + " of " +
                     files::quote(data.path(twice->entity, side)) + " twice");
}

}  // namespace kith::detail::changes
