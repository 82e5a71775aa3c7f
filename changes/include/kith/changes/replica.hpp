// The receiving side of replication.
#pragma once

#include <cstddef>
#include <memory>
#include <string_view>
#include <vector>

#include "kith/changes/replication_schema.hpp"
#include "kith/core/result.hpp"

namespace kith {

class World;

namespace detail::replication {
struct Mirror;
}

/// The most that a publisher can make a replica hold. A message that would pass one is refused.
struct ReplicaLimits {
    std::size_t message_bytes = std::size_t{64} << 20U;
    std::size_t entities = 1'000'000;
    /// For all values and names, at about their size in memory plus 100 bytes each.
    std::size_t state_bytes = std::size_t{512} << 20U;
};

/// Keeps entities of a world equal to those that one subscription sees. The world may hold other entities too, and the
/// replicated ones may have ids of its own. It must not be used after its world has ended, and leaves its entities
/// there when it ends.
class Replica {
public:
    /// A schema that cannot be used goes to the error handler.
    Replica(World& world, const ReplicationSchema& schema, const ReplicaLimits& limits = {});
    static Result<Replica> make(World& world, const ReplicationSchema& schema, const ReplicaLimits& limits = {});
    Replica(Replica&& other) noexcept;
    Replica& operator=(Replica&& other) noexcept;
    ~Replica();

    /// Applies the next message, wholly or not at all. The bytes may be anything. It is refused during
    /// iteration, inside observers and inside a transaction.
    Result<> apply(std::string_view message);
    /// Accepts a full state of any subscription next, and nothing else. Entities that it shows again are kept.
    void expect_new_stream();

    /// The entity that stands for one of the publisher's, or null if that is out of view.
    [[nodiscard]] Entity local(Entity remote) const;
    /// The publisher's handle of a replicated or common entity, or null.
    [[nodiscard]] Entity remote(Entity local) const;
    /// The entities that it has made, in the order of their slots.
    [[nodiscard]] std::vector<Entity> entities() const;

private:
    explicit Replica(std::unique_ptr<detail::replication::Mirror> mirror);

    std::unique_ptr<detail::replication::Mirror> mirror_;
};

}  // namespace kith
