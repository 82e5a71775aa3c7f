// Writes the sections of a binary file, each straight from the store that holds it.
#include "binary/binary_writer.hpp"

#include <algorithm>
#include <unordered_map>

#include "binary/file_format.hpp"
#include "binary/packed_layouts.hpp"
#include "kith/serialization/detail/type_bytes.hpp"
#include "kith/serialization/detail/value_bytes.hpp"
#include "kith/serialization/load.hpp"
#include "messages.hpp"
#include "save/layout_faults.hpp"
#include "save/left_out.hpp"

namespace kith::detail::files {
namespace {

template <class Unsigned>
void write_array(ByteWriter& out, std::span<const Unsigned> numbers) {
    if (is_little_endian) return out.raw({reinterpret_cast<const char*>(numbers.data()), numbers.size_bytes()});
    for (const Unsigned number : numbers) store_fixed(out.extend(sizeof number), number);
}

void write_indexes(ByteWriter& out, std::span<const Index> indexes) {
    out.varint(indexes.size());
    write_array(out, indexes);
}

// Gathers values that may differ in length. Which form they get depends on their bytes alone, and not on how a
// compiler lays out their type.
class ValueList {
public:
    /// Where the next value goes.
    ByteWriter& out() { return bytes_; }
    void end_value() {
        lengths_.push_back(static_cast<std::uint32_t>(bytes_.size() - ended_));
        ended_ = bytes_.size();
    }
    /// Writes the list, and starts another.
    void move_to(ByteWriter& file) {
        if (lengths_.empty()) {
            file.varint(value_form::absent);
        } else if (std::ranges::adjacent_find(lengths_, std::not_equal_to{}) == lengths_.end()) {
            file.varint(value_form::fixed + lengths_[0]);
        } else {
            file.varint(value_form::varying);
            write_array<std::uint32_t>(file, {lengths_.data(), lengths_.size()});
        }
        file.raw(bytes_.view());
        bytes_.clear();
        lengths_.clear();
        ended_ = 0;
    }

private:
    ByteWriter bytes_;
    FlatArray<std::uint32_t> lengths_;
    std::size_t ended_ = 0;
};

class BinaryWriter {
public:
    explicit BinaryWriter(const ContentsView& world) : world_{world}, storage_{world.storage()}, faults_{world} {}

    Result<FlatArray<char>> write(std::uint32_t version) {
        find_runs();
        out_.reserve(likely_size());
        out_.raw(binary_magic);
        out_.u32(binary_format_version);
        out_.u32(0);
        static_cast<void>(out_.extend(binary_header_size - out_.size()));
        out_.varint(version);
        write_slots();
        out_.varint(runs_.size());
        for (const Run& run : runs_) KITH_TRY(write_run(run));
        KITH_TRY(write_sparse_sets());
        out_.varint(storage_.relations().size());
        for (const Index relation : storage_.relations()) KITH_TRY(write_relation(relation));
        write_types();
        write_names();
        write_labels();
        if (out_.size() > max_file_size) return Error{ErrorCode::limit, "the file would be larger than 2 GiB"};
        const std::string_view body = out_.view().substr(binary_header_size);
        store_fixed<std::uint64_t>(out_.at(binary_header_size - 16), body.size());
        store_fixed(out_.at(binary_header_size - 8), xxhash(body));
        return out_.take();
    }

private:
    // Rows of a table that are saved.
    struct Run {
        const Table* table;
        std::uint32_t first;
        std::uint32_t count;

        [[nodiscard]] std::span<const Index> entities() const { return table->entities().subspan(first, count); }
    };

    [[nodiscard]] bool is_transient(Index id) const { return (world_.traits(id) & bit(Transient)) != 0; }

    // ---- Entities ----

    void find_runs() {
        std::vector<const Table*> tables;
        for (const Table* table : storage_.tables) {
            if (table && table->size() != 0) tables.push_back(table);
        }
        std::ranges::sort(tables, [](const Table* a, const Table* b) { return visited_before(*a, *b); });
        for (const Table* table : tables) {
            std::uint32_t first = 0;
            for (std::uint32_t row = 0; row < table->size() && table->find(Destroyed.index); ++row) {
                if (!is_left_out(world_, table->entities()[row])) continue;
                left_out_.insert(table->entities()[row]);
                if (row != first) runs_.push_back({table, first, row - first});
                first = row + 1;
            }
            if (first != table->size()) runs_.push_back({table, first, table->size() - first});
        }
    }

    // A buffer that need not grow is written once.
    [[nodiscard]] std::size_t likely_size() const {
        std::size_t size = 4096 + 6 * storage_.entities.span() + 24 * world_.names().size();
        for (const Run& run : runs_) {
            for (const Column& column : run.table->columns()) size += std::size_t{column.stride} * run.count;
        }
        for (const Index id : storage_.relations()) {
            if (const Relation* pairs = storage_.relation(id))
                size += 8 * (pairs->size() + pairs->source_count() + pairs->target_count());
        }
        return std::min(size, max_file_size);
    }

