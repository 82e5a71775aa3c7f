// Keeps a plugin loaded, and rebuilds it in the background whenever its source is saved.
#pragma once

#include <dlfcn.h>

#include <cstdlib>
#include <filesystem>
#include <future>
#include <iostream>
#include <kith/relations/scope.hpp>
#include <kith/systems/schedule.hpp>
#include <string>

class Plugin {
public:
    /// `compiler` is a shell command that makes a plugin of the source and the `-o` that follow it.
    Plugin(kith::World& world, kith::Schedule& schedule, std::filesystem::path source, std::string compiler)
        : schedule_{schedule},
          scope_{world, source.stem().string()},
          source_{std::move(source)},
          compiler_{std::move(compiler)},
          saved_at_{std::filesystem::last_write_time(source_)} {}

    /// Swaps the present build for another. If that cannot take the values over, the present one carries on.
    kith::Result<> load(const std::filesystem::path& file) {
        void* const library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
        if (!library) return kith::Error{kith::ErrorCode::io, dlerror()};
        kith::Result<> outcome = scope_.release();
        if (outcome) {
            outcome = set_up(library);
            if (!outcome) KITH_TRY(scope_.release());
            if (!outcome && library_) KITH_TRY(set_up(library_));
        }
        if (void* const unused = outcome ? std::exchange(library_, library) : library) dlclose(unused);
        return outcome;
    }

    /// Call it between ticks. It says whether a new build has taken over.
    kith::Result<bool> poll() {
        if (!build_.valid()) start_build_if_saved();
        if (!build_.valid() || build_.wait_for(std::chrono::seconds{0}) != std::future_status::ready) return false;
        if (build_.get() != 0) return kith::Error{.message = "the plugin does not compile, so its last build goes on"};
        const kith::Result<> loaded = load(built_file());
        std::filesystem::remove(built_file());
        KITH_TRY(loaded);
        for (const std::string& field : scope_.dropped()) std::cout << "dropped " << field << '\n';
        return true;
    }

private:
    static std::string for_shell(const std::filesystem::path& path) {
        std::string word = "'";
        for (const char letter : path.string()) word += letter == '\'' ? "'\\''" : std::string{letter};
        return word + "'";
    }

    // dlopen knows a library by its name, so each build has its own.
    [[nodiscard]] std::filesystem::path built_file() const {
        return std::filesystem::path{source_}.replace_extension(std::to_string(builds_) + ".so");
    }

    void start_build_if_saved() {
        std::error_code is_missing;  // as it is while some editors save
        const auto saved_at = std::filesystem::last_write_time(source_, is_missing);
        if (is_missing || std::exchange(saved_at_, saved_at) == saved_at) return;
        ++builds_;
        std::cout << "compiling " << source_.filename().string() << " while the game goes on\n" << std::flush;
        const std::string command = compiler_ + ' ' + for_shell(source_) + " -o " + for_shell(built_file());
        build_ = std::async(std::launch::async, [command] { return std::system(command.c_str()); });
    }

    kith::Result<> set_up(void* library) {
        auto* const entry = reinterpret_cast<void (*)(kith::PluginScope&, kith::Schedule&)>(dlsym(library, "set_up"));
        if (!entry) return kith::Error{.message = "the plugin has no function set_up"};
        return scope_.record([&] { entry(scope_, schedule_); });
    }

    kith::Schedule& schedule_;
    kith::PluginScope scope_;
    std::filesystem::path source_;
    std::string compiler_;
    std::filesystem::file_time_type saved_at_;
    void* library_ = nullptr;  // the last stays loaded until the program ends
    std::future<int> build_;
    int builds_ = 0;
};
