// The sending side of replication.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "kith/changes/replication_schema.hpp"
#include "kith/query/query_base.hpp"

namespace kith {

namespace detail::replication {
struct Subscribers;
}

/// One subscriber of a publisher. The number is never given out again.
enum class SubscriberId : std::uint64_t {};

/// Gives each subscriber bytes for what its query sees. It opens no socket, and must not be used after its world has
/// ended. No call may be made while a loop or a system is running. An unknown subscriber is an error: in the result, if
/// the call has one, and else for the error handler.
class Publisher {
public:
    /// A schema that cannot be used goes to the error handler.
    Publisher(World& world, const ReplicationSchema& schema);
    static Result<Publisher> make(World& world, const ReplicationSchema& schema);
    Publisher(Publisher&& other) noexcept;
    Publisher& operator=(Publisher&& other) noexcept;
    ~Publisher();

    /// The subscriber sees every entity that a variable of a row names.
    SubscriberId subscribe(QueryBase view);
    Result<SubscriberId> try_subscribe(QueryBase view);
    void unsubscribe(SubscriberId subscriber);

    /// The next message, which must arrive once and in order: at first the full state, and then what has changed.
    /// An error names a value that cannot be written; the message after it is a full state.
    Result<std::string> next(SubscriberId subscriber);
    /// Makes the next message a full state, for a replica that has missed one.
    void restart(SubscriberId subscriber);

    /// As on a query. Entities then come and go as they do after an edit.
    void bind(SubscriberId subscriber, std::string_view variable, Entity entity);
    Result<> try_bind(SubscriberId subscriber, std::string_view variable, Entity entity);
    void set_parameter(SubscriberId subscriber, std::string_view name, const QueryCell& value);
    Result<> try_set_parameter(SubscriberId subscriber, std::string_view name, const QueryCell& value);

private:
    explicit Publisher(std::unique_ptr<detail::replication::Subscribers> subscribers);

    std::unique_ptr<detail::replication::Subscribers> subscribers_;
};

}  // namespace kith
