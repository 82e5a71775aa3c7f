// The frame of a message, which docs/replication.md describes, for both its writer and its reader.
#pragma once

#include <compare>
#include <cstdint>

#include "kith/core/entity.hpp"
#include "kith/serialization/detail/bytes.hpp"

namespace kith::detail::replication {

/// The first byte. Its low half is the format's version.
enum class MessageKind : std::uint8_t { full = 0xF1, delta = 0xD1 };

inline constexpr std::size_t checksum_size = 8;

/// One id on one entity, by the publisher's slots.
struct Key {
    [[nodiscard]] bool is_pair() const { return target != 0; }
    /// Its place among the values of its entity.
    [[nodiscard]] std::uint64_t id() const { return std::uint64_t{channel} << 32U | target; }
    static Key of(Index entity, std::uint64_t id) {
        return {static_cast<std::uint32_t>(id >> 32U), entity, static_cast<Index>(id)};
    }

    friend bool operator==(const Key&, const Key&) = default;
    /// The order of a message.
    friend std::strong_ordering operator<=>(const Key& a, const Key& b) {
        if (a.channel != b.channel) return a.channel <=> b.channel;
        if (a.is_pair() != b.is_pair()) return a.is_pair() <=> b.is_pair();
        return a.entity != b.entity ? a.entity <=> b.entity : a.target <=> b.target;
    }

    std::uint32_t channel;
    Index entity;
    Index target;
};

/// Sections come in the order of their numbers: these three, and then eight for each channel.
enum class EntitySection : std::uint8_t { left, entered, named };
enum class IdSection : std::uint8_t { removed, added, changed, switched };
inline constexpr std::uint64_t entity_sections = 3;
inline constexpr std::uint64_t id_sections = 4;

constexpr std::uint64_t section_number(std::uint32_t channel, bool of_pairs, IdSection section) {
    return entity_sections + (std::uint64_t{channel} * 2 + (of_pairs ? 1 : 0)) * id_sections +
           static_cast<std::uint64_t>(section);
}

/// The start of an entry of any section.
struct EntryHead {
    Index entity = 0;
    /// In a section of pairs.
    Index target = 0;
    /// In `changed`, that every part follows. In `switched`, that the id is on.
    bool flag = false;
};

/// Collects the entries of one section, which must come in ascending order.
class SectionWriter {
public:
    /// Starts an entry, and gives the writer for the rest of it.
    ByteWriter& add(EntryHead head) {
        entries_.varint(std::uint64_t{head.entity - last_} << 1U | (head.flag ? 1U : 0U));
        if (head.target != 0) entries_.varint(head.target);
        last_ = head.entity;
        ++count_;
        return entries_;
    }
    /// Appends the section, unless it is empty, and starts anew.
    void flush(std::uint64_t number, ByteWriter& out) {
        if (count_ == 0) return;
        out.varint(number);
        out.varint(count_);
        out.raw(entries_.view());
        entries_.clear();
        count_ = 0;
        last_ = 0;
    }

private:
    ByteWriter entries_;
    std::uint64_t count_ = 0;
    Index last_ = 0;
};

/// Reads the head of the entry that follows `last`.
inline EntryHead read_entry_head(ByteReader& in, EntryHead last, bool of_pairs) {
    const std::uint64_t word = in.varint();
    const std::uint64_t entity = last.entity + (word >> 1U);
    const EntryHead head{static_cast<Index>(entity), of_pairs ? in.varint32() : 0, (word & 1U) != 0};
    if (entity == 0 || entity > UINT32_MAX || (of_pairs && head.target == 0)) {
        in.fail(ErrorCode::syntax, "no entity has this number");
    } else if (head.entity == last.entity && head.target <= last.target) {
        in.fail(ErrorCode::syntax, "the entries are out of order");
    }
    return head;
}

}  // namespace kith::detail::replication
