// Lists the positions whose kept rows the edits since the last run may have outdated.
#include <algorithm>
#include <numeric>

#include "keep/kept_rows.hpp"
#include "run/graph.hpp"

namespace kith::detail::engine {
namespace {

/// A position with the key of its lane, so that sorting brings each lane's together.
std::uint64_t spot(TableId lane, std::uint32_t position) { return std::uint64_t{lane} << 32U | position; }

// A radix sort by bytes, which passes over those that are the same in all spots.
void sort_spots(std::vector<std::uint64_t>& spots, std::vector<std::uint64_t>& sorted) {
    constexpr std::size_t few = 128;
    if (spots.size() < few) return std::sort(spots.begin(), spots.end());
    std::uint64_t differing = 0;
    for (const std::uint64_t one : spots) differing |= one ^ spots[0];
    sorted.resize(spots.size());
    for (unsigned shift = 0; shift < 64; shift += 8) {
        if ((differing >> shift & 0xFFU) == 0) continue;
        std::array<std::size_t, 256> starts{};
        for (const std::uint64_t one : spots) ++starts[one >> shift & 0xFFU];
        std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), std::size_t{0});
        for (const std::uint64_t one : spots) sorted[starts[one >> shift & 0xFFU]++] = one;
        spots.swap(sorted);
    }
}

}  // namespace

// Fills `outdated` with sorted spots, without repeats.
bool KeptRows::list_outdated(std::vector<std::uint64_t>& outdated) {
    // Reading a change costs less than finding a row, but patching a row costs several times as much.
    const std::size_t most = 64 + positions_;
    if (!tables_.pull(most) || !tracker_.pull(2 * most) || !trace_edits()) return false;
    if (!tables_.replaced().empty()) update_lanes();
    if (driver_.op == Op::sources) compare_sources(outdated);

    for (const FollowedTable* followed : tables_.edited()) {
        if (!followed->is_scanned) continue;
        for (const std::uint32_t row : followed->edited_rows) outdated.push_back(spot(followed->id, row));
    }
    if (tracker_.subjects().size() > 2 * most) return false;
    const Relation& pairs = pairs_of(storage_, driver_id());
    for (const Index entity : tracker_.subjects()) {
        if (driver_.op == Op::scan) {
            if (storage_.entities.occupied(entity))
                outdated.push_back(spot(storage_.table_id_of(entity), storage_.row_of(entity)));
        } else if (driver_.op == Op::sources) {
            const std::uint32_t place = pairs.find(entity, plan_.slots[driver_.second].value);
            if (place != Relation::absent) outdated.push_back(spot(0, pairs.targets(entity)[place].twin));
        } else {
            outdated.push_back(spot(0, entity));
        }
    }
    sort_spots(outdated, *Scratch<std::vector<std::uint64_t>>{lists_});
    outdated.erase(std::unique(outdated.begin(), outdated.end()), outdated.end());
    return outdated.size() <= most / 2;
}

bool KeptRows::trace_edits() {
    for (const std::size_t field : columns_.fields) {
        if (plan_.lies_in_columns(field)) tracker_.add(plan_.typed[field].source, tables_.moved());
    }
    if (!tracker_.trace()) return false;
    if (!has_levels()) return true;
    const Scratch<std::vector<Index>> edited{lists_};
    for (const Change& change : tracker_.changes_of(depths_ ? plan_.cascade->via : group_)) {
        if (change.kind != Change::Kind::reordered) edited->push_back(change.entity);
    }
    tracker_.add(plan_.subject(), *edited);
    if (depths_) depths_->forget_below(*edited, tracker_.subjects());
    return true;
}

// The log does not say which source has filled the place of one that left, so the whole list is compared.
void KeptRows::compare_sources(std::vector<std::uint64_t>& outdated) {
    const Index target = plan_.slots[driver_.second].value;
    const auto is_of_target = [&](const Change& change) {
        return (change.kind == Change::Kind::reordered ? change.entity : change.detail) == target;
    };
    if (std::ranges::none_of(tracker_.changes_of(driver_id()), is_of_target)) return;
    const std::span<const Link> links = driver_sources();
    for (std::size_t position = links.size(); position < sources_.size(); ++position)
        outdated.push_back(spot(0, static_cast<std::uint32_t>(position)));
    sources_.resize(links.size());
    for (std::uint32_t position = 0; position < links.size(); ++position) {
        if (sources_[position] == links[position].entity) continue;
        sources_[position] = links[position].entity;
        outdated.push_back(spot(0, position));
    }
}

// The lanes that stay keep their order, so giving them new ranks leaves the segments sorted.
void KeptRows::update_lanes() {
    if (driver_.op != Op::scan) {
        lanes_.try_emplace(0);
        return;
    }
    bool any_gone = false;
    for (const TableId id : tables_.replaced()) {
        const auto lane = lanes_.find(id);
        if (lane == lanes_.end()) continue;
        lane->second.table = nullptr;
        any_gone = true;
    }
    if (any_gone) {
        for (const auto& [key, segment] : segments_) rows_ -= key.lane->table ? 0 : segment.size();
        std::erase_if(segments_, [](const auto& entry) { return !entry.first.lane->table; });
        std::erase_if(lanes_, [](const auto& entry) { return !entry.second.table; });
    }
    std::uint32_t rank = 0;
    for (const TableId id : tables_.scanned()) {
        Lane& lane = lanes_[id];
        lane.table = storage_.tables[id];
        lane.rank = rank++;
    }
}

}  // namespace kith::detail::engine
