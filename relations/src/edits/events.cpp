// How the gate tells observers of edits, and runs the commands that they record.
#include <algorithm>

#include "kith/core/detail/failure.hpp"
#include "kith/relations/detail/gate.hpp"

namespace kith::detail {
namespace {

// The commands that are running, while observers record the next into the gate's own buffer.
struct Round {
    Commands commands;
    FlushReport report;

    [[nodiscard]] std::size_t capacity() const { return report.spawned.capacity() + report.applied; }
    void clear() { commands.clear(); }
};

Error endless_chain(const World& world, std::span<const Id> ids, std::uint64_t limit) {
    Error error{ErrorCode::limit, "the observers of "};
    for (const Id id : ids) error.message += (id == ids.front() ? "'" : ", '") + world.id_text(id) + "'";
    error.message += " keep waking each other: one edit has led to more than " + std::to_string(limit) +
                     " commands, and the rest are dropped. World::set_chain_limit allows more";
    return error;
}

}  // namespace

ObserverId Gate::observe(Trigger trigger, Id id, Callback<void(const Event&)> callback, ObserveOptions options) {
    const ObserverId observer = observers_.add(trigger, id, std::move(callback), options);
    note_observers_of(id.first);
    return observer;
}

void Gate::unobserve(ObserverId observer) {
    if (const Entity first = observers_.remove(observer)) note_observers_of(first);
}

void Gate::note_observers_of(Entity first) {
    ++observer_changes_;
    if (first == Any) return refresh_attention_to_all();
    if (IdRecord* id = alive(first) ? contents_.storage.id(first.index) : nullptr) refresh_attention(*id);
}

void Gate::make_room_for_notes(std::size_t edits) {
    constexpr std::size_t events_of_one_edit = 3;
    if (has_observers()) events_.reserve(events_.size() + events_of_one_edit * edits);
    if (journal_.is_open()) journal_.entries.reserve(journal_.entries.size() + edits);
}

// The entity has its slot, and no row yet.
void Gate::note_creation(Index entity) {
    OnFailure failure{[&] { contents_.storage.entities.release(entity); }};
    tell_witnesses(&Witness::after_creation, entity);
    if (journal_.is_open()) {
        journal_.made_at.ensure(entity) = static_cast<std::uint32_t>(journal_.entries.size() + 1);
        journal_.entries.push_back({{entity}, Journal::Kind::made});
    }
    failure.succeed();
    if (all_need(attention::observed_create)) events_.push_back({after_create, handle(entity), Any});
}

void Gate::note_gain(Attachment at, const IdRecord& record) {
    if (journals(at)) journal_.entries.push_back({at, Journal::Kind::gained});
    queue(at, record, attention::observed_gain);
}

void Gate::note_loss(Attachment at) { queue(at, record(at.first), attention::observed_edit); }

// Queues those of the triggers that are observed.
void Gate::queue(Attachment at, const IdRecord& record, Attention triggers) {
    if (!storage().needs(record, triggers)) return;
    if (!record.value_type(at.second)) triggers &= static_cast<Attention>(~attention::observed_set);
    for (const Trigger trigger : {Trigger::add, Trigger::set, after_edit}) {
        if (!storage().needs(record, triggers & attention_of(trigger))) continue;
        events_.push_back({trigger, handle(at.entity), handle(at.first, at.second)});
    }
}

void Gate::announce_observed_removal(Attachment at) {
    notify(Trigger::remove, handle(at.entity), handle(at.first, at.second), value(at));
}

bool Gate::notify(Trigger trigger, Entity entity, Id id, const void* value, Entity origin) {
    const EditLock::ForEditing held{storage().lock};
    const Event event{world_, observer_commands_, trigger, entity, id, value, origin ? origin : entity};
    const std::size_t recorded = KITH_UNLIKELY(running_observer_commands_) ? observer_commands_.size() : 0;
    observers_.dispatch(event);
    if (KITH_UNLIKELY(running_observer_commands_) && observer_commands_.size() != recorded) note_link_of_chain(id);
    return event.stop;
}

KITH_NOINLINE void Gate::deliver() {
    {
        // Nothing is queued meanwhile, as the world is locked while an observer runs.
        const AtExit at_end{[&] { events_.clear(); }};
        // NOLINTNEXTLINE(modernize-loop-convert): an observer's `set` may make room in the queue
        for (std::size_t next = 0; next < events_.size(); ++next) {
            const auto [trigger, entity, id] = events_[next];
            if (!alive(entity)) continue;
            const Attachment at{entity.index, id.first.index, id.second.index};
            const bool has_value = trigger == Trigger::add || trigger == Trigger::set;
            void* found = has_value ? value(at) : nullptr;
            if (!has_value || found || owns(at)) notify(trigger, entity, id, found);
        }
    }
    // Commands recorded while these run wait their turn, so a chain of reactions does not deepen the stack.
    if (!running_observer_commands_ && !observer_commands_.empty()) run_observer_commands();
}

// The first round answers the edit itself, which may be of any size, so only the later ones count toward the limit.
void Gate::run_observer_commands() {
    running_observer_commands_ = true;
    const AtExit at_end{[&] {
        running_observer_commands_ = false;
        chain_.clear();
    }};
    const Scratch<Round> round{scratch_};
    const auto run_round = [&] {
        std::swap(round->commands, observer_commands_);
        round->commands.flush_into(world_, round->report);
    };
    run_round();
    for (std::uint64_t commands = 0; !observer_commands_.empty(); run_round()) {
        commands += observer_commands_.size();
        if (commands <= chain_limit_) continue;
        observer_commands_.clear();
        world_.fail(endless_chain(world_, chain_, chain_limit_));
    }
}

KITH_NOINLINE void Gate::note_link_of_chain(Id id) {
    constexpr std::size_t most_named = 16;
    if (id.is_pair()) id = {id.first, Any};
    if (!chain_.empty() && chain_.back() == id) return;
    std::erase(chain_, id);
    if (chain_.size() == most_named) chain_.erase(chain_.begin());
    chain_.push_back(id);
}

}  // namespace kith::detail
