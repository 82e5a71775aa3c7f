// Finds the rows at given positions, files them in segments, and hands them out.
#include "keep/kept_rows.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "kith/core/buffer.hpp"
#include "run/graph.hpp"

namespace kith::detail::engine {
namespace {

/// Rows are found for a page at a time, and for this many positions at most, so that they stay in the cache until
/// filed.
constexpr std::size_t most_at_once = 16384;
/// The level of the roots in a descending `cascade`, and of the rows without a group. A level is a key of an
/// `IndexMap`, whose span must fit a 32-bit `size_t`.
constexpr std::uint32_t last_level = ~0U - 2;

Index level_relation(const Plan& plan, Entity group) { return plan.cascade ? plan.cascade->via : group.index; }

}  // namespace

// In a relation with cycles, an edit can change depths that are not below it.
bool KeptRows::suits(const Plan& plan, Entity group) {
    if (!plan.patching) return false;
    if (group) return !plan.cascade && plan.state.alive(group);
    if (!plan.cascade) return plan.scanned == 0;
    return plan.cascade->source == plan.subject() && (plan.state.traits(plan.cascade->via) & no_cycles) != 0;
}

std::size_t KeptRows::count_positions(const Plan& plan) {
    const Storage& storage = plan.state.storage();
    const Step& driver = plan.patching->driver;
    const Index id = plan.slots[driver.first].value;
    if (driver.op == Op::holders) return holder_count(storage, id);
    if (driver.op == Op::all_sources) return pairs_of(storage, id).source_count();
    if (driver.op == Op::sources) return pairs_of(storage, id).sources(plan.slots[driver.second].value).size();
    std::size_t fewest = storage.entities.count();
    for (const KeyPart part : driver.filter().all) {
        fewest = std::min(fewest, part.variant != 0 ? pairs_of(storage, part.id).sources(part.variant).size()
                                                    : holder_count(storage, part.id));
    }
    return fewest;
}

KeptRows::KeptRows(const Plan& plan, const Patching& patching, Entity group)
    : plan_{plan},
      storage_{plan.state.storage()},
      driver_{patching.driver},
      group_{group.index},
      columns_{plan, patching},
      finder_{plan, patching, columns_},
      tracker_{plan, patching, level_relation(plan, group)},
      tables_{storage_, driver_.op == Op::scan ? &driver_.filter() : nullptr, pointed_components()},
      schema_{storage_.schema_version()} {
    if (plan.cascade) depths_.emplace(pairs_of(storage_, plan.cascade->via));
    if (group) {
        columns_.slots.push_back(plan.group);
        finder_.rows().words.emplace_back();
    }
    counts_ = columns_.counts();
}

std::vector<Index> KeptRows::pointed_components() const {
    std::vector<Index> components;
    for (const std::size_t field : columns_.fields) {
        const TypedField& typed = plan_.query.typed[field];
        if (!typed.tag && plan_.lies_in_columns(field)) components.push_back(typed.type.index);
    }
    return components;
}

std::span<const Link> KeptRows::driver_sources() const {
    return pairs_of(storage_, driver_id()).source_links(plan_.slots[driver_.second].value);
}

// 0 if there is none.
KITH_INLINE Index KeptRows::entity_at(const Lane& lane, std::uint32_t position) const {
    if (lane.table) return position < lane.table->size() ? lane.table->entities()[position] : 0;
    if (driver_.op == Op::sources) return position < sources_.size() ? sources_[position] : 0;
    return storage_.entities.occupied(position) ? position : 0;
}

// A segment should have some hundreds of rows. So a page is as much longer as it has more levels, and, where the
// positions are indexes, as those are further apart.
void KeptRows::choose_page_size(std::span<const Index> indexes) {
    const std::size_t spacing = indexes.empty() ? 1 : indexes.back() / indexes.size();
    const std::size_t levels = depths_ ? depths_->deepest() : pairs_of(storage_, group_).target_count();
    page_shift_ = std::min(31U, 10 + static_cast<unsigned>(std::bit_width(spacing / 2) + std::bit_width(levels / 2)));
}

bool KeptRows::build(const RunInput& input) {
    for (const SlotInfo& slot : plan_.slots)
        values_.push_back(slot.kind == SlotInfo::Kind::parameter ? input.bound[slot.variable].index : slot.value);
    update_lanes();
    std::vector<std::uint32_t> positions;
    if (driver_.op == Op::holders) storage_.holders(driver_id(), positions);
    if (driver_.op == Op::all_sources) pairs_of(storage_, driver_id()).all_sources(positions);
    if (driver_.op == Op::sources) {
        for (const Link& link : driver_sources()) sources_.push_back(link.entity);
    }
    positions_ = positions.size() + sources_.size();
    for (const auto& [id, lane] : lanes_) positions_ += lane.table ? lane.table->size() : 0;
    if (depths_ && positions_ >= pairs_of(storage_, plan_.cascade->via).target_count()) depths_->find_all();
    choose_page_size(positions);

    most_rows_ = most_rows_to_keep(plan_);
    for (auto& [id, lane] : lanes_) {
        if (lane.table || driver_.op == Op::sources) {
            positions.resize(lane.table ? lane.table->size() : sources_.size());
            std::iota(positions.begin(), positions.end(), 0);
        }
        if (!refill(input, lane, positions)) return false;
    }
    current_at_ = storage_.edits();
    return true;
}

bool KeptRows::patch(const RunInput& input) {
    const Scratch<std::vector<std::uint64_t>> spots{lists_};
    std::vector<std::uint64_t>& outdated = *spots;
    if (schema_ != storage_.schema_version() || !list_outdated(outdated)) return false;
    most_rows_ = most_rows_to_keep(plan_);
    const Scratch<std::vector<std::uint32_t>> positions{lists_};
    for (auto next = outdated.begin(); next != outdated.end();) {
        const auto id = static_cast<TableId>(*next >> 32U);
        positions->clear();
        for (; next != outdated.end() && *next >> 32U == id; ++next)
            positions->push_back(static_cast<std::uint32_t>(*next));
        const auto lane = lanes_.find(id);
        if (lane != lanes_.end() && !refill(input, lane->second, *positions)) return false;
    }
    current_at_ = storage_.edits();
    return true;
}

// Replaces the rows at the given positions, which ascend.
bool KeptRows::refill(const RunInput& input, Lane& lane, std::span<const std::uint32_t> positions) {
    const std::size_t at_once = std::min(most_at_once, std::size_t{1} << page_shift_);
    while (!positions.empty()) {
        const std::span<const std::uint32_t> some = positions.first(std::min(positions.size(), at_once));
        positions = positions.subspan(some.size());
        if (!find_rows(input, lane, some)) return false;

        const FlatArray<std::uint32_t>& found = finder_.rows().words[0];
        const std::uint32_t* row = found.begin();
        for (auto first = some.begin(); first != some.end();) {
            const auto on_page = [&, page = *first >> page_shift_](std::uint32_t at) {
                return at >> page_shift_ == page;
            };
            const auto end = std::partition_point(first, some.end(), on_page);
            const std::uint32_t* end_row = std::partition_point<const std::uint32_t*>(row, found.end(), on_page);
            edit_page(lane, {first, end}, static_cast<std::uint32_t>(row - found.begin()),
                      static_cast<std::uint32_t>(end_row - found.begin()));
            first = end;
            row = end_row;
        }
        // A deep chain would have a segment for each row, which takes more memory and time than a plain list.
        if (has_levels() && segments_.size() > 256 + lanes_.size() + std::max(rows_, positions_) / 8) return false;
    }
    return true;
}

bool KeptRows::find_rows(const RunInput& input, const Lane& lane, std::span<const std::uint32_t> positions) {
    entities_.resize(positions.size());
    entity_positions_.resize(positions.size());
    std::size_t count = 0;
    for (const std::uint32_t position : positions) {
        entities_[count] = entity_at(lane, position);
        entity_positions_[count] = position;
        count += entities_[count] != 0 ? 1 : 0;
    }
    if (rows_ > most_rows_ || !finder_.find(input, {entities_.data(), count}, most_rows_)) return false;

    const std::span<const Index> subjects = finder_.subjects();
    std::uint32_t* row_positions = finder_.rows().words[0].extend(subjects.size());
    for (std::size_t row = 0, given = 0; row < subjects.size(); ++row) {
        while (entities_[given] != subjects[row]) ++given;
        row_positions[row] = entity_positions_[given];
    }
    if (has_levels()) find_levels();
    return true;
}

void KeptRows::find_levels() {
    const std::span<const Index> subjects = finder_.subjects();
    row_levels_.resize(subjects.size());
    if (depths_) {
        depths_->find(subjects, row_levels_.data());
        if (!plan_.cascade->descending) return;
        for (std::uint32_t& level : row_levels_) level = last_level - level;
        return;
    }
    const Relation& pairs = pairs_of(storage_, group_);
    Index* targets = finder_.rows().words.back().extend(subjects.size());
    for (std::size_t row = 0; row < subjects.size(); ++row) {
        targets[row] = pairs.target(subjects[row]);
        row_levels_[row] = targets[row] != 0 ? targets[row] : last_level;
    }
}

KITH_INLINE KeptRows::LevelEdit& KeptRows::edit_of(std::uint32_t level) {
    if (const std::uint32_t number = level_edit_numbers_.get(level + 1)) return level_edits_[number - 1];
    if (level_edit_count_ == level_edits_.size()) level_edits_.emplace_back();
    level_edit_numbers_.ensure(level + 1) = static_cast<std::uint32_t>(level_edit_count_ + 1);
    LevelEdit& edit = level_edits_[level_edit_count_++];
    edit.level = level;
    edit.removed.clear();
    edit.added.clear();
    return edit;
}

// The positions lie on one page, and the found rows from `first_row` to `end_row` are theirs.
void KeptRows::edit_page(Lane& lane, std::span<const std::uint32_t> positions, std::uint32_t first_row,
                         std::uint32_t end_row) {
    const std::uint32_t page = positions[0] >> page_shift_;
    for (; level_edit_count_ != 0; --level_edit_count_)
        level_edit_numbers_.erase(level_edits_[level_edit_count_ - 1].level + 1);
    if (!has_levels()) {
        std::vector<std::uint32_t>& added = edit_of(0).added;
        added.resize(end_row - first_row);
        std::iota(added.begin(), added.end(), first_row);
        return apply({0, page, &lane}, positions, added);
    }
    for (const std::uint32_t position : positions) {
        const std::uint32_t level = lane.levels.get(position + 1);
        if (level == 0) continue;
        edit_of(level - 1).removed.push_back(position);
        lane.levels.erase(position + 1);
    }
    const std::uint32_t* found = finder_.rows().words[0].data();
    for (std::uint32_t row = first_row; row < end_row; ++row) {
        edit_of(row_levels_[row]).added.push_back(row);
        lane.levels.ensure(found[row] + 1) = row_levels_[row] + 1;
    }
    for (const LevelEdit& edit : std::span{level_edits_}.first(level_edit_count_))
        apply({edit.level, page, &lane}, edit.removed, edit.added);
}

void KeptRows::apply(const Key& key, std::span<const std::uint32_t> removed, std::span<const std::uint32_t> added) {
    const auto entry = added.empty() ? segments_.find(key) : segments_.try_emplace(key).first;
    if (entry == segments_.end()) return;
    Segment& segment = entry->second;
    rows_ -= segment.size();
    segment.replace(counts_, removed, finder_.rows(), added, scratch_);
    rows_ += segment.size();
    if (segment.size() == 0) segments_.erase(entry);
}

namespace {

// The column that every row of a table reads for a field such as `(Cargo, *)`: that of the table's one pair of a
// partitioned relation. Null if there is none, or several.
const Column* only_pair_column(const Plan& plan, std::size_t field, const Table& table) {
    const TypedField& typed = plan.query.typed[field];
    const TermSlots& term_slots = plan.typed[field];
    if (!term_slots.pair || typed.optional || term_slots.source != plan.subject()) return nullptr;
    const auto columns = std::ranges::equal_range(table.pair_columns(), typed.type.index, {}, &Column::id);
    return columns.size() == 1 ? &columns.front() : nullptr;
}

}  // namespace

void KeptRows::deliver(const BlockSink& sink) const {
    Buffer<const Index*, 64> columns;
    columns.resize(plan_.slots.size());
    for (Slot slot = 0; slot < values_.size(); ++slot) {
        if (plan_.slots[slot].fixed()) columns[slot] = &values_[slot];
    }
    Buffer<FieldData, 16> fields;
    fields.resize(plan_.typed.size());
    Block block = gathered_block(plan_, columns.data(), 0, fields.data());
    const Lane* lane = nullptr;
    for (const auto& [key, segment] : segments_) {
        if (std::exchange(lane, key.lane) != key.lane) {
            for (std::size_t field = 0; field < fields.size(); ++field) {
                if (std::ranges::count(columns_.fields, field) != 0) continue;
                const bool is_column = plan_.typed[field].source == plan_.subject();
                fields[field] = direct_field(plan_, field, is_column ? lane->table : nullptr, values_.data());
            }
        }
        for (std::size_t i = 0; i < columns_.fields.size(); ++i) {
            const std::size_t field = columns_.fields[i];
            const Column* column = lane->table ? only_pair_column(plan_, field, *lane->table) : nullptr;
            fields[field] = column ? FieldData{column->data, 1}
                                   : FieldData{.data = static_cast<void*>(segment.pointers(i)), .indirect = true};
        }
        for (std::size_t i = 0; i < columns_.slots.size(); ++i)
            columns[columns_.slots[i]] = segment.words(counts_, 1 + i);
        block.end = segment.size();
        block.entities = lane->table ? lane->table->entities().data() : nullptr;
        block.selection = lane->table ? segment.words(counts_, 0) : nullptr;
        block.subjects = lane->table ? block.entities : columns[plan_.subject()];
        if (lane->table) choose_loop(block, segment.is_a_run(), segment.is_uniform());
        sink(block);
    }
}

void KeptRows::list_level_sizes(std::vector<std::uint32_t>& sizes) const {
    std::uint32_t level = 0;
    for (const auto& [key, segment] : segments_) {
        if (std::exchange(level, key.level) != key.level || sizes.empty()) sizes.push_back(0);
        sizes.back() += segment.size();
    }
}

}  // namespace kith::detail::engine
