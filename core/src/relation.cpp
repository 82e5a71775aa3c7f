#include "kith/core/detail/relation.hpp"

#include <algorithm>

namespace kith::detail {

Relation::Relation(const Type* type) {
    if (type) values.emplace(*type);
}

void Relation::only_targets(std::span<const Index> sources, Index* out) const {
    for (const Index source : sources) *out++ = only_target(source);
}

void* Relation::insert(Index source, Index target, Tick now) {
    const auto position = static_cast<std::uint32_t>(targets_.get(source).size());
    targets_.push(source, {target, sources_.push(target, {source, position})});
    if (position >= scanned) overflow_.insert(pack(source, target), position);
    ++size_;
    if (!values) return nullptr;
    const std::uint32_t slot = values->allocate(now);
    slots_.push(source, slot);
    return values->at(slot);
}

void Relation::erase(Index source, std::uint32_t position, bool keep_order) {
    const std::span<Link> links = targets_.get(source);
    const auto last = static_cast<std::uint32_t>(links.size() - 1);
    const Link gone = links[position];
    if (position >= scanned) overflow_.erase(overflow_.find(pack(source, gone.entity)));
    if (position != last) {
        const Link moved = links[position] = links[last];
        sources_.at(moved.entity, moved.twin).twin = position;
        if (last >= scanned) overflow_.erase(overflow_.find(pack(source, moved.entity)));
        if (position >= scanned) overflow_.insert(pack(source, moved.entity), position);
    }
    targets_.truncate(source, last);
    remove_source(gone.entity, gone.twin, keep_order);
    --size_;
    if (!values) return;
    values->release(std::exchange(slots_.at(source, position), slots_.at(source, last)));
    slots_.truncate(source, last);
}

KITH_INLINE void Relation::remove_source(Index target, std::uint32_t position, bool keep_order) {
    if (KITH_UNLIKELY(keep_order || !holes_.empty())) return remove_source_among_holes(target, position, keep_order);
    const std::span<Link> links = sources_.get(target);
    const auto last = static_cast<std::uint32_t>(links.size() - 1);
    if (position != last) {
        const Link moved = links[position] = links[last];
        targets_.at(moved.entity, moved.twin).twin = position;
    }
    sources_.truncate(target, last);
}

void Relation::remove_source_among_holes(Index target, std::uint32_t position, bool keep_order) {
    const std::span<Link> links = sources_.get(target);
    auto size = static_cast<std::uint32_t>(links.size());
    Holes holes = holes_.get(target);
    const bool had_holes = holes.count != 0;
    if (!keep_order && position != size - 1) {
        const Link moved = links[position] = links[size - 1];
        targets_.at(moved.entity, moved.twin).twin = position;
        position = size - 1;
    }
    links[position] = {};
    ++holes.count;
    for (; size != 0 && links[size - 1].entity == 0; --size) --holes.count;
    holes.leading = std::min(holes.leading, holes.count);
    while (holes.leading < size && links[holes.leading].entity == 0) ++holes.leading;
    sources_.truncate(target, size);

    if (holes) holes_.ensure(target) = holes;
    if (!holes && had_holes) holes_.erase(target);
    if (2 * holes.count > size) close_holes(target);
}

void Relation::retarget(Index source, Index target, bool keep_order) {
    Link& link = targets_.at(source, 0);
    const Link old = link;
    link = {target, sources_.push(target, {source, 0})};
    remove_source(old.entity, old.twin, keep_order);
}

void Relation::close_holes(Index target) {
    if (!holes_.get(target)) return;
    const std::span<Link> links = sources_.get(target);
    std::uint32_t size = 0;
    for (const Link link : links) {
        if (link.entity == 0) continue;
        targets_.at(link.entity, link.twin).twin = size;
        links[size++] = link;
    }
    sources_.truncate(target, size);
    holes_.erase(target);
}

void Relation::reorder(Index target, std::span<const Index> order) {
    close_holes(target);
    for (std::uint32_t i = 0; i < order.size(); ++i) {
        const std::uint32_t position = find(order[i], target);
        sources_.at(target, i) = {order[i], position};
        targets_.at(order[i], position).twin = i;
    }
}

void Relation::shrink() {
    targets_.shrink();
    sources_.shrink();
    slots_.shrink();
    overflow_.shrink();
    holes_.shrink();
    if (values) values->shrink();
}

}  // namespace kith::detail
