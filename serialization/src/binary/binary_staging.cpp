// Turns a binary file's columns into records. A record refers to another by its number, and needs no path.
#include "binary/binary_staging.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "binary/binary_values.hpp"
#include "kith/serialization/detail/type_bytes.hpp"
#include "load/load_plan.hpp"

namespace kith::detail::files {
namespace {

class BinarySource final : public FileSource {
public:
    explicit BinarySource(const BinaryFile& binary) : binary_{binary} {}

    [[nodiscard]] Error error_at(std::uint32_t /*offset*/, ErrorCode code, std::string message) const override {
        return {code, std::move(message)};
    }
    [[nodiscard]] std::unique_ptr<SavedValues> open_values(ValueContext& context) override {
        return std::make_unique<BinaryValues>(binary_, std::move(values), context, [this, &context](Entity saved) {
            return binary_.alive(saved) ? context.entity_of(reference_to(saved.index)) : Entity{};
        });
    }

    [[nodiscard]] Ref reference_to(Index entity) const { return references.get(entity) - 1; }

    IndexMap<std::uint32_t> references;  // each one more than the reference
    FlatArray<StoredValue> values;

private:
    const BinaryFile& binary_;
};

class BinaryStager {
public:
    BinaryStager(const BinaryFile& binary, const State& state, StagedFile& file)
        : binary_{binary}, state_{state}, file_{file}, source_{start(binary, file)} {}

    // Ids, types, those in reserved slots, those in `also`, and their ancestors, in ascending order.
    [[nodiscard]] std::vector<Index> declared_entities(std::span<const Index> also) const {
        IndexSet chosen;
        const auto choose = [&](Index entity) {
            while (entity != 0 && !is_builtin({entity}) && chosen.insert(entity)) entity = binary_.parent(entity);
        };
        for (Index slot = 0; slot < binary_.slots.size();
             slot += slot < EntityIndex::low_slots ? 1 : EntityIndex::reserved_stride) {
            if (binary_.is_live(slot)) choose(slot);
        }
        for (const auto* lists : {&binary_.tables, &binary_.sparse_sets}) {
            for (const StoredRows& rows : *lists) {
                for (const StoredPart& part : rows.parts) choose(part.first);
            }
        }
        for (const StoredRelation& relation : binary_.relations) choose(relation.id);
        for (const StoredType& type : binary_.types) choose(type.entity);
        for (const Index entity : also) choose(entity);
        std::vector<Index> entities;
        chosen.members(entities);
        return entities;
    }

    // Those that are `declared` also get a path, by which another spelling of a C++ type is recognised.
    void stage_records(std::span<const Index> entities, std::span<const Index> declared) {
        IndexMap<std::uint32_t> labels;  // each one more than its place in the file's list
        for (std::uint32_t i = 0; i < binary_.labels.size(); ++i) {
            if (binary_.labels[i].holder != 0) labels.ensure(binary_.labels[i].holder) = i + 1;
        }
        for (const Index entity : entities) {
            StagedRecord& record = file_.add_record(0);
            record.name = binary_.name(entity);
            if (const std::uint32_t place = labels.get(entity)) {
                record.id = binary_.labels[place - 1].label;
            } else if (record.name.empty()) {
                record.id = Labels::computed_for(binary_.handle(entity));
            }
            const std::string path = std::ranges::binary_search(declared, entity) ? short_path(entity) : "";
            const bool has_path = !path.empty() && file_.find_reference(path) == none;
            const Ref ref = has_path ? file_.refer(path, 0) : file_.refer_to_last_record();
            file_.references[ref].record = file_.last_record();
            source_.references.ensure(entity) = ref + 1;
        }
        for (Index builtin = ChildOf.index; is_builtin({builtin}); ++builtin) {
            file_.references.push_back({file_.keep("kith." + std::string{state_.names().of(builtin)})});
            source_.references.ensure(builtin) = static_cast<std::uint32_t>(file_.references.size());
        }
        for (std::uint32_t record = 0; record < entities.size(); ++record)
            file_.records[record].parent = reference_to(binary_.parent(entities[record]));
        for (const StoredType& type : binary_.types) {
            if (type.is_current) stage_type(type);
        }
    }

    // The ids of a record must lie together, so they are counted first.
    void stage_ids() {
        std::vector<std::uint32_t> next(file_.records.size() + 1);
        each_id([&](std::uint32_t record, Index, Index, std::uint32_t) { ++next[record + 1]; });
        std::partial_sum(next.begin(), next.end(), next.begin());
        for (std::size_t record = 0; record < file_.records.size(); ++record)
            file_.records[record].first_id = next[record];
        file_.ids.resize(next.back());
        source_.values.clear();
        each_id([&](std::uint32_t record, Index first, Index second, std::uint32_t value) {
            file_.ids[next[record]++] = {reference_to(first), reference_to(second), 0, value};
        });
    }

    void stage_toggles_and_orders() {
        IndexSet ordered;
        for (const StoredRows& table : binary_.tables) {
            for (const StoredPart& part : table.parts) {
                for (std::size_t i = 0; i < part.off.size(); ++i) {
                    if (const std::uint32_t record = record_of(table.entities[part.off[i]]); record != none)
                        file_.switched_off.push_back({record, reference_to(part.first)});
                }
                if (part.first != Ordered.index || part.second != 0) continue;
                for (std::size_t row = 0; row < table.entities.size(); ++row) ordered.insert(table.entities[row]);
            }
        }
        for (const StoredRelation& relation : binary_.relations) stage_orders(relation, ordered);
    }

private:
    static BinarySource& start(const BinaryFile& binary, StagedFile& file) {
        file.size = binary.bytes.size();
        file.format = FileFormat::binary;
        file.version = binary.version;
        file.source = std::make_unique<BinarySource>(binary);
        return static_cast<BinarySource&>(*file.source);
    }

