#include "reload/digest.hpp"

#include <algorithm>

#include "record/handle_guard.hpp"

namespace kith::detail::changes {

void Digest::index_nodes() {
    by_key_ = {};
    by_handle_ = {};
    by_key_.make_room(nodes.size());
    by_handle_.make_room(nodes.size());
    for (NodeNumber node = 0; node < nodes.size(); ++node) {
        by_key_.insert(nodes[node].key, node);
        const Entity handle = nodes[node].handle;
        if (handle && handle != deleted_for_good) by_handle_.insert(handle.bits(), node);
    }
}

NodeNumber Digest::node_with_key(std::uint64_t key) const {
    const NodeNumber* node = by_key_.find(key);
    return node ? *node : no_node;
}

NodeNumber Digest::node_of(Entity entity) const {
    const NodeNumber* node = entity ? by_handle_.find(entity.bits()) : nullptr;
    return node ? *node : no_node;
}

const FileFact* Digest::fact(const FactNodes& wanted) const {
    const auto found = std::ranges::lower_bound(facts, wanted, {}, &FileFact::nodes);
    return found != facts.end() && found->nodes == wanted ? &*found : nullptr;
}

const FileFact* Digest::fact(Entity entity, Id id) const {
    const NodeNumber second = node_of(id.second);
    if (id.is_pair() && second == no_node) return nullptr;
    return fact({node_of(entity), node_of(id.first), second});
}

const FileOrder* Digest::order(NodeNumber target, NodeNumber relation) const {
    const auto nodes_of = [](const FileOrder& listed) { return std::pair{listed.target, listed.relation}; };
    const auto found = std::ranges::equal_range(orders, std::pair{target, relation}, {}, nodes_of);
    return found.empty() ? nullptr : &found.front();
}

bool Digest::has(const FileRemark& remark) const { return std::ranges::binary_search(remarks, remark); }

std::size_t Digest::bytes() const {
    constexpr std::size_t in_lookups = 96;  // two tables of 16-byte slots, each a third full
    return nodes.capacity() * (sizeof(FileNode) + in_lookups) + facts.capacity() * sizeof(FileFact) +
           orders.capacity() * sizeof(FileOrder) + remarks.capacity() * sizeof(FileRemark) +
           leaves.capacity() * sizeof(LeafHash);
}

}  // namespace kith::detail::changes
