#include "plugin/plugin.hpp"

namespace {
struct Local {
    int number = 0;
};
}  // namespace

namespace plugin {

void award(kith::World& world, kith::Entity entity) { ++world.ref(entity).add<Score>().get_mut<Score>()->points; }

kith::Entity register_local(kith::World& world) { return world.component<Local>(); }

const void* score_record() { return &kith::detail::native_type<Score>; }

}  // namespace plugin
