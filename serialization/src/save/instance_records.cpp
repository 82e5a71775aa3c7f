#include "save/instance_records.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <optional>

#include "json/value_writer.hpp"
#include "kith/relations/detail/blueprint.hpp"
#include "kith/relations/detail/instancing.hpp"

namespace kith::detail::files {
namespace {

using prefabs::Blueprint;
using prefabs::Gift;

class InstanceDescriber {
public:
    InstanceDescriber(const ContentsView& world, const SaveScope& scope)
        : world_{world}, scope_{scope}, portraits_{world} {}

    // Adds the records of an entity and its parts, if it is an instance that they can describe.
    void describe(Index entity) {
        const auto bases = world_.targets(entity, IsA.index);
        if (bases.size() != 1 || records.contains(entity) || !scope_.is_whole(entity)) return;
        const Entity base = world_.handle(bases[0].entity);
        if (!world_.storage().has(base.index, Prefab.index) || !scope_.can_mention(base.index)) return;
        blueprint_ = &blueprints_.try_emplace(base, portraits_, std::span{&base, 1}).first->second;
        blueprint_->find_copies(world_, entity, copies_);

        std::vector<InstanceRecord> described(copies_.size());
        described[0].base = base.index;
        described[0].given.emplace_back(IsA.index, base.index);
        for (std::size_t part = 0; part < copies_.size(); ++part) {
            const prefabs::Part& original = blueprint_->parts()[part];
            if (copies_[part]) {
                if (!describe_part(part, described[part])) return;
            } else if (copies_[original.parent]) {
                described[original.parent].without_parts.push_back(original.original->entity.index);
                described[original.parent].says_nothing = false;
            }
        }
        for (std::size_t part = 0; part < copies_.size(); ++part) {
            if (copies_[part]) records.emplace(copies_[part].index, std::move(described[part]));
        }
        instances.push_back(entity);
    }

    InstanceRecords records;
    std::vector<Index> instances;

private:
    [[nodiscard]] bool is_transient(Index first) const { return (world_.traits(first) & bit(Transient)) != 0; }

    // Says whether a record can describe it.
    bool describe_part(std::size_t part, InstanceRecord& record) {
        const Index entity = copies_[part].index;
        const prefabs::Portrait& original = *blueprint_->parts()[part].original;
        if (!scope_.is_whole(entity)) return false;
        if (part != 0 && original.name.empty()) record.unnamed_original = original.entity.index;
        if (part != 0 && world_.storage().has(copies_[0].index, Prefab.index)) {
            auto& listed_in = world_.storage().has(entity, Prefab.index) ? record.given : record.without;
            listed_in.emplace_back(Prefab.index, 0);
        }
        for (const Gift& gift : blueprint_->parts()[part].gifts) {
            if (!describe_gift(entity, gift, gift.holder == &original, record)) return false;
        }
        std::ranges::sort(record.given);
        record.is_order_given = is_order_given(entity, original);

        std::size_t saved_ids = 0;
        world_.storage().each_id(entity, [&](Index first, Index) {
            if (first != ChildOf.index && !is_transient(first)) ++saved_ids;
        });
        record.says_nothing = part != 0 && !original.name.empty() && saved_ids == record.given.size() &&
                              record.without.empty() && record.is_order_given && !world_.storage().type(entity);
        return true;
    }

    // A gift of a farther base is never left unsaid: which of several bases gives it depends on an order that no file
    // keeps.
    bool describe_gift(Index entity, const Gift& gift, bool is_of_nearest_base, InstanceRecord& record) {
        const Id id = gift.id_in(copies_);
        const Index first = id.first.index;
        const Index second = id.second.index;
        if (!id || gift.is_inherited || is_transient(first)) return true;
        if (!is_of_nearest_base && second != 0 && gift.target == prefabs::no_part && has_namesake(gift)) return false;
        if (world_.storage().has(entity, first, second)) {
            if (is_of_nearest_base && is_copied_for_sure(id) && is_as_given(entity, id, gift))
                record.given.emplace_back(first, second);
            return true;
        }
        const Traits traits = gift.owned->traits;
        if (second != 0 && (traits & bit(Exclusive)) != 0 && !world_.targets(entity, first).empty()) return true;
        // Until a load took a symmetric pair off again, its other end could be copied.
        if (second != 0 && ((traits & bit(Symmetric)) != 0 || !scope_.can_mention(second))) return false;
        record.without.emplace_back(first, second);
        return true;
    }

