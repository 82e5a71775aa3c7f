// Runs the kith program's commands in-process.
#pragma once

#include <doctest/doctest.h>

#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>
#include <string>
#include <vector>

#include "program.hpp"

namespace kith::test {

inline const std::string fleet = KITH_SOURCE_DIR "/examples/worlds/fleet.json";

struct Outcome {
    int status = 0;
    std::string out;
    std::string err;
};

inline Outcome run_kith(std::vector<std::string> arguments, const std::string& input = "") {
    std::istringstream in{input};
    std::ostringstream out;
    std::ostringstream err;
    const int status = cli::run(std::move(arguments), {in, out, err});
    return {status, out.str(), err.str()};
}

/// The output of a command that must succeed.
inline std::string output_of(std::vector<std::string> arguments, const std::string& input = "") {
    const Outcome outcome = run_kith(std::move(arguments), input);
    CHECK_MESSAGE(outcome.status == 0, outcome.err, outcome.out);
    return outcome.out;
}

/// A world file of these comma-separated records.
inline std::string world_of(const std::string& records) { return R"({"kith": 1, "entities": [)" + records + "]}"; }

inline bool contains(const std::string& text, std::string_view part) { return text.find(part) != std::string::npos; }

inline std::vector<std::string> lines_of(const std::string& text) {
    std::vector<std::string> lines;
    std::istringstream in{text};
    for (std::string line; std::getline(in, line);) lines.push_back(line);
    return lines;
}

inline std::string read_file(const std::string& path) {
    std::ostringstream text;
    text << std::ifstream{path, std::ios::binary}.rdbuf();
    return text.str();
}

/// An empty folder, removed with its contents.
class ScratchFolder {
public:
    ScratchFolder() { std::filesystem::create_directory(path_); }
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder() { std::filesystem::remove_all(path_); }

    [[nodiscard]] std::string file(const std::string& name) const { return (path_ / name).string(); }

private:
    std::filesystem::path path_ =
        std::filesystem::temp_directory_path() / ("kith-" + std::to_string(std::random_device{}()));
};

}  // namespace kith::test
