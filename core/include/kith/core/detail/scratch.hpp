// Lists that work needs for a moment, kept from one time to the next so that steady work allocates nothing.
#pragma once

#include <cstddef>
#include <utility>

namespace kith::detail {

/// Holds the objects that no `Scratch` has borrowed. One thread at a time may use it.
class ScratchShelf {
public:
    ScratchShelf() = default;
    ScratchShelf(const ScratchShelf&) = delete;
    ScratchShelf& operator=(const ScratchShelf&) = delete;
    ~ScratchShelf() { clear(); }

    void clear() noexcept {
        while (first_) delete std::exchange(first_, first_->next);
    }

private:
    template <class T>
    friend class Scratch;

    struct Item {
        virtual ~Item() = default;

        const void* type = nullptr;
        Item* next = nullptr;
    };

    // Null if there is none.
    Item* take(const void* type) {
        Item** link = &first_;
        while (*link && (*link)->type != type) link = &(*link)->next;
        return *link ? std::exchange(*link, (*link)->next) : nullptr;
    }
    void put(Item* item) { item->next = std::exchange(first_, item); }

    Item* first_ = nullptr;
};

/// An empty `T` for the length of a scope, with the room that an earlier one left. Nested scopes get one each.
/// `T` has the `clear` and the `capacity` of a vector. One that has grown large is not kept.
template <class T>
class Scratch {
public:
    explicit Scratch(ScratchShelf& shelf) : shelf_{shelf}, item_{static_cast<Item*>(shelf.take(&type_mark))} {
        if (!item_) item_ = new Item;
        item_->type = &type_mark;
    }
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch() {
        if (item_->value.capacity() > most_kept) {
            delete item_;
            return;
        }
        item_->value.clear();
        shelf_.put(item_);
    }

    T& operator*() const { return item_->value; }
    T* operator->() const { return &item_->value; }

private:
    static constexpr std::size_t most_kept = 16384;
    // Only its address counts. A linker could merge constants.
    static inline char type_mark;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

    struct Item final : ScratchShelf::Item {
        T value;
    };

    ScratchShelf& shelf_;
    Item* item_;
};

}  // namespace kith::detail
