// xxHash, compiled into whoever calls it, so that no library is linked and a short input takes no call.
#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>
