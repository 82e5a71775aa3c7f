// The inside of a `LoadedFile`.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "kith/serialization/save.hpp"
#include "reload/file_watch.hpp"
#include "reload/reload.hpp"

namespace kith::detail::changes {

/// The world knows it as one of its snapshot parts, which is also how the files of one world find each other.
class TrackedFile final : public SnapshotPart {
public:
    TrackedFile(State& state, std::string_view path, LoadOptions options);

    /// Those of a world that have not ended, oldest first.
    [[nodiscard]] static std::vector<std::shared_ptr<TrackedFile>> all_of(const State& state);

    /// The first load too.
    Result<> reload();
    Result<bool> poll();
    /// Has the next poll take the file as changed.
    void poll_again() { watch_.forget(); }
    Result<> unload();
    Result<> save_world(const SaveOptions& options);

    [[nodiscard]] const std::string& path() const { return path_; }

    [[nodiscard]] const void* kind() const override;
    [[nodiscard]] std::shared_ptr<const void> save() const override { return version; }
    void restore(const void* saved) override;

    /// What the world has of the file, or null.
    VersionPointer version;

private:
    [[nodiscard]] Result<> check_at_rest() const;
    [[nodiscard]] OtherFiles other_files() const;
    Result<> apply(FlatArray<char> bytes);

    State& state_;
    std::string path_;
    std::shared_ptr<const LoadOptions> options_;
    FileWatch watch_;
    bool was_refused_ = false;
};

}  // namespace kith::detail::changes
