#include "reload/tracked_file.hpp"

#include "kith/serialization/binary.hpp"

namespace kith::detail::changes {
namespace {

constexpr char tracked_file_kind = 0;

}  // namespace

std::shared_ptr<TrackedFile> TrackedFile::make(State& state, std::string_view path, LoadOptions options) {
    auto file = std::make_shared<TrackedFile>(state, path, std::move(options));
    state.add_snapshot_part(file);
    file->guard_ = HandleGuard::make(state, [&owner = *file] { owner.forget_unmade(); });
    return file;
}

TrackedFile::TrackedFile(State& state, std::string_view path, LoadOptions options)
    : state_{state}, path_{path}, options_{std::make_shared<LoadOptions>(std::move(options))}, watch_{path} {}

const void* TrackedFile::kind() const { return &tracked_file_kind; }

std::vector<std::shared_ptr<TrackedFile>> TrackedFile::all_of(const State& state) {
    std::vector<std::shared_ptr<TrackedFile>> all;
    for (const std::weak_ptr<SnapshotPart>& known : state.snapshot_parts()) {
        const std::shared_ptr<SnapshotPart> part = known.lock();
        if (part && part->kind() == &tracked_file_kind) all.push_back(std::static_pointer_cast<TrackedFile>(part));
    }
    return all;
}

// The next poll makes a reload again that a restore has taken back. An undo is meant to last, and does not come here.
void TrackedFile::restore(const void* saved) {
    const VersionPointer wanted =
        in_place_of(saved ? static_cast<const FileVersion*>(saved)->shared_from_this() : nullptr);
    if (std::exchange(version, wanted) != wanted) watch_.forget();
}

void TrackedFile::go(const VersionPointer& from, const VersionPointer& to) {
    if (version == in_place_of(from)) version = in_place_of(to);
}

// A save changes the file and not the world, so nothing takes it back. An older version would not know the unnamed
// entities that the save added, and the next reload would make them again.
VersionPointer TrackedFile::in_place_of(const VersionPointer& wanted) const {
    return wanted && wanted->saves < saves_ ? last_saved_ : wanted;
}

void TrackedFile::forget_unmade() {
    const bool is_as_saved = version == last_saved_;
    if (last_saved_) last_saved_ = last_saved_->without_unmade(state_);
    if (version) version = is_as_saved ? last_saved_ : version->without_unmade(state_);
}

void TrackedFile::adopt(const std::shared_ptr<FileVersion>& latest) {
    latest->saves = saves_;
    version = latest;
    guard_->note_new_handles();
}

Result<> TrackedFile::check_at_rest() const {
    KITH_TRY(state_.check_unlocked());
    if (!state_.journal().is_open()) return {};
    return Error{ErrorCode::invalid, "a loaded file cannot be used while a transaction is open"};
}

OtherFiles TrackedFile::other_files() const {
    OtherFiles others;
    for (const std::shared_ptr<TrackedFile>& other : all_of(state_)) {
        if (other.get() != this && other->version)
            others.add(other->version, files::is_same_file(watch_.path(), other->watch_.path()));
    }
    return others;
}

Result<> TrackedFile::reload() {
    KITH_TRY(check_at_rest());
    Result<FlatArray<char>> bytes = watch_.read();
    KITH_TRY(bytes);
    return apply(*std::move(bytes));
}

Result<bool> TrackedFile::poll() {
    KITH_TRY(check_at_rest());
    if (!version) return false;
    Result<std::optional<FlatArray<char>>> bytes = watch_.read_if_changed();
    KITH_TRY(bytes);
    if (!bytes->has_value()) return false;
    KITH_TRY(apply(std::move(**bytes)));
    return true;
}

// A file that was refused may have lacked only what this one now brings, so its next poll tries again.
Result<> TrackedFile::apply(FlatArray<char> bytes) {
    const std::string_view text{bytes.data(), bytes.size()};
    const NewVersion applied = version ? reload_version(state_, *version, text, *options_, other_files())
                                       : load_version(state_, std::move(bytes), options_, other_files());
    was_refused_ = !applied;
    KITH_TRY(applied);
    adopt(*applied);
    for (const std::shared_ptr<TrackedFile>& other : all_of(state_)) {
        if (other->was_refused_) other->watch_.forget();
    }
    return {};
}

Result<> TrackedFile::unload() {
    KITH_TRY(check_at_rest());
    if (version) KITH_TRY(reload_version(state_, *version, R"({"kith": 1, "entities": []})", {}, other_files()));
    version = nullptr;
    return {};
}

Result<> TrackedFile::save_world(const SaveOptions& options) {
    KITH_TRY(check_at_rest());
    KITH_TRY(save_file(state_.world(), watch_.path(), options));
    const Result<FlatArray<char>> bytes = watch_.read();
    KITH_TRY(bytes);
    IndexSet chosen;
    for (const Entity entity : options.only ? std::span{*options.only} : std::span<const Entity>{})
        chosen.insert(entity.index);
    const auto belongs = [&](Entity entity) {
        return !options.only || chosen.contains(entity.index) || (version && version->made(entity));
    };
    const NewVersion saved = saved_version(state_, {bytes->data(), bytes->size()}, *options_, other_files(), belongs);
    KITH_TRY(saved);
    ++saves_;
    adopt(*saved);
    last_saved_ = version;
    was_refused_ = false;
    return {};
}

}  // namespace kith::detail::changes
