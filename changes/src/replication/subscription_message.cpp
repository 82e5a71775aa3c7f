// Compares what may have changed with what a subscriber was sent, and writes the sections of its message.
#include <algorithm>

#include "kith/core/detail/sort_unique.hpp"
#include "replication/subscription.hpp"

namespace kith::detail::replication {

void Subscription::write_entities() {
    const auto is_common = [&](Entity entity) { return is_known(entity) && known_.at(entity.index).is_common; };
    SectionWriter section;
    for (const Entity entity : left_) {
        if (!is_common(entity)) section.add({entity.index});
    }
    section.flush(static_cast<std::uint64_t>(EntitySection::left), out_);
    for (const Entity entity : entered_) {
        if (!is_common(entity)) section.add({entity.index}).varint(entity.generation);
    }
    section.flush(static_cast<std::uint64_t>(EntitySection::entered), out_);
}

// A name is unique only among siblings, so it is sent only if the replica has the entity under the same parent.
std::string_view Subscription::name_to_send(const Known& known) const {
    const Index parent = state_.parent(known.handle.index);
    const bool is_in_place = parent == 0 || (channels_.find(ChildOf) && known_.contains(parent));
    return is_in_place ? state_.names().of(known.handle.index) : std::string_view{};
}

void Subscription::write_names() {
    if (!channels_.has_names) return;
    const std::optional<std::uint32_t> child_of = channels_.find(ChildOf);
    for (const Key key : suspects_) {
        if (key.channel == child_of) suspect_names_.push_back(key.entity);
    }
    std::ranges::sort(suspect_names_);
    SectionWriter section;
    for (const Index entity : suspect_names_) {
        const auto known = known_.find(entity);
        if (known == known_.end() || known->second.is_common) continue;
        const std::string_view name = name_to_send(known->second);
        if (name == known->second.name) continue;
        known->second.name = name;
        section.add({entity}).string(name);
    }
    section.flush(static_cast<std::uint64_t>(EntitySection::named), out_);
}

Result<> Subscription::write_values() {
    sort_unique(suspects_);
    for (std::size_t i = 0; i < suspects_.size(); ++i) {
        const Key key = suspects_[i];
        if (const auto known = known_.find(key.entity); known != known_.end()) KITH_TRY(compare(key, known->second));
        const bool ends_sections = i + 1 == suspects_.size() || suspects_[i + 1].channel != key.channel ||
                                   suspects_[i + 1].is_pair() != key.is_pair();
        for (std::size_t section = 0; ends_sections && section < sections_.size(); ++section)
            sections_[section].flush(section_number(key.channel, key.is_pair(), static_cast<IdSection>(section)), out_);
    }
    return {};
}

// A common entity keeps the place that each side has given it. A symmetric pair needs both its ends.
bool Subscription::should_have(Key key, const Known& known) const {
    const Entity id = channels_.all[key.channel].id;
    if (!known.is_in_view || !state_.alive(id) || (known.is_common && is_builtin(id))) return false;
    if (key.is_pair()) {
        const auto target = known_.find(key.target);
        const bool is_symmetric = (state_.traits(id.index) & bit(Symmetric)) != 0;
        if (target == known_.end() || (is_symmetric && !target->second.is_in_view)) return false;
    }
    return state_.owns({key.entity, id.index, key.target});
}

Result<> Subscription::compare(Key key, Known& known) {
    const bool is_there = should_have(key, known);
    auto sent = known.values.find(key.id());
    if (sent != known.values.end() && (!is_there || sent->second.is_cut)) {
        add_entry(IdSection::removed, key);
        forget_references(key, sent->second);
        known.values.erase(sent);
        sent = known.values.end();
    }
    if (!is_there) return {};

    const bool is_new = sent == known.values.end();
    if (is_new) sent = known.values.try_emplace(key.id()).first;
    if (is_new && key.is_pair()) references_.insert({key.target, key});
    KITH_TRY(compare_value(key, sent->second, is_new));
    const bool is_on = key.is_pair() || state_.storage().enabled(key.entity, channels_.all[key.channel].id.index);
    if (std::exchange(sent->second.is_on, is_on) != is_on) add_entry(IdSection::switched, key, is_on);
    return {};
}

Result<> Subscription::compare_value(Key key, SentValue& sent, bool is_new) {
    const Channel& channel = channels_.all[key.channel];
    const ValueParts* parts = channel.parts_for(key.target);
    if (!parts) {
        if (is_new) add_entry(IdSection::added, key);
        return {};
    }
    std::vector<Index> referred;
    const auto number_of = [&](Entity entity) {
        referred.push_back(entity.index);
        return is_known(entity) ? entity.bits() : 0;
    };
    const Attachment at{key.entity, channel.id.index, key.target};
    if (const Result<> made = parts->make_image(state_.value(at), number_of, image_); !made) {
        return Error{made.error().code, "cannot send " + state_.quoted(at.first, at.second) + " of " +
                                            state_.quoted(at.entity) + ": " + made.error().message};
    }
    if (referred != sent.referred) {
        forget_references(key, sent);
        sent.referred = std::move(referred);
        for (const Index entity : sent.referred) references_.insert({entity, key});
        if (key.is_pair()) references_.insert({key.target, key});
    }
    const std::string_view image = image_.view();
    if (is_new) {
        parts->write_difference({}, image, true, add_entry(IdSection::added, key));
    } else if (image != sent.image) {
        const bool whole = parts->differ_throughout(sent.image, image);
        parts->write_difference(sent.image, image, whole, add_entry(IdSection::changed, key, whole));
    }
    sent.image = image;
    return {};
}

void Subscription::forget_references(Key key, const SentValue& sent) {
    for (const Index entity : sent.referred) references_.erase({entity, key});
    if (key.is_pair()) references_.erase({key.target, key});
}

ByteWriter& Subscription::add_entry(IdSection section, Key key, bool flag) {
    return sections_[static_cast<std::size_t>(section)].add({key.entity, key.target, flag});
}

}  // namespace kith::detail::replication
