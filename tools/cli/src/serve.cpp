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

// Keeps the world and its files in step: saves after an edit, and with --watch reloads after a change of the file.
class FileKeeper {
public:
    explicit FileKeeper(const Invocation& call)
        : call_{call}, saves_what_it_watches_{call.file && is_same_file(call.options.save, call.options.world)} {}

    /// A file that is not the world itself may hold the work of an earlier run, which the first edit would replace.
    Result<> start() { return is_same_file(call_.options.save, call_.options.world) ? Result<>{} : back_up(); }

    /// What the page should say for as long as it holds.
    [[nodiscard]] const std::string& trouble() const { return load_trouble_.empty() ? save_trouble_ : load_trouble_; }

    Result<> after_edit() {
        has_unsaved_edits_ = true;
        if (saves_what_it_watches_) reload_if_changed();  // or the save would wipe out a change that it has yet to see
        return save();
    }

    /// A save that waits for a broken file is made once that is mended.
    void watch() {
        if (call_.file && reload_if_changed() && has_unsaved_edits_) static_cast<void>(save());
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
        load_trouble_ = reloaded ? "" : "did not reload " + name + ": " + reloaded.error().text();
        if (reloaded) {
            call_.streams.err << "Reloaded " << printable(name) << ".\n" << std::flush;
        } else {
            call_.streams.warn(load_trouble_);
        }
        return load_trouble_.empty();
    }

    Result<> back_up() {
        const std::string& name = call_.options.save;
        const Result<std::string> backup = keep_backup(name);
        KITH_TRY(backup);
        if (backup->empty()) return {};
        call_.streams.warn("edits will replace '" + name + "'; what it holds now is kept in '" + *backup + "'");
        return {};
    }

    Result<> write_file() {
        const std::string& name = call_.options.save;
        if (saves_what_it_watches_) {
            if (load_trouble_.empty()) return call_.file->save();
            return Error{ErrorCode::io, "'" + name + "' was not replaced, as it has changes that do not load"};
        }
        if (time_of_writing(name) != written_at_) KITH_TRY(back_up());  // another program has changed it
        KITH_TRY(save_file(call_.world, name));
        written_at_ = time_of_writing(name);
        return {};
    }

    Result<> save() {
        if (call_.options.save.empty()) return {};
        Result<> saved = write_file();
        const bool is_first_failure = !saved && save_trouble_.empty();
        has_unsaved_edits_ = !saved;
        save_trouble_ = saved ? "" : "the edits are not saved: " + saved.error().message;
        if (is_first_failure) call_.streams.warn(save_trouble_);
        return saved;
    }

    const Invocation& call_;
    bool saves_what_it_watches_;
    bool has_unsaved_edits_ = false;
    std::int64_t written_at_ = time_of_writing(call_.options.save);
    std::string load_trouble_;
    std::string save_trouble_;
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
    KITH_TRY(files.start());
    inspector->after_edit([&files] { return files.after_edit(); });

    const InterruptScope stoppable;
    const InterruptScope killable{SIGTERM};
    call.streams.out << inspector->url() << '\n' << std::flush;
    call.streams.err << "Open that address in a browser. Ctrl-C stops the server.\n";
    while (!interrupted()) {
        inspector->poll(seconds_between_checks);
        files.watch();
        inspector->set_warning(files.trouble());
    }
    return files.finish();
}

#else

Result<> serve_command(const Invocation& /*call*/) {
    return Error{ErrorCode::invalid, "this kith was built without the inspector, which needs cpp-httplib"};
}

#endif

}  // namespace kith::cli
