// Orders instances so that each prefab is complete before anything is copied from it.
//
// Take a level's tank, a Tank whose Turret is an instance of Gun, and a Gun that is a variant of Weapon. The search
// starts at the level's tank, which awaits the base Tank. That is complete once its tree is, which has Tank.Turret,
// which awaits Gun, which awaits Weapon. So the bases come as Weapon, Gun, Tank, and the instances as Gun, Tank.Turret,
// the level's tank.
#include <array>

#include "kith/relations/detail/instancing.hpp"

namespace kith::detail::prefabs {
namespace {

class FillSearch {
public:
    // What is to be complete: the entity alone, it and its descendants, or all that an instance of it copies.
    enum Scope : std::uint8_t { alone, with_descendants, as_base };

    FillSearch(const ContentsView& world, Awaits awaits) : world_{world}, awaits_{awaits} {}

    // A depth-first search, which lists each task after all that it needs.
    void complete(Index entity, Scope scope) {
        stack_.push_back({entity, scope, 0});
        while (!stack_.empty()) {
            const Task task = stack_.back();
            const Visit earlier = visits_[task.scope].get(task.entity);
            if (!earlier) {
                enter(task);
                continue;
            }
            stack_.pop_back();
            if (task.is_entered) {
                leave(task);
            } else if (earlier.stage == Visit::on_path) {
                order.has_cycle = true;
                if (task.last_instance != earlier.last_instance) order.inside_itself = task.last_instance;
            }
        }
    }

    FillOrder order;

private:
    struct Task {
        Index entity;
        Scope scope;
        Index last_instance;  // the last one on the way here that awaits a base
        bool is_entered = false;
    };
    struct Visit {
        explicit operator bool() const { return stage != not_reached; }

        enum : std::uint8_t { not_reached, on_path, finished } stage;
        Index last_instance;
    };

    void enter(const Task& task) {
        stack_.back().is_entered = true;
        visits_[task.scope].ensure(task.entity) = {Visit::on_path, task.last_instance};
        const auto need = [&](Index entity, Scope scope) { stack_.push_back({entity, scope, task.last_instance}); };
        if (task.scope == as_base) {
            need(task.entity, world_.storage().has(task.entity, Prefab.index) ? with_descendants : alone);
        } else if (task.scope == with_descendants) {
            for (const Index child : world_.sources(task.entity, ChildOf.index)) need(child, with_descendants);
            need(task.entity, alone);
        } else {
            for (const Link& base : world_.targets(task.entity, IsA.index)) {
                if (awaits_(task.entity, base.entity)) {
                    stack_.push_back({base.entity, as_base, task.entity});
                } else {
                    need(base.entity, alone);
                }
            }
            if (const Index parent = world_.parent(task.entity)) need(parent, alone);
        }
    }

    void leave(const Task& task) {
        visits_[task.scope].at(task.entity).stage = Visit::finished;
        if (task.scope == alone) order.entities.push_back(task.entity);
        if (task.scope == as_base) order.bases.push_back(task.entity);
    }

    const ContentsView& world_;
    Awaits awaits_;
    std::vector<Task> stack_;
    std::array<IndexMap<Visit>, 3> visits_;  // by scope
};

}  // namespace

FillOrder fill_order(const ContentsView& world, std::span<const Index> instances, std::span<const Index> bases,
                     Awaits awaits) {
    FillSearch search{world, awaits};
    for (const Index instance : instances) search.complete(instance, FillSearch::alone);
    for (const Index base : bases) search.complete(base, FillSearch::as_base);
    return std::move(search.order);
}

}  // namespace kith::detail::prefabs
