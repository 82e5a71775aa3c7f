// An owning pointer that is const all the way through.
#pragma once

#include <memory>

namespace kith::detail {

/// As `std::unique_ptr`, but a const one gives a const object: a reader of the storage cannot edit a store.
template <class T>
class Owned {
public:
    Owned() = default;
    Owned(std::unique_ptr<T> object) : object_{std::move(object)} {}

    explicit operator bool() const { return object_ != nullptr; }
    [[nodiscard]] T* get() { return object_.get(); }
    [[nodiscard]] const T* get() const { return object_.get(); }
    T* operator->() { return get(); }
    const T* operator->() const { return get(); }
    T& operator*() { return *object_; }
    const T& operator*() const { return *object_; }
    void reset() { object_.reset(); }

private:
    std::unique_ptr<T> object_;
};

}  // namespace kith::detail
