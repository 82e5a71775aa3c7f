#include "kith/relations/detail/observers.hpp"

#include <algorithm>
#include <memory>

#include "kith/core/detail/failure.hpp"
#include "kith/core/detail/table.hpp"

namespace kith::detail {

static_assert(attention_of(Trigger::add) == attention::observed_add &&
              attention_of(Trigger::set) == attention::observed_set &&
              attention_of(Trigger::remove) == attention::observed_remove &&
              attention_of(after_edit) == attention::observed_edit &&
              attention_of(before_destroy) == attention::observed_destroy &&
              attention_of(after_create) == attention::observed_create);

inline std::uint64_t Observers::Key::hash() const {
    return hash_combine(pack(id.first.index, id.second.index),
                        pack(only.index * 31U, static_cast<unsigned>(trigger)) * 31U);
}

inline Observers::Observer** Observers::first_of(const Key& key) const {
    return first_by_key_.find_if(key.hash(), [&](const Observer* first) { return first->key == key; });
}

Attention Observers::triggers(Entity first) const {
    const Counts* counts = by_first_.find(first.bits());
    Attention bits = 0;
    for (std::uint8_t trigger = 0; counts && trigger < trigger_count; ++trigger) {
        if ((*counts)[trigger] != 0) bits |= attention_of(Trigger{trigger});
    }
    return bits;
}

void Observers::count(const Key& key, int change) {
    const auto trigger = static_cast<std::size_t>(key.trigger);
    const Entity first = key.id.first;
    Counts* counts = by_first_.find(first.bits());
    if (!counts) counts = &by_first_.insert(first.bits(), {});
    (*counts)[trigger] += change;
    if (*counts == Counts{}) by_first_.erase(counts);
    totals_[trigger] += change;
    all_triggers_ |= attention_of(key.trigger);
    if (totals_[trigger] == 0) all_triggers_ ^= attention_of(key.trigger);
    if (first == Any || key.id.second == Any || key.only) broad_[trigger] += change;
    if (key.trigger != Trigger::remove) return;
    std::uint32_t& with_bit = removals_by_bit_[first.index % removals_by_bit_.size()];
    with_bit += change;
    removal_signature_ |= Table::signature_of(first.index);
    if (with_bit == 0) removal_signature_ ^= Table::signature_of(first.index);
}

ObserverId Observers::add(Trigger trigger, Id id, Callback<void(const Event&)> callback, ObserveOptions options) {
    by_number_.make_room();
    first_by_key_.make_room();
    by_first_.make_room();
    const Key key{trigger, id, options.entity};
    auto* observer = new (by_number_.allocator()) Observer{{}, ObserverId{next_number_}, key, std::move(callback)};
    by_number_.insert(next_number_++, observer);
    count(key, 1);
    if (Observer** first = first_of(key)) {
        observer->previous = std::exchange((*first)->previous, observer);
        observer->previous->next = observer;
    } else {
        observer->previous = observer;
        first_by_key_.insert(key.hash(), observer);
    }
    return observer->number;
}

Entity Observers::remove(ObserverId number) {
    Observer** found = number == ObserverId{} ? nullptr : by_number_.find(static_cast<std::uint64_t>(number));
    if (!found) return {};
    Observer& observer = **found;
    const Entity first = observer.key.id.first;
    by_number_.erase(found);
    count(observer.key, -1);
    observer.has_ended = true;
    observer.next_ended = std::exchange(ended_, &observer);
    if (dispatching_ == 0) delete_ended();
    return first;
}

// A callback's destructor may end other observers, so each is out of every list before it is deleted.
KITH_NOINLINE void Observers::delete_ended() noexcept {
    while (ended_) {
        const std::unique_ptr<Observer> observer{std::exchange(ended_, ended_->next_ended)};
        Observer** first = first_of(observer->key);
        (observer->next ? observer->next : *first)->previous = observer->previous;
        if (*first != observer.get()) {
            observer->previous->next = observer->next;
        } else if (observer->next) {
            *first = observer->next;
        } else {
            first_by_key_.erase(first);
        }
    }
}

void Observers::find_orphans(FunctionRef<bool(Entity)> is_gone, FlatArray<ObserverId>& out) const {
    const auto names_gone = [&](Entity entity) { return entity && entity != Any && is_gone(entity); };
    by_number_.each([&](std::uint64_t, const Observer* observer) {
        const Key& key = observer->key;
        if (names_gone(key.only) || names_gone(key.id.first) || names_gone(key.id.second))
            out.push_back(observer->number);
    });
    std::ranges::sort(out);
}

// Those with the other triggers serve one of the trigger `never`, and end with it.
void Observers::each_of_users(FunctionRef<void(ObserverId, const void*)> visit) const {
    by_number_.each([&](std::uint64_t, const Observer* observer) {
        const Trigger trigger = observer->key.trigger;
        if (trigger <= Trigger::event || trigger == never) visit(observer->number, observer->binary);
    });
}

void Observers::set_binary(ObserverId number, const void* binary) {
    (*by_number_.find(static_cast<std::uint64_t>(number)))->binary = binary;
}

void Observers::shrink() {
    by_number_.shrink();
    first_by_key_.shrink();
    by_first_.shrink();
}

void Observers::clear() noexcept {
    while (!by_number_.empty()) {
        const auto all = std::exchange(by_number_, {});
        all.each([&](std::uint64_t, Observer* observer) {
            count(observer->key, -1);
            observer->next_ended = std::exchange(ended_, observer);
        });
        delete_ended();
    }
}

void Observers::dispatch(const Event& event) {
    ++dispatching_;
    const AtExit at_end{[&] {
        if (--dispatching_ == 0 && KITH_UNLIKELY(ended_ != nullptr)) delete_ended();
    }};
    if (broad_[static_cast<std::size_t>(event.trigger)] != 0) return dispatch_to_several(event);
    Observer** first = first_of({event.trigger, event.id, {}});
    const ObserverId too_new{next_number_};
    for (const Observer* next = first ? *first : nullptr; next && next->number < too_new; next = next->next) {
        if (!next->has_ended) next->callback(event);
    }
}

// Merges the lists of every key that matches.
KITH_NOINLINE void Observers::dispatch_to_several(const Event& event) {
    std::array<const Observer*, 8> lists{};
    std::size_t count = 0;
    const auto collect = [&](Id pattern) {
        if (Observer** first = first_of({event.trigger, pattern, {}})) lists[count++] = *first;
        if (!event.entity) return;
        if (Observer** first = first_of({event.trigger, pattern, event.entity})) lists[count++] = *first;
    };
    const bool any_first = event.id.first != Any && by_first_.find(Any.bits());
    collect(event.id);
    if (any_first) collect(id_of(Any, event.id.second));
    if (event.id.is_pair()) collect({event.id.first, Any});
    if (event.id.is_pair() && any_first) collect({Any, Any});

    const ObserverId too_new{next_number_};
    while (count != 0) {
        const Observer*& oldest = *std::min_element(lists.begin(), lists.begin() + count,
                                                    [](const auto* a, const auto* b) { return a->number < b->number; });
        const Observer& due = *oldest;
        if (due.number >= too_new) return;
        oldest = due.next ? due.next : lists[--count];
        if (!due.has_ended) due.callback(event);
    }
}

}  // namespace kith::detail
