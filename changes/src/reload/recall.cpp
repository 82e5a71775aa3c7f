#include "reload/recall.hpp"

#include "kith/serialization/detail/bytes.hpp"

namespace kith::detail::changes {
namespace {

// Keys are odd, and the root's is 0. Other even numbers start the keys that do not come from a name.
enum class KeySeed : std::uint8_t { id = 2, handle = 4, nameless = 6 };

std::uint64_t key_under(std::uint64_t parent_key, std::string_view name) { return xxhash(name, parent_key) | 1U; }

std::uint64_t key_from(KeySeed seed, std::uint64_t number) {
    std::array<char, sizeof number> bytes{};
    store_fixed(bytes.data(), number);
    return key_under(static_cast<std::uint64_t>(seed), {bytes.data(), bytes.size()});
}

}  // namespace

Recall::Recall(files::LoadPlan& plan, const Digest& earlier, const OtherFiles& others, const Findings& findings)
    : plan_{plan}, state_{plan.state}, earlier_{earlier}, others_{others}, findings_{findings} {
    plan.entities.earlier = this;
}

std::uint64_t Recall::key_of(Index entity) {
    if (entity == 0) return 0;
    if (!plan_.entities.is_new(entity)) {
        const Naming naming = namings_.get(entity);
        return naming ? naming.key : key_from(KeySeed::handle, state_.handle(entity).bits());
    }
    // A new entity's parent comes before it, so its key is there by then.
    const Index first_new = plan_.entities.first_new();
    while (first_new + new_keys_.size() <= entity)
        new_keys_.push_back(key_of_new(first_new + static_cast<Index>(new_keys_.size())));
    return new_keys_[entity - first_new];
}

std::uint64_t Recall::key_of_new(Index entity) {
    const files::FileEntities::NewEntity& made = plan_.entities.new_entities()[entity - plan_.entities.first_new()];
    if (!made.name.empty()) return key_under(key_of(made.parent), made.name);
    if (made.record == files::none) return key_from(KeySeed::nameless, entity - plan_.entities.first_new());
    return key_from(KeySeed::id, plan_.file.records[made.record].id.value_or(0));
}

NodeNumber Recall::earlier_node(Index entity) {
    if (earlier_.nodes.empty()) return no_node;
    const NodeNumber same = plan_.entities.is_new(entity) ? no_node : earlier_.node_of(state_.handle(entity));
    if (same != no_node) return same;
    const NodeNumber namesake = earlier_.node_with_key(key_of(entity));
    return namesake != no_node && !is_present(state_, earlier_.nodes[namesake].handle) ? namesake : no_node;
}

Index Recall::remembered(std::uint64_t key) const {
    const NodeNumber node = earlier_.node_with_key(key);
    return node != no_node && is_present(state_, earlier_.nodes[node].handle) ? earlier_.nodes[node].handle.index : 0;
}

Index Recall::note(Index entity, Naming naming) {
    if (entity != 0 && !namings_.get(entity)) namings_.ensure(entity) = naming;
    return entity;
}

Index Recall::child(Index parent_index, std::string_view name) {
    const std::uint64_t key = key_under(key_of(parent_index), name);
    Index found = remembered(key);
    if (found == 0 && !plan_.entities.is_new(parent_index)) found = state_.names().find(parent_index, name);
    return note(found, {key, parent_index});
}

Index Recall::unnamed(std::uint64_t id) {
    const std::uint64_t key = key_from(KeySeed::id, id);
    if (const auto copy = findings_.copies.find(id); copy != findings_.copies.end())
        return note(copy->second, {key, 0});
    const Index found =
        takes_ids_as_labels ? state_.labels().find(state_.storage().entities, id).index : remembered(key);
    return note(found, {key, 0});
}

Index Recall::parent(Index entity) const {
    const Naming naming = namings_.get(entity);
    return naming ? naming.parent : state_.parent(entity);
}

bool Recall::was_deleted(Index entity) {
    const NodeNumber node = earlier_node(entity);
    return node != no_node && earlier_.nodes[node].handle;
}

// A tag that a file made may become a component, though it is in use.
bool Recall::redefines(Index entity) const {
    if (plan_.entities.is_new(entity)) return false;
    if (findings_.redefined.contains(entity)) return true;
    const NodeNumber node = earlier_.node_of(state_.handle(entity));
    if (node == no_node || !earlier_.nodes[node].is_made) return false;
    return !state_.storage().type(entity) && !state_.registration(state_.handle(entity));
}

bool Recall::gave(Attachment trait) const {
    const Entity entity = state_.handle(trait.entity);
    const Id id = state_.handle(trait.first, trait.second);
    const FileFact* fact = earlier_.fact(entity, id);
    if (!fact || fact->was_there) return false;
    return plan_.find(trait.entity, trait.first, trait.second) || !others_.list(entity, id);
}

}  // namespace kith::detail::changes
