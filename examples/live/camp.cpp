// The plugin. Its host knows none of its types.
#include <kith/relations/scope.hpp>
#include <kith/systems/schedule.hpp>

namespace camp {

struct Fire {
    int burn_rate = 0;
    int burnt = 0;
};
KITH_REFLECT(Fire, burn_rate, burnt);

}  // namespace camp

extern "C" [[gnu::visibility("default")]] void set_up(kith::PluginScope& scope, kith::Schedule& schedule) {
    scope.world().component<camp::Fire>();
    schedule.system<camp::Fire>("burn").each([](camp::Fire& fire) { fire.burnt += fire.burn_rate; });
}
