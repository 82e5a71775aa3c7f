// The shell's `save` and `load`.
#include "shell/command.hpp"
#include "world_file.hpp"

namespace kith::cli {

Result<> run_save(Session& session, Arguments& arguments) {
    const auto file = take_file_name(arguments);
    if (!file) return file.error();
    KITH_TRY(save_file(session.world, *file));
    session.saved();
    session.acknowledge();
    return {};
}

Result<> run_load(Session& session, Arguments& arguments) {
    const auto file = take_file_name(arguments);
    if (!file) return file.error();
    const bool merges = session.world.stats().entities != 0;
    KITH_TRY(open_world(session.streams, session.world, *file));
    session.edited(EditScope::schema);
    if (!merges) session.saved();
    session.acknowledge();
    return {};
}

}  // namespace kith::cli
