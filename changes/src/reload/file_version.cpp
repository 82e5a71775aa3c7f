#include "reload/file_version.hpp"

#include <algorithm>

#include "record/handle_guard.hpp"
#include "reload/reading.hpp"

namespace kith::detail::changes {

FileVersion::FileVersion(Digest digest, LoadReport load_report)
    : report_{std::move(load_report)}, digest_{std::move(digest)} {}

FileVersion::FileVersion(const State& state, FlatArray<char> bytes, std::shared_ptr<const LoadOptions> options,
                         LoadReport load_report)
    : report_{std::move(load_report)}, undigested_{Undigested{&state, std::move(bytes), std::move(options), {}}} {}

// The bytes are read as they were at first, into an empty world. So this cannot be refused.
const Digest& FileVersion::digest() const {
    if (!undigested_) return digest_;
    World empty;
    const OtherFiles no_others;
    Reading reading{state_of(empty), *undigested_->options, digest_, no_others};
    empty.check(reading.read({undigested_->bytes.data(), undigested_->bytes.size()}));
    digest_ = reading.digest_after_load(report_, *undigested_->state);
    undigested_.reset();
    return digest_;
}

bool FileVersion::states(Entity entity) const {
    if (!undigested_) {
        const NodeNumber node = digest_.node_of(entity);
        return node != no_node && digest_.nodes[node].is_stated;
    }
    std::vector<Entity>& sorted = undigested_->sorted_entities;
    if (sorted.empty()) {
        sorted = report_.entities;
        std::ranges::sort(sorted);
    }
    return std::ranges::binary_search(sorted, entity);
}

bool FileVersion::made(Entity entity) const {
    return states(entity) && (undigested_ || digest_.nodes[digest_.node_of(entity)].is_made);
}

std::size_t FileVersion::bytes() const {
    return report_.entities.size() * sizeof(Entity) + report_.ids.size() * sizeof(LoadedId) +
           (undigested_ ? undigested_->bytes.size() : digest_.bytes());
}

VersionPointer FileVersion::without_unmade(const State& state) const {
    const auto is_lost = [&](Entity entity) { return is_unmade(state, entity); };
    if (std::ranges::none_of(digest().nodes, is_lost, &FileNode::handle)) return shared_from_this();
    const auto copy = std::make_shared<FileVersion>(digest_, report_);
    copy->saves = saves;
    for (FileNode& node : copy->digest_.nodes) {
        if (is_lost(node.handle)) node.handle = deleted_for_good;
    }
    copy->digest_.index_nodes();
    std::ranges::replace_if(copy->report_.entities, is_lost, Entity{});
    std::ranges::replace_if(copy->report_.instances, is_lost, Entity{});
    std::erase_if(copy->report_.ids, [&](const LoadedId& id) { return is_lost(id.entity); });
    return copy;
}

void OtherFiles::add(VersionPointer version, bool is_same_file) {
    if (!is_same_file) of_other_paths_.push_back(version);
    all_.push_back(std::move(version));
}

bool OtherFiles::made(Entity entity) const {
    return std::ranges::any_of(all_, [&](const auto& other) { return other->made(entity); });
}

bool OtherFiles::state(Entity entity) const {
    return std::ranges::any_of(of_other_paths_, [&](const auto& other) { return other->states(entity); });
}

bool OtherFiles::list(Entity entity, Id id) const {
    return std::ranges::any_of(of_other_paths_, [&](const auto& other) {
        return other->states(entity) && other->digest().fact(entity, id) != nullptr;
    });
}

bool OtherFiles::define(Entity entity) const {
    return std::ranges::any_of(of_other_paths_, [&](const auto& other) {
        if (!other->states(entity)) return false;
        const NodeNumber node = other->digest().node_of(entity);
        return node != no_node && other->digest().nodes[node].definition != 0;
    });
}

}  // namespace kith::detail::changes
