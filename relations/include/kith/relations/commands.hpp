// Edits recorded now and applied later: the way to edit during iteration, in an observer or on a worker thread.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kith/relations/world.hpp"

// Last, and undone at the end.
#include "kith/core/detail/hide_macros.hpp"

namespace kith {

namespace detail {

/// One recorded edit.
struct Command {
    enum class Kind : std::uint8_t { spawn, destroy, put, ensure, remove, switch_on, switch_off, rename, emit };

    Kind kind;
    bool is_raw = false;
    Entity entity;
    Id id;
    const void* type = nullptr;  // one of the three below
    void* payload = nullptr;     // a value of that type; for a spawn, one of each, in order and aligned

    /// The C++ type that stands for the id's first half, which the flush registers; or null.
    [[nodiscard]] const NativeType* native() const { return is_raw ? nullptr : static_cast<const NativeType*>(type); }
    /// The type of a value given by `set_raw`, or null.
    [[nodiscard]] const Type* raw_type() const { return is_raw ? static_cast<const Type*>(type) : nullptr; }
    /// The types of a spawn.
    [[nodiscard]] const TypeList& types() const { return *static_cast<const TypeList*>(type); }
};

/// The offset of a value that follows `used` bytes of others.
constexpr std::size_t aligned_after(std::size_t used, std::size_t alignment) {
    return (used + alignment - 1) & ~(alignment - 1);
}

/// Calls `visit(const NativeType&, void* value)` for each type of a spawn. A tag's value is null.
template <class Visit>
void each_part(const Command& spawn, Visit visit) {
    std::size_t used = 0;
    for (std::size_t i = 0; i < spawn.types().size; ++i) {
        const NativeType* native = spawn.types().types[i];
        const std::size_t offset = aligned_after(used, native->alignment);
        visit(*native, native->size == 0 ? nullptr : static_cast<std::byte*>(spawn.payload) + offset);
        used = offset + native->size;
    }
}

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
        constexpr std::size_t alignment = strictest({std::size_t{1}, alignof(T)...});
        std::size_t size = 0;
        ((size = detail::aligned_after(size, alignof(T)) + detail::native_type<T>.size), ...);
        commands_.reserve(commands_.size() + 1);
        note_binary(&detail::this_binary);
        auto* payload = static_cast<std::byte*>(allocate(size, alignment));
        [[maybe_unused]] std::size_t used = 0;
        (place_part(payload, used, values), ...);
        has_objects_ = has_objects_ || !(std::is_trivially_destructible_v<T> && ...);
        if (spawns_ == 0) start_stand_ins();
        const Entity entity{++spawns_, stand_in_generation_};
        commands_.push_back({Kind::spawn, false, entity, {}, &detail::type_list<T...>, payload});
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
    void ensure(Entity entity, Id id) { record(Kind::ensure, entity, id); }
    template <Component T>
    void ensure(Entity entity) {
        record(Kind::ensure, entity, {}, &detail::native_type<T>);
    }
    /// A second name for `ensure`, which Unreal defines as a macro.
    void make_own(Entity entity, Id id) { ensure(entity, id); }
    template <Component T>
    void make_own(Entity entity) {
        ensure<T>(entity);
    }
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
    /// A second name for `emit`, which Qt defines as a macro.
    template <Component T>
    void send(Entity entity, T event, EmitOptions options = {}) {
        emit(entity, std::move(event), options);
    }

    /// The number of commands waiting.
    [[nodiscard]] std::size_t size() const { return commands_.size(); }
    [[nodiscard]] bool empty() const { return commands_.empty(); }
    /// Forgets the commands and destroys their values. Memory is kept for reuse.
    void clear();

    /// Applies the commands as if in order, and empties the buffer. The first refusal then goes to the error handler.
    FlushReport flush(World& world);
    /// As `flush`, with refusals in the report. It fails, and keeps the commands, only if the world is locked.
    Result<FlushReport> try_flush(World& world);
    /// The same two, into a report whose memory is used again: a new one must allocate its list of `spawned`.
    void flush_into(World& world, FlushReport& report);
    Result<> try_flush_into(World& world, FlushReport& report);

private:
    friend detail::Flush;
    using Kind = detail::Command::Kind;

    detail::Command& record(Kind kind, Entity entity, Id id = {}, const detail::NativeType* native = nullptr) {
        if (native) note_binary(native->binary);
        commands_.push_back({kind, false, entity, id, native});
        return commands_.back();
    }
    template <class T>
    detail::Command& record_value(Entity entity, Id id, T value) {
        commands_.reserve(commands_.size() + 1);
        note_binary(detail::native_type<T>.binary);
        void* payload = std::is_empty_v<T> ? nullptr : ::new (allocate(sizeof(T), alignof(T))) T(std::move(value));
        has_objects_ = has_objects_ || !std::is_trivially_destructible_v<T>;
        commands_.push_back({Kind::put, false, entity, id, &detail::native_type<T>, payload});
        return commands_.back();
    }
    template <class T>
    static void place_part(std::byte* payload, std::size_t& used, T& value) {
        used = detail::aligned_after(used, alignof(T));
        detail::move_into(payload + used, value);
        used += detail::native_type<T>.size;
    }
    static constexpr std::size_t strictest(std::initializer_list<std::size_t> alignments) {
        std::size_t most = 1;
        for (const std::size_t alignment : alignments) most = alignment > most ? alignment : most;
        return most;
    }
    // A scope is not released while a command points into its library, or at one of its types.
    void note_binary(const void* binary) {
        if (KITH_UNLIKELY(detail::is_unloadable(binary))) pin(binary);
    }
    void pin(const void* binary_or_type);
    void start_stand_ins();
    void* allocate(std::size_t size, std::size_t alignment) {
        const std::size_t start = detail::aligned_after(used_, alignment);
        if (KITH_UNLIKELY(alignment > detail::cache_line || start + size >= room_))
            return allocate_slowly(size, alignment);
        used_ = start + size;
        return pages_[page_].data() + start;
    }
    void* allocate_slowly(std::size_t size, std::size_t alignment);
    void swap(Commands& other) noexcept;

    detail::FlatArray<detail::Command> commands_;
    std::vector<detail::Memory> pages_;  // payloads never move
    std::vector<const void*> pins_;
    std::size_t page_ = 0;
    std::size_t used_ = 0;
    std::size_t room_ = 0;      // of that page, once it is in use
    bool has_objects_ = false;  // a payload has a destructor
    std::uint32_t spawns_ = 0;
    std::uint32_t stand_in_generation_ = 0;  // above every real one, and new for each filling of each buffer
};

}  // namespace kith

#include "kith/core/detail/show_macros.hpp"
