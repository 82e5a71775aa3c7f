// Applies commands. Neighbouring edits of one entity that no rule or observer can see share one move between tables.
#include <algorithm>
#include <array>

#include "checked_edits.hpp"
#include "kith/core/detail/copy_bytes.hpp"
#include "kith/relations/commands.hpp"

namespace kith {
namespace detail {

class Flush {
public:
    Flush(World& world, const Commands& commands, FlushReport& report)
        : world_{world},
          state_{state_of(world)},
          commands_{commands},
          slots_{Access::type_slots(world)},
          report_{report},
          additions_{state_.scratch()},
          removals_{state_.scratch()} {}

    void run() && {
        if (report_.spawned.capacity() < commands_.spawns_)
            report_.spawned.reserve(std::max<std::size_t>(commands_.spawns_, 2 * report_.spawned.capacity()));
        for (const Command& command : commands_.commands_) {
            const bool is_last = &command + 1 == commands_.commands_.end();
            const bool run_goes_on = !is_last && (&command + 1)->entity == command.entity;
            const Result<> result = command.kind == Kind::spawn ? spawn(command) : take_turn(command, run_goes_on);
            if (KITH_UNLIKELY(!result)) report_.refused.push_back(result.error());
            if (!run_goes_on) settle();
        }
        state_.finish();
        report_.applied = commands_.size() - report_.dropped - report_.refused.size();
    }

private:
    using Kind = Command::Kind;

    [[nodiscard]] Entity resolve(Entity entity) const {
        if (KITH_LIKELY(entity.generation != commands_.stand_in_generation_) || commands_.spawns_ == 0) return entity;
        return entity.index - 1 < report_.spawned.size() ? report_.spawned[entity.index - 1] : Entity{};
    }

    // The entity of a C++ type, or null. Commands come in runs of one type.
    Entity find_type(const NativeType& native) {
        if (&native != last_native_ || !last_type_) {
            last_native_ = &native;
            last_type_ = slots_.find(native);
        }
        return last_type_;
    }

    Result<Entity> register_type(const NativeType& native) {
        settle();
        return state_.register_type(native);
    }

    // ---- Spawning ----

    Result<> spawn(const Command& command) {
        const TypeList& list = command.types();
        Entity& spawned = report_.spawned.emplace_back();
        if (&list != plain_list_) KITH_TRY(prepare_parts(command));
        std::array<void*, 16> memory;
        spawned = list.size <= memory.size() ? state_.claim_row(list, memory.data()) : Entity{};
        if (spawned) {
            void** next = memory.data();
            each_part(command, [&](const NativeType& native, void* value) { move_part(native, *next++, value); });
            return {};
        }
        const Scratch<std::vector<Addition>> additions{state_.scratch()};
        each_part(command, [&](const NativeType& native, void* value) {
            additions->push_back({{0, find_type(native).index}, value ? Initializer::moving(value) : Initializer{}});
        });
        Index entity = 0;
        KITH_TRY(detail::spawn(state_, *additions, entity));
        spawned = state_.handle(entity);
        plain_list_ = nullptr;  // an observer may describe a type anew
        return state_.finished({});
    }

    static void move_part(const NativeType& native, void* to, void* from) noexcept {
        if (native.trivial) {
            if (from) copy_bytes(to, from, native.size);
        } else if (from) {
            native.move(to, from);
        }
    }

    // Registers the types, and resolves the stand-ins in the values.
    Result<> prepare_parts(const Command& command) {
        Result<> result;
        bool is_plain = true;
        each_part(command, [&](const NativeType& native, void* value) {
            if (result && !find_type(native)) {
                if (const Result<Entity> registered = register_type(native); !registered) result = registered.error();
            }
            if (result && value && resolve_fields(world_.type(find_type(native)), value)) is_plain = false;
        });
        plain_list_ = result && is_plain ? &command.types() : nullptr;
        return result;
    }

    // Says whether the type has entity fields.
    bool resolve_fields(const Type* type, void* value) {
        if (!type || commands_.spawns_ == 0) return false;
        if (std::exchange(last_searched_, type) != type) last_has_entities_ = type->has_entities();
        if (last_has_entities_) type->map_entities(value, [&](Entity entity) { return resolve(entity); });
        return last_has_entities_;
    }

    // ---- The other commands ----

    Result<> take_turn(Command command, bool run_goes_on) {
        const auto [first, second] = command.id;
        command.entity = resolve(command.entity);
        command.id = command.id.is_pair() ? Id{resolve(first), resolve(second)} : resolve(first);
        if (is_stale(command)) {
            ++report_.dropped;
            return {};
        }
        if (command.kind == Kind::rename) {
            return world_.try_set_name(command.entity, *static_cast<const std::string*>(command.payload));
        }
        if (const NativeType* native = command.native()) {
            command.id.first = find_type(*native);
            if (!command.id.first && command.kind == Kind::remove) return {};
            if (!command.id.first) {
                const Result<Entity> registered = register_type(*native);
                KITH_TRY(registered);
                command.id.first = *registered;
            }
            if (!run_goes_on && held_for_ == 0 && take_short_cut(command, *native)) return {};
        }
        if (command.payload) KITH_TRY(prepare_payload(command));
        if (hold(command)) return {};
        settle();
        return apply(command);
    }

    // An entity that lingers can gain nothing, but its Cleanup components can still be set.
    [[nodiscard]] bool gains(const Command& command) const {
        if (command.kind != Kind::put && command.kind != Kind::ensure) return command.kind == Kind::rename;
        const Entity first = command.native() ? slots_.find(*command.native()) : command.id.first;
        return command.id.is_pair() || !world_.owns(command.entity, first);
    }

