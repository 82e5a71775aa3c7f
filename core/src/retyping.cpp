// Works out every type that a change of some types brings with it.
#include "kith/core/detail/retyping.hpp"

#include <unordered_set>

namespace kith::detail {

void Retyping::add(const Type& old, const Type* successor) {
    successors_.emplace(&old, successor);
    replaced_.push_back(&old);
}

void Retyping::replace(const Type& old, const Type& successor) {
    if (!replaces(&old)) add(old, successor.size() != 0 ? &successor : nullptr);
}

void Retyping::replace_by_twin(const Type& old) {
    if (replaces(&old)) return;
    if (old.size() == 0) return add(old, nullptr);
    Type& twin = twins_.declare();
    unfinished_.emplace(&old, &twin);
    add(old, &twin);
}

void Retyping::complete(std::span<const Type* const> candidates) {
    std::unordered_map<const Type*, std::vector<const Type*>> holders;
    for (const Type* whole : candidates)
        each_part_of(*whole, [&](const Type& part) { holders[&part].push_back(whole); });
    for (std::size_t next = 0; next < replaced_.size();) {  // the list grows meanwhile
        for (const Type* whole : holders[replaced_[next++]]) replace_by_twin(*whole);
    }
    for (std::size_t next = 0; next < replaced_.size();) lay_out(*replaced_[next++]);
}

// It recurses only into what is held by value, whose depth the compiler or `max_type_depth` bounds.
void Retyping::lay_out(const Type& old) {
    const auto twin = unfinished_.extract(&old);
    if (!twin) return;
    TypeRegistry::lay_out_like(*twin.mapped(), old,
                               [&](const Type& part, bool by_value) { return successor_of_part(part, by_value); });
}

const Type* Retyping::successor_of_part(const Type& part, bool is_held_by_value) {
    // The alternatives of a C++ variant overlap, so no run-time struct can have them as they are.
    if (container_of(part) && container_of(part)->is_alternative) replace_by_twin(part);
    if (is_lost(part)) return nullptr;
    if (is_held_by_value) lay_out(part);
    return successor(&part);
}

// No file can name an unnamed struct, so an unnamed opaque type cannot turn into one.
bool Retyping::is_lost(const Type& part) const {
    if (!replaces(&part)) return false;
    if (!successor(&part)) return true;
    if (part.entity()) return false;
    return !part.reflected() || (part.element() && is_lost(*part.element())) || (part.key() && is_lost(*part.key()));
}

const Type* Retyping::successor(const Type* type) const {
    const auto found = successors_.find(type);
    return found != successors_.end() ? found->second : type;
}

const Type* Retyping::successor(Entity id, const Type* type) const {
    if (type) return successor(type);
    const auto filled = filled_tags_.find(id);
    return filled != filled_tags_.end() ? filled->second : nullptr;
}

std::vector<const Type*> with_all_parts(std::vector<const Type*> types) {
    std::unordered_set<const Type*> seen{types.begin(), types.end()};
    for (std::size_t next = 0; next < types.size();) {
        each_part_of(*types[next++], [&](const Type& part) {
            if (seen.insert(&part).second) types.push_back(&part);
        });
    }
    return types;
}

void ValueKeepers::add(const std::shared_ptr<ValueKeeper>& keeper) {
    const std::scoped_lock one_at_a_time{mutex_};
    if (keepers_.size() == keepers_.capacity()) {
        std::erase_if(keepers_, [](const auto& known) { return known.expired(); });
        keepers_.reserve(2 * keepers_.size());
    }
    keepers_.push_back(keeper);
}

std::vector<std::shared_ptr<ValueKeeper>> ValueKeepers::alive() const {
    const std::scoped_lock one_at_a_time{mutex_};
    std::vector<std::shared_ptr<ValueKeeper>> found;
    for (const auto& known : keepers_) {
        if (auto keeper = known.lock()) found.push_back(std::move(keeper));
    }
    return found;
}

}  // namespace kith::detail
