// `kith serve`: the inspector, for a world file.
#include "commands.hpp"
#include "save_target.hpp"

#if KITH_HAS_INSPECTOR
#include "kith/inspector/inspector.hpp"
#include "kith/serialization/binary.hpp"
#endif

namespace kith::cli {

#if KITH_HAS_INSPECTOR

namespace {

// A file that is not the world itself may hold the work of an earlier run, which the first edit would replace.
Result<> back_up_earlier_work(const Invocation& call) {
    const Options& options = call.options;
    if (options.save.empty() || is_same_file(options.save, options.world)) return {};
    const Result<std::string> backup = keep_backup(options.save);
    KITH_TRY(backup);
    if (backup->empty()) return {};
    call.streams.warn("edits will replace '" + options.save + "'; what it holds now is kept in '" + *backup + "'");
    return {};
}

// Keeps the world and its files in step: saves after an edit, and with --watch reloads after a change of the file.
class FileKeeper {
public:
    explicit FileKeeper(const Invocation& call)
        : call_{call}, saves_what_it_watches_{call.file && is_same_file(call.options.save, call.options.world)} {}

    Result<> after_edit() {
        has_unsaved_edits_ = true;
        if (saves_what_it_watches_) reload_if_changed();  // or the save would wipe out a change that it has yet to see
        return save();
    }

    /// A save that waits for a broken file is made once that is mended.
    void watch() {
        if (!call_.file || !reload_if_changed() || !has_unsaved_edits_) return;
        if (const Result<> saved = save(); !saved) call_.streams.warn(saved.error().text());
    }

    /// A save that has failed is tried again.
    Result<> finish() {
        if (!has_unsaved_edits_) return {};
        if (call_.options.save.empty()) call_.streams.warn("the edits were not saved; --save FILE keeps them");
        return after_edit();
    }

private:
    bool reload_if_changed() {
        const std::string& name = call_.options.world;
        const Result<bool> reloaded = call_.file->poll();
        if (reloaded && !*reloaded) return false;
        is_file_broken_ = !reloaded;
        if (is_file_broken_) {
            call_.streams.warn("did not reload " + name + ": " + reloaded.error().text());
        } else {
            call_.streams.err << "Reloaded " << printable(name) << ".\n" << std::flush;
        }
        return !is_file_broken_;
    }

    Result<> save() {
        const std::string& name = call_.options.save;
        if (name.empty()) return {};
        if (saves_what_it_watches_ && is_file_broken_) {
            return Error{ErrorCode::io, "'" + name + "' was not replaced, as it has changes that do not load"};
        }
        KITH_TRY(saves_what_it_watches_ ? call_.file->save() : save_file(call_.world, name));
        has_unsaved_edits_ = false;
        return {};
    }

    const Invocation& call_;
    bool saves_what_it_watches_;
    bool has_unsaved_edits_ = false;
    bool is_file_broken_ = false;
};

}  // namespace

Result<> serve_command(const Invocation& call) {
    constexpr double seconds_between_checks = 0.1;  // for Ctrl-C, and for a change of the file
    const Options& options = call.options;
    if (options.watch && !call.file) return Error{ErrorCode::invalid, "--watch needs a file, not standard input"};
    KITH_TRY(check_save_target(options.save));
    FileKeeper files{call};
    auto inspector = Inspector::start(
        call.world,
        {.port = options.port, .allow_edits = options.edit, .query_seconds = options.seconds, .rules = &call.rules});
    if (!inspector) return inspector.error();
    KITH_TRY(back_up_earlier_work(call));
    inspector->after_edit([&files] { return files.after_edit(); });

    const InterruptScope stoppable;
    call.streams.out << inspector->url() << '\n' << std::flush;
    call.streams.err << "Open that address in a browser. Ctrl-C stops the server.\n";
    while (!interrupted()) {
        inspector->poll(seconds_between_checks);
        files.watch();
    }
    return files.finish();
}

#else

Result<> serve_command(const Invocation& /*call*/) {
    return Error{ErrorCode::invalid, "this kith was built without the inspector, which needs cpp-httplib"};
}

#endif

}  // namespace kith::cli
