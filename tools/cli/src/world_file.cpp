// Opens and writes the world files that commands are given.
#include "world_file.hpp"

#include <chrono>
#include <future>

namespace kith::cli {
namespace {

Result<LoadReport> load(std::istream& in, World& world, const std::string& file) {
    return file == "-" ? from_bytes(world, read_input(in)) : load_file(world, file);
}

Result<LoadReport> load_with_progress(const Streams& streams, World& world, const std::string& file) {
    constexpr std::chrono::milliseconds tick{500};
    auto loading = std::async(std::launch::async, [&] { return load(streams.in, world, file); });
    std::string line;
    for (int ticks = 1; loading.wait_for(tick) != std::future_status::ready; ++ticks) {
        line = "Loading " + printable(file) + ": " + std::to_string(ticks / 2) + (ticks % 2 == 0 ? ".0 s" : ".5 s");
        streams.err << '\r' << line << std::flush;
    }
    if (!line.empty()) streams.err << '\r' << std::string(display_width(line), ' ') << '\r' << std::flush;
    return loading.get();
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
    const bool typed = file == "-" && streams.interactive;
    auto report =
        streams.err_is_terminal && !typed ? load_with_progress(streams, world, file) : load(streams.in, world, file);
    if (!report) {
        const Error& error = report.error();
        if (error.code == ErrorCode::io) return error;
        return Error{error.code, (file == "-" ? "standard input" : file) + ": " + error.text()};
    }
    for (const std::string& dropped : report->dropped) streams.warn("dropped " + dropped);
    for (const std::string& guessed : report->guessed) streams.warn("guessed " + guessed);
    return report;
}

Result<> write_world(const Streams& streams, const World& world, const std::string& file, const SaveOptions& options) {
    if (file != "-") return save_file(world, file, options);
    const auto text = to_json(world, options);
    if (!text) return text.error();
    streams.out << *text;
    return {};
}

}  // namespace kith::cli
