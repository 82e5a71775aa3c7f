// What one subscriber has been sent, and the making of its next message.
#pragma once

#include <array>
#include <map>
#include <set>
#include <unordered_map>

#include "kith/query/watch.hpp"
#include "replication/channels.hpp"
#include "replication/wire.hpp"

namespace kith::detail::replication {

/// A watch says who comes into view and who leaves it, and the change log which values may differ from what was sent.
/// Each of those is then compared with its image.
///
/// A pair is sent only while its target is *known*: in view, or common. An entity in a field is sent as null otherwise.
/// So when an entity comes or goes, all that points at it is compared again.
class Subscription {
public:
    Subscription(State& state, const Channels& channels, QueryBase view);

    [[nodiscard]] Watch& watch() { return watch_; }
    void restart() { needs_full_state_ = true; }
    Result<std::string> next();

private:
    struct SentValue {
        std::string image;
        /// The slots that its fields name, known or not.
        std::vector<Index> referred;
        bool is_on = true;
        /// Its target has left, so it goes even if another has taken the slot.
        bool is_cut = false;
    };
    struct Known {
        Entity handle;
        bool is_common = false;
        bool is_in_view = false;
        std::string name;
        std::map<std::uint64_t, SentValue> values;  // by `Key::id`
    };

    // Who is known.
    void poll_view();
    [[nodiscard]] bool shared_are_as_sent() const;
    void start_full_state();
    void leave(Entity entity);
    void enter(Entity entity);
    [[nodiscard]] bool is_known(Entity entity) const;

    // What may differ.
    void suspect_what_was_touched();
    void suspect_all_of(const Known& known, std::uint32_t channel);
    void suspect_referrers(Index entity, bool has_left);
    void suspect_names();

    // Comparing and writing.
    void write_entities();
    void write_names();
    Result<> write_values();
    Result<> compare(Key key, Known& known);
    Result<> compare_value(Key key, SentValue& sent, bool is_new);
    [[nodiscard]] bool should_have(Key key, const Known& known) const;
    [[nodiscard]] std::string_view name_to_send(const Known& known) const;
    void forget_references(Key key, const SentValue& sent);
    ByteWriter& add_entry(IdSection section, Key key, bool flag = false);

    const State& state_;
    const Channels& channels_;
    Watch watch_;
    std::vector<ValueCursor> value_cursors_;  // by channel
    ChangeCursor renames_;
    ChangeCursor parents_;

    bool needs_full_state_ = true;
    std::uint64_t sequence_ = 0;
    std::uint64_t checksum_ = 0;
    /// How many variables of rows name each entity.
    std::unordered_map<Entity, std::size_t> sightings_;
    std::unordered_map<Index, Known> known_;
    /// Each slot that a sent pair or field names, with that pair or value.
    std::set<std::pair<Index, Key>> references_;

    // Of the message that is being made.
    std::vector<Entity> entered_;
    std::vector<Entity> left_;
    std::vector<Key> suspects_;
    std::vector<Index> suspect_names_;
    std::vector<Touched> touched_;
    std::array<SectionWriter, id_sections> sections_;
    ByteWriter image_;
    ByteWriter out_;
};

}  // namespace kith::detail::replication
