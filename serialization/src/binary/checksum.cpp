// A checksum is a sum of hashes, one for each row, sparse id, pair and name, so the order of none of them matters.
//
// A row's hash is a chain: it starts from the entity and the table's tags, and each value is hashed with the result so
// far as its seed. Rows are taken in blocks, a column at a time.
#include <algorithm>
#include <array>
#include <numeric>

#include "binary/inline_xxhash.hpp"
#include "binary/packed_layouts.hpp"
#include "kith/relations/detail/contents_view.hpp"
#include "kith/relations/detail/state.hpp"
#include "kith/relations/snapshot.hpp"
#include "kith/serialization/detail/value_bytes.hpp"
#include "kith/serialization/save_snapshot.hpp"
#include "save/left_out.hpp"

namespace kith::detail::files {
namespace {

KITH_INLINE std::uint64_t hash_number(std::uint64_t number, std::uint64_t seed) {
    std::array<char, 8> bytes{};
    store_fixed(bytes.data(), number);
    return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

// Both halves of the whole product, combined.
KITH_INLINE std::uint64_t folded_product(std::uint64_t a, std::uint64_t b) {
#if defined(__SIZEOF_INT128__)
    const auto product = __extension__ static_cast<unsigned __int128>(a) * b;
    return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64U);
#else
    const auto low = [](std::uint64_t number) { return number & 0xFFFFFFFFU; };
    const std::uint64_t first = (a >> 32U) * low(b) + (low(a) * low(b) >> 32U);
    const std::uint64_t second = low(a) * (b >> 32U) + low(first);
    return (a * b) ^ ((a >> 32U) * (b >> 32U) + (first >> 32U) + (second >> 32U));
#endif
}

// Most components are 4 to 16 bytes, and xxHash would take several times as long as copying one. They are read as two
// halves, which may overlap. Each is scrambled by the hash so far, and they are multiplied.
template <class Half>
void chain_short_values(const char* values, std::size_t size, std::span<std::uint64_t> hashes) {
    for (std::uint64_t& hash : hashes) {
        const std::uint64_t front = load_fixed<Half>(values);
        const std::uint64_t back = load_fixed<Half>(values + size - sizeof(Half));
        hash = folded_product(front ^ hash, back ^ (std::rotl(hash, 29) + 0xD1B54A32D192ED03U));
        values += size;
    }
}

void chain_values(const char* values, std::size_t size, std::span<std::uint64_t> hashes) {
    if (size >= 8 && size <= 16) return chain_short_values<std::uint64_t>(values, size, hashes);
    if (size >= 4 && size < 8) return chain_short_values<std::uint32_t>(values, size, hashes);
    for (std::uint64_t& hash : hashes) hash = xxhash({std::exchange(values, values + size), size}, hash);
}

class WorldHasher {
public:
    explicit WorldHasher(const ContentsView& world) : world_{world}, storage_{world.storage()} {}

    std::uint64_t run() {
        for (const Table* table : storage_.tables) {
            if (table && table->size() != 0) add_table(*table);
        }
        for (const Index id : storage_.sparse_sets()) {
            if (id != 0 && !is_transient(id)) add_sparse_set(id);
        }
        for (const Index id : storage_.relations()) {
            if (id != 0 && !is_transient(id)) add_relation(id);
        }
        world_.names().each([&](Index entity, std::string_view name) {
            if (!EntityIndex::is_reserved(entity)) sum_ += xxhash(name, ~key_of(entity));
        });
        return sum_;
    }

private:
    static constexpr std::size_t block_size = 256;

    [[nodiscard]] bool is_transient(Index id) const { return (world_.traits(id) & bit(Transient)) != 0; }

    // What came with a C++ type, and so differs between programs that have registered other types.
    [[nodiscard]] static bool is_declaration(Index entity, Index first) {
        return EntityIndex::is_reserved(entity) && (is_builtin({entity}) || is_trait(first) || first == ChildOf.index);
    }

    // An entity is known by its handle; one that came with a C++ type by its path.
    KITH_INLINE std::uint64_t key_of(Index entity) {
        if (KITH_UNLIKELY(EntityIndex::is_reserved(entity))) return key_of_reserved(entity);
        return key_of_handle(world_.handle(entity));
    }

    static std::uint64_t key_of_handle(Entity entity) { return entity.bits() * 0x9E3779B97F4A7C15U; }

    // Starts the chain of each row. Returns whether any is in a reserved slot, which its generation shows.
    [[nodiscard]] bool start_rows(std::span<const Index> entities, std::uint64_t ids, std::uint64_t* hashes) const {
        const std::uint16_t* const generations = storage_.entities.generations();
        std::uint32_t overflows = 0;
        for (const Index entity : entities) {
            const std::uint32_t generation = generations[entity];
            *hashes++ = key_of_handle({entity, generation}) + ids;
            overflows |= generation + 1;
        }
        return overflows > reserved_generation;
    }

    KITH_NOINLINE std::uint64_t key_of_reserved(Index entity) {
        if (const std::uint64_t known = path_keys_.get(entity)) return known;
        std::string path;
        world_.append_path(path, entity);
        return path_keys_.ensure(entity) = xxhash(path) | 1U;
    }

