// A world file that stays tied to what it put in a world, so that it can be reloaded or unloaded.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "kith/core/result.hpp"
#include "kith/serialization/load.hpp"
#include "kith/serialization/save.hpp"

namespace kith {

namespace detail::changes {
class TrackedFile;
}

/// A `History` or a `Snapshot` that takes a reload back takes the handle back too, so the next reload is still right.
///
/// It must not be used once its world has ended. Ending it leaves the world as it is. Each call that returns a `Result`
/// is refused during iteration, inside observers and inside a transaction.
class LoadedFile {
public:
    /// Does what `load_file` does. The options serve every reload too.
    static Result<LoadedFile> open(World& world, std::string_view path, LoadOptions options = {});

    LoadedFile(LoadedFile&&) noexcept = default;
    LoadedFile& operator=(LoadedFile&&) noexcept = default;
    ~LoadedFile() = default;

    /// Applies what has changed in the file since it was last read, field by field, and carries edits of prefabs to
    /// their instances. Handles stay, as does whatever the game has changed and the file has not. An error changes
    /// nothing. A file that is not loaded is loaded again.
    Result<> reload();
    /// Reloads if the file has changed, and says whether it did. Otherwise it costs one `stat`. A broken file gives
    /// its error once. One that is missing or empty does so after a second, as an editor may be saving it.
    Result<bool> poll();
    /// Deletes the entities that the file made, and takes the ids that it gave off others. What another loaded file
    /// has a record of stays, as do the types and tags that are still in use.
    Result<> unload();
    /// Saves the world over the file, as `save_file` does, and takes that as what was last read. All that was saved is
    /// the file's from then on, but for the outlines of a save with `only`. No undo or restore takes a save back.
    Result<> save(const SaveOptions& options = {});

    /// False once it has been unloaded, or its load has been undone. `poll` then does nothing.
    [[nodiscard]] bool loaded() const;
    /// As it was given.
    [[nodiscard]] const std::string& path() const;
    /// Of the last load or reload, and good until the next. A record whose entity the game has deleted has null.
    [[nodiscard]] const LoadReport& report() const;

private:
    explicit LoadedFile(std::shared_ptr<detail::changes::TrackedFile> file) : file_{std::move(file)} {}

    std::shared_ptr<detail::changes::TrackedFile> file_;
};

}  // namespace kith
