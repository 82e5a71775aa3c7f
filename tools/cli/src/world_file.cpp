// Opens and writes the world files that commands are given.
#include "world_file.hpp"

#include <chrono>
#include <future>

namespace kith::cli {
namespace {

// A terminal sees the seconds go by.
template <class Load>
auto with_progress(const Streams& streams, const std::string& file, Load load) {
    if (!streams.err_is_terminal || (file == "-" && streams.interactive)) return load();
    constexpr std::chrono::milliseconds tick{500};
    auto loading = std::async(std::launch::async, load);
    std::string line;
    for (int ticks = 1; loading.wait_for(tick) != std::future_status::ready; ++ticks) {
        line = "Loading " + printable(file) + ": " + std::to_string(ticks / 2) + (ticks % 2 == 0 ? ".0 s" : ".5 s");
        streams.err << '\r' << line << std::flush;
    }
    if (!line.empty()) streams.err << '\r' << std::string(display_width(line), ' ') << '\r' << std::flush;
    return loading.get();
}

Error in_file(const std::string& file, const Error& error) {
    if (error.code == ErrorCode::io) return error;
    return {error.code, (file == "-" ? "standard input" : file) + ": " + error.text()};
}

void warn_of_losses(const Streams& streams, const LoadReport& report) {
    for (const std::string& dropped : report.dropped) streams.warn("dropped " + dropped);
    for (const std::string& guessed : report.guessed) streams.warn("guessed " + guessed);
}

}  // namespace

std::string read_input(std::istream& in) {
    std::string text;
    std::string block(std::size_t{1} << 16U, '\0');
    while (in && text.size() <= max_file_size) {
        in.read(block.data(), static_cast<std::streamsize>(block.size()));
        text.append(block, 0, static_cast<std::size_t>(in.gcount()));
    }
    return text;
}

Result<LoadReport> open_world(const Streams& streams, World& world, const std::string& file) {
    Result<LoadReport> report = with_progress(streams, file, [&] {
        return file == "-" ? from_bytes(world, read_input(streams.in)) : load_file(world, file);
    });
    if (!report) return in_file(file, report.error());
    warn_of_losses(streams, *report);
    return report;
}

Result<LoadedFile> open_and_keep(const Streams& streams, World& world, const std::string& file) {
    Result<LoadedFile> loaded = with_progress(streams, file, [&] { return LoadedFile::open(world, file); });
    if (!loaded) return in_file(file, loaded.error());
    warn_of_losses(streams, loaded->report());
    return loaded;
}

Result<> reload_world(const Streams& streams, LoadedFile& file) {
    const Result<> reloaded = with_progress(streams, file.path(), [&] { return file.reload(); });
    if (!reloaded) return in_file(file.path(), reloaded.error());
    warn_of_losses(streams, file.report());
    return {};
}

Result<> write_world(const Streams& streams, const World& world, const std::string& file, const SaveOptions& options) {
    if (file != "-") return save_file(world, file, options);
    const auto text = to_json(world, options);
    if (!text) return text.error();
    streams.out << *text;
    return {};
}

}  // namespace kith::cli
