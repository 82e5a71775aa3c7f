#include "index/key_index.hpp"

#include <algorithm>

namespace kith::detail::engine {
namespace {

constexpr std::uint64_t price_of_comparing_key = 8;
constexpr std::uint64_t price_of_sorting_key = 100;
constexpr std::uint64_t price_of_changing_key = 500;
// Many writes leave the key as it was.
constexpr std::uint64_t price_of_touched_key = 100;

}  // namespace

Result<std::unique_ptr<KeyIndex>> KeyIndex::make(State& state, IndexedField field) {
    const Result<Place> place = field.place_for_new_index(state);
    KITH_TRY(place);
    if (!KeyCodec::key_type_of(*place->type)) {
        return Error{ErrorCode::type_mismatch,
                     "a value index takes a number, a bool, a string, an enum or an entity, but " +
                         field.quoted(state) + " is of the kind " + std::string{kind_name(place->type->kind())}};
    }
    auto index = std::make_unique<KeyIndex>(state, field, Visibility::shown);
    index->start(state, std::make_unique<KeyIndex>(state, std::move(field), Visibility::hidden));
    return index;
}

KeyIndex::KeyIndex(State& world_state, IndexedField indexed, Visibility visibility)
    : WorldIndex{Kind::keys, world_state, std::move(indexed), visibility, price_of_touched_key},
      codec_{allocator()},
      heads_{allocator()},
      sorted_{allocator()},
      held_{allocator()},
      held_by_pairs_{allocator()},
      changed_{allocator()},
      unsorted_{allocator()} {}

MemoryUse KeyIndex::memory_use_of_entries() const {
    return codec_.memory_use() + heads_.memory_use() + sorted_.memory_use() + held_.memory_use() +
           held_by_pairs_.memory_use() + MemoryUse{0, (changed_.memory_use() + unsorted_.memory_use()).reserved};
}

KeyIndex::Stretch KeyIndex::stretch_of(const KeyRange& range) const {
    const auto is_below_start = [&](const Entry& entry) {
        const std::partial_ordering found = order(codec_.value_of(entry.key), range.low);
        return range.excludes_low ? std::is_lteq(found) : std::is_lt(found);
    };
    const auto is_below_end = [&](const Entry& entry) {
        if (range.high.kind == Scalar::Kind::absent) return !codec_.is_nan(entry.key);
        const std::partial_ordering found = order(codec_.value_of(entry.key), range.high);
        return range.excludes_high ? std::is_lt(found) : std::is_lteq(found);
    };
    const bool has_start = range.low.kind != Scalar::Kind::absent;
    if (has_start && !std::is_eq(order(range.low, range.low))) return {sorted_.end(), sorted_.end()};  // NaN
    const Entries::Position begin = has_start ? sorted_.partition_point(is_below_start) : sorted_.begin();
    return {begin, std::max(begin, sorted_.partition_point(is_below_end))};
}

// ---- Keeping up ----

void KeyIndex::clear() {
    codec_ = KeyCodec{allocator()};
    heads_ = {};
    head_of_zero_ = {};
    sorted_ = Entries{allocator()};
    held_ = {};
    held_by_pairs_ = {};
}

bool KeyIndex::differs(const Key* old, const Scalar& value) const {
    if (value.kind == Scalar::Kind::absent) return old != nullptr;
    return !old || !codec_.matches(*old, value);
}

// A write to another field of the component, or of the same key, costs only the comparison.
void KeyIndex::update(std::span<const Touched> touched) {
    changed_.clear();
    for (const Touched holder : touched) {
        if (differs(key_held_by(holder), codec_.read(state(), values_.find(holder)))) changed_.push_back(holder);
    }
    update_or_sort();
}

WorldIndex::Price KeyIndex::rebuild() {
    const Result<Place> place = values_.type() ? field().place_in(*values_.type()) : Error{};
    const bool has_moved = !place || place->offset != codec_.field().offset || place->type != codec_.field().type;
    if (has_moved) codec_ = place ? KeyCodec{*place, allocator()} : KeyCodec{allocator()};
    if (has_moved || sorted_.size() == 0) return sort_all();

    changed_.clear();
    std::size_t still_there = 0;
    values_.each_run([&](const ValueRun& run) {
        for (std::size_t i = 0; i < run.entities.size(); ++i) {
            const Touched holder{run.entities[i], run.target};
            const Key* old = key_held_by(holder);
            still_there += old ? 1 : 0;
            if (differs(old, codec_.read(state(), run.at(i)))) changed_.push_back(holder);
        }
    });
    if (still_there != sorted_.size()) {
        each_in({sorted_.begin(), sorted_.end()}, [&](const Entry& entry) {
            if (!values_.find(entry.holder)) changed_.push_back(entry.holder);
        });
    }
    return price_of_comparing_key * sorted_.size() + update_or_sort();
}

WorldIndex::Price KeyIndex::update_or_sort() {
    const Price one_by_one = price_of_changing_key * changed_.size();
    if (one_by_one > price_of_sorting_key * (sorted_.size() + 64)) return sort_all();
    for (const Touched holder : changed_) look_again(holder);
    shrink();
    return one_by_one;
}

void KeyIndex::shrink() {
    heads_.shrink();
    held_.shrink();
    held_by_pairs_.shrink();
    const std::size_t most_kept = 4 * sorted_.size() + 1024;
    if (changed_.capacity() > most_kept) changed_ = {};
    if (unsorted_.capacity() > most_kept) unsorted_ = {};
}

// An index that is sorted once may well never be again, so the list is kept only from the second time on.
WorldIndex::Price KeyIndex::sort_all() {
    const Place place = codec_.field();
    if (!place.type) {
        clear();
        return 0;
    }
    const bool is_first_time = sorted_.size() == 0;
    codec_ = KeyCodec{place, allocator()};
    heads_.clear();
    head_of_zero_ = {};
    held_.clear();
    held_by_pairs_.clear();
    FlatArray<Entry>& all = unsorted_;
    all.clear();
    values_.each_run([&](const ValueRun& run) {
        for (std::size_t i = 0; i < run.entities.size(); ++i) {
            const Scalar value = codec_.read(state(), run.at(i));
            if (value.kind == Scalar::Kind::absent) continue;
            all.push_back({codec_.acquire(value), {run.entities[i], run.target}});
            note_holder(all.back());
        }
    });
    std::ranges::sort(all, [&](const Entry& a, const Entry& b) { return is_before(a, b); });
    sorted_.assign({all.data(), all.size()});
    for (const Entry& entry : all) {
        Head& of_key = ensure_head(entry.key);
        if (of_key.count++ == 0) of_key.first = entry.holder.entity;
    }
    if (is_first_time) unsorted_ = {};
    shrink();
    return price_of_sorting_key * sorted_.size();
}

void KeyIndex::look_again(Touched holder) {
    const Scalar value = codec_.read(state(), values_.find(holder));
    const Key* old = key_held_by(holder);
    if (!differs(old, value)) return;
    if (old) erase({*old, holder});
    if (value.kind != Scalar::Kind::absent) insert({codec_.acquire(value), holder});
}

KeyIndex::Entries::Position KeyIndex::position_of(const Entry& entry) const {
    return sorted_.partition_point([&](const Entry& other) { return is_before(other, entry); });
}

void KeyIndex::insert(const Entry& entry) {
    sorted_.insert(position_of(entry), entry);
    note_holder(entry);
    Head& of_key = ensure_head(entry.key);
    if (of_key.count++ == 0 || entry.holder.entity < of_key.first) of_key.first = entry.holder.entity;
}

void KeyIndex::erase(const Entry& entry) {
    const Entries::Position at = position_of(entry);
    Head& of_key = ensure_head(entry.key);
    const bool is_first = at == sorted_.begin() || sorted_[sorted_.previous(at)].key != entry.key;
    const bool is_only = --of_key.count == 0;
    if (is_first) of_key.first = is_only ? 0 : sorted_[sorted_.next(at)].holder.entity;
    sorted_.erase(at);

    if (entry.holder.target == 0) {
        held_.erase(entry.holder.entity);
    } else {
        held_by_pairs_.erase(held_by_pairs_.find(pack(entry.holder.entity, entry.holder.target)));
    }
    if (!is_only) return;
    if (entry.key != 0) heads_.erase(&of_key);
    codec_.release(entry.key);
}

const Key* KeyIndex::key_held_by(Touched holder) const {
    if (holder.target != 0) return held_by_pairs_.find(pack(holder.entity, holder.target));
    const Held* held = held_.find(holder.entity);
    return held ? &held->key : nullptr;
}

void KeyIndex::note_holder(const Entry& entry) {
    if (entry.holder.target == 0) {
        held_.ensure(entry.holder.entity) = {entry.key, true};
    } else {
        held_by_pairs_.insert(pack(entry.holder.entity, entry.holder.target), entry.key);
    }
}

KeyIndex::Head& KeyIndex::ensure_head(Key key) {
    if (key == 0) return head_of_zero_;
    Head* known = heads_.find(key);
    return known ? *known : heads_.insert(key, {});
}

}  // namespace kith::detail::engine
