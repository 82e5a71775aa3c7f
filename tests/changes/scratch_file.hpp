// A file for a test to edit.
#pragma once

#include <filesystem>
#include <fstream>
#include <random>
#include <string>

#include "changes/support.hpp"
#include "kith/changes/loaded_file.hpp"

namespace changes_support {

/// It is removed at the end.
class ScratchFile {
public:
    ScratchFile() = default;
    ScratchFile(const ScratchFile&) = delete;
    ScratchFile& operator=(const ScratchFile&) = delete;
    ~ScratchFile() { std::filesystem::remove(path); }

    void write(const std::string& bytes) const { std::ofstream{path, std::ios::binary} << bytes; }
    /// Writes a world file of these records, in which ' stands for ".
    void write_records(std::string records) const {
        for (char& letter : records) letter = letter == '\'' ? '"' : letter;
        write(file_of(records));
    }

    const std::string path =
        (std::filesystem::temp_directory_path() / ("kith-" + std::to_string(std::random_device{}()))).string();
};

/// A file that is loaded into a world.
struct Level : ScratchFile {
    Level(World& world, const std::string& records) : handle{open(world, records)} {}

    /// The error's message, or empty.
    std::string try_change_to(const std::string& records) {
        write_records(records);
        return message_of(handle.reload());
    }
    void change_to(const std::string& records) { REQUIRE(try_change_to(records) == ""); }

    LoadedFile handle;

private:
    LoadedFile open(World& world, const std::string& records) const {
        write_records(records);
        return unwrapped(LoadedFile::open(world, path));
    }
};

}  // namespace changes_support
