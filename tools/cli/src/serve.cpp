// `kith serve`: the inspector, for a world file.
#include "commands.hpp"

#if KITH_HAS_INSPECTOR
#include "kith/inspector/inspector.hpp"
#include "kith/serialization/save.hpp"
#endif

namespace kith::cli {

#if KITH_HAS_INSPECTOR

Result<> serve_command(const Invocation& call) {
    constexpr double seconds_between_interrupt_checks = 0.1;
    const Options& options = call.options;
    auto inspector = Inspector::start(
        call.world, {.port = options.port, .allow_edits = options.edit, .query_seconds = options.seconds});
    if (!inspector) return inspector.error();

    const InterruptScope stoppable;
    call.streams.out << inspector->url() << '\n' << std::flush;
    call.streams.err << "Open that address in a browser. Ctrl-C stops the server.\n";
    std::size_t edits_seen = 0;
    bool unsaved = false;
    while (!interrupted()) {
        inspector->poll(seconds_between_interrupt_checks);
        if (std::exchange(edits_seen, inspector->edits()) == inspector->edits()) continue;
        unsaved = true;
        if (options.save.empty()) continue;
        const auto saved = save_json(call.world, options.save);
        if (!saved) call.streams.report(saved.error());
        unsaved = !saved;
    }
    if (unsaved && !options.save.empty()) return save_json(call.world, options.save);
    if (unsaved) call.streams.warn("the edits were not saved; --save FILE keeps them");
    return {};
}

#else

Result<> serve_command(const Invocation& /*call*/) {
    return Error{ErrorCode::invalid, "this kith was built without the inspector, which needs cpp-httplib"};
}

#endif

}  // namespace kith::cli
