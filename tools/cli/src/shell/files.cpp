// The shell's `save`, `load` and `reload`.
#include <algorithm>

#include "save_target.hpp"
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
    Result<LoadedFile> loaded = open_and_keep(session.streams, session.world, *file);
    KITH_TRY(loaded);
    session.files.push_back(*std::move(loaded));
    session.edited(EditScope::schema);
    if (!merges) session.saved();
    session.acknowledge();
    return {};
}

Result<> run_reload(Session& session, Arguments& arguments) {
    const auto name = take_file_name(arguments);
    if (!name) return name.error();
    const auto last = std::find_if(session.files.rbegin(), session.files.rend(), [&](const LoadedFile& file) {
        return file.loaded() && (file.path() == *name || is_same_file(file.path(), *name));
    });
    if (last == session.files.rend()) {
        return Error{ErrorCode::invalid, "'" + *name + "' is not loaded: 'load' it first"};
    }
    const bool is_all_in_the_file = !session.has_unsaved_edits() && session.files.size() == 1;
    KITH_TRY(reload_world(session.streams, *last));
    session.edited(EditScope::schema);
    if (is_all_in_the_file) session.saved();
    session.acknowledge();
    return {};
}

}  // namespace kith::cli
