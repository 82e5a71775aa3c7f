// Every header compiles beside the macros of Qt, Unreal and windows.h, and leaves them defined. If a new one does not,
// see kith/core/detail/hide_macros.hpp.

// As in an engine, the standard library comes first.
#include "standard_headers.hpp"

// NOLINTBEGIN: these are other people's macros
#ifdef _WIN32
#include <windows.h>
#else
#define near
#define far
#define small char
#define interface struct
#endif
#undef min
#undef max
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))

#define emit
#define signals public
#define slots

int failed_checks = 0;
#define check(condition) (failed_checks += (condition) ? 0 : 1)
#define ensure(condition) check(condition)
#define verify(condition) check(condition)
// NOLINTEND

#include "kith_headers.hpp"

#if !defined(emit) || !defined(signals) || !defined(slots) || !defined(near) || !defined(far) || !defined(min)
#error "a macro of the user's is gone"
#endif

struct Hit {
    int damage = 0;
};
KITH_REFLECT(Hit, damage);

// The members that the macros hide are reached by their second names.
int main() {
    kith::World world;
    int damage = 0;
    world.observe<Hit>(kith::Trigger::event, [&](const kith::Event&, const Hit& hit) { damage += hit.damage; });
    const kith::Entity ship = world.unwrap(world.try_spawn());
    world.unwrap(world.try_set_name(ship, "Aurora"));
    world.send(ship, Hit{1});
    kith::Commands commands;
    commands.send(ship, Hit{10});
    commands.make_own(ship, world.id<Hit>());
    commands.flush(world);
    world.make_own(ship, world.id<Hit>());

    check(damage == 11);
    ensure(world.lookup("Aurora") == ship);
    ensure(world.ensure<Hit>(ship).damage == 0);
    verify(max(damage, 0) == 11);
    return failed_checks;
}
