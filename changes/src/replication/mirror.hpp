// What a replica knows of its publisher, and the three steps by which a message changes that:
//
//     read_update      checks the message against the mirror, and changes nothing
//     edit_world       decodes the values, and makes all the edits if the rulebook allows them
//     remember         brings the mirror up to date
#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "kith/changes/replica.hpp"
#include "record/handle_guard.hpp"
#include "replication/channels.hpp"
#include "replication/wire.hpp"

namespace kith::detail::replication {

/// An entity that the publisher has made known.
struct Twin {
    Entity remote;
    /// The world's owner may have destroyed it.
    Entity local;
    bool is_common = false;
    std::size_t name_size = 0;
    /// The image of each id that it was sent, by `Key::id`.
    std::map<std::uint64_t, std::string> images;
};

struct Mirror {
    [[nodiscard]] const Twin* find(Index remote) const {
        const auto twin = twins.find(remote);
        return twin != twins.end() ? &twin->second : nullptr;
    }

    State& state;
    Channels channels;
    ReplicaLimits limits;

    /// Those of the last message; 0 before the first of a stream.
    std::uint64_t sequence = 0;
    std::uint64_t checksum = 0;
    std::unordered_map<Index, Twin> twins;       // by the publisher's slot
    std::unordered_map<Entity, Entity> remotes;  // by the local entity
    std::size_t state_bytes = 0;
    std::shared_ptr<changes::HandleGuard> guard;
};

/// A message that has been read. A full state is taken as a change from what the mirror holds.
struct Update {
    struct Put {
        Key key;
        std::string image;
        bool is_new;
    };
    struct Loss {
        Key key;
        Entity entity;
        Id id;
    };
    struct Switch {
        Key key;
        bool is_on;
    };
    struct Naming {
        Index entity;
        std::string_view name;
    };

    /// Who has a slot of the publisher's once it is applied, or null. The `local` of a new one is null until it is
    /// made.
    [[nodiscard]] const Twin* find_after(const Mirror& mirror, Index remote) const;
    /// The same, if it had the slot before too.
    [[nodiscard]] const Twin* find_staying(const Mirror& mirror, Index remote) const;

    bool is_full = false;
    std::uint64_t sequence = 0;
    std::uint64_t checksum = 0;
    std::size_t state_bytes = 0;
    // Each list is sorted, and the puts are so within each section.
    std::vector<Index> left;
    std::vector<Twin> entered;
    std::vector<Naming> names;
    std::vector<Loss> losses;
    std::vector<Put> puts;
    std::vector<Switch> switches;
    /// The local entities to destroy.
    std::vector<Entity> doomed;
};

Result<Update> read_update(const Mirror& mirror, std::string_view message);
/// An error changes nothing. It leaves in `doomed` those that must yet be destroyed by the world's own policies.
Result<> edit_world(const Mirror& mirror, Update& update);
void remember(Mirror& mirror, Update& update);

}  // namespace kith::detail::replication
