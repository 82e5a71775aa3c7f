// A world's handle, and the handles that are made from it.
//
// C code may free them in any order, as a garbage collector does. So a world lists its children, and when it is freed
// it ends the C++ object in each. What is left of a child refuses every call until it is freed too.
#pragma once

#include <atomic>
#include <list>
#include <memory>
#include <optional>
#include <utility>

#include "arguments.hpp"
#include "kith/core/allocator.hpp"
#include "kith/core/detail/failure.hpp"
#include "kith/relations/commands.hpp"

namespace kith::detail::c_api {

/// The user's pointer. It is not kith's to free until `adopt`, which follows the last step that can fail.
class UserData {
public:
    explicit UserData(void* pointer) : pointer_{pointer} {}
    UserData(const UserData&) = delete;
    UserData& operator=(const UserData&) = delete;
    ~UserData() { release(); }

    [[nodiscard]] void* get() const { return pointer_; }
    void adopt(kith_free_function free_function) { free_function_ = free_function; }
    void release() noexcept {
        if (free_function_) guard([&] { std::exchange(free_function_, nullptr)(pointer_); });
    }

private:
    void* pointer_;
    kith_free_function free_function_ = nullptr;
};

/// The functions of `kith_world_options`.
class UserAllocator final : public Allocator {
public:
    explicit UserAllocator(const kith_world_options& options) : options_{options} {}

    void* allocate(std::size_t bytes, std::size_t alignment) override;
    void deallocate(void* memory, std::size_t bytes, std::size_t alignment) noexcept override;

private:
    kith_world_options options_;
};

class Child {
public:
    /// Refuses a world that is being freed.
    explicit Child(kith_world& owner);
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    virtual ~Child();

    /// Refuses a world that has been freed, or is broken.
    [[nodiscard]] kith_world& owner() const;

    /// Refuses one that a call further up the stack is using: this call comes from its callback, or from an observer.
    void check_idle() const;
    /// Runs work that may call the user back.
    template <class Work>
    auto while_busy(Work work) {
        check_idle();
        is_busy_ = true;
        const AtExit at_end{[&] { is_busy_ = false; }};
        return work();
    }

    /// Refuses to be freed while the world is locked, as one that listens to the world's edits must.
    void check_world_at_rest() const;

    /// Ends what `kith_query_begin` started, if this is a query.
    virtual void end_run() noexcept {}
    /// Ends its C++ object, and forgets the world.
    void orphan() noexcept;

private:
    virtual void end() noexcept = 0;

    kith_world* owner_;
    std::list<Child*>::iterator place_;
    bool is_busy_ = false;
};

/// A child with one C++ object.
template <class T>
class ChildWith : public Child {
public:
    ChildWith(kith_world& owner_handle, T object) : Child{owner_handle}, object_{std::move(object)} {}

    T& get() {
        static_cast<void>(owner());
        return *object_;
    }
    [[nodiscard]] const T& get() const {
        static_cast<void>(owner());
        return *object_;
    }
    /// Calls `work(T&)`, during which the handle is busy.
    template <class Work>
    auto use(Work work) {
        return while_busy([&] { return work(get()); });
    }

private:
    void end() noexcept override { object_.reset(); }

    std::optional<T> object_;
};

/// The body of a `_free`.
kith_status free_child(Child* child) noexcept;
/// The same for a child that listens to the world's edits.
kith_status free_listener(Child* child) noexcept;

}  // namespace kith::detail::c_api

/// A buffer of the user's own, or the one that observers record into.
struct kith_commands final : kith::detail::c_api::Child {
    using Child::Child;

    kith::Commands own;
    std::vector<kith_entity> spawned;
    bool is_for_observers = false;
    /// For observers: the world's buffer, while one of them runs.
    kith::Commands* borrowed = nullptr;

private:
    void end() noexcept override { own = {}; }
};

/// Observers run while `world` is destroyed, and use the members before it.
struct kith_world {
    explicit kith_world(const kith_world_options& options);

    /// Runs the user's code, during which the world cannot be freed.
    template <class Call>
    auto call_back(Call call) {
        running_callbacks.fetch_add(1, std::memory_order_relaxed);
        const kith::detail::AtExit at_end{[&] { running_callbacks.fetch_sub(1, std::memory_order_relaxed); }};
        return call();
    }
    /// The same in the middle of an edit, which cannot go on under a run. So one that the user leaves open is ended.
    template <class Call>
    auto call_back_in_edit(Call call) {
        const bool was_running = open_runs != 0;
        const kith::detail::AtExit at_end{[&] {
            if (!was_running) end_runs();
        }};
        return call_back(call);
    }
    void end_runs() noexcept;
    /// Refuses to make something that would outlive it.
    void check_not_ending() const;

    kith::detail::c_api::UserData user_data;
    kith::detail::c_api::UserAllocator allocator;
    std::list<kith::detail::c_api::Child*> children;
    std::atomic<std::size_t> running_callbacks = 0;
    /// Of `kith_query_begin`.
    std::atomic<std::size_t> open_runs = 0;
    bool is_ending = false;
    kith_commands observer_commands{*this};
    kith::World world;
};

namespace kith::detail::c_api {

/// Refuses a world that is null or broken.
World& to_world(kith_world* handle);
const World& to_world(const kith_world* handle);

/// Refuses an entity that is not alive. `what` names its part in the call.
Entity to_live(const World& world, kith_entity entity, const char* what = "entity");

}  // namespace kith::detail::c_api
