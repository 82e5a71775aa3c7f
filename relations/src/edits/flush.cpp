// Applies commands. Edits that no rule or observer can see are held back and merged, for one move of each entity.
#include <algorithm>

#include "kith/relations/commands.hpp"
#include "rules.hpp"

namespace kith {
namespace detail {

class Flush {
public:
    Flush(World& world, const Commands& commands) : world_{world}, state_{state_of(world)}, commands_{commands} {}

    FlushReport run() && {
        const std::span<const Command> all = commands_.commands_;
        for (std::size_t next = 0; next < all.size();) {
            const std::size_t first = next++;
            while (next < all.size() && all[next].kind == Kind::part) ++next;
            const Result<> result = all[first].kind == Kind::spawn ? spawn(all.subspan(first + 1, next - first - 1))
                                                                   : take_turn(all[first]);
            if (!result) report_.refused.push_back(result.error());
        }
        settle();
        state_.finish();
        report_.applied = commands_.size() - report_.dropped - report_.refused.size();
        return std::move(report_);
    }

private:
    using Kind = Command::Kind;

    struct Held {
        Index entity;
        IdRecord* record;
        bool is_removal;
        Initializer value;
    };

    [[nodiscard]] Entity resolve(Entity entity) const {
        if (commands_.spawns_ == 0 || entity.generation != commands_.stand_in_generation_) return entity;
        return entity.index - 1 < report_.spawned.size() ? report_.spawned[entity.index - 1] : Entity{};
    }

    // One that no rule or observer bears on starts bare, so that its parts share a move with later edits.
    Result<> spawn(std::span<const Command> parts) {
        Entity& spawned = report_.spawned.emplace_back();
        additions_.clear();
        bool unseen = true;
        for (Command part : parts) {
            part.id.first = Access::type_slots(world_).find(*part.native);
            if (!part.id.first) KITH_TRY(register_type(part));
            if (part.payload) KITH_TRY(prepare_payload(part));
            unseen = unseen && is_unseen(part) && std::ranges::count(additions_, part.id, &Addition::id) == 0;
            additions_.push_back({part.id, value_of(part)});
        }
        if (unseen) {
            spawned = state_.handle(state_.create());
            for (const auto& [id, value] : additions_)
                held_.push_back({spawned.index, state_.storage().id(id.first.index), false, value});
            return {};
        }
        settle();
        Index entity = 0;
        KITH_TRY(detail::spawn(state_, additions_, entity));
        spawned = state_.handle(entity);
        return state_.finished({});
    }

    Result<> take_turn(Command command) {
        const auto [first, second] = command.id;
        command.entity = resolve(command.entity);
        command.id = command.id.is_pair() ? Id{resolve(first), resolve(second)} : resolve(first);
        if (is_stale(command)) return ++report_.dropped, Result<>{};
        if (command.kind == Kind::rename) {
            return world_.try_set_name(command.entity, *static_cast<const std::string*>(command.payload));
        }
        if (command.native) {
            command.id.first = Access::type_slots(world_).find(*command.native);
            if (!command.id.first && command.kind == Kind::remove) return {};
            if (!command.id.first) KITH_TRY(register_type(command));
        }
        if (command.payload) KITH_TRY(prepare_payload(command));
        if (hold(command)) return {};
        if (!is_independent_of_tables(command)) settle();
        return apply(command);
    }

    // An entity that lingers can gain nothing, but its Cleanup components can still be set.
    [[nodiscard]] bool gains(const Command& command) const {
        if (command.kind != Kind::put) return command.kind == Kind::rename;
        const Entity first = command.native ? Access::type_slots(world_).find(*command.native) : command.id.first;
        return command.id.is_pair() || !world_.owns(command.entity, first);
    }

    [[nodiscard]] bool is_stale(const Command& command) const {
        const auto is_gone = [&](Entity entity) {
            return entity != Any && (!state_.alive(entity) || (state_.lingers(entity.index) && gains(command)));
        };
        const bool names_id = !command.native && command.kind != Kind::destroy;
        return is_gone(command.entity) || (names_id && is_gone(command.id.first)) ||
               (command.id.is_pair() && is_gone(command.id.second));
    }

    Result<> register_type(Command& command) {
        settle();
        const Result<Entity> registered = state_.register_type(*command.native);
        KITH_TRY(registered);
        command.id.first = *registered;
        return {};
    }

