// `kith serve`: the inspector, for a world file.
#include <filesystem>

#include "commands.hpp"
#include "kith/query/detail/text.hpp"

#if KITH_HAS_INSPECTOR
#include "kith/inspector/inspector.hpp"
#include "kith/serialization/binary.hpp"
#endif

namespace kith::cli {

#if KITH_HAS_INSPECTOR

namespace {

Result<> check_folder_of(const std::string& file) {
    // Windows cannot convert such a path, and `save_file` says so.
    if (detail::syntax::valid_length(file) != file.size()) return {};
    const std::filesystem::path folder = std::filesystem::path{std::u8string{file.begin(), file.end()}}.parent_path();
    if (std::error_code failure; folder.empty() || std::filesystem::is_directory(folder, failure)) return {};
    return Error{ErrorCode::io, "cannot save to '" + file + "': there is no such folder"};
}

}  // namespace

Result<> serve_command(const Invocation& call) {
    constexpr double seconds_between_interrupt_checks = 0.1;
    const Options& options = call.options;
    KITH_TRY(check_folder_of(options.save));
    auto inspector = Inspector::start(
        call.world,
        {.port = options.port, .allow_edits = options.edit, .query_seconds = options.seconds, .rules = &call.rules});
    if (!inspector) return inspector.error();
    bool unsaved = false;
    const auto save = [&] {
        const Result<> saved = options.save.empty() ? Result<>{} : save_file(call.world, options.save);
        unsaved = options.save.empty() || !saved;
        return saved;
    };
    inspector->after_edit(save);

    const InterruptScope stoppable;
    call.streams.out << inspector->url() << '\n' << std::flush;
    call.streams.err << "Open that address in a browser. Ctrl-C stops the server.\n";
    while (!interrupted()) inspector->poll(seconds_between_interrupt_checks);
    if (unsaved && options.save.empty()) call.streams.warn("the edits were not saved; --save FILE keeps them");
    return unsaved ? save() : Result<>{};
}

#else

Result<> serve_command(const Invocation& /*call*/) {
    return Error{ErrorCode::invalid, "this kith was built without the inspector, which needs cpp-httplib"};
}

#endif

}  // namespace kith::cli
