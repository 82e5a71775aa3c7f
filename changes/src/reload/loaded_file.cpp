#include "kith/changes/loaded_file.hpp"

#include "reload/tracked_file.hpp"

namespace kith {

Result<LoadedFile> LoadedFile::open(World& world, std::string_view path, LoadOptions options) {
    detail::State& state = detail::state_of(world);
    KITH_TRY(state.check_unlocked());
    auto file = detail::changes::TrackedFile::make(state, path, std::move(options));
    KITH_TRY(file->reload());
    return LoadedFile{std::move(file)};
}

Result<> LoadedFile::reload() { return file_->reload(); }
Result<bool> LoadedFile::poll() { return file_->poll(); }
Result<> LoadedFile::unload() { return file_->unload(); }
Result<> LoadedFile::save(const SaveOptions& options) { return file_->save_world(options); }
bool LoadedFile::loaded() const { return file_->version != nullptr; }
const std::string& LoadedFile::path() const { return file_->path(); }

const LoadReport& LoadedFile::report() const {
    static const LoadReport of_nothing;
    return loaded() ? file_->version->report() : of_nothing;
}

}  // namespace kith
