// Edits recorded now and applied later: the way to edit during iteration, in an observer or on a worker thread.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kith/relations/world.hpp"

namespace kith {

namespace detail {

/// One recorded edit. Its id's first half is a C++ type if `native` is set, which the flush registers.
struct Command {
    /// A `spawn` is followed by a `part` for each of its components and tags.
    enum class Kind : std::uint8_t { spawn, part, destroy, put, remove, switch_on, switch_off, rename, emit };

    Kind kind;
    Entity entity;
    Id id;
    const NativeType* native = nullptr;
    const Type* raw_type = nullptr;
    void* payload = nullptr;  // a value of `native` or of `raw_type`
};

class Flush;

}  // namespace detail

/// What a flush did.
struct FlushReport {
    std::size_t applied = 0;
    /// Commands that named an entity which had died by their turn.
    std::size_t dropped = 0;
    /// The error of each command that the world refused.
    std::vector<Error> refused;
    /// The entities spawned, in the order of recording; null for a spawn that was refused.
    std::vector<Entity> spawned;
};

/// Recording touches no world, so each thread can fill a buffer of its own. Each member records the `World` member of
/// the same name.
class Commands {
public:
    Commands() = default;
    Commands(Commands&& other) noexcept { swap(other); }
    Commands& operator=(Commands&& other) noexcept {
        swap(other);
        return *this;
    }
    ~Commands() { clear(); }

    /// Returns a stand-in for the entity, good in this buffer until its flush: in later commands, and in the reflected
    /// entity fields of their values.
    template <Component... T>
    Entity spawn(T... values) {
        const Entity entity = record_spawn();
        ((record_value(entity, {}, std::move(values)).kind = Kind::part, ++parts_), ...);
        return entity;
    }
    void destroy(Entity entity) { record(Kind::destroy, entity); }
    void set_name(Entity entity, std::string_view name);

    void add(Entity entity, Id id) { record(Kind::put, entity, id); }
    template <Component T>
    void add(Entity entity) {
        record(Kind::put, entity, {}, &detail::native_type<T>);
    }
    template <Component T>
    void set(Entity entity, T value) {
        record_value(entity, {}, std::move(value));
    }
    template <Component T>
    void set(Entity entity, Entity target, T value) {
        record_value(entity, {{}, target}, std::move(value));
    }
    /// `type` is that of the id, and its world must outlive the command.
    void set_raw(Entity entity, Id id, const Type& type, const void* value);
    void remove(Entity entity, Id id) { record(Kind::remove, entity, id); }
    template <Component T>
    void remove(Entity entity) {
        record(Kind::remove, entity, {}, &detail::native_type<T>);
    }
    void toggle(Entity entity, Entity id, bool on) { record(on ? Kind::switch_on : Kind::switch_off, entity, id); }
    template <Component T>
    void toggle(Entity entity, bool on) {
        record(on ? Kind::switch_on : Kind::switch_off, entity, {}, &detail::native_type<T>);
    }

    void relate(Entity source, Entity relation, Entity target) { record(Kind::put, source, {relation, target}); }
    template <Component Relation>
    void relate(Entity source, Entity target) {
        record(Kind::put, source, {{}, target}, &detail::native_type<Relation>);
    }
    void unrelate(Entity source, Entity relation, Entity target = Any) {
        record(Kind::remove, source, {relation, target});
    }
    template <Component Relation>
    void unrelate(Entity source, Entity target = Any) {
        record(Kind::remove, source, {{}, target}, &detail::native_type<Relation>);
    }

    template <Component T>
    void emit(Entity entity, T event, EmitOptions options = {}) {
        record_value(entity, detail::id_of({}, options.up), std::move(event)).kind = Kind::emit;
    }

    /// The number of commands waiting.
    [[nodiscard]] std::size_t size() const { return commands_.size() - parts_; }
    [[nodiscard]] bool empty() const { return commands_.empty(); }
    /// Forgets the commands and destroys their values. Memory is kept for reuse.
    void clear();

    /// Applies the commands as if in order, and empties the buffer. The first refusal then goes to the error handler.
    FlushReport flush(World& world);
    /// As `flush`, with refusals in the report. It fails, and keeps the commands, only if the world is locked.
    Result<FlushReport> try_flush(World& world);

private:
    friend detail::Flush;
    using Kind = detail::Command::Kind;

    detail::Command& record(Kind kind, Entity entity, Id id = {}, const detail::NativeType* native = nullptr);
    template <class T>
    detail::Command& record_value(Entity entity, Id id, T value) {
        void* payload = std::is_empty_v<T> ? nullptr : ::new (allocate(sizeof(T), alignof(T))) T(std::move(value));
        detail::Command& command = record(Kind::put, entity, id, &detail::native_type<T>);
        command.payload = payload;
        return command;
    }
    Entity record_spawn();
    void* allocate(std::size_t size, std::size_t alignment);
    void swap(Commands& other) noexcept;

    std::vector<detail::Command> commands_;
    std::vector<detail::Memory> pages_;  // payloads never move
    std::size_t page_ = 0;
    std::size_t used_ = 0;
    std::size_t parts_ = 0;
    std::uint32_t spawns_ = 0;
    std::uint32_t stand_in_generation_ = 0;  // above every real one, and new for each filling of each buffer
};

}  // namespace kith
