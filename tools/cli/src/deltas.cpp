// `kith diff`, `patch` and `merge`. Each loads its own worlds, as a delta has a say in how one is loaded.
#include <filesystem>

#include "commands.hpp"
#include "kith/changes/delta.hpp"
#include "kith/changes/merge.hpp"
#include "kith/serialization/detail/read_file.hpp"
#include "kith/serialization/detail/system_path.hpp"
#include "table.hpp"
#include "world_file.hpp"

namespace kith::cli {
namespace {

void print_differences(const Streams& streams, const Delta& delta) {
    std::vector<Difference> lines = delta.differences();
    if (!lines.empty()) {
        TablePrinter table{streams, {{"entity"}, {"what"}, {"old"}, {"new"}}};
        for (Difference& line : lines) {
            table.add(
                {{std::move(line.path)}, {std::move(line.subject)}, {std::move(line.before)}, {std::move(line.after)}});
        }
        table.finish();
    }
    streams.out << streams.styled(Style::faint, '(' + counted(lines.size(), "difference") + ')') << '\n';
}

Result<Delta> read_delta(const Streams& streams, const std::string& file) {
    Result<Delta> delta = Delta{};
    if (file == "-") {
        delta = Delta::from_bytes(read_input(streams.in));
    } else {
        const auto text = detail::files::read_file(file);
        KITH_TRY(text);
        delta = Delta::from_bytes({text->data(), text->size()});
    }
    return delta ? delta
                 : Error{delta.error().code, (file == "-" ? "standard input" : file) + ": " + delta.error().text()};
}

// A binary file holds handles and the order of rows, which would show how the world was arrived at. So it is written
// from a world that has loaded the result, as `kith convert` would.
Result<> write_result(const Invocation& call) {
    const std::string& output = call.options.output;
    if (!output.ends_with(".kith")) return write_world(call.streams, call.world, output, {});
    const Result<std::string> text = to_json(call.world);
    KITH_TRY(text);
    World loaded;
    KITH_TRY(from_json(loaded, *text));
    return write_world(call.streams, loaded, output, {});
}

bool is_empty_file(const std::string& file) {
    std::error_code failure;
    const std::filesystem::path path = detail::files::system_path(file);
    return std::filesystem::is_regular_file(path, failure) && std::filesystem::is_empty(path, failure);
}

}  // namespace

Result<> diff_command(const Invocation& call) {
    World after;
    KITH_TRY(open_world(call.streams, call.world, call.options.inputs[0]));
    KITH_TRY(open_world(call.streams, after, call.options.inputs[1]));
    const Result<Delta> delta = diff(call.world, after);
    KITH_TRY(delta);
    if (!call.streams.json()) {
        print_differences(call.streams, *delta);
        return {};
    }
    const Result<std::string> text = delta->to_json();
    KITH_TRY(text);
    call.streams.out << *text;
    return {};
}

Result<> patch_command(const Invocation& call) {
    const Result<Delta> read = read_delta(call.streams, call.options.inputs[1]);
    KITH_TRY(read);
    const Delta delta = call.options.reverse ? read->inverted() : *read;
    delta.reserve_labels(call.world);
    KITH_TRY(open_world(call.streams, call.world, call.options.inputs[0]));
    KITH_TRY(delta.apply(call.world));
    return write_result(call);
}

Result<> merge_command(const Invocation& call) {
    const auto& [base_file, our_file, their_file] = call.options.inputs;
    World base;
    World theirs;
    // Git gives an empty base for a file that both branches added.
    if (!is_empty_file(base_file)) KITH_TRY(open_world(call.streams, base, base_file));
    KITH_TRY(open_world(call.streams, theirs, their_file));
    const Result<Delta> their_changes = diff(base, theirs);
    KITH_TRY(their_changes);
    their_changes->reserve_labels(call.world);
    KITH_TRY(open_world(call.streams, call.world, our_file));

    const Result<MergeReport> report = merge(call.world, base, theirs);
    KITH_TRY(report);
    for (const Conflict& conflict : report->conflicts)
        call.streams.err << "conflict: " << printable(conflict.message) << '\n';
    if (!report->conflicts.empty())
        return Error{ErrorCode::constraint, counted(report->conflicts.size(), "conflict") + ", so nothing was written"};
    for (const auto& [old_id, id] : report->renumbered)
        call.streams.warn("both sides made #" + std::to_string(old_id) + ", so theirs is now #" + std::to_string(id));
    return write_result(call);
}

}  // namespace kith::cli
