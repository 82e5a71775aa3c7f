// A load in the making. Each step fills in its part and may refuse; only `commit` touches the world, and refuses
// nothing but an instance that cannot be filled in.
#pragma once

#include <memory_resource>
#include <span>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "kith/core/detail/type_registry.hpp"
#include "kith/relations/detail/rulebook.hpp"
#include "load/file_entities.hpp"

namespace kith::detail::files {

/// For `PlannedAddition::saved_value`: the component takes its default only if no prefab gives it a value.
inline constexpr std::uint32_t value_of_prefab = none - 1;

/// An id that the load gives to an entity.
struct PlannedAddition {
    Index source;
    Index first;
    Index second;
    std::uint32_t record;  // for errors
    std::uint32_t offset;
    std::uint32_t saved_value = none;  // its number in `SavedValues`
    void* value = nullptr;             // once that has been read

    [[nodiscard]] Attachment attachment() const { return {source, first, second}; }
};

/// Holds values that have been read, until they move into the world.
class ValueArena {
public:
    ValueArena() = default;
    ValueArena(const ValueArena&) = delete;
    ValueArena& operator=(const ValueArena&) = delete;
    ~ValueArena() {
        for (const auto& [type, value] : to_destroy_) type->destroy(value);
    }

    /// A default value.
    void* make(const Type& type) {
        void* value = memory_.allocate(type.size(), type.alignment());
        // Room comes first, so that a value which has been made is sure to be listed.
        if (to_destroy_.size() == to_destroy_.capacity()) to_destroy_.reserve(2 * to_destroy_.size() + 1);
        type.construct(value);
        if (!type.trivial()) to_destroy_.emplace_back(&type, value);
        return value;
    }

private:
    std::pmr::monotonic_buffer_resource memory_;
    std::vector<std::pair<const Type*, void*>> to_destroy_;
};

class LoadPlan {
public:
    LoadPlan(StagedFile& staged, State& world_state, const LoadOptions& load_options)
        : file{staged}, state{world_state}, options{load_options}, entities{staged, world_state} {}

    /// The type of an id's values after the load, or null.
    [[nodiscard]] const Type* type(Index first, Index second = 0) const;
    /// An id's traits after the load.
    [[nodiscard]] Traits traits(Index index) const;
    /// What the load gives an entity, sorted by id.
    [[nodiscard]] std::span<const PlannedAddition> additions_to(Index source) const;
    /// Those that start with one entity.
    [[nodiscard]] std::span<const PlannedAddition> additions_to(Index source, Index first) const;
    /// The addition of an id, or null.
    [[nodiscard]] const PlannedAddition* find(Index source, Index first, Index second) const;
    /// Whether an entity has an id before the load.
    [[nodiscard]] bool had(Index source, Index first, Index second) const;
    /// Whether a pair that the world has gives way to another, as its relation is exclusive.
    [[nodiscard]] bool is_replaced(Index source, Index relation, Index target) const;
    [[nodiscard]] Error error(const PlannedAddition& addition, ErrorCode code, std::string message) const {
        return file.error(addition.record, addition.offset, code, std::move(message));
    }
    /// An error at the start of a record.
    [[nodiscard]] Error error(std::uint32_t record, ErrorCode code, std::string message) const {
        return file.error(record, file.records[record].offset, code, std::move(message));
    }

    StagedFile& file;
    State& state;
    const LoadOptions& options;
    FileEntities entities;

    TypeRegistry new_types;
    TypeRegistry saved_types;  // the file's own layouts of the types that the world has
    std::vector<std::pair<Index, Type*>> defined;
    FlatMap<Index, Type*> defined_by_entity;  // null for one that a reload makes a tag
    TypeChanges changes;
    std::unordered_set<Index> became_tags;  // components of the file that are empty C++ types here

    std::vector<PlannedAddition> additions;     // each source's are together
    std::vector<std::uint32_t> first_addition;  // of each new entity, or none
    FlatMap<Index, std::uint32_t> first_addition_of_existing;
    FlatMap<Index, Traits> new_traits;
    std::vector<std::pair<const Type*, void*>> values_with_stand_ins;  // which `commit` exchanges for real entities
    ValueArena values;                                                 // after the types, which it needs
};

/// The first steps of every load: checks the version, finds the entity of each record and reference, and plans types.
Result<> recognise_entities(LoadPlan& plan);
/// Defines the types that the world lacks, and notes how the others have changed.
Result<> plan_types(LoadPlan& plan);
/// Lists each id once, with parents and the other ends of symmetric pairs, and works out traits.
Result<> plan_additions(LoadPlan& plan);
/// Reads and migrates the values.
Result<> plan_values(LoadPlan& plan);
/// Refuses a plan that would leave a trait broken.
Result<> check_plan(const LoadPlan& plan);
/// Two of its checks: that an order lists sources, and that what is off can be.
Result<> check_order(const LoadPlan& plan, const StagedOrder& order);
Result<> check_off(const LoadPlan& plan, const StagedOff& off);
/// Edits the world. It needs `all_or_nothing`, and the caller then calls `State::finish`.
Result<LoadReport> commit(LoadPlan& plan);
/// Carries out one "order". `in_world` gives the entity for an index of the plan, or 0 if it has none.
void put_in_order(const LoadPlan& plan, const StagedOrder& order, FunctionRef<Index(Index planned)> in_world);
/// Sets the version that the world's next save writes.
void adopt_data_version(const LoadPlan& plan);

/// Whether the user's migration is to see the file's values.
[[nodiscard]] bool migrates(const LoadPlan& plan);
/// The memory that the values of a file of this size may take.
[[nodiscard]] std::size_t most_value_bytes(std::size_t file_size, const LoadOptions& options);
/// Migrates and reads one value of the id `first` into a live one, and notes the fields that are dropped.
Result<> read_value(LoadPlan& plan, ValueContext& context, SavedValues& saved_values, std::uint32_t saved, Index first,
                    const Type& type, void* value);

}  // namespace kith::detail::files