    // Whether the instance has a child of its own at the path that a farther base's pair points at. A load would
    // redirect the pair to that.
    [[nodiscard]] bool has_namesake(const Gift& gift) const {
        std::vector<std::string_view> names;
        Index above = gift.owned->id.second.index;
        for (; above != 0 && above != gift.holder->entity.index; above = world_.parent(above))
            names.push_back(world_.names().of(above));
        Index namesake = above == 0 ? 0 : copies_[0].index;
        for (; namesake != 0 && !names.empty(); names.pop_back())
            namesake = world_.names().find(namesake, names.back());
        return namesake != 0;
    }

    // Some traits can keep a pair from being copied, and an "order" lists only sources whose pairs the file has.
    [[nodiscard]] bool is_copied_for_sure(Id id) const {
        if (!id.is_pair()) return true;
        const bool is_ruled =
            id.first != IsA && (world_.traits(id.first.index) & (no_cycles | bit(Symmetric, OneOf))) != 0;
        return !is_ruled && !world_.storage().has(id.second.index, Ordered.index);
    }

    // Values are compared as a file would have them, as a type's own `==` may overlook what a file does not.
    bool is_as_given(Index entity, Id id, const Gift& gift) {
        const prefabs::OwnedId& owned = *gift.owned;
        if (!id.is_pair() && world_.storage().enabled(entity, id.first.index) != owned.is_on) return false;
        if (!owned.type) return true;
        if (!owned.value()) return false;
        const void* value = world_.storage().value(entity, id.first.index, id.second.index);
        if (owned.type->trivial() && !owned.has_entities && std::memcmp(value, owned.value(), owned.type->size()) == 0)
            return true;
        const std::optional<std::string> own = text_of(*owned.type, value);
        return own && own == text_of(*owned.type, blueprint_->value_in(world_, gift, copies_).get());
    }

    // Nothing if the value cannot be saved.
    std::optional<std::string> text_of(const Type& type, const void* value) {
        std::string number;
        const auto number_of = [&](Entity entity) -> std::string_view {
            return number = world_.alive(entity) ? std::to_string(entity.index) : "";
        };
        scratch_.clear();
        ValueWriter writer{scratch_, number_of};
        writer.write(type, value);
        return writer.take_fault() ? std::optional{scratch_.take_text()} : std::nullopt;
    }

    [[nodiscard]] bool is_order_given(Index entity, const prefabs::Portrait& original) const {
        if (!world_.storage().has(entity, Ordered.index)) return true;
        bool is_given = true;
        world_.storage().each_relation(entity, [&](const IdRecord& record) {
            const Linked sources = record.relation->sources(entity);
            if (sources.empty() || is_transient(record.id)) return;
            const auto order =
                std::ranges::find(original.orders, world_.handle(record.id), &prefabs::SourceOrder::relation);
            std::vector<Index> given;
            for (const Entity source : order == original.orders.end() ? std::span<const Entity>{} : order->sources) {
                const std::size_t part = blueprint_->part_of(source);
                if (part != prefabs::no_part && copies_[part]) given.push_back(copies_[part].index);
            }
            is_given = is_given && std::ranges::equal(given, sources);
        });
        return is_given;
    }

    ContentsView world_;
    const SaveScope& scope_;
    prefabs::Portraits portraits_;
    std::map<Entity, Blueprint> blueprints_;
    JsonWriter scratch_;

    // Of the instance that is being described.
    const Blueprint* blueprint_ = nullptr;
    prefabs::Copies copies_;
};

}  // namespace

InstanceRecords instance_records(const ContentsView& world, std::span<const Index> entities, const SaveScope& scope) {
    InstanceDescriber describer{world, scope};
    for (const Index entity : entities) describer.describe(entity);
    const auto awaits = [&](Index entity, Index base) {
        const auto record = describer.records.find(entity);
        return record != describer.records.end() && record->second.base == base;
    };
    // Moving entities about can leave an instance inside its own prefab, which no load would make.
    if (prefabs::fill_order(world, describer.instances, {}, awaits).has_cycle) return {};
    return std::move(describer.records);
}

}  // namespace kith::detail::files
