// The public face of a publisher.
#include "kith/changes/publisher.hpp"

#include "replication/subscription.hpp"

namespace kith {

namespace detail::replication {

struct Subscribers {
    Result<Subscription*> find(SubscriberId subscriber) {
        const auto found = subscriptions.find(subscriber);
        if (found == subscriptions.end()) return Error{ErrorCode::invalid, "the publisher has no such subscriber"};
        return &found->second;
    }
    Subscription& at(SubscriberId subscriber) { return *state.world().check(find(subscriber)); }

    State& state;
    Channels channels;
    std::map<SubscriberId, Subscription> subscriptions;
    std::uint64_t last_id = 0;
};

}  // namespace detail::replication

Publisher::Publisher(World& world, const ReplicationSchema& schema) : Publisher{world.check(make(world, schema))} {}
Publisher::Publisher(std::unique_ptr<detail::replication::Subscribers> subscribers)
    : subscribers_{std::move(subscribers)} {}
Publisher::Publisher(Publisher&& other) noexcept = default;
Publisher& Publisher::operator=(Publisher&& other) noexcept = default;
Publisher::~Publisher() = default;

Result<Publisher> Publisher::make(World& world, const ReplicationSchema& schema) {
    using namespace detail::replication;
    detail::State& state = detail::state_of(world);
    Result<Channels> channels = Channels::of(state, schema);
    KITH_TRY(channels);
    return Publisher{std::make_unique<Subscribers>(Subscribers{state, *std::move(channels)})};
}

SubscriberId Publisher::subscribe(QueryBase view) {
    return subscribers_->state.world().check(try_subscribe(std::move(view)));
}

Result<SubscriberId> Publisher::try_subscribe(QueryBase view) {
    detail::State& state = subscribers_->state;
    if (&view.world() != &state.world()) return Error{ErrorCode::invalid, "the query is of another world"};
    KITH_TRY(state.check_unlocked());
    const SubscriberId subscriber{++subscribers_->last_id};
    subscribers_->subscriptions.try_emplace(subscriber, state, subscribers_->channels, std::move(view));
    return subscriber;
}

void Publisher::unsubscribe(SubscriberId subscriber) {
    subscribers_->at(subscriber);
    subscribers_->subscriptions.erase(subscriber);
}

Result<std::string> Publisher::next(SubscriberId subscriber) {
    const auto subscription = subscribers_->find(subscriber);
    KITH_TRY(subscription);
    KITH_TRY(subscribers_->state.check_unlocked());
    KITH_TRY(subscribers_->channels.follow_types(subscribers_->state));
    return (*subscription)->next();
}

void Publisher::restart(SubscriberId subscriber) { subscribers_->at(subscriber).restart(); }

void Publisher::bind(SubscriberId subscriber, std::string_view variable, Entity entity) {
    subscribers_->state.world().check(try_bind(subscriber, variable, entity));
}

Result<> Publisher::try_bind(SubscriberId subscriber, std::string_view variable, Entity entity) {
    const auto subscription = subscribers_->find(subscriber);
    KITH_TRY(subscription);
    return (*subscription)->watch().try_bind(variable, entity);
}

void Publisher::set_parameter(SubscriberId subscriber, std::string_view name, const QueryCell& value) {
    subscribers_->state.world().check(try_set_parameter(subscriber, name, value));
}

Result<> Publisher::try_set_parameter(SubscriberId subscriber, std::string_view name, const QueryCell& value) {
    const auto subscription = subscribers_->find(subscriber);
    KITH_TRY(subscription);
    return (*subscription)->watch().try_set_parameter(name, value);
}

}  // namespace kith