    // How far the index reaches past its last used slot is an accident of its growth, and is not written.
    void write_slots() {
        const EntityIndex& entities = storage_.entities;
        std::span<const std::uint16_t> generations{entities.generations(), entities.span()};
        while (generations.size() > entities.first_unused() && generations.back() == 0)
            generations = generations.first(generations.size() - 1);
        out_.varint(generations.size());
        const std::size_t start = out_.size();
        write_array(out_, generations);
        std::vector<Index> ended;
        left_out_.members(ended);
        for (const Index entity : ended) {
            if (EntityIndex::is_reserved(entity)) continue;
            store_fixed(out_.at(start + 2 * std::size_t{entity}), static_cast<std::uint16_t>(generations[entity] + 1));
        }
        out_.varint(entities.first_unused());
        write_indexes(out_, entities.free_slots());
    }

    void write_names() {
        std::vector<Index> named;
        world_.names().each([&](Index entity, std::string_view) {
            if (!is_builtin({entity})) named.push_back(entity);
        });
        sort_indexes(named, 0, storage_.entities.span());
        write_indexes(out_, named);
        for (const Index entity : named) {
            values_.out().raw(world_.names().of(entity));
            values_.end_value();
        }
        values_.move_to(out_);
    }

    void write_labels() {
        const std::vector<std::uint64_t> taken = world_.labels().taken();
        out_.varint(taken.size());
        for (const std::uint64_t label : taken) {
            const Index holder = world_.labels().find(storage_.entities, label).index;
            out_.u64(label);
            out_.u32(left_out_.contains(holder) ? 0 : holder);
        }
        const std::vector<Index> skipping = world_.labels().skipping_slots();
        write_indexes(out_, skipping);
        for (const Index slot : skipping) out_.u32(world_.labels().first_generation(slot));
    }

    // ---- Types ----

    // A run-time type may hold an earlier type of an entity, so types are numbered apart from entities.
    void write_types() {
        std::vector<const Type*> types;
        std::unordered_map<const Type*, std::size_t> numbers;
        const auto number_of = [&](const Type& type) {
            const auto [known, is_new] = numbers.emplace(&type, types.size());
            if (is_new) types.push_back(&type);
            return known->second;
        };
        std::vector<Index> ids;
        storage_.all_ids(ids);
        for (const Index id : ids) {
            if (const Type* type = storage_.type(id); type && faults_.of(*type).empty()) number_of(*type);
        }
        ByteWriter listed;
        ByteWriter definition;
        // NOLINTNEXTLINE(modernize-loop-convert): a definition may add to the list
        for (std::size_t next = 0; next < types.size(); ++next) {
            const Type& type = *types[next];
            definition.clear();
            write_type_bytes(definition, type, number_of);
            listed.varint(type.entity().index);
            listed.u8(storage_.type(type.entity().index) == &type ? 1 : 0);
            listed.string(definition.view());
        }
        out_.varint(types.size());
        out_.raw(listed.view());
    }

    // ---- Values ----

    [[nodiscard]] Error refusal(Attachment at, const Error& fault) const {
        std::string id;
        world_.append_path(id, at.first);
        if (at.is_pair()) {
            world_.append_path(id.insert(0, "(").append(","), at.second);
            id += ')';
        }
        return prefixed("cannot save " + world_.quoted(at.entity) + ": " + id, fault);
    }

    // Writes a list of `count` values, the first of which is that of `start`. `each_block(visit)` calls
    // `visit(values, entities, target)` for each stretch of them that lies side by side.
    template <class EachBlock>
    Result<> write_values(const Type* type, std::size_t count, Attachment start, EachBlock each_block) {
        if (!type || count == 0) {
            out_.varint(value_form::absent);
            return {};
        }
        if (const std::string& fault = faults_.of(*type); !fault.empty())
            return refusal(start, {ErrorCode::type_mismatch, fault});
        if (const std::optional<PackedLayout>& packing = packings_.of(*type)) {
            out_.varint(value_form::fixed + packing->size());
            each_block([&](const void* values, std::span<const Index> entities, Index /*target*/) {
                packing->pack(values, entities.size(), out_.extend(entities.size() * packing->size()));
            });
            return {};
        }
        const auto number_of = [](Entity entity) { return entity.bits(); };
        ValueEncoder encoder{values_.out(), number_of};
        Result<> outcome;
        each_block([&](const void* values, std::span<const Index> entities, Index target) {
            for (std::size_t i = 0; i < entities.size() && outcome; ++i) {
                if (const Result<> written = encoder.write(*type, at_offset(values, i * type->size())); !written)
                    outcome = refusal({entities[i], start.first, target}, written.error());
                values_.end_value();
            }
        });
        values_.move_to(out_);
        return outcome;
    }