    [[nodiscard]] bool is_stale(const Command& command) const {
        const auto is_gone = [&](Entity entity) {
            return entity != Any && (!state_.alive(entity) || (state_.lingers(entity.index) && gains(command)));
        };
        const bool names_id = !command.native() && command.kind != Kind::destroy;
        return is_gone(command.entity) || (names_id && is_gone(command.id.first)) ||
               (command.id.is_pair() && is_gone(command.id.second));
    }

    // What `World::set`, `add` and `remove` of a C++ type do first.
    bool take_short_cut(const Command& command, const NativeType& native) {
        if (command.id.is_pair()) return false;
        if (command.kind == Kind::remove) return state_.remove_unruled(command.entity, command.id.first);
        if (command.kind != Kind::put || (!command.payload && native.size != 0)) return false;
        const World::Claim claim = state_.claim(command.entity, command.id.first, native.destroy == nullptr);
        if (claim.kind == World::Claim::Kind::declined) return false;
        if (command.payload && commands_.spawns_ != 0) resolve_fields(world_.type(command.id), command.payload);
        move_part(native, claim.memory, command.payload);
        if (claim.kind == World::Claim::Kind::observed)
            state_.announce_set(command.entity, command.id.first, claim.memory);
        return true;
    }

    Result<> prepare_payload(const Command& command) {
        const Type* type = world_.type(command.kind == Kind::emit ? Id{command.id.first} : command.id);
        if (command.raw_type() && command.raw_type() != type) {
            return refusal(ErrorCode::type_mismatch, "a value is not of the type of ", world_.id_text(command.id));
        }
        resolve_fields(type, command.payload);
        return {};
    }

    static Initializer value_of(const Command& command) {
        return command.payload ? Initializer::moving(command.payload) : Initializer{};
    }

    Result<> apply(const Command& command) {
        const auto [first, second] = command.id;
        switch (command.kind) {
            case Kind::destroy: return world_.try_destroy(command.entity);
            case Kind::put: return state_.finished(put(state_, command.entity, command.id, value_of(command)));
            case Kind::ensure: return world_.try_ensure(command.entity, command.id);
            case Kind::remove: return world_.try_remove(command.entity, command.id);
            case Kind::emit: world_.emit_raw(command.entity, first, command.payload, {second}); return {};
            default: return world_.try_toggle(command.entity, first, command.kind == Kind::switch_on);
        }
    }

    // ---- Merging ----

    // Folds a command into the entity's net change, if no rule and no observer bears on it.
    bool hold(const Command& command) {
        if ((command.kind != Kind::put && command.kind != Kind::remove) || command.id.is_pair()) return false;
        if (command.id.first == Any || is_builtin(command.entity) || state_.lingers(command.entity.index)) return false;
        const Addition edit{{command.entity.index, command.id.first.index}, value_of(command)};
        if (!is_unruled(state_, edit) ||
            state_.needs(edit.first, attention::observed_gain | attention::observed_remove)) {
            return false;
        }
        const bool removed = std::ranges::count(*removals_, edit.first) != 0;
        if (removed && command.kind == Kind::put)
            settle();  // what comes back is new: switched on, and stamped as added
        held_for_ = edit.entity;
        const auto earlier = std::ranges::find(*additions_, edit.first, &Addition::first);
        if (command.kind == Kind::remove) {
            if (earlier != additions_->end()) additions_->erase(earlier);
            if (!removed && state_.owns(edit)) removals_->push_back(edit.first);
        } else if (earlier == additions_->end()) {
            additions_->push_back(edit);
        } else if (edit.value) {
            earlier->value = edit.value;
        }
        constexpr std::size_t most_held = 64;  // the searches above are linear
        if (additions_->size() + removals_->size() == most_held) settle();
        return true;
    }

    void settle() {
        if (held_for_ == 0) return;
        state_.put_all(std::exchange(held_for_, 0), *additions_, *removals_);
        additions_->clear();
        removals_->clear();
    }

    World& world_;
    State& state_;
    const Commands& commands_;
    const TypeSlots& slots_;
    FlushReport& report_;

    Index held_for_ = 0;
    Scratch<std::vector<Addition>> additions_;
    Scratch<std::vector<Index>> removals_;

    const NativeType* last_native_ = nullptr;
    Entity last_type_;
    const TypeList* plain_list_ = nullptr;  // the last whose types are registered, and have no entity fields
    const Type* last_searched_ = nullptr;
    bool last_has_entities_ = false;
};

}  // namespace detail

Result<> Commands::try_flush_into(World& world, FlushReport& report) {
    report.applied = report.dropped = 0;
    report.refused.clear();
    report.spawned.clear();
    if (empty()) return {};
    KITH_TRY(detail::state_of(world).check_unlocked());
    Commands running{std::move(*this)};  // observers may record into this buffer meanwhile
    detail::Flush{world, running, report}.run();
    running.clear();
    if (empty()) swap(running);  // NOLINT(bugprone-use-after-move): a moved-from buffer is empty
    return {};
}

Result<FlushReport> Commands::try_flush(World& world) {
    FlushReport report;
    KITH_TRY(try_flush_into(world, report));
    return report;
}

void Commands::flush_into(World& world, FlushReport& report) {
    world.check(try_flush_into(world, report));
    if (!report.refused.empty()) world.fail(report.refused.front());
}

FlushReport Commands::flush(World& world) {
    FlushReport report;
    flush_into(world, report);
    return report;
}

}  // namespace kith
