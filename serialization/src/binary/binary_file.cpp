// Takes a binary file apart, and checks its structure. All of it is linear in the file's size.
#include "binary/binary_file.hpp"

#include <string>

#include "binary/file_format.hpp"
#include "kith/core/detail/entity_index.hpp"
#include "kith/relations/detail/names.hpp"
#include "kith/serialization/detail/type_bytes.hpp"
#include "kith/serialization/load.hpp"
#include "messages.hpp"

namespace kith::detail::files {
namespace {

Result<> check_binary_header(std::string_view bytes) {
    if (bytes.size() > max_file_size) return Error{ErrorCode::limit, "the file is larger than the limit of 2 GiB"};
    if (bytes.size() < binary_header_size)
        return Error{ErrorCode::syntax, "the binary file is cut short in its header"};
    ByteReader in{bytes};
    if (in.raw(binary_magic.size()) != binary_magic)
        return Error{ErrorCode::syntax, "the binary file is damaged: it seems to have been copied as text"};
    const std::uint32_t version = in.u32();
    if (version != binary_format_version) {
        return Error{ErrorCode::invalid, "the file is of binary format version " + std::to_string(version) +
                                             ", and this release of kith reads version 1"};
    }
    if (in.u32() != 0)
        return Error{ErrorCode::invalid, "the binary file uses a feature that this release of kith lacks"};
    const std::uint64_t size = in.u64();
    const std::uint64_t checksum = in.u64();
    if (size != in.rest().size()) {
        return Error{ErrorCode::syntax, std::string{"the binary file "} +
                                            (size > in.rest().size() ? "is cut short" : "goes on past its end") +
                                            ": its body should have " + std::to_string(size) + " bytes, and has " +
                                            std::to_string(in.rest().size())};
    }
    if (checksum != xxhash(in.rest()))
        return Error{ErrorCode::syntax, "the binary file is damaged: its checksum is wrong"};
    return {};
}

// After a fault every list reads as empty, so each step can rely on those before it or has nothing to do.
class BinaryParser {
public:
    explicit BinaryParser(BinaryFile& file)
        : file_{file}, in_{file.bytes.substr(binary_header_size), binary_header_size} {}

    Result<> run() {
        file_.version = in_.varint32();
        read_slots();
        for (std::size_t left = in_.count(); left != 0 && !in_.failed(); --left) read_table();
        check_table_parts();
        for (std::size_t left = in_.count(); left != 0 && !in_.failed(); --left) read_sparse_set();
        for (std::size_t left = in_.count(); left != 0 && !in_.failed(); --left) read_relation();
        read_types();
        read_names();
        read_labels();
        require(in_.at_end(), "there are bytes after the last section");
        return in_.outcome();
    }

private:
    using Slot = BinaryFile::Slot;

    bool require(bool holds, const char* fault) {
        if (!holds) in_.fail(ErrorCode::syntax, fault);
        return !in_.failed();
    }

    StoredNumbers read_numbers(std::uint64_t count) { return StoredNumbers{in_.raw(4 * count)}; }
    StoredNumbers read_list() { return read_numbers(in_.count(4)); }

    Index read_entity() {
        const Index entity = in_.varint32();
        require(file_.is_live(entity), "an id is not an entity of the file");
        return entity;
    }

    StoredNumbers read_ascending_entities() {
        const StoredNumbers list = read_list();
        bool sound = true;
        for (std::size_t i = 0; i < list.size(); ++i)
            sound &= file_.is_live(list[i]) && (i == 0 || list[i - 1] < list[i]);
        return require(sound, "a list of entities is out of order, or has one that the file lacks") ? list
                                                                                                    : StoredNumbers{};
    }

    StoredValues read_values(std::size_t count) {
        const std::uint64_t form = in_.varint();
        if (form == value_form::absent || !require(count != 0 && form <= max_file_size, "values are malformed"))
            return {};
        StoredValues values{count};
        std::uint64_t size = 0;
        if (form == value_form::varying) {
            values.lengths = read_numbers(count);
            for (std::size_t i = 0; i < values.lengths.size(); ++i) size += values.lengths[i];
        } else {
            values.fixed_length = static_cast<std::size_t>(form - value_form::fixed);
            size = std::uint64_t{values.fixed_length} * count;
        }
        values.bytes = in_.raw(size);
        return in_.failed() ? StoredValues{} : values;
    }

    // ---- Entities ----

