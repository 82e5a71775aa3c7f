// Writes the ids and values of one entity, sorted by their text so that no history shows.
#include "save/record_writer.hpp"

#include <algorithm>

#include "messages.hpp"
#include "save/layout_writer.hpp"

namespace kith::detail::files {
namespace {

// Visits the entity's parent, its traits and `Prefab`, less any pair whose target would have to be saved too. It does
// not look at other ids, of which a hub has many.
template <class Visit>
void each_id_of_outline(const ContentsView& world, Index entity, Visit visit) {
    if (const Index parent = world.parent(entity)) visit(ChildOf.index, parent);
    for (Index first = 1; is_builtin({first}); ++first) {
        if (!is_trait(first) && first != Prefab.index) continue;
        if (world.storage().has(entity, first)) visit(first, Index{0});
        for (const Link& link : world.targets(entity, first)) {
            if (is_builtin({link.entity})) visit(first, link.entity);
        }
    }
}

}  // namespace

Result<> RecordWriter::write(Index entity, Extent extent, const InstanceRecord* instance) {
    if (const Index parent = list_ids(entity, extent, instance)) {
        out_.key("parent");
        out_.string(path_of_(parent, Mention::required));
    }
    if (instance) write_instance_keys(*instance);
    if (const Type* type = world_.storage().type(entity)) write_definition(*type);
    const ListedId* next = ids_.begin();
    const auto take = [&](Section section) {
        const ListedId* first = next;
        while (next != ids_.end() && next->section == section) ++next;
        return std::span{first, next};
    };
    const std::span<const ListedId> tags = take(Section::tags);
    write_tags(tags);
    write_pairs(take(Section::pairs));
    Result<> values = write_components(entity, take(Section::components));
    write_off(entity);
    const bool has_order =
        instance ? !instance->is_order_given : std::ranges::find(tags, Ordered.index, &ListedId::first) != tags.end();
    if (has_order && extent == Extent::whole) write_orders(entity);
    return values;
}

KITH_INLINE RecordWriter::IdFacts& RecordWriter::facts_of(Index first) {
    if (IdFacts* facts = facts_.find(first)) return *facts;
    const Traits traits = world_.traits(first);
    return facts_.ensure(first) = {.type = world_.storage().type(first),
                                   .pair_type = world_.storage().type(first, Any.index),
                                   .known = true,
                                   .left_out = purpose_ == Purpose::file && (traits & bit(Transient)) != 0,
                                   .can_toggle = (traits & bit(CanToggle)) != 0};
}

// Fills `ids_`, in the order of the file. Returns the entity's parent, whose pair is not among them.
Index RecordWriter::list_ids(Index entity, Extent extent, const InstanceRecord* instance) {
    Index parent = 0;
    ids_.clear();
    const auto list = [&](Index first, Index second) {
        if (first == ChildOf.index && second != 0) {
            parent = second;
            return;
        }
        if (KITH_UNLIKELY(instance != nullptr) && std::ranges::binary_search(instance->given, std::pair{first, second}))
            return;
        IdFacts& facts = facts_of(first);
        if (facts.left_out) return;
        // A partial save asks for the relation even if the pair is left out, as it may take in the target later.
        if (facts.path.empty()) facts.path = path_of_(first, Mention::required);
        const std::string_view target = second == 0 ? std::string_view{} : path_of_(second, Mention::optional);
        if (second != 0 && target.empty()) return;
        const Type* type = second == 0 ? facts.type : facts.pair_type;
        const Section without_data = second == 0 ? Section::tags : Section::pairs;
        ids_.push_back({facts.path, target, type, first, second, type ? Section::components : without_data,
                        facts.can_toggle && second == 0, facts.layout_checked});
    };
    if (extent == Extent::whole) {
        world_.storage().each_id(entity, list);
    } else {
        each_id_of_outline(world_, entity, list);
    }
    const auto before = [](const ListedId& a, const ListedId& b) {
        if (a.section != b.section) return a.section < b.section;
        return a.first != b.first ? a.first_path < b.first_path : a.second_path < b.second_path;
    };
    if (!std::ranges::is_sorted(ids_, before)) std::ranges::sort(ids_, before);
    return parent;
}

void RecordWriter::write_instance_keys(const InstanceRecord& instance) {
    const auto label_of = [&](Index part) { return world_.labels().of(world_.handle(part)); };
    if (instance.base != 0) {
        out_.key("instance");
        out_.string(path_of_(instance.base, Mention::prefab));
    }
    if (instance.unnamed_original != 0) {
        out_.key("part");
        out_.number(label_of(instance.unnamed_original));
    }
    if (!instance.without.empty()) {
        std::vector<std::string> ids;
        ids.reserve(instance.without.size());
        for (const auto& [first, second] : instance.without) {
            std::string& id = ids.emplace_back(path_of_(first, Mention::required));
            if (second != 0) id.insert(0, 1, '(').append(",").append(path_of_(second, Mention::optional)).append(")");
        }
        std::ranges::sort(ids);
        out_.key("without");
        out_.open('[');
        for (const std::string& id : ids) out_.string(id);
        out_.close(']');
    }
    if (instance.without_parts.empty()) return;
    std::vector<Index> parts = instance.without_parts;
    std::ranges::sort(parts, {}, [&](Index part) { return std::pair{world_.names().of(part), label_of(part)}; });
    out_.key("without_parts");
    out_.open('[');
    for (const Index part : parts) {
        if (world_.names().has(part)) {
            out_.string(world_.names().of(part));
        } else {
            out_.number(label_of(part));
        }
    }
    out_.close(']');
}

void RecordWriter::write_tags(std::span<const ListedId> tags) {
    if (tags.empty()) return;
    out_.key("tags");
    out_.open('[');
    for (const ListedId& tag : tags) out_.string(tag.first_path);
    out_.close(']');
}

void RecordWriter::write_pairs(std::span<const ListedId> pairs) {
    if (pairs.empty()) return;
    out_.key("pairs");
    out_.open('{');
    for (auto pair = pairs.begin(); pair != pairs.end();) {
        out_.key(pair->first_path);
        out_.open('[');
        for (const Index relation = pair->first; pair != pairs.end() && pair->first == relation; ++pair) {
            out_.string(pair->second_path);
        }
        out_.close(']');
    }
    out_.close('}');
}

Result<> RecordWriter::write_components(Index entity, std::span<const ListedId> components) {
    if (components.empty()) return {};
    Result<> first_fault;
    out_.key("components");
    out_.open('{');
    for (const ListedId& id : components) {
        if (id.second != 0) pair_key_.assign("(").append(id.first_path).append(",").append(id.second_path).append(")");
        const std::string_view key = id.second != 0 ? std::string_view{pair_key_} : id.first_path;
        out_.key(key);
        values_.write(*id.type, world_.storage().value(entity, id.first, id.second));
        if (Result<> checked = check_value(id, key); !checked && first_fault) first_fault = std::move(checked);
    }
    out_.close('}');
    return first_fault;
}

// Says why the value that was just written would not read back.
KITH_INLINE Result<> RecordWriter::check_value(const ListedId& id, std::string_view key) {
    const Result<> written = values_.take_fault();
    if (!id.layout_checked) {
        const std::string& fault = layout_faults_.of(*id.type);
        if (!fault.empty()) return Error{ErrorCode::type_mismatch, std::string{key} + fault};
        facts_of(id.first).layout_checked = true;
    }
    if (!written) return prefixed(key, written.error());
    return {};
}

void RecordWriter::write_off(Index entity) {
    bool any = false;
    for (const ListedId& id : ids_) {
        if (!id.can_toggle || world_.storage().enabled(entity, id.first)) continue;
        if (!any) {
            out_.key("off");
            out_.open('[');
        }
        any = true;
        out_.string(id.first_path);
    }
    if (any) out_.close(']');
}

void RecordWriter::write_orders(Index entity) {
    std::vector<std::pair<std::string_view, std::vector<std::string_view>>> orders;
    world_.storage().each_relation(entity, [&](const IdRecord& relation) {
        if (purpose_ == Purpose::file && (relation.traits & bit(Transient)) != 0) return;
        std::vector<std::string_view> sources;
        for (const Index source : relation.relation->sources(entity)) {
            sources.push_back(path_of_(source, Mention::in_order));
        }
        std::erase(sources, std::string_view{});
        if (!sources.empty()) orders.emplace_back(path_of_(relation.id, Mention::required), std::move(sources));
    });
    if (orders.empty()) return;
    std::ranges::sort(orders);
    out_.key("order");
    out_.open('{');
    for (const auto& [relation, sources] : orders) {
        out_.key(relation);
        out_.open('[');
        for (const std::string_view source : sources) out_.string(source);
        out_.close(']');
    }
    out_.close('}');
}

bool RecordWriter::write_definition(const Type& type) {
    if (!layout_faults_.of(type).empty()) return false;
    write_layout(out_, type,
                 [&](const Type& named) { return std::string{path_of_(named.entity().index, Mention::required)}; });
    const Type& stored = type.kind() == TypeKind::codec ? *type.element() : type;
    if (stored.is_enum() && type.entity()) write_childless(type.entity().index, stored);
    return true;
}

// A load makes a child for each constant, so those whose child has been deleted or moved are listed.
void RecordWriter::write_childless(Index entity, const Type& enumeration) {
    bool any = false;
    for (const Constant& constant : enumeration.constants()) {
        if (world_.names().find(entity, constant.name) != 0) continue;
        if (!any) {
            out_.key("childless");
            out_.open('[');
        }
        any = true;
        out_.string(constant.name);
    }
    if (any) out_.close(']');
}

}  // namespace kith::detail::files
