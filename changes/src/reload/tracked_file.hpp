// The inside of a `LoadedFile`.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "kith/serialization/save.hpp"
#include "record/handle_guard.hpp"
#include "reload/file_watch.hpp"
#include "reload/reload.hpp"

namespace kith::detail::changes {

/// The world knows it as one of its snapshot parts, which is also how the files of one world find each other.
class TrackedFile final : public SnapshotPart {
public:
    /// One that is not loaded yet.
    [[nodiscard]] static std::shared_ptr<TrackedFile> make(State& state, std::string_view path, LoadOptions options);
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
    /// Follows a history from one version to another. It does nothing unless it has the first.
    void go(const VersionPointer& from, const VersionPointer& to);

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
    void adopt(const std::shared_ptr<FileVersion>& latest);
    [[nodiscard]] VersionPointer in_place_of(const VersionPointer& wanted) const;
    void forget_unmade();

    State& state_;
    std::string path_;
    std::shared_ptr<const LoadOptions> options_;
    FileWatch watch_;
    bool was_refused_ = false;
    std::uint64_t saves_ = 0;
    VersionPointer last_saved_;
    std::shared_ptr<HandleGuard> guard_;
};

}  // namespace kith::detail::changes
