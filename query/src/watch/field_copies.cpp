// Compares the values that may have been written with their copies.
#include "watch/field_copies.hpp"

#include <algorithm>
#include <cstring>

namespace kith::detail::engine::watching {
namespace {

// Whether equal bytes mean an equal value: not so for what points elsewhere.
bool is_only_bytes(const Type& type) {
    if (!type.trivial() || type.kind() == TypeKind::codec) return false;
    return !type.is_container() || (type.kind() == TypeKind::optional && !container_of(type)->is_pointer);
}

// A restore may have left fewer slots.
bool is_in_use(const Storage& storage, Index slot) {
    return slot < storage.entities.span() && storage.entities.occupied(slot);
}

}  // namespace

void FieldCopies::restart(std::span<const Place> places) {
    const auto is_same = [](const Place& a, const Place& b) { return a.offset == b.offset && a.type == b.type; };
    if (std::vector<Touched> ignored; is_sound_ && std::ranges::equal(places, wanted_, is_same))
        return find_changes(ignored);
    is_sound_ = false;
    wanted_.assign(places.begin(), places.end());
    places_.clear();
    copy_size_ = 0;
    copies_all_ = true;
    names_entities_ = false;
    for (const Place& place : places) {
        if (!is_only_bytes(*place.type)) {
            copies_all_ = false;
            continue;
        }
        places_.push_back(place);
        copy_size_ += place.type->size();
        names_entities_ |= place.type->kind() == TypeKind::entity;
    }
    own_values_ = {};
    pair_values_ = {};
    bytes_ = {};
    last_number_ = 0;
    free_numbers_ = {};
    references_.clear();

    static_cast<void>(cursor_.pull(touched_));
    list_all_values();
    for (const Touched at : std::exchange(touched_, {})) update(at);
    holders_ = std::vector<Index>{};
    is_sound_ = true;
}

void FieldCopies::find_changes(std::vector<Touched>& changed) {
    if (cursor_.is_current()) return;
    is_sound_ = false;
    touched_.clear();
    if (!cursor_.pull(touched_)) list_all_values();
    for (const Touched at : touched_) {
        if (update(at)) changed.push_back(at);
    }
    is_sound_ = true;
}

// Those that the world has, and those that only the copies still have.
void FieldCopies::list_all_values() {
    touched_.clear();
    const Storage& storage = state_->storage();
    if (!state_->alive(id())) return;
    const Index first = id().index;
    std::vector<Index>& holders = holders_;
    holders.clear();
    storage.holders(first, holders);
    for (const Index holder : holders) touched_.push_back({holder, 0});
    if (const Relation* pairs = storage.relation(first)) {
        holders.clear();
        pairs->all_sources(holders);
        for (const Index source : holders) {
            for (const Link& link : pairs->targets(source)) touched_.push_back({source, link.entity});
        }
    }
    const auto add_if_gone = [&](Touched at) {
        if (!is_in_use(storage, at.entity) || !storage.has(at.entity, first, at.target)) touched_.push_back(at);
    };
    own_values_.each([&](Index entity, std::uint32_t /*number*/) { add_if_gone({entity, 0}); });
    pair_values_.each([&](std::uint64_t key, std::uint32_t /*number*/) {
        add_if_gone({static_cast<Index>(key >> 32U), static_cast<Index>(key)});
    });
}

bool FieldCopies::update(Touched at) {
    const Storage& storage = state_->storage();
    const bool may_have_it = is_in_use(storage, at.entity) && state_->alive(id());
    const void* value = may_have_it ? storage.value(at.entity, id().index, at.target) : nullptr;
    std::uint32_t number = number_of(at);
    if (number != 0) {
        const std::byte* old = bytes_.data() + (number - 1) * copy_size_;
        if (value && matches(old, value)) return !copies_all_;
        note_references(at, old, false);
    }
    if (!value) {
        if (number != 0) forget(at, number);
        return number != 0;
    }
    if (number == 0) number = add(at);
    std::byte* const copy = bytes_.data() + (number - 1) * copy_size_;
    std::byte* next = copy;
    for (const Place& place : places_) {
        std::memcpy(next, at_offset(value, place.offset), place.type->size());
        next += place.type->size();
    }
    note_references(at, copy, true);
    return true;
}

bool FieldCopies::matches(const std::byte* copy, const void* value) const {
    for (const Place& place : places_) {
        if (std::memcmp(copy, at_offset(value, place.offset), place.type->size()) != 0) return false;
        copy += place.type->size();
    }
    return true;
}

void FieldCopies::note_references(Touched at, const std::byte* copy, bool are_there) {
    if (!names_entities_) return;
    for (const Place& place : places_) {
        Entity referred;
        if (place.type->kind() == TypeKind::entity) std::memcpy(&referred, copy, sizeof referred);
        copy += place.type->size();
        if (!referred) continue;
        if (are_there) {
            references_.insert({referred.index, at, place.offset});
        } else {
            references_.erase({referred.index, at, place.offset});
        }
    }
}

void FieldCopies::add_referrers(Index entity, std::optional<std::size_t> offset, std::vector<Touched>& out) const {
    for (auto reference = references_.lower_bound({entity, {}, 0});
         reference != references_.end() && reference->referred == entity; ++reference) {
        if (!offset || reference->offset == *offset) out.push_back(reference->holder);
    }
}

std::uint32_t FieldCopies::number_of(Touched at) const {
    if (at.target == 0) return own_values_.get(at.entity);
    const std::uint32_t* number = pair_values_.find(pack(at.entity, at.target));
    return number ? *number : 0;
}

std::uint32_t FieldCopies::add(Touched at) {
    if (free_numbers_.empty()) {
        bytes_.extend(copy_size_);
        free_numbers_.push_back(++last_number_);
    }
    const std::uint32_t number = free_numbers_.take_back();
    if (at.target == 0) {
        own_values_.ensure(at.entity) = number;
    } else {
        pair_values_.insert(pack(at.entity, at.target), number);
    }
    return number;
}

void FieldCopies::forget(Touched at, std::uint32_t number) {
    if (at.target == 0) {
        own_values_.erase(at.entity);
    } else {
        pair_values_.erase(pair_values_.find(pack(at.entity, at.target)));
    }
    free_numbers_.push_back(number);
}

}  // namespace kith::detail::engine::watching
