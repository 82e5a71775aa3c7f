// A world's life, and its reads.
#include "kith/relations/world.hpp"

#include <algorithm>

#include "checked_edits.hpp"

namespace kith {

using detail::Index;

namespace {

bool is_pattern(Id id) { return id.first == Any || id.second == Any; }

bool is_live_pattern(const World& world, Id id) {
    return (id.first == Any || world.alive(id.first)) && (!id.is_pair() || id.second == Any || world.alive(id.second));
}

std::vector<Entity> handles(const detail::State& state, std::span<const Index> indexes) {
    std::vector<Entity> entities;
    entities.reserve(indexes.size());
    for (const Index index : indexes) {
        if (!is_builtin(Entity{index})) entities.push_back(state.handle(index));
    }
    return entities;
}

KITH_NOINLINE Error refuse_to_write_shared(const detail::State& state, Index id) {
    return detail::refusal(ErrorCode::constraint, state.quoted(id), " is Shared: change it with set");
}

}  // namespace

World::World() : state_{new detail::State{*this, nullptr}}, directory_{&state_->storage()} {}

World::World(Allocator& allocator) : state_{new detail::State{*this, &allocator}}, directory_{&state_->storage()} {}

World::~World() { delete state_; }

void World::set_error_handler(Callback<void(const Error&)> handler) { state_->set_error_handler(std::move(handler)); }

void World::fail(const Error& error) const { state_->fail(error); }

void World::set_chain_limit(std::uint64_t commands) { state_->set_chain_limit(commands); }

const Type* World::type(Id id) const {
    return alive(id.first) ? state_->storage().type(id.first.index, id.second.index) : nullptr;
}

Entity World::constant_of(Entity type_entity, const void* value) const {
    const Type& enumeration = *type(type_entity);
    const Constant* constant = enumeration.constant(enumeration.integer(value));
    return constant ? child(type_entity, constant->name) : Entity{};
}

std::vector<Entity> World::entities() const {
    const detail::EntityIndex& index = state_->storage().entities;
    std::vector<Index> live;
    for (Index slot = 0; slot < index.span(); ++slot) {
        if (index.occupied(slot)) live.push_back(slot);
    }
    return handles(*state_, live);
}

bool World::has(Entity entity, Id id) const {
    return alive(entity) && is_live_pattern(*this, id) && holder_of(*state_, entity.index, id) != 0;
}

bool World::owns(Entity entity, Id id) const {
    return alive(entity) && is_live_pattern(*this, id) && owns_match(*state_, entity.index, id);
}

bool World::enabled(Entity entity, Entity id) const {
    return alive(entity) && alive(id) && state_->storage().enabled(entity.index, id.index);
}

std::vector<Id> World::ids(Entity entity) const {
    std::vector<Id> owned;
    if (!alive(entity)) return owned;
    state_->storage().each_id(entity.index,
                              [&](Index first, Index second) { owned.push_back(state_->handle(first, second)); });
    return owned;
}

std::vector<Entity> World::owners(Id id) const {
    if (!is_live_pattern(*this, id)) return {};
    const detail::Storage& storage = state_->storage();
    std::vector<Index> firsts;
    if (id.first == Any && id.is_pair() && id.second != Any) {
        storage.each_relation(id.second.index, [&](const detail::IdRecord& record) { firsts.push_back(record.id); });
        std::ranges::sort(firsts);
    } else if (id.first == Any) {
        storage.all_ids(firsts);
    } else {
        firsts.push_back(id.first.index);
    }
    std::vector<Index> found;
    for (const Index first : firsts) {
        if (!id.is_pair()) {
            storage.holders(first, found);
        } else if (id.second != Any) {
            for (const Entity source : sources(id.second, state_->handle(first))) found.push_back(source.index);
        } else if (const detail::Relation* pairs = storage.relation(first)) {
            pairs->all_sources(found);
        }
    }
    detail::IndexSet seen;
    if (firsts.size() > 1) std::erase_if(found, [&](Index entity) { return !seen.insert(entity); });
    return handles(*state_, found);
}

void World::check_access(Entity component, bool writes) const {
    if (state_->runs_systems() && type(component)) state_->access_check()(*this, component, writes);
}

KITH_NOINLINE const void* World::get_raw(Entity entity, Id id) const {
    note_access(id.first, false);
    if (!alive(entity) || is_pattern(id) || !is_live_pattern(*this, id)) return nullptr;
    const detail::Storage& storage = state_->storage();
    if (const void* own = storage.value(entity.index, id.first.index, id.second.index)) return own;
    const Index base = holder_of(*state_, entity.index, id);
    return base == 0 ? nullptr : storage.value(base, id.first.index, id.second.index);
}

// The component is sparse, shared, inherited, or in a high slot.
KITH_FLATTEN const void* World::get_slowly(Entity entity, Entity component) const noexcept {
    const detail::Storage& storage = state_->storage();
    const detail::IdRecord* record = alive(entity) ? storage.id(component.index) : nullptr;
    if (!record) return nullptr;
    Index holder = entity.index;
    const void* value = storage.value(holder, *record);
    if (value || (record->traits & detail::bit(Inherit)) == 0) return value;
    // Most entities have one line of bases.
    const detail::Relation* bases = storage.relation(IsA.index);
    for (; bases && !value; value = storage.value(holder, *record)) {
        const std::span<const detail::Link> links = bases->targets(holder);
        if (links.size() != 1) return links.empty() ? nullptr : get_raw(entity, component);
        holder = links[0].entity;
    }
    return value;
}

KITH_FLATTEN void* World::get_raw_mut(Entity entity, Id id) {
    note_access(id.first, true);
    if (!alive(entity) || !alive(id.first) || (id.is_pair() && !alive(id.second))) return nullptr;
    const detail::Attachment at{entity.index, id.first.index, id.second.index};
    const detail::IdRecord* record = state_->storage().id(at.first);
    if (KITH_UNLIKELY(record && record->layout.shared) && !id.is_pair() && state_->owns(at)) {
        fail(refuse_to_write_shared(*state_, at.first));
    }
    return record ? state_->value_for_writing(at, *record) : nullptr;
}

Entity World::target(Entity source, Entity relation) const {
    const detail::Relation* pairs =
        alive(source) && alive(relation) ? state_->storage().relation(relation.index) : nullptr;
    return pairs ? state_->handle(pairs->target(source.index)) : Entity{};
}

Related World::targets(Entity source, Entity relation) const {
    if (!alive(source) || !alive(relation)) return {};
    return {directory_->entities, state_->targets(source.index, relation.index)};
}

Related World::sources(Entity target, Entity relation) const {
    const detail::Relation* pairs =
        alive(target) && alive(relation) ? state_->storage().relation(relation.index) : nullptr;
    return pairs ? Related{directory_->entities, pairs->sources(target.index)} : Related{};
}

std::vector<Entity> World::relations_to(Entity target) const {
    std::vector<Entity> relations;
    if (!alive(target)) return relations;
    state_->storage().each_relation(target.index, [&](const detail::IdRecord& record) {
        if (!record.relation->sources(target.index).empty()) relations.push_back(state_->handle(record.id));
    });
    return relations;
}

std::string_view World::name(Entity entity) const { return alive(entity) ? state_->names().of(entity.index) : ""; }

std::string World::path(Entity entity) const {
    std::string text = entity == Any ? "*" : "";
    if (alive(entity)) state_->append_path(text, entity.index);
    return text;
}

std::string World::id_text(Id id) const {
    const auto half = [&](Entity entity) { return entity == Any ? "*" : path(entity); };
    return id.is_pair() ? "(" + half(id.first) + "," + half(id.second) + ")" : half(id.first);
}

Entity World::lookup(std::string_view path) const {
    const Result<detail::Path> parsed = detail::parse_path(path);
    return parsed ? state_->handle(state_->find(*parsed)) : Entity{};
}

Entity World::child(Entity parent, std::string_view name) const {
    if (parent && !alive(parent)) return {};
    const Index found = state_->names().find(parent.index, name);
    return state_->handle(found != 0 ? found : state_->find_type_under(parent.index, name));
}

std::uint64_t World::label(Entity entity) const { return alive(entity) ? state_->labels().of(entity) : 0; }

WorldStats World::stats() const {
    const detail::Storage& storage = state_->storage();
    constexpr Index builtins = DontInherit.index - Any.index;
    WorldStats stats{.entities = storage.entities.count() - builtins,
                     .named_entities = state_->names().size() - builtins};
    stats.tables = static_cast<std::size_t>(std::ranges::count_if(storage.tables, std::identity{}));
    for (const Index relation : storage.relations()) {
        if (relation == 0) continue;
        std::size_t pairs = storage.relation(relation)->size();
        for (Index builtin = ChildOf.index; builtin <= DontInherit.index; ++builtin) {
            pairs -= state_->targets(builtin, relation).size();
        }
        stats.relations += pairs != 0 ? 1 : 0;
        stats.pairs += pairs;
    }
    return stats;
}

}  // namespace kith
