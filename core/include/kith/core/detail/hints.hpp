// Hints to the optimiser, for the hot paths.
#pragma once

// KITH_INLINE marks the small lookups that everything else is built on, which a large unit would stop inlining.
// KITH_FLATTEN inlines all that a hot function calls, less what is KITH_NOINLINE or in another unit.
// KITH_NOINLINE keeps a rare branch out of the function that calls it.
// KITH_PURE says that a function only reads, so that a loop which may call it can still keep values in registers.
// KITH_LIKELY and KITH_UNLIKELY are [[likely]] and [[unlikely]] for a condition, or a part of one.
// KITH_PREFETCH starts to load an address that will be needed soon.
#if defined(__GNUC__) && defined(__OPTIMIZE__)
#define KITH_INLINE [[gnu::always_inline]] inline
#define KITH_FLATTEN [[gnu::flatten]]
#define KITH_NOINLINE [[gnu::noinline]]
#define KITH_PURE [[gnu::pure]]
#define KITH_LIKELY(condition) __builtin_expect(condition, true)
#define KITH_UNLIKELY(condition) __builtin_expect(condition, false)
#define KITH_PREFETCH(address) __builtin_prefetch(address)
#else
#define KITH_INLINE inline
#define KITH_FLATTEN
#define KITH_NOINLINE
#define KITH_PURE
#define KITH_LIKELY(condition) (condition)
#define KITH_UNLIKELY(condition) (condition)
#define KITH_PREFETCH(address) static_cast<void>(address)
#endif
