// The chains of calls that describe a system or a group. Each ends with the call that adds it to the schedule.
#pragma once

#include <cstddef>
#include <string_view>
#include <type_traits>
#include <utility>

#include "kith/query/query.hpp"
#include "kith/systems/detail/declaration.hpp"

// Last, and undone at the end.
#include "kith/core/detail/hide_macros.hpp"

namespace kith {

namespace detail {

/// What systems and groups have in common. Names may be those of systems and groups that are added later.
template <class Self>
class Builder {
public:
    /// Makes it a member of a group.
    [[nodiscard]] Self& in(std::string_view group) {
        declaration_.group = group;
        return self();
    }
    /// It ends, and its commands are played back, before that system or group starts.
    [[nodiscard]] Self& before(std::string_view name) {
        declaration_.before.push_back({std::string{name}, false});
        return self();
    }
    /// It starts after that system or group has ended, and sees what its commands did.
    [[nodiscard]] Self& after(std::string_view name) {
        declaration_.after.push_back({std::string{name}, false});
        return self();
    }
    /// As `before` and `after`, for a name that the schedule may lack. The order holds whenever it has it.
    [[nodiscard]] Self& before_optional(std::string_view name) {
        declaration_.before.push_back({std::string{name}, true});
        return self();
    }
    [[nodiscard]] Self& after_optional(std::string_view name) {
        declaration_.after.push_back({std::string{name}, true});
        return self();
    }
    /// Runs it only in the ticks in which another `seconds` of time is complete, and once at most. Its `delta` is the
    /// whole intervals that have passed.
    [[nodiscard]] Self& every(double seconds) {
        declaration_.interval = seconds;
        return self();
    }
    /// If the name is taken, it takes the place of that system or group, and is off if that was.
    [[nodiscard]] Self& replace() {
        declaration_.replaces = true;
        return self();
    }
    /// Skips it unless `condition([const World&])` holds when its stage begins. All of several must hold.
    template <class F>
    [[nodiscard]] Self& run_if(F condition) {
        if constexpr (std::is_invocable_v<F&>) {
            return run_if([condition = std::move(condition)](const World&) mutable { return condition(); });
        } else {
            declaration_.conditions.emplace_back(std::move(condition));
            return self();
        }
    }

private:
    friend Self;

    Builder(World& world, Scheduler& scheduler, std::string_view name) : world_{&world}, scheduler_{&scheduler} {
        declaration_.name = name;
    }

    Self& self() { return static_cast<Self&>(*this); }
    Result<> add_as(Declaration::Kind kind) {
        declaration_.kind = kind;
        return declare(*scheduler_, std::move(declaration_));
    }

    World* world_;
    Scheduler* scheduler_;
    Declaration declaration_;
};

/// Calls a function with a context before its other arguments.
template <class F>
struct WithContext {
    F& function;
    Context& context;

    template <class... Args>
        requires std::is_invocable_v<F&, Context&, Args...>
    void operator()(Args&&... args) const {
        function(context, std::forward<Args>(args)...);
    }
};

/// The two ways to visit the rows of a `Query<T...>`.
template <bool Chunks, class... T>
struct Visit {
    template <class F, class Loops>
    static constexpr bool suits = Chunks ? Loops::template takes_chunks<F> : Loops::template takes_rows<F>;
    template <class F>
    static constexpr bool accepts = suits<F, typename ChooseLoops<false, 0, Loops<>, T...>::Type> ||
                                    suits<F, typename ChooseLoops<true, 0, Loops<>, T...>::Type>;
    template <class F>
    static constexpr bool calls_as_const = accepts<const F> || accepts<WithContext<const F>>;

    template <class F>
    static void part(F& function, Context& context, const QueryBlocks& blocks, std::size_t index) {
        if constexpr (!accepts<F> && accepts<WithContext<F>>) {
            WithContext<F> bound{function, context};
            part(bound, context, blocks, index);
        } else if constexpr (Chunks) {
            Query<T...>::each_chunk_in(blocks, index, function);
        } else {
            Query<T...>::each_in(blocks, index, function);
        }
    }
};

}  // namespace detail

/// Describes a system over a `Query<T...>`. Each last call has a `try_` form, which returns a refusal.
template <class... T>
class [[nodiscard]] SystemBuilder : public detail::Builder<SystemBuilder<T...>> {
    using Base = detail::Builder<SystemBuilder>;
    using Base::declaration_, Base::world_;
    using Kind = detail::Declaration::Kind;

public:
    SystemBuilder(World& world, detail::Scheduler& scheduler, std::string_view name) : Base{world, scheduler, name} {}
    SystemBuilder(World& world, detail::Scheduler& scheduler, std::string_view name, Result<Query<T...>> query)
        : Base{world, scheduler, name} {
        if (query) {
            declaration_.query.emplace(*std::move(query));
        } else {
            declaration_.query_error = query.error();
        }
    }

    /// Declares that it reads these components, or these relations' values, on any entity.
    template <Component... C>
    [[nodiscard]] SystemBuilder& reads() {
        (declaration_.reads.push_back(world_->template component<C>()), ...);
        return *this;
    }
    [[nodiscard]] SystemBuilder& reads(Entity component) {
        declaration_.reads.push_back(component);
        return *this;
    }
    /// Declares that it reads and writes them on any entity. A system with rows must then be `serial`.
    template <Component... C>
    [[nodiscard]] SystemBuilder& writes() {
        (declaration_.writes.push_back(world_->template component<C>()), ...);
        return *this;
    }
    [[nodiscard]] SystemBuilder& writes(Entity component) {
        declaration_.writes.push_back(component);
        return *this;
    }

