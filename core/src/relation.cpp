#include "kith/core/detail/relation.hpp"

#include <algorithm>

#include "kith/core/detail/failure.hpp"

namespace kith::detail {

Relation::Relation(const Type* type, Allocator* allocator)
    : targets_{allocator}, sources_{allocator}, slots_{allocator}, overflow_{allocator}, holes_{allocator} {
    if (type) values.emplace(*type, allocator);
}

MemoryUse Relation::memory_use() const {
    return targets_.memory_use() + sources_.memory_use() + slots_.memory_use() + overflow_.memory_use() +
           holes_.memory_use() + (values ? values->memory_use() : MemoryUse{});
}

void Relation::only_targets(std::span<const Index> sources, Index* out) const {
    for (const Index source : sources) *out++ = only_target(source);
}

KITH_INLINE void Relation::link(Index source, Index target, std::uint32_t position) {
    const std::uint32_t twin = sources_.push(target, {source, position});
    OnFailure failure{[&] { sources_.truncate(target, twin); }};
    targets_.push(source, {target, twin});
    failure.succeed();
    ++size_;
}

void* Relation::insert(Index source, Index target, Tick now) {
    const auto position = static_cast<std::uint32_t>(targets_.get(source).size());
    if (KITH_UNLIKELY(position >= scanned)) overflow_.make_room();
    void* value = nullptr;
    if (values) {
        values->make_room();
        slots_.push(source, 0);
        OnFailure failure{[&] { slots_.truncate(source, position); }};
        link(source, target, position);
        failure.succeed();
        const std::uint32_t slot = slots_.at(source, position) = values->allocate(now);
        value = values->at(slot);
    } else {
        link(source, target, position);
    }
    if (KITH_UNLIKELY(position >= scanned)) overflow_.insert(pack(source, target), position);
    return value;
}

void Relation::erase(Index source, std::uint32_t position, Removal removal) {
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
    remove_source(gone.entity, gone.twin, removal);
    --size_;
    if (!values) return;
    const std::uint32_t slot = std::exchange(slots_.at(source, position), slots_.at(source, last));
    slots_.truncate(source, last);
    values->release(slot);  // last, as a destructor may read the relation
}

KITH_INLINE void Relation::remove_source(Index target, std::uint32_t position, Removal removal) {
    if (KITH_UNLIKELY(removal.keeps_order || !holes_.empty()))
        return remove_source_among_holes(target, position, removal);
    const std::span<Link> links = sources_.get(target);
    const auto last = static_cast<std::uint32_t>(links.size() - 1);
    if (position != last) {
        const Link moved = links[position] = links[last];
        targets_.at(moved.entity, moved.twin).twin = position;
    }
    sources_.truncate(target, last);
}

void Relation::remove_source_among_holes(Index target, std::uint32_t position, Removal removal) {
    const std::span<Link> links = sources_.get(target);
    auto size = static_cast<std::uint32_t>(links.size());
    Holes holes = holes_.get(target);
    if (!removal.keeps_order && position != size - 1) {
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
    note_holes(target, holes);
    if (!removal.pins_positions) unpin(target);
}

void Relation::note_holes(Index target, Holes holes) {
    if (holes) {
        holes_.ensure(target) = holes;
    } else if (holes_.find(target)) {
        holes_.erase(target);
    }
}

void Relation::unpin(Index target) {
    if (2 * std::size_t{holes_.get(target).count} > sources_.get(target).size()) close_holes(target);
}

// The removal moved the last pair into the gap, so trading places with the newest reverses it.
void Relation::put_back_in_targets(Index source, Position position) {
    const auto last = static_cast<std::uint32_t>(targets_.get(source).size() - 1);
    if (position.in_targets < last) swap_targets(source, position.in_targets, last);
}

void Relation::move_among_sources(Index source, Index target, std::uint32_t position) {
    close_holes(target);
    const std::span<Link> links = sources_.get(target);
    const std::uint32_t traded[] = {targets_.at(source, find(source, target)).twin, position};
    std::swap(links[traded[0]], links[traded[1]]);
    for (const std::uint32_t place : traded) targets_.at(links[place].entity, links[place].twin).twin = place;
}

void Relation::swap_targets(Index source, std::uint32_t a, std::uint32_t b) {
    const std::span<Link> links = targets_.get(source);
    const std::uint32_t traded[] = {a, b};
    for (const std::uint32_t place : traded) {
        if (place >= scanned) overflow_.erase(overflow_.find(pack(source, links[place].entity)));
    }
    std::swap(links[a], links[b]);
    if (values) std::swap(slots_.at(source, a), slots_.at(source, b));
    for (const std::uint32_t place : traded) {
        sources_.at(links[place].entity, links[place].twin).twin = place;
        if (place >= scanned) overflow_.insert(pack(source, links[place].entity), place);
    }
}

// A removal leaves a hole or fills the gap from the end, and then drops the holes at the end. So this gives the list
// its old length, in holes, and puts the newest link, and the one that filled the gap, where they were.
void Relation::put_back_in_sources(Index target, Position position) {
    const auto newest = static_cast<std::uint32_t>(sources_.get(target).size() - 1);
    const std::uint32_t last = position.source_links - 1;
    const bool left_hole = position.kept_order && position.in_sources != last;
    if (left_hole ? newest != last + 1 || sources_.at(target, position.in_sources).entity != 0 : newest > last) return;

    Holes holes = holes_.get(target);
    holes_.make_room(target);
    OnFailure failure{[&] { sources_.truncate(target, newest + 1); }};
    for (std::uint32_t size = newest + 1; size <= last; ++size) sources_.push(target, {});
    failure.succeed();

    const std::span<Link> links = sources_.get(target);
    const auto place = [&](Link link, std::uint32_t at) {
        links[at] = link;
        targets_.at(link.entity, link.twin).twin = at;
    };
    const Link returning = std::exchange(links[newest], Link{});
    if (!left_hole && position.in_sources != last) place(links[position.in_sources], last);
    place(returning, position.in_sources);
    sources_.truncate(target, last + 1);

    holes.count = holes.count + last - newest;
    holes.leading = newest == 0 ? position.in_sources : std::min(holes.leading, position.in_sources);
    note_holes(target, holes);
}

void Relation::retarget(Index source, Index target, Removal removal) {
    Link& link = targets_.at(source, 0);
    const Link old = link;
    link = {target, sources_.push(target, {source, 0})};
    remove_source(old.entity, old.twin, removal);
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
    const std::span<Link> links = sources_.get(target);
    std::uint32_t place = 0;
    for (const Index source : order) {
        while (links[place].entity == 0) ++place;
        const std::uint32_t position = find(source, target);
        links[place] = {source, position};
        targets_.at(source, position).twin = place++;
    }
}

void Relation::expect_sources(Index target, std::uint32_t count) {
    std::ranges::fill(sources_.make(target, count), Link{});
}

bool Relation::fill_targets(Index source, std::span<const Link> links) {
    const std::span<Link> own = targets_.make(source, static_cast<std::uint32_t>(links.size()));
    std::uint64_t seen = 0;  // a bit for each target, which spares most searches for a repeated one
    for (std::uint32_t position = 0; position < links.size(); ++position) {
        const Link link = own[position] = links[position];
        const std::span<Link> back = sources_.get(link.entity);
        if (link.twin >= back.size() || back[link.twin].entity != 0) return false;
        back[link.twin] = {source, position};

        const std::uint64_t bit = std::uint64_t{1} << (link.entity % 64);
        if ((seen & bit) != 0) {
            const auto earlier = links.first(std::min(position, scanned));
            if (std::ranges::find(earlier, link.entity, &Link::entity) != earlier.end()) return false;
            if (position > scanned && overflow_.find(pack(source, link.entity))) return false;
        }
        seen |= bit;
        if (position >= scanned) overflow_.insert(pack(source, link.entity), position);
    }
    size_ += links.size();
    return true;
}

void Relation::fill_values(const Type& type, std::span<const Index> in_order,
                           FunctionRef<void(std::size_t, void*)> construct) {
    Pool& pool = values.emplace(type, targets_.allocator());
    std::size_t made = 0;
    for (const Index source : in_order) {
        for (std::uint32_t& slot : slots_.make(source, static_cast<std::uint32_t>(targets(source).size()))) {
            slot = pool.allocate(0);
            OnFailure failure{[&] {
                pool.set_aside(slot);  // so that it is freed without the object, which was never made
                pool.take_back(slot);
            }};
            construct(made++, pool.at(slot));
            failure.succeed();
        }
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