    // Continues each hash with one of these values, which are `stride` bytes apart.
    void chain(const Type& type, const void* values, std::size_t stride, std::span<std::uint64_t> hashes) {
        const std::optional<PackedLayout>& packing = packings_.of(type);
        if (packing && stride == type.size()) {
            if (packing->is_dense()) return chain_values(static_cast<const char*>(values), stride, hashes);
            bytes_.clear();
            packing->pack(values, hashes.size(), bytes_.extend(hashes.size() * packing->size()));
            return chain_values(bytes_.at(0), packing->size(), hashes);
        }
        const auto number_of = [&](Entity entity) { return world_.alive(entity) ? key_of(entity.index) : 0; };
        ValueEncoder encoder{bytes_, number_of};
        for (std::size_t i = 0; i < hashes.size(); ++i) {
            bytes_.clear();
            static_cast<void>(
                encoder.write(type, at_offset(values, i * stride)));  // what has no reflection is left out
            hashes[i] = xxhash(bytes_.view(), hashes[i]);
        }
    }

    void add_one(Attachment at, std::uint64_t seed) {
        std::uint64_t hash = hash_number(key_of(at.entity), seed);
        if (const Type* type = storage_.type(at.first, at.second))
            chain(*type, storage_.value(at.entity, at.first, at.second), type->size(), {&hash, 1});
        sum_ += hash;
    }

    void add_table(const Table& table) {
        std::vector<std::pair<std::uint64_t, const Column*>> columns;
        std::uint64_t ids = 0;
        for (const Column& column : table.columns()) {
            if (is_transient(column.id)) continue;
            columns.emplace_back(key_of(column.id), &column);
            ids += hash_number(columns.back().first, 0);
        }
        std::ranges::sort(columns, {}, [](const auto& keyed) { return keyed.first; });
        const bool lingers = table.find(Destroyed.index) != nullptr;
        const bool has_values = std::ranges::any_of(columns, [](const auto& keyed) { return keyed.second->type; });
        std::array<std::uint64_t, block_size> block{};
        for (std::uint32_t first = 0; first < table.size(); first += block_size) {
            const std::span<std::uint64_t> hashes{block.data(),
                                                  std::min<std::size_t>(block_size, table.size() - first)};
            const std::span<const Index> entities = table.entities().subspan(first, hashes.size());
            const bool has_reserved = start_rows(entities, ids, hashes.data());
            for (const auto& [key, column] : columns) chain_column(*column, key, first, hashes);
            for (std::size_t i = 0; i < hashes.size() && !has_values; ++i) hashes[i] = hash_number(hashes[i], 0);
            for (std::size_t i = 0; i < hashes.size() && (has_reserved || lingers); ++i) {
                if (!EntityIndex::is_reserved(entities[i]) && !is_left_out(world_, entities[i])) continue;
                hashes[i] = 0;
                if (EntityIndex::is_reserved(entities[i])) add_row_of_reserved(entities[i]);
            }
            sum_ += std::accumulate(hashes.begin(), hashes.end(), std::uint64_t{0});
        }
    }

    void chain_column(const Column& column, std::uint64_t key, std::uint32_t first, std::span<std::uint64_t> hashes) {
        for (std::uint32_t i = 0; i < hashes.size() && column.enabled; ++i) {
            if (!column.enabled->test(first + i)) hashes[i] = hash_number(key, hashes[i]);
        }
        if (column.type) chain(*column.type, column.at(first), column.stride, hashes);
    }

    // Only what the game has given it counts, such as a singleton's value.
    void add_row_of_reserved(Index entity) {
        for (const Column& column : storage_.table_of(entity).columns()) {
            if (is_transient(column.id) || is_declaration(entity, column.id)) continue;
            add_one({entity, column.id}, key_of(column.id) + (storage_.enabled(entity, column.id) ? 0 : 1));
        }
    }

    void add_sparse_set(Index id) {
        std::vector<Index> holders;
        storage_.id(id)->sparse->holders(holders);
        for (const Index holder : holders) add_one({holder, id}, key_of(id));
    }

    void add_relation(Index id) {
        const Relation& pairs = *storage_.relation(id);
        std::vector<Index> targets;
        pairs.all_targets(targets);
        for (const Index target : targets) {
            const std::uint64_t seed = hash_number(key_of(target), key_of(id));
            const std::uint64_t step = storage_.has(target, Ordered.index) ? 0xD1B54A32D192ED03U : 0;
            std::uint64_t place = 0;
            for (const Index source : pairs.sources(target)) {
                if (!is_declaration(source, id)) add_one({source, id, target}, seed + step * place++);
            }
        }
    }

    const ContentsView& world_;
    const Storage& storage_;
    std::uint64_t sum_ = 0;
    ByteWriter bytes_;
    IndexMap<std::uint64_t> path_keys_;
    PackedLayouts packings_;
};

}  // namespace
}  // namespace kith::detail::files

namespace kith {

std::uint64_t checksum(const World& world) {
    const detail::State& state = detail::state_of(world);
    world.check(state.check_whole());
    const detail::State::Lock lock{state};  // Codecs are the user's code.
    return detail::files::WorldHasher{state}.run();
}

std::uint64_t checksum(const Snapshot& snapshot) {
    return snapshot.empty() ? 0 : detail::files::WorldHasher{detail::ContentsView{snapshot}}.run();
}

}  // namespace kith
