// Sets aside the macros of engines and systems whose names kith's headers use. A header that uses one includes this
// after all its other includes, and show_macros.hpp at its end, which gives the user's macros back.
// It has no include guard, as each such header includes it anew.

// Qt
#pragma push_macro("emit")
#undef emit
#pragma push_macro("signals")
#undef signals
#pragma push_macro("slots")
#undef slots

// Unreal
#pragma push_macro("check")
#undef check
#pragma push_macro("ensure")
#undef ensure
#pragma push_macro("verify")
#undef verify

// windows.h
#pragma push_macro("far")
#undef far
#pragma push_macro("max")
#undef max
#pragma push_macro("min")
#undef min
#pragma push_macro("near")
#undef near
#pragma push_macro("small")
#undef small
