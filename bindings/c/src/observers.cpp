// Observers, and events of the user's own.
#include "kith/query/observer.hpp"
#include "kith/query/query.hpp"
#include "kith/relations/detail/state.hpp"
#include "values.hpp"

namespace kith::detail::c_api {
namespace {

static_assert(KITH_TRIGGER_ADD == int(Trigger::add) && KITH_TRIGGER_SET == int(Trigger::set) &&
              KITH_TRIGGER_REMOVE == int(Trigger::remove) && KITH_TRIGGER_EVENT == int(Trigger::event));

class UserObserver {
public:
    UserObserver(kith_world& owner, const kith_observer_spec& spec)
        : owner_{owner}, spec_{spec}, user_data_{spec.user_data} {}
    UserObserver(const UserObserver&) = delete;
    UserObserver& operator=(const UserObserver&) = delete;
    // The world may end an observer in the middle of an edit.
    ~UserObserver() {
        const State::Lock lock{state_of(owner_.world)};
        owner_.call_back_in_edit([&] { user_data_.release(); });
    }

    void adopt_user_data() { user_data_.adopt(spec_.free_user_data); }

    void notify(const Event& event) const {
        const Type* type = event.value ? event.world.type(event.id) : nullptr;
        kith_event told{.struct_size = sizeof told,
                        .world = &owner_,
                        .commands = &owner_.observer_commands,
                        .value = event.value,
                        .type = from_type(type),
                        .size = type ? type->size() : 0,
                        .entity = event.entity.bits(),
                        .id = event.id.first.bits(),
                        .target = event.id.second.bits(),
                        .origin = event.origin.bits(),
                        .trigger = spec_.trigger,
                        .stop = event.stop};
        owner_.observer_commands.borrowed = &event.commands;
        const AtExit at_end{[&] { owner_.observer_commands.borrowed = nullptr; }};
        // No exception may pass through the middle of an edit, or through the world's destructor.
        owner_.call_back_in_edit([&] { guard([&] { spec_.callback(&told, user_data_.get()); }); });
        event.stop = told.stop != 0;
    }

private:
    kith_world& owner_;
    kith_observer_spec spec_;
    UserData user_data_;
};

ObserverId start_observer(World& world, const kith_observer_spec& spec, Callback<void(const Event&)> callback) {
    if (spec.trigger >= KITH_TRIGGER_ADD && spec.trigger <= KITH_TRIGGER_EVENT) {
        if (spec.query) refuse(KITH_ERROR_ARGUMENT, "only KITH_TRIGGER_ENTER and KITH_TRIGGER_LEAVE take a query");
        return world.observe(static_cast<Trigger>(spec.trigger), to_id(spec.id, spec.target), std::move(callback),
                             {to_entity(spec.entity)});
    }
    if (spec.trigger != KITH_TRIGGER_ENTER && spec.trigger != KITH_TRIGGER_LEAVE) {
        refuse(KITH_ERROR_ARGUMENT, "no trigger has the number " + std::to_string(spec.trigger));
    }
    if (spec.id != 0 || spec.target != 0 || spec.entity != 0) {
        refuse(KITH_ERROR_ARGUMENT, "KITH_TRIGGER_ENTER and KITH_TRIGGER_LEAVE take a query, and no id or entity");
    }
    MatchCallbacks callbacks;
    (spec.trigger == KITH_TRIGGER_ENTER ? callbacks.enter : callbacks.leave) = std::move(callback);
    return must(observe_matches(must(Query<>::make(world, required(spec.query, "query"))), std::move(callbacks)));
}

}  // namespace
}  // namespace kith::detail::c_api

using namespace kith;
using namespace kith::detail::c_api;

kith_status kith_observe(kith_world* world, const kith_observer_spec* spec, kith_observer* observer) {
    zero(observer);
    return guard([&] {
        World& observed = to_world(world);
        world->check_not_ending();
        const kith_observer_spec given = read_struct(required(spec, "spec"));
        required(given.callback, "callback");
        const auto user = std::make_shared<UserObserver>(*world, given);
        const ObserverId started = start_observer(observed, given, [user](const Event& event) { user->notify(event); });
        user->adopt_user_data();
        output(observer, static_cast<kith_observer>(started));
    });
}

kith_status kith_unobserve(kith_world* world, kith_observer observer) {
    return guard([&] { to_world(world).unobserve(ObserverId{observer}); });
}

kith_status kith_emit(kith_world* world, kith_entity entity, kith_entity event, const void* payload, size_t size,
                      kith_entity up) {
    return guard([&] {
        World& told = to_world(world);
        const Entity id = to_live(told, event, "event");
        std::optional<detail::Boxed> aligned;
        if (size != 0 || told.type(id)) {
            const Type& type = plain_type(told, id, size);
            aligned.emplace(type, required(payload, "payload"));
        }
        told.emit_raw(to_entity(entity), id, aligned ? aligned->get() : nullptr, {to_entity(up)});
    });
}
