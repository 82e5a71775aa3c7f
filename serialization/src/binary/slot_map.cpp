#include "binary/slot_map.hpp"

#include <algorithm>
#include <bitset>
#include <unordered_set>

namespace kith::detail::files {
namespace {

// A few names, against which many are tested. Most of those are told apart by their length and their ends.
class NameFilter {
public:
    void insert(std::string_view name) {
        if (!name.empty() && names_.insert(name).second) outlines_.set(outline_of(name));
    }
    [[nodiscard]] bool contains(std::string_view name) const {
        return outlines_[outline_of(name)] && names_.contains(name);
    }

private:
    static constexpr std::size_t outline_count = 8192;

    static std::size_t outline_of(std::string_view name) {
        const auto byte = [](char letter) { return std::size_t{static_cast<unsigned char>(letter)}; };
        return ((name.size() * 131 + byte(name.front())) * 131 + byte(name.back())) % outline_count;
    }

    std::bitset<outline_count> outlines_;
    std::unordered_set<std::string_view> names_;
};

// Those of the slots that have been used which are not reserved.
std::size_t ordinary_slots(const EntityIndex& entities) {
    const std::size_t used = entities.first_unused() - EntityIndex::low_slots;
    return used - (used + EntityIndex::reserved_stride - 1) / EntityIndex::reserved_stride;
}

}  // namespace

// The tests that cost nothing come first, so that a merge into a large world pays nothing for that world's size.
bool is_fresh_for(const BinaryFile& binary, const State& state) {
    const Storage& storage = state.storage();
    const EntityIndex& entities = storage.entities;
    if (state.journal().is_open() || !state.labels().is_untouched() || !entities.free_slots().empty()) return false;
    if (state.names().size() != entities.count() || ordinary_slots(entities) > binary.named.size()) return false;
    for (Index slot = EntityIndex::low_slots; slot < entities.first_unused(); ++slot) {
        if (!EntityIndex::is_reserved(slot) && !entities.alive({slot, 0})) return false;
    }
    return std::ranges::none_of(storage.relations(), [&](Index id) {
        return id != 0 && storage.id(id)->pair_type() && storage.relation(id)->size() != 0;
    });
}

std::vector<Index> possible_residents(const BinaryFile& binary, const State& state, const LoadOptions& options) {
    NameFilter filter;
    state.names().each([&](Index entity, std::string_view name) {
        if (!is_builtin({entity})) filter.insert(name);
    });
    std::vector<std::string> old_names;
    for (const Rename& rename : options.renames) {
        if (const Result<Path> path = parse_path(rename.old_path); path && !path->names.empty())
            old_names.push_back(path->names.back());
    }
    for (const std::string& name : old_names) filter.insert(name);
    for (const FieldRename& rename : options.field_renames) filter.insert(rename.old_name);
    std::vector<Index> found;
    for (std::size_t i = 0; i < binary.names.size(); ++i) {
        if (filter.contains(binary.names[i])) found.push_back(binary.named[i]);
    }
    return found;
}

Index SlotMap::next_reserved_slot(Index from) const {
    while (!EntityIndex::is_reserved(from) || is_issued(from)) ++from;
    return from;
}

bool SlotMap::match(std::span<const Index> declared, const StagedFile& file, const FileEntities& planned) {
    std::size_t in_place = 0;  // the world's ordinary entities that the file has under the same handle
    Index last_reserved = 0;
    Index last = 0;
    for (std::uint32_t record = 0; record < declared.size(); ++record) {
        const Index saved = declared[record];
        Index slot = planned.of_record(record);
        if (planned.is_new(slot)) {
            const StagedRecord& staged = file.records[record];
            const FileEntities::NewEntity& made = planned.new_entities()[slot - planned.first_new()];
            if (made.name != staged.name || (!made.name.empty() && made.parent != planned.of(staged.parent)))
                return false;
            slot = saved;
            if (EntityIndex::is_reserved(saved))
                slot = last_reserved = next_reserved_slot(std::max(saved, last_reserved + 1));
        } else {
            ++matched_;
            if (!EntityIndex::is_reserved(slot) && world_.handle(slot) != binary_.handle(saved)) return false;
            in_place += EntityIndex::is_reserved(slot) ? 0 : 1;
        }
        if (slot != saved) moved_.ensure(saved) = slot;
        keeps_order_ =
            keeps_order_ && std::exchange(last, slot) < slot && (slot == saved || EntityIndex::is_reserved(saved));
    }
    return in_place == ordinary_slots(world_) && planned.new_entities().size() + matched_ == declared.size();
}

FlatArray<Index> SlotMap::of(const StoredNumbers& saved) const {
    FlatArray<Index> slots;
    Index* const first = slots.extend(saved.size());
    for (std::size_t i = 0; i < saved.size(); ++i) first[i] = saved[i];
    if (!moved_.empty()) std::ranges::transform(slots, first, [&](Index slot) { return of(slot); });
    return slots;
}

Entity SlotMap::of(Entity saved) const {
    if (!binary_.alive(saved)) return EntityIndex::is_reserved(saved.index) ? Entity{} : saved;
    return of(saved.index) == saved.index ? saved : Entity{of(saved.index), reserved_generation};
}

// The slot that an entity has moved out of is not used again.
void SlotMap::describe_slots(Image& image) const {
    FlatArray<std::uint16_t>& generations = image.generations;
    std::uint16_t* const first = generations.extend(binary_.slots.size());
    for (Index slot = 0; slot < binary_.slots.size(); ++slot) first[slot] = binary_.generation(slot);
    const auto use_up = [&](Index slot) {
        if (slot >= generations.size()) generations.resize(std::size_t{slot} + 1);
        generations[slot] = reserved_generation;
    };
    moved_.each([&](Index from, Index to) {
        use_up(from);
        use_up(to);
    });
    for (Index slot = 0; slot < world_.span(); ++slot) {
        if (EntityIndex::is_reserved(slot) && is_issued(slot)) use_up(slot);
    }
    Index* const freed = image.free_slots.extend(binary_.free_slots.size());
    for (std::size_t i = 0; i < binary_.free_slots.size(); ++i) freed[i] = binary_.free_slots[i];
    image.first_unused = binary_.first_unused;
    image.new_entities = binary_.entity_count - matched_ - (DontInherit.index - Any.index);
}

}  // namespace kith::detail::files
