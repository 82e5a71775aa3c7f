// The inside of a value index.
#pragma once

#include <memory>

#include "index/key_codec.hpp"
#include "index/sorted_list.hpp"
#include "index/world_index.hpp"

namespace kith::detail::engine {

/// The values between two ends. An end that is absent is open. NaN is in no range.
struct KeyRange {
    Scalar low = {};
    Scalar high = {};
    bool excludes_low = false;
    bool excludes_high = false;
};

/// Keeps each value three ways. Lookups need a `refresh` first.
///
///     sorted_     (7, Ann) (7, Cy) (9, Bo)          for ranges, and for all holders of a key
///     heads_      7 -> Ann, 2     9 -> Bo, 1        for `find`, in one probe
///     held_       Ann -> 7    Bo -> 9    Cy -> 7    to tell what a write has changed
class KeyIndex final : public WorldIndex {
public:
    struct Entry {
        Key key;
        Touched holder;
    };
    using Entries = SortedList<Entry>;
    /// Some consecutive entries.
    struct Stretch {
        Entries::Position begin;
        Entries::Position end;
    };
    /// The first holder of a key, and how many there are.
    struct Head {
        Index first;
        std::uint32_t count;
    };

    static Result<std::unique_ptr<KeyIndex>> make(State& state, IndexedField field);
    KeyIndex(State& world_state, IndexedField indexed, Visibility visibility);

    [[nodiscard]] const KeyCodec& codec() const { return codec_; }
    /// By key, then by entity and target.
    [[nodiscard]] const Entries& entries() const { return sorted_; }
    [[nodiscard]] bool has_pairs() const { return !held_by_pairs_.empty(); }

    /// Zeros if nothing has the value.
    [[nodiscard]] KITH_INLINE Head head_of(const Scalar& value) const {
        const std::optional<Key> key = codec_.find(value);
        return key ? head_of(*key) : Head{};
    }
    [[nodiscard]] KITH_INLINE Head head_of(Key key) const {
        const Head* found = KITH_LIKELY(key != 0) ? heads_.find(key) : &head_of_zero_;
        return found ? *found : Head{};
    }
    /// The ends must be strings if the keys are, and else not.
    [[nodiscard]] Stretch stretch_of(const KeyRange& range) const;

    template <class Visit>
    void each_in(Stretch stretch, Visit visit) const {
        for (Entries::Position at = stretch.begin; at != stretch.end; at = sorted_.next(at)) visit(sorted_[at]);
    }

private:
    struct Held {
        Key key;
        bool is_set;

        explicit operator bool() const { return is_set; }
    };

    void update(std::span<const Touched> touched) override;
    Price rebuild() override;
    void clear() override;
    [[nodiscard]] MemoryUse memory_use_of_entries() const override;
    Price update_or_sort();
    Price sort_all();
    void shrink();

    [[nodiscard]] bool differs(const Key* old, const Scalar& value) const;
    void look_again(Touched holder);
    void insert(const Entry& entry);
    void erase(const Entry& entry);
    [[nodiscard]] bool is_before(const Entry& a, const Entry& b) const {
        return a.key != b.key ? codec_.is_less(a.key, b.key) : a.holder < b.holder;
    }
    [[nodiscard]] Entries::Position position_of(const Entry& entry) const;

    [[nodiscard]] const Key* key_held_by(Touched holder) const;
    void note_holder(const Entry& entry);
    [[nodiscard]] Head& ensure_head(Key key);

    KeyCodec codec_;
    FlatMap<Key, Head> heads_;
    Head head_of_zero_{};  // which a `FlatMap` cannot have
    Entries sorted_;
    IndexMap<Held> held_;
    FlatMap<std::uint64_t, Key> held_by_pairs_;  // by source and target

    // What catching up works in.
    FlatArray<Touched> changed_;
    FlatArray<Entry> unsorted_;
};

}  // namespace kith::detail::engine