    void read_slots() {
        const std::size_t count = in_.count(2);
        file_.generations = in_.raw(2 * count);
        file_.first_unused = in_.varint32();
        if (!require(file_.first_unused >= EntityIndex::low_slots && file_.first_unused <= count, "too few slots"))
            return;
        file_.slots.resize(count);
        bool sound = file_.generation(0) == 0 && file_.generation(Any.index) == 0;
        for (Index slot = 0; slot < count; slot += slot < EntityIndex::low_slots ? 1 : EntityIndex::reserved_stride)
            sound &= file_.generation(slot) == 0 || file_.generation(slot) == reserved_generation;
        for (Index slot = file_.first_unused; slot < count; ++slot)
            sound &= file_.generation(slot) == 0 || EntityIndex::is_reserved(slot);
        require(sound, "a slot has a generation that it cannot have");
        file_.free_slots = read_list();
        for (std::size_t i = 0; i < file_.free_slots.size(); ++i)
            sound &= !EntityIndex::is_reserved(file_.free_slots[i]) && take_slot(file_.free_slots[i], Slot::free);
        require(sound, "the free list has a slot that cannot be free");
    }

    KITH_INLINE bool take_slot(Index slot, Slot use) {
        if (slot >= file_.slots.size() || file_.slots[slot] != Slot::empty) return false;
        file_.slots[slot] = use;
        const bool is_last_generation = file_.generation(slot) == reserved_generation;
        return EntityIndex::is_reserved(slot) ? is_last_generation : !is_last_generation && slot < file_.first_unused;
    }

    void read_names() {
        file_.named = read_ascending_entities();
        const StoredValues names = read_values(file_.named.size());
        bool sound = names.count == file_.named.size() && (file_.named.empty() || !is_builtin({file_.named[0]}));
        // If the whole is UTF-8, so is each part that does not start inside a character.
        sound &= is_utf8(names.bytes);
        std::string_view* next = file_.names.extend(names.count);
        names.each([&](std::string_view name) {
            sound &= !name.empty() && (name[0] & 0xC0) != 0x80;
            *next++ = name;
        });
        require(sound, "a name is empty, is not UTF-8, or is that of a built-in");
    }

    void read_labels() {
        IndexSet holders;
        for (std::size_t left = in_.count(12); left != 0 && !in_.failed(); --left) {
            const StoredLabel next{in_.u64(), in_.u32()};
            require(file_.labels.empty() || file_.labels.back().label < next.label, "the labels are out of order");
            require(next.holder == 0 ||
                        (file_.is_live(next.holder) && !is_builtin({next.holder}) && holders.insert(next.holder)),
                    "a label is on an entity that cannot have it");
            file_.labels.push_back(next);
        }
        file_.skipping_slots = read_list();
        file_.first_generations = read_numbers(file_.skipping_slots.size());
        for (std::size_t i = 0; i < file_.first_generations.size(); ++i) {
            const std::uint32_t first = file_.first_generations[i];
            require(!EntityIndex::is_reserved(file_.skipping_slots[i]) && first != 0 && first <= reserved_generation,
                    "a slot skips to a generation that it cannot have");
        }
    }

    // ---- Tables and sparse sets ----

    void read_table() {
        StoredRows& table = file_.tables.emplace_back(StoredRows{read_list()});
        const StoredNumbers rows = table.entities;
        bool sound = !rows.empty();
        for (std::size_t row = 0; row < rows.size(); ++row) sound &= take_slot(rows[row], Slot::live);
        require(sound, "a table has no rows, or a row whose slot cannot hold it");
        file_.entity_count += rows.size();
        for (std::size_t left = in_.count(2); left != 0 && !in_.failed(); --left) {
            StoredPart part{in_.varint32(), in_.varint32()};
            const StoredPart* last = table.parts.empty() ? nullptr : &table.parts.back();
            require(!last || pack(last->first, last->second) < pack(part.first, part.second),
                    "a table's ids are out of order");
            if (part.second == 0) read_column(part, rows.size());
            table.parts.push_back(part);
            file_.table_cells += rows.size();
        }
    }

    void read_column(StoredPart& part, std::size_t rows) {
        part.off = read_list();
        for (std::size_t i = 0; i < part.off.size(); ++i)
            require(part.off[i] < rows, "a row that is off is past the last");
        part.shared = in_.boolean();
        part.values = read_values(part.shared ? 1 : rows);
    }

    // Only when all rows have been read is it known which entities are live.
    void check_table_parts() {
        bool sound = true;
        for (Index builtin = ChildOf.index; is_builtin({builtin}); ++builtin) sound &= file_.is_live(builtin);
        for (const StoredRows& table : file_.tables) {
            for (const StoredPart& part : table.parts)
                sound &= file_.is_live(part.first) && (part.second == 0 || file_.is_live(part.second));
        }
        require(sound, "an id is not an entity of the file");
    }

