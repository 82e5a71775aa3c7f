#include "kith/relations/detail/observers.hpp"

#include <algorithm>

namespace kith::detail {
namespace {

bool is_about_edits(Trigger trigger) { return trigger < Trigger::event || trigger == after_edit; }

}  // namespace

ObserverId Observers::add(Trigger trigger, Id id, Callback<void(const Event&)> callback, ObserveOptions options) {
    const ObserverId number{next_number_++};
    const auto observer =
        std::make_shared<Observer>(Observer{number, trigger, id, options.entity, std::move(callback)});
    by_id_.emplace(number, observer);
    by_key_[{trigger, id, options.entity}].push_back(observer);
    if (is_about_edits(trigger)) ++watched_.ensure(id.first.index);
    return number;
}

void Observers::remove(ObserverId id) {
    const auto node = by_id_.extract(id);
    if (!node) return;
    Observer& observer = *node.mapped();
    observer.removed = true;
    const auto listed = by_key_.find({observer.trigger, observer.id, observer.only});
    std::erase(listed->second, node.mapped());
    if (listed->second.empty()) by_key_.erase(listed);
    const Index first = observer.id.first.index;
    if (is_about_edits(observer.trigger) && --watched_.at(first) == 0) watched_.erase(first);
}

void Observers::dispatch(const Event& event) const {
    std::vector<std::shared_ptr<Observer>> due;
    const auto collect = [&](Id pattern) {
        for (const Entity only : {Entity{}, event.entity}) {
            const auto listed = by_key_.find({event.trigger, pattern, only});
            if (listed != by_key_.end()) due.insert(due.end(), listed->second.begin(), listed->second.end());
        }
    };
    collect(event.id);
    collect(id_of(Any, event.id.second));
    if (event.id.is_pair()) {
        collect({event.id.first, Any});
        collect({Any, Any});
    }
    std::ranges::sort(due, {}, &Observer::number);
    due.erase(std::unique(due.begin(), due.end()), due.end());
    for (const auto& observer : due) {
        if (!observer->removed) observer->callback(event);
    }
}

}  // namespace kith::detail
