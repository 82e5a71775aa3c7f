// Type-erased callables, without the compile time of <functional>.
#pragma once

#include <type_traits>
#include <utility>

#include "kith/core/detail/binary.hpp"

namespace kith {

template <class Signature>
class FunctionRef;

/// Borrows a callable for the length of a call.
template <class R, class... Args>
class FunctionRef<R(Args...)> {
public:
    template <class F>
        requires(!std::is_same_v<std::remove_cvref_t<F>, FunctionRef> && std::is_invocable_r_v<R, F&, Args...>)
    FunctionRef(F&& function) {
        using Callable = std::remove_reference_t<F>;
        if constexpr (std::is_function_v<Callable>) {
            target_.function = reinterpret_cast<void (*)()>(&function);
            call_ = [](Target target, Args... args) -> R {
                return static_cast<R>(reinterpret_cast<Callable*>(target.function)(std::forward<Args>(args)...));
            };
        } else {
            target_.object = &function;
            call_ = [](Target target, Args... args) -> R {
                void* object = const_cast<void*>(target.object);
                auto& callable = *static_cast<Callable*>(object);
                return static_cast<R>(callable(std::forward<Args>(args)...));
            };
        }
    }

    R operator()(Args... args) const { return call_(target_, std::forward<Args>(args)...); }

private:
    union Target {
        const void* object;
        void (*function)();
    };

    Target target_;
    R (*call_)(Target, Args...);
};

template <class Signature>
class Callback;

/// Owns a callable, which may be move-only. The default one is empty.
template <class R, class... Args>
class Callback<R(Args...)> {
public:
    Callback() = default;
    template <class F>
        requires(!std::is_same_v<F, Callback> && std::is_invocable_r_v<R, F&, Args...>)
    Callback(F function)
        : object_{new F(std::move(function))},
          call_{[](void* object, Args... args) -> R {
              return static_cast<R>((*static_cast<F*>(object))(std::forward<Args>(args)...));
          }},
          destroy_{[](void* object) -> const void* {
              delete static_cast<F*>(object);
              return &detail::this_binary;
          }} {}
    Callback(Callback&& other) noexcept
        : object_{std::exchange(other.object_, nullptr)}, call_{other.call_}, destroy_{other.destroy_} {}
    Callback& operator=(Callback other) noexcept {
        std::swap(object_, other.object_);
        std::swap(call_, other.call_);
        std::swap(destroy_, other.destroy_);
        return *this;
    }
    ~Callback() {
        if (object_) destroy_(object_);
    }

    /// Whether it holds a callable.
    explicit operator bool() const { return object_ != nullptr; }
    R operator()(Args... args) const { return call_(object_, std::forward<Args>(args)...); }

private:
    // The executable or shared library that has the callable's code, or null.
    friend const void* binary_of(const Callback& callback) { return callback ? callback.destroy_(nullptr) : nullptr; }

    void* object_ = nullptr;
    R (*call_)(void*, Args...) = nullptr;
    const void* (*destroy_)(void*) = nullptr;  // it also says where it is, which saves a member
};

}  // namespace kith