    void read_sparse_set() {
        StoredPart part{read_entity()};
        if (!require(sparse_ids_.insert(part.first), "a sparse id is listed twice")) return;
        const StoredNumbers holders = read_ascending_entities();
        part.values = read_values(holders.size());
        file_.sparse_sets.push_back({holders, {part}});
    }

    // ---- Relations ----

    // The counts of the other ends of these entities, and their sum.
    std::uint64_t read_counts(const StoredNumbers& entities, StoredNumbers& counts) {
        counts = read_numbers(entities.size());
        std::uint64_t sum = 0;
        bool sound = true;
        for (std::size_t i = 0; i < counts.size(); ++i) {
            sum += counts[i];
            sound &= counts[i] != 0;
        }
        require(sound, "an end of a relation has no pairs");
        return sum;
    }

    void read_relation() {
        StoredRelation& relation = file_.relations.emplace_back(StoredRelation{in_.varint32()});
        if (relation.id == 0) return;
        require(file_.is_live(relation.id) && relation_ids_.insert(relation.id),
                "a relation is unknown, or listed twice");
        relation.targets = read_ascending_entities();
        const std::uint64_t count = read_counts(relation.targets, relation.source_counts);
        relation.sources = read_ascending_entities();
        require(read_counts(relation.sources, relation.target_counts) == count, "the ends of a relation disagree");
        relation.pair_targets = read_numbers(count);
        relation.pair_places = read_numbers(count);
        bool sound = true;
        for (std::size_t i = 0; i < relation.pair_targets.size(); ++i) sound &= file_.is_live(relation.pair_targets[i]);
        require(sound, "the target of a pair is not an entity of the file");
        relation.values = read_values(relation.pair_targets.size());
        if (relation.id != ChildOf.index) return;
        if (count != relation.sources.size())
            in_.fail(ErrorCode::constraint, "ChildOf is Exclusive, but an entity has two parents");
        file_.hierarchy = relation;
    }

    // ---- Types ----

    void read_types() {
        const std::size_t count = in_.count(4);
        for (std::uint32_t number = 0; number < count && !in_.failed(); ++number) {
            StoredType& type = file_.types.emplace_back(StoredType{read_entity(), in_.boolean(), in_.string()});
            require(!is_builtin({type.entity}), "a built-in has a type");
            if (type.is_current && require(!file_.type_of(type.entity), "an entity has two types"))
                file_.type_numbers.ensure(type.entity) = number + 1;
            ByteReader definition{type.definition};
            static_cast<void>(read_type_bytes(definition, [&](std::uint64_t mentioned, bool /*by_value*/) {
                require(mentioned < count, "a type holds one that the file lacks");
                type.mentions.push_back(static_cast<std::uint32_t>(mentioned));
                return Entity{};
            }));
            require(!definition.failed() && definition.at_end(), "the definition of a type is malformed");
        }
    }

    BinaryFile& file_;
    ByteReader in_;
    IndexSet sparse_ids_;
    IndexSet relation_ids_;
};

}  // namespace

std::optional<std::size_t> StoredNumbers::find(std::uint32_t number) const {
    std::size_t low = 0;
    for (std::size_t high = size(); low < high;) {
        const std::size_t middle = low + (high - low) / 2;
        if ((*this)[middle] < number) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < size() && (*this)[low] == number ? std::optional{low} : std::nullopt;
}

std::string_view BinaryFile::name(Index entity) const {
    const std::optional<std::size_t> place = named.find(entity);
    return place ? names[*place] : std::string_view{};
}

Index BinaryFile::parent(Index entity) const {
    const std::optional<std::size_t> place = hierarchy.sources.find(entity);
    return place ? hierarchy.pair_targets[*place] : 0;
}

std::optional<std::uint32_t> BinaryFile::type_of(Index entity) const {
    const std::uint32_t number = type_numbers.get(entity);
    return number != 0 ? std::optional{number - 1} : std::nullopt;
}

Result<BinaryFile> parse_binary(std::string_view bytes) {
    KITH_TRY(check_binary_header(bytes));
    BinaryFile file{bytes};
    if (const Result<> parsed = BinaryParser{file}.run(); !parsed)
        return prefixed("the binary file is malformed at ", parsed.error());
    return file;
}

}  // namespace kith::detail::files
