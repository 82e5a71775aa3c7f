// A file for a workload to edit and reload.
#pragma once

#include <filesystem>
#include <fstream>
#include <random>
#include <string>

namespace bench {

/// It is removed at the end.
class ScratchFile {
public:
    explicit ScratchFile(const std::string& text) { write(text); }
    ScratchFile(const ScratchFile&) = delete;
    ScratchFile& operator=(const ScratchFile&) = delete;
    ~ScratchFile() {
        std::error_code ignored;
        std::filesystem::remove(path, ignored);
    }

    void write(const std::string& text) const { std::ofstream{path} << text; }

    const std::string path =
        (std::filesystem::temp_directory_path() / ("kith-bench-" + std::to_string(std::random_device{}()) + ".json"))
            .string();
};

}  // namespace bench