    // Both give `none` for 0, and the second for a built-in.
    [[nodiscard]] Ref reference_to(Index entity) const { return source_.reference_to(entity); }
    [[nodiscard]] std::uint32_t record_of(Index entity) const { return file_.references[reference_to(entity)].record; }

    // Empty if the path has an unnamed part, or is longer than that of any C++ type.
    [[nodiscard]] std::string short_path(Index entity) const {
        constexpr std::size_t most_names = 32;
        constexpr std::size_t longest = 4096;
        std::string path;
        for (std::size_t names = 0; entity != 0; entity = binary_.parent(entity), ++names) {
            const std::string_view name = binary_.name(entity);
            if (name.empty() || names == most_names || path.size() + name.size() > longest) return {};
            std::string step;
            append_escaped(step, name);
            path.insert(0, path.empty() ? step : step + '.');
        }
        return path;
    }

    // The constants that have an entity are in the file as any other entity is.
    void stage_type(const StoredType& stored) {
        StagedType& type = file_.types.emplace_back(StagedType{reference_to(stored.entity)});
        ByteReader in{stored.definition};
        type.spec = read_type_bytes(in, [&](std::uint64_t number, bool by_value) {
            const Ref named = reference_to(binary_.types[static_cast<std::size_t>(number)].entity);
            if (by_value) type.held_by_value.push_back(named);
            return StagedType::placeholder_for(named);
        });
        for (const Constant& constant : type.spec.constants) type.childless.insert(file_.keep(constant.name));
    }

    // The number of the first of these values, or `none`.
    std::uint32_t list_values(const StoredValues& values, Index id) {
        const auto first = static_cast<std::uint32_t>(source_.values.size());
        values.each([&](std::string_view bytes) { source_.values.push_back({bytes, id}); });
        return values.count == 0 ? none : first;
    }

    // Calls `visit(record, first, second, value)` for all but parents, and what built-ins have.
    template <class Visit>
    void each_id(Visit visit) {
        const auto give = [&](Index entity, Index first, Index second, std::uint32_t first_value, std::size_t place) {
            if (is_builtin({entity})) return;
            visit(record_of(entity), first, second,
                  first_value == none ? none : first_value + static_cast<std::uint32_t>(place));
        };
        for (const auto* lists : {&binary_.tables, &binary_.sparse_sets}) {
            for (const StoredRows& rows : *lists) {
                for (const StoredPart& part : rows.parts) {
                    const std::uint32_t values = list_values(part.values, part.first);
                    for (std::size_t row = 0; row < rows.entities.size() && part.second == 0; ++row)
                        give(rows.entities[row], part.first, 0, values, part.shared ? 0 : row);
                }
            }
        }
        for (const StoredRelation& relation : binary_.relations) {
            if (relation.id == ChildOf.index) continue;
            const std::uint32_t values = list_values(relation.values, relation.id);
            relation.each_pair([&](Index source, std::size_t pair) {
                give(source, relation.id, relation.pair_targets[pair], values, pair);
            });
        }
    }

    void stage_orders(const StoredRelation& relation, const IndexSet& ordered) {
        std::vector<std::tuple<Index, std::uint32_t, Index>> pairs;  // target, place and source
        relation.each_pair([&](Index source, std::size_t pair) {
            const Index target = relation.pair_targets[pair];
            if (ordered.contains(target) && !is_builtin({target}) && !is_builtin({source}))
                pairs.emplace_back(target, relation.pair_places[pair], source);
        });
        std::ranges::sort(pairs);
        Index last_target = 0;
        for (const auto& [target, place, source] : pairs) {
            if (std::exchange(last_target, target) != target)
                file_.orders.push_back({record_of(target), reference_to(relation.id)});
            file_.orders.back().sources.push_back(reference_to(source));
        }
    }

    const BinaryFile& binary_;
    const State& state_;
    StagedFile& file_;
    BinarySource& source_;
};

}  // namespace

std::uint64_t memory_for_ids(const BinaryFile& binary, const LoadOptions& options) {
    return std::max(most_value_bytes(binary.bytes.size(), options), most_value_bytes(binary.bytes.size(), {}));
}

Result<> stage_binary(const BinaryFile& binary, const State& state, const LoadOptions& options, StagedFile& file) {
    constexpr std::uint64_t most_cells = std::uint64_t{1} << 31U;
    if (binary.table_cells > std::min(memory_for_ids(binary, options) / sizeof(StagedId), most_cells))
        return Error{ErrorCode::limit, "the tags and components take more memory than the limit"};
    std::vector<Index> entities;
    for (Index slot = 0; slot < binary.slots.size(); ++slot) {
        if (binary.is_live(slot) && !is_builtin({slot})) entities.push_back(slot);
    }
    BinaryStager stager{binary, state, file};
    stager.stage_records(entities, stager.declared_entities({}));
    stager.stage_ids();
    stager.stage_toggles_and_orders();
    return {};
}

std::vector<Index> stage_declarations(const BinaryFile& binary, const State& state, std::span<const Index> also,
                                      StagedFile& file) {
    BinaryStager stager{binary, state, file};
    std::vector<Index> entities = stager.declared_entities(also);
    stager.stage_records(entities, entities);
    return entities;
}

}  // namespace kith::detail::files
