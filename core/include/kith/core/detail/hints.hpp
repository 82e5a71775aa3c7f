// Hints to the optimiser, for the hot paths.
#pragma once

// KITH_NOINLINE keeps a rare branch out of the function that calls it.
// KITH_PURE says that a function only reads, so that a loop which may call it can still keep values in registers.
#if defined(__GNUC__)
#define KITH_NOINLINE [[gnu::noinline]]
#define KITH_PURE [[gnu::pure]]
#else
#define KITH_NOINLINE
#define KITH_PURE
#endif
