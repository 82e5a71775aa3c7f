#include "kith/relations/detail/other_records.hpp"

#include <algorithm>
#include <new>

namespace kith::detail {

OtherRecords::~OtherRecords() {
    for (std::atomic<Note*>& first : by_name_hash_) {
        for (const Note* known = first; known;) delete std::exchange(known, known->next);
    }
}

// Two threads may note one record at once, which does no harm.
void OtherRecords::note(const NativeType& native, Entity type) noexcept {
    std::atomic<Note*>& first = by_name_hash_[native.name_hash % by_name_hash_.size()];
    Note* const head = first.load(std::memory_order_acquire);
    for (const Note* known = head; known; known = known->next) {
        if (known->native == &native && known->type == type) return;
    }
    Note* const added = new (std::nothrow) Note{&native, native.binary, type, head};
    while (added && !first.compare_exchange_weak(added->next, added)) continue;
}

std::vector<const NativeType*> OtherRecords::of(const NativeType& native, Entity type) const {
    std::vector<const NativeType*> found;
    for (const Note* known = by_name_hash_[native.name_hash % by_name_hash_.size()]; known; known = known->next) {
        if (known->type == type && known->binary != native.binary && same_type(*known->native, native))
            found.push_back(known->native);
    }
    std::ranges::reverse(found);
    return found;
}

void OtherRecords::forget(const void* binary) {
    for (std::atomic<Note*>& first : by_name_hash_) {
        Note* head = first;
        for (Note** link = &head; *link;) {
            if ((*link)->binary == binary) {
                delete std::exchange(*link, (*link)->next);
            } else {
                link = &(*link)->next;
            }
        }
        first = head;
    }
}

}  // namespace kith::detail
