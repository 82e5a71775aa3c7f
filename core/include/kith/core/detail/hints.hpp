// Hints to the optimiser, for the hot paths.
#pragma once

// KITH_INLINE marks the small lookups that everything else is built on, which a large unit would stop inlining.
// KITH_NOINLINE keeps a rare branch out of the function that calls it.
// KITH_PURE says that a function only reads, so that a loop which may call it can still keep values in registers.
// KITH_UNLIKELY is [[unlikely]] for one part of a condition.
#if defined(__GNUC__) && defined(__OPTIMIZE__)
#define KITH_INLINE [[gnu::always_inline]] inline
#define KITH_NOINLINE [[gnu::noinline]]
#define KITH_PURE [[gnu::pure]]
#define KITH_UNLIKELY(condition) __builtin_expect(condition, false)
#else
#define KITH_INLINE inline
#define KITH_NOINLINE
#define KITH_PURE
#define KITH_UNLIKELY(condition) (condition)
#endif
