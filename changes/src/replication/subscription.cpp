// Keeps track of who is in a subscriber's view, and of which values may differ from what it was sent.
#include "replication/subscription.hpp"

#include <algorithm>

namespace kith::detail::replication {

Subscription::Subscription(State& state, const Channels& channels, QueryBase view)
    : state_{state}, channels_{channels}, watch_{std::move(view)} {
    for (const Channel& channel : channels.all) value_cursors_.push_back(state.follow_values(channel.id));
}

// Until it has succeeded, what it remembers may be ahead of what the subscriber has.
Result<std::string> Subscription::next() {
    KITH_TRY(watch_.query().check_parameters());
    const bool is_full = std::exchange(needs_full_state_, true) || !shared_are_as_sent();
    suspects_.clear();
    suspect_names_.clear();
    sections_ = {};
    out_.clear();
    out_.u8(static_cast<std::uint8_t>(is_full ? MessageKind::full : MessageKind::delta));
    out_.varint(sequence_ + 1);

    if (is_full) start_full_state();
    poll_view();
    for (const Entity entity : left_) leave(entity);
    suspect_what_was_touched();
    for (const Entity entity : entered_) enter(entity);
    write_entities();
    write_names();
    KITH_TRY(write_values());

    const std::uint64_t checksum = xxhash(out_.view(), is_full ? 0 : checksum_);
    out_.u64(checksum);
    std::string message{out_.view()};
    checksum_ = checksum;
    ++sequence_;
    needs_full_state_ = false;
    return message;
}

bool Subscription::shared_are_as_sent() const {
    return std::ranges::all_of(channels_.common,
                               [&](Entity entity) { return state_.alive(entity) == is_known(entity); });
}

void Subscription::start_full_state() {
    watch_.restart();
    sightings_.clear();
    known_.clear();
    references_.clear();
    out_.varint(channels_.all.size());
    for (const Channel& channel : channels_.all) out_.u32(channel.fingerprint);
    out_.u32(channels_.shared_fingerprint);
    for (const Entity entity : channels_.common) {
        out_.varint(state_.alive(entity) ? entity.bits() : 0);
        if (state_.alive(entity)) known_.emplace(entity.index, Known{.handle = entity, .is_common = true});
    }
}

// Rows that entered count first, so that an entity which only changed its row never drops to 0.
void Subscription::poll_view() {
    entered_.clear();
    left_.clear();
    const WatchChanges changes = watch_.poll();
    const auto each_entity = [](std::span<const WatchRow> rows, auto visit) {
        for (const WatchRow& row : rows) {
            for (std::size_t i = 0; i < row.size(); ++i) {
                if (const Entity entity = row.cell(i).entity; entity && !is_builtin(entity)) visit(entity);
            }
        }
    };
    each_entity(changes.entered, [&](Entity entity) {
        if (sightings_[entity]++ == 0) entered_.push_back(entity);
    });
    each_entity(changes.left, [&](Entity entity) {
        const auto sighting = sightings_.find(entity);
        if (--sighting->second != 0) return;
        sightings_.erase(sighting);
        left_.push_back(entity);
    });
    std::ranges::sort(entered_);
    std::ranges::sort(left_);
}

void Subscription::leave(Entity entity) {
    Known& known = known_.at(entity.index);
    known.is_in_view = false;
    for (const auto& [id, sent] : known.values) {
        if (known.is_common) {
            suspects_.push_back(Key::of(entity.index, id));
        } else {
            forget_references(Key::of(entity.index, id), sent);
        }
    }
    suspect_referrers(entity.index, !known.is_common);
    if (!known.is_common) known_.erase(entity.index);
}

void Subscription::enter(Entity entity) {
    Known& known = known_[entity.index];
    known.handle = entity;
    known.is_in_view = true;
    for (std::uint32_t channel = 0; channel < channels_.all.size(); ++channel) suspect_all_of(known, channel);
    suspect_names_.push_back(entity.index);
    suspect_referrers(entity.index, false);
    for (std::uint32_t channel = 0; channel < channels_.all.size(); ++channel) {
        const Entity relation = channels_.all[channel].id;
        if (!state_.alive(relation)) continue;
        for (const Index source : state_.sources(entity.index, relation.index)) {
            if (known_.contains(source)) suspects_.push_back({channel, source, entity.index});
        }
    }
}

bool Subscription::is_known(Entity entity) const {
    const auto known = known_.find(entity.index);
    return known != known_.end() && known->second.handle == entity;
}

void Subscription::suspect_what_was_touched() {
    for (std::uint32_t channel = 0; channel < value_cursors_.size(); ++channel) {
        touched_.clear();
        if (!value_cursors_[channel].pull(touched_)) {
            for (const auto& [slot, known] : known_) suspect_all_of(known, channel);
            continue;
        }
        for (const Touched value : touched_) {
            if (known_.contains(value.entity)) suspects_.push_back({channel, value.entity, value.target});
        }
    }
    if (channels_.has_names) suspect_names();
}

// What it has of an id, and what it was sent.
void Subscription::suspect_all_of(const Known& known, std::uint32_t channel) {
    if (!known.is_in_view) return;
    const Index entity = known.handle.index;
    const auto end = known.values.lower_bound(Key{channel + 1, entity, 0}.id());
    for (auto sent = known.values.lower_bound(Key{channel, entity, 0}.id()); sent != end; ++sent)
        suspects_.push_back(Key::of(entity, sent->first));
    const Entity id = channels_.all[channel].id;
    if (!state_.alive(id)) return;
    if (state_.owns({entity, id.index})) suspects_.push_back({channel, entity, 0});
    for (const Link& link : state_.targets(entity, id.index)) suspects_.push_back({channel, entity, link.entity});
}

void Subscription::suspect_referrers(Index entity, bool has_left) {
    for (auto reference = references_.lower_bound({entity, Key{}});
         reference != references_.end() && reference->first == entity; ++reference) {
        const Key key = reference->second;
        suspects_.push_back(key);
        if (has_left && key.target == entity) known_.at(key.entity).values.at(key.id()).is_cut = true;
    }
}

// Whether a name is sent depends on the parent too, even if `ChildOf` is not replicated.
void Subscription::suspect_names() {
    const Storage& storage = state_.storage();
    const std::optional<std::span<const Change>> renames = renames_.pull();
    const std::optional<std::span<const Change>> parents = parents_.pull();
    if (!renames || !parents) {
        renames_ = storage.follow_entities();
        parents_ = storage.follow_id(*storage.id(ChildOf.index));
        for (const auto& [slot, known] : known_) suspect_names_.push_back(slot);
        return;
    }
    for (const std::span<const Change> changes : {*renames, *parents}) {
        for (const Change& change : changes) suspect_names_.push_back(change.entity);
    }
}

}  // namespace kith::detail::replication