    /// One thread visits all its rows, in order. Other systems may still run beside it.
    [[nodiscard]] SystemBuilder& serial() {
        declaration_.serial = true;
        return *this;
    }
    /// As `serial`, on the thread that calls `tick`, with no other system beside it.
    [[nodiscard]] SystemBuilder& main_thread() {
        declaration_.main_thread = true;
        return *this;
    }
    /// For a query with `cascade`: threads share the rows of one depth, and start on the next once all are done. A
    /// function that captures nothing and takes no context is split in this way without being asked, where that is
    /// safe.
    [[nodiscard]] SystemBuilder& by_level() {
        declaration_.by_level = true;
        return *this;
    }
    /// The rows that a thread takes at a time, rounded up to a multiple of 64. The default is 1024.
    [[nodiscard]] SystemBuilder& block_rows(std::size_t rows) {
        declaration_.block_rows = rows;
        return *this;
    }

    /// Adds a system that calls `function([Context&,] [Row or Entity,] T&...)` for each row.
    template <class F>
    void each(F function) {
        world_->check(try_each(std::move(function)));
    }
    template <class F>
    Result<> try_each(F function) {
        return add_visitor<detail::Visit<false, T...>>(std::move(function));
    }

    /// Adds a system that calls `function([Context&,] Chunk, std::span<T>...)` for each run of contiguous rows.
    template <class F>
    void each_chunk(F function) {
        world_->check(try_each_chunk(std::move(function)));
    }
    template <class F>
    Result<> try_each_chunk(F function) {
        return add_visitor<detail::Visit<true, T...>>(std::move(function));
    }

    /// Adds a system that calls `function([Context&,] WatchRow)`, on one thread, for each row that has entered the
    /// query since its last run. At first all rows have. It reaches the query's fields through the context.
    template <class F>
    void each_entered(F function) {
        world_->check(try_each_entered(std::move(function)));
    }
    template <class F>
    Result<> try_each_entered(F function) {
        return add_watcher(Kind::entered_rows, std::move(function));
    }

    /// The same for each row that has left it.
    template <class F>
    void each_left(F function) {
        world_->check(try_each_left(std::move(function)));
    }
    template <class F>
    Result<> try_each_left(F function) {
        return add_watcher(Kind::left_rows, std::move(function));
    }

    /// Adds a system without a query, which calls `function([Context&])` once.
    template <class F>
    void run(F function) {
        world_->check(try_run(std::move(function)));
    }
    template <class F>
    Result<> try_run(F function) {
        if constexpr (std::is_invocable_v<F&>) {
            return try_run([function = std::move(function)](Context&) mutable { function(); });
        } else {
            declaration_.function = [function = std::move(function)](Context& context, const detail::QueryBlocks&,
                                                                     std::size_t) mutable { function(context); };
            return this->add_as(Kind::once);
        }
    }

    /// Adds a system without a query, which calls `function(World& [, double delta])` alone, free to edit the world.
    template <class F>
    void exclusive(F function) {
        world_->check(try_exclusive(std::move(function)));
    }
    template <class F>
    Result<> try_exclusive(F function) {
        if constexpr (std::is_invocable_v<F&, World&>) {
            return try_exclusive([function = std::move(function)](World& world, double) mutable { function(world); });
        } else {
            declaration_.exclusive_function = std::move(function);
            return this->add_as(Kind::exclusive);
        }
    }

private:
    template <class Visit, class F>
    Result<> add_visitor(F function) {
        declaration_.has_mutable_function = !Visit::template calls_as_const<F>;
        declaration_.sees_only_its_row = std::is_empty_v<F> && Visit::template accepts<F>;
        declaration_.function = [function = std::move(function)](Context& context, const detail::QueryBlocks& blocks,
                                                                 std::size_t part) mutable {
            Visit::part(function, context, blocks, part);
        };
        return this->add_as(Kind::rows);
    }

    template <class F>
    Result<> add_watcher(Kind kind, F function) {
        if constexpr (std::is_invocable_v<F&, Context&, WatchRow>) {
            declaration_.watch_function = std::move(function);
        } else {
            declaration_.watch_function = [function = std::move(function)](Context&, WatchRow row) mutable {
                function(row);
            };
        }
        return this->add_as(kind);
    }
};

/// Describes a group: systems and groups that run together, with nothing else beside them.
class [[nodiscard]] GroupBuilder : public detail::Builder<GroupBuilder> {
public:
    GroupBuilder(World& world, detail::Scheduler& scheduler, std::string_view name) : Builder{world, scheduler, name} {}

    /// Runs it once for each whole `seconds` that has passed. Time for more than `max_steps` in one tick is dropped.
    [[nodiscard]] GroupBuilder& fixed_step(double seconds, std::size_t max_steps = 8) {
        declaration_.step = seconds;
        declaration_.max_steps = max_steps;
        return *this;
    }

    /// Adds the group.
    void add() { world_->check(try_add()); }
    Result<> try_add() { return add_as(detail::Declaration::Kind::group); }
};

}  // namespace kith

#include "kith/core/detail/show_macros.hpp"
