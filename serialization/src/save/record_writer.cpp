// Writes the ids and values of one entity, sorted by their text so that no history shows.
#include "save/record_writer.hpp"

#include <algorithm>
#include <tuple>

#include "json/value_writer.hpp"

namespace kith::detail::files {

Result<> RecordWriter::write(Index entity, bool outline) {
    if (const Index parent = state_.parent(entity)) {
        out_.key("parent");
        out_.string(reference_(parent, Need::essential));
    }
    if (const Type* type = state_.storage().type(entity)) define(*type);
    collect(entity, outline);
    const auto under = [&](Owned::Key key) {
        return std::span{std::ranges::equal_range(owned_, key, {}, &Owned::key)};
    };
    if (const auto tags = under(Owned::Key::tags); !tags.empty()) {
        out_.key("tags");
        out_.open('[');
        for (const Owned& tag : tags) out_.string(tag.first_text);
        out_.close(']');
    }
    write_pairs(under(Owned::Key::pairs));
    Result<> values = write_components(entity, under(Owned::Key::components));
    write_off(entity);
    if (!outline && state_.storage().table_of(entity).find(Ordered.index)) write_orders(entity);
    return values;
}

void RecordWriter::collect(Index entity, bool outline) {
    owned_.clear();
    state_.storage().each_id(entity, [&](Index first, Index second) {
        if (first == ChildOf.index && second != 0) return;
        if (outline && !((is_trait(first) || first == Prefab.index) && (second == 0 || is_builtin({second})))) return;
        if (purpose_ == Purpose::file && (state_.traits(first) & bit(Transient)) != 0) return;
        // Asked for even if the pair is left out: a part of a world may take in its target later, for another reason.
        const std::string_view name = reference_(first, Need::essential);
        const std::string_view target = second == 0 ? std::string_view{} : reference_(second, Need::wanted);
        if (second != 0 && target.empty()) return;
        const Owned::Key key = state_.storage().type(first, second) ? Owned::Key::components
                               : second != 0                        ? Owned::Key::pairs
                                                                    : Owned::Key::tags;
        owned_.push_back({key, name, target, first, second});
    });
    std::ranges::sort(owned_, {}, [](const Owned& id) { return std::tie(id.key, id.first_text, id.second_text); });
}

void RecordWriter::write_pairs(std::span<const Owned> pairs) {
    if (pairs.empty()) return;
    out_.key("pairs");
    out_.open('{');
    for (auto pair = pairs.begin(); pair != pairs.end();) {
        out_.key(pair->first_text);
        out_.open('[');
        for (const Index relation = pair->first; pair != pairs.end() && pair->first == relation; ++pair) {
            out_.string(pair->second_text);
        }
        out_.close(']');
    }
    out_.close('}');
}

Result<> RecordWriter::write_components(Index entity, std::span<const Owned> components) {
    if (components.empty()) return {};
    const auto field_reference = [&](Entity held) {
        return state_.alive(held) ? reference_(held.index, Need::wanted) : std::string_view{};
    };
    Result<> result;
    out_.key("components");
    out_.open('{');
    for (const Owned& id : components) {
        if (id.second != 0) pair_text_.assign("(").append(id.first_text).append(",").append(id.second_text).append(")");
        const std::string_view key = id.second != 0 ? pair_text_ : id.first_text;
        const Type& type = *state_.storage().type(id.first);
        ValueWriter writer{out_, field_reference};
        out_.key(key);
        writer.write(type, state_.storage().value(entity, id.first, id.second));
        if (!result) continue;
        if (const std::string fault = layout_fault(type); !fault.empty()) {
            result = Error{ErrorCode::type_mismatch, std::string{key} + fault};
        } else if (writer.fault()) {
            result = Error{writer.fault()->code, std::string{key} + writer.fault()->message};
        }
    }
    out_.close('}');
    return result;
}

void RecordWriter::write_off(Index entity) {
    bool any = false;
    for (const Owned& id : owned_) {
        if (id.second != 0 || (state_.traits(id.first) & bit(CanToggle)) == 0) continue;
        if (state_.storage().enabled(entity, id.first)) continue;
        if (!std::exchange(any, true)) {
            out_.key("off");
            out_.open('[');
        }
        out_.string(id.first_text);
    }
    if (any) out_.close(']');
}

void RecordWriter::write_orders(Index entity) {
    std::vector<std::pair<std::string_view, std::vector<std::string_view>>> orders;
    state_.storage().each_relation(entity, [&](const IdRecord& relation) {
        if (purpose_ == Purpose::file && (relation.traits & bit(Transient)) != 0) return;
        std::vector<std::string_view> sources;
        for (const Index source : relation.relation->sources(entity)) {
            sources.push_back(reference_(source, Need::incidental));
        }
        std::erase(sources, std::string_view{});
        if (!sources.empty()) orders.emplace_back(reference_(relation.id, Need::essential), std::move(sources));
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

}  // namespace kith::detail::files