    // ---- Tables and sparse sets ----

    Result<> write_run(const Run& run) {
        write_indexes(out_, run.entities());
        const std::span<const KeyPart> key = run.table->key();
        out_.varint(std::ranges::count_if(key, [&](KeyPart part) { return !is_transient(part.id); }));
        for (const KeyPart part : key) {
            if (is_transient(part.id)) continue;
            const bool shared = storage_.id(part.id)->layout.shared;
            out_.varint(part.id);
            out_.varint(shared ? 0 : part.variant);
            if (shared || part.variant == 0) KITH_TRY(write_column(run, *run.table->find(part.id), shared));
        }
        return {};
    }

    Result<> write_column(const Run& run, const Column& column, bool shared) {
        std::vector<std::uint32_t> off;
        for (std::uint32_t row = 0; column.enabled && row < run.count; ++row) {
            if (!column.enabled->test(run.first + row)) off.push_back(row);
        }
        write_indexes(out_, off);
        out_.u8(shared ? 1 : 0);
        const std::span<const Index> entities = run.entities().first(shared ? 1 : run.count);
        return write_values(column.type, entities.size(), {entities[0], column.id},
                            [&](auto visit) { visit(column.at(run.first), entities, 0); });
    }

    // A transient set, like a transient relation, is listed as empty, and so keeps its place among the others.
    Result<> write_sparse_sets() {
        std::vector<Index> ids = storage_.sparse_sets();
        std::erase(ids, 0);
        out_.varint(ids.size());
        for (const Index id : ids) {
            const SparseSet& set = *storage_.id(id)->sparse;
            std::vector<Index> holders;
            if (!is_transient(id)) set.holders(holders);
            out_.varint(id);
            write_indexes(out_, holders);
            const Attachment start{holders.empty() ? 0 : holders[0], id};
            KITH_TRY(write_values(storage_.type(id), holders.size(), start, [&](auto visit) {
                for (const Index& holder : holders) visit(set.value(holder), {&holder, 1}, 0);
            }));
        }
        return {};
    }

    // ---- Relations ----

    Result<> write_relation(Index id) {
        out_.varint(id);
        if (id == 0) return {};
        const Relation& pairs = *storage_.relation(id);
        std::vector<Index> targets;
        std::vector<Index> sources;
        if (!is_transient(id)) {
            pairs.all_targets(targets);
            pairs.all_sources(sources);
        }
        write_indexes(out_, targets);
        for (const Index target : targets) out_.u32(static_cast<std::uint32_t>(pairs.sources(target).size()));
        write_indexes(out_, sources);
        for (const Index source : sources) out_.u32(static_cast<std::uint32_t>(pairs.targets(source).size()));
        if (sources.empty()) {
            out_.varint(value_form::absent);
            return {};
        }
        write_links(pairs, sources, places_among_holes(pairs, targets));
        const Attachment start{sources[0], id, pairs.target(sources[0])};
        return write_values(storage_.type(id, start.second), pairs.size(), start, [&](auto visit) {
            for (const Index& source : sources) {
                for (const Link& link : pairs.targets(source))
                    visit(storage_.value(source, id, link.entity), {&source, 1}, link.entity);
            }
        });
    }

    // By target and source: a pair's place once the holes in its target's list are closed, for the lists that have any.
    static FlatMap<std::uint64_t, std::uint32_t> places_among_holes(const Relation& pairs,
                                                                    std::span<const Index> targets) {
        FlatMap<std::uint64_t, std::uint32_t> places;
        for (const Index target : targets) {
            if (pairs.sources(target).size() == pairs.source_links(target).size()) continue;
            std::uint32_t place = 0;
            for (const Index source : pairs.sources(target)) places.insert(pack(target, source), place++);
        }
        return places;
    }

    void write_links(const Relation& pairs, std::span<const Index> sources,
                     const FlatMap<std::uint64_t, std::uint32_t>& moved_places) {
        char* targets = out_.extend(8 * pairs.size());
        char* places = targets + 4 * pairs.size();
        for (const Index source : sources) {
            for (const Link& link : pairs.targets(source)) {
                const std::uint32_t* moved = moved_places.find(pack(link.entity, source));
                store_fixed(std::exchange(targets, targets + 4), link.entity);
                store_fixed(std::exchange(places, places + 4), moved ? *moved : link.twin);
            }
        }
    }

    const ContentsView& world_;
    const Storage& storage_;
    LayoutFaults faults_;
    ByteWriter out_;
    ValueList values_;
    std::vector<Run> runs_;
    IndexSet left_out_;
    PackedLayouts packings_;
};

}  // namespace

Result<FlatArray<char>> write_binary(const ContentsView& world, std::uint32_t version) {
    return BinaryWriter{world}.write(version);
}

}  // namespace kith::detail::files
