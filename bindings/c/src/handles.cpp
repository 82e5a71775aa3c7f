// A world's life, and its children's.
#include "handles.hpp"

#include "kith/relations/detail/state.hpp"

namespace kith::detail::c_api {
namespace {

// Only the refusal takes memory.
bool is_broken(const World& world) {
    try {
        return !state_of(world).check_whole();
    } catch (const std::bad_alloc&) {
        return true;
    }
}

void check_not_broken(const World& world) {
    if (is_broken(world)) refuse_broken();
}

}  // namespace

void* UserAllocator::allocate(std::size_t bytes, std::size_t alignment) {
    return options_.allocate(options_.user_data, bytes, alignment);
}

void UserAllocator::deallocate(void* memory, std::size_t bytes, std::size_t alignment) noexcept {
    options_.deallocate(options_.user_data, memory, bytes, alignment);
}

Child::Child(kith_world& owner) : owner_{&owner} {
    owner.check_not_ending();
    place_ = owner.children.insert(owner.children.begin(), this);
}

Child::~Child() {
    if (owner_) owner_->children.erase(place_);
}

kith_world& Child::owner() const {
    if (!owner_) refuse(KITH_ERROR_WORLD_FREED, "the world of this handle has been freed");
    check_not_broken(owner_->world);
    return *owner_;
}

void Child::check_idle() const {
    if (is_busy_) refuse(KITH_ERROR_LOCKED, "the handle is in use by the call that led to this callback");
}

// A broken world is locked for good.
void Child::check_world_at_rest() const {
    if (!owner_ || !state_of(owner_->world).locked() || is_broken(owner_->world)) return;
    refuse(KITH_ERROR_LOCKED, "this handle cannot be freed during iteration or inside an observer");
}

void Child::orphan() noexcept {
    end();
    std::exchange(owner_, nullptr)->children.erase(place_);
}

kith_status free_child(Child* child) noexcept {
    return guard([&] {
        if (child) child->check_idle();
        delete child;
    });
}

kith_status free_listener(Child* child) noexcept {
    return guard([&] {
        if (child) child->check_world_at_rest();
        return free_child(child);
    });
}

World& to_world(kith_world* handle) {
    check_not_broken(required(handle, "world")->world);
    return handle->world;
}

const World& to_world(const kith_world* handle) {
    check_not_broken(required(handle, "world")->world);
    return handle->world;
}

Entity to_live(const World& world, kith_entity entity, const char* what) {
    if (world.alive(to_entity(entity))) return to_entity(entity);
    refuse(KITH_ERROR_DEAD_ENTITY, "the " + std::string{what} + (entity == 0 ? " is null" : " is not alive"));
}

}  // namespace kith::detail::c_api

using namespace kith;
using namespace kith::detail::c_api;

kith_world::kith_world(const kith_world_options& options)
    : user_data{options.user_data}, allocator{options}, world{options.allocate ? World{allocator} : World{}} {
    observer_commands.is_for_observers = true;
    // What would abort a C++ program unwinds to the nearest `guard`.
    world.set_error_handler([this](const Error& error) {
        check_not_broken(world);
        refuse(error);
    });
}

void kith_world::end_runs() noexcept {
    for (auto child = children.begin(); open_runs != 0 && child != children.end(); ++child) (*child)->end_run();
}

void kith_world::check_not_ending() const {
    if (is_ending) refuse(KITH_ERROR_WORLD_FREED, "the world is being freed");
}

int32_t kith_api_version() { return KITH_API_VERSION; }

const char* kith_version() { return KITH_VERSION; }

kith_status kith_world_new(const kith_world_options* options, kith_world** world) {
    return guard([&] {
        kith_world*& made = owned_output(world, "world");
        const kith_world_options given = read_struct(options);
        if (!given.allocate != !given.deallocate) refuse_null(given.allocate ? "deallocate" : "allocate");
        made = new kith_world{given};
        made->user_data.adopt(given.free_user_data);
    });
}

kith_status kith_world_free(kith_world* world) {
    if (!world) return KITH_OK;
    if (world->running_callbacks != 0) {
        return remember(KITH_ERROR_LOCKED, "a world cannot be freed inside one of its callbacks");
    }
    world->is_ending = true;
    world->end_runs();
    // The newest goes first. The oldest is `observer_commands`, which the last observers still get.
    while (world->children.size() > 1) world->children.front()->orphan();
    delete world;
    return KITH_OK;
}

kith_status kith_world_validate(const kith_world* world) {
    return guard([&] { must(to_world(world).validate()); });
}