    Result<> prepare_payload(const Command& command) {
        const Type* type = world_.type(command.kind == Kind::emit ? Id{command.id.first} : command.id);
        if (command.raw_type && command.raw_type != type) {
            return refusal(ErrorCode::type_mismatch, "a value is not of the type of ", world_.id_text(command.id));
        }
        if (type && commands_.spawns_ != 0 && type->has_entities()) {
            type->map_entities(command.payload, [&](Entity entity) { return resolve(entity); });
        }
        return {};
    }

    static Initializer value_of(const Command& command) {
        return command.payload ? Initializer::moving(command.payload) : Initializer{};
    }

    // Whether no rule and no observer bears on the command's component or tag.
    bool is_unseen(const Command& command) {
        const IdRecord& record = state_.storage().ensure_id(command.id.first.index);
        return is_unruled(record, value_of(command)) && !state_.observers.watches(record.id);
    }

    bool hold(const Command& command) {
        if ((command.kind != Kind::put && command.kind != Kind::remove) || command.id.is_pair()) return false;
        if (command.id.first == Any || is_builtin(command.entity) || state_.lingers(command.entity.index)) return false;
        if (!is_unseen(command)) return false;
        held_.push_back({command.entity.index, state_.storage().id(command.id.first.index),
                         command.kind == Kind::remove, value_of(command)});
        return true;
    }

    // Whether the command can pass the held ones: it reads no table, and wakes no observer that might.
    [[nodiscard]] bool is_independent_of_tables(const Command& command) const {
        const Entity relation = command.id.first;
        return command.kind != Kind::emit && command.id.is_pair() && (!is_builtin(relation) || relation == ChildOf) &&
               (state_.traits(relation.index) & bit(With)) == 0 && !state_.observers.watches(relation.index);
    }

    Result<> apply(const Command& command) {
        const auto [first, second] = command.id;
        switch (command.kind) {
            case Kind::destroy: return world_.try_destroy(command.entity);
            case Kind::put: return state_.finished(put(state_, command.entity, command.id, value_of(command)));
            case Kind::remove: return world_.try_remove(command.entity, command.id);
            case Kind::emit: return world_.emit_raw(command.entity, first, command.payload, {second}), Result<>{};
            default: return world_.try_toggle(command.entity, first, command.kind == Kind::switch_on);
        }
    }

    void settle() {
        if (!std::ranges::is_sorted(held_, {}, &Held::entity)) std::ranges::stable_sort(held_, {}, &Held::entity);
        for (std::size_t i = 0; i < held_.size(); ++i) {
            merge(held_[i]);
            if (i + 1 == held_.size() || held_[i + 1].entity != held_[i].entity) move(held_[i].entity);
        }
        held_.clear();
    }

    // Folds an edit into the entity's net change.
    void merge(const Held& edit) {
        const bool removed = std::ranges::find(removals_, edit.record) != removals_.end();
        if (edit.is_removal) {
            std::erase_if(items_, [&](const Item& item) { return item.record == edit.record; });
            if (!removed && state_.storage().has(edit.entity, edit.record->id)) removals_.push_back(edit.record);
            return;
        }
        if (removed) move(edit.entity);  // what comes back is new: switched on, and stamped as added
        const auto earlier = std::ranges::find(items_, edit.record, &Item::record);
        if (earlier == items_.end()) {
            items_.push_back({edit.record, 0, edit.value});
        } else if (edit.value) {
            earlier->value = edit.value;
        }
    }

    void move(Index entity) {
        state_.put_all(entity, items_, removals_);
        items_.clear();
        removals_.clear();
    }

    World& world_;
    State& state_;
    const Commands& commands_;
    FlushReport report_;
    std::vector<Held> held_;
    std::vector<Addition> additions_;
    std::vector<Item> items_;
    std::vector<IdRecord*> removals_;
};

}  // namespace detail

Result<FlushReport> Commands::try_flush(World& world) {
    if (empty()) return FlushReport{};
    KITH_TRY(detail::state_of(world).check_unlocked());
    Commands running{std::move(*this)};  // observers may record into this buffer meanwhile
    FlushReport report = detail::Flush{world, running}.run();
    running.clear();
    if (empty()) swap(running);  // NOLINT(bugprone-use-after-move): a moved-from buffer is empty
    return report;
}

FlushReport Commands::flush(World& world) {
    FlushReport report = world.check(try_flush(world));
    if (!report.refused.empty()) world.fail(report.refused.front());
    return report;
}

}  // namespace kith
