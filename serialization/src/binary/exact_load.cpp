// A merge plans each id of each entity. This plans each column, and so costs little more than copying them:
//
//  1. Only the entities that serve as ids or types, or that the world may have, are staged. The loader's own steps
//     recognise them, with any renames, and define the types that the world lacks.
//  2. `SlotMap` gives every entity its slot.
//  3. An `Image` is made: traits, lists of rows, whole relations, names and labels. Each id must be stored here as it
//     was there.
//  4. The rulebook is asked about it.
//  5. Values are checked, or read and migrated.
//  6. `Gate::install`, which refuses nothing, puts it all into the world.
#include "binary/exact_load.hpp"

#include <algorithm>
#include <map>

#include "binary/binary_staging.hpp"
#include "binary/image_checks.hpp"
#include "binary/image_values.hpp"
#include "kith/core/detail/huge_pages.hpp"

namespace kith::detail::files {
namespace {

class ExactLoad {
public:
    ExactLoad(const BinaryFile& binary, State& state, const LoadOptions& options)
        : binary_{binary},
          state_{state},
          declared_{stage_declarations(binary, state, possible_residents(binary, state, options), staged_)},
          plan_{staged_, state, options},
          slots_{binary, state},
          image_{state.storage().allocator()} {}

    bool prepare() {
        const State::Lock lock{state_};  // Codecs and the migration are the user's code.
        if (!recognise_entities(plan_) || !slots_.match(declared_, staged_, plan_.entities)) return false;
        slots_.describe_slots(image_);
        declare_ids();
        return list_rows() && build_relations() && check_partitions() && build_names() && build_labels() &&
               keeps_the_rules(image_, state_, plan_.options.keep_traits) && ready_values();
    }

    LoadReport commit() {
        LoadReport made = report();
        state_.irreversibly([&] {
            for (Index slot = 0; slot < image_.generations.size();
                 slot += slot < EntityIndex::low_slots ? 1 : EntityIndex::reserved_stride) {
                if (image_.generations[slot] != 0 && !state_.storage().entities.issued({slot, reserved_generation}))
                    state_.note_loaded_slot(slot);
            }
            state_.types().absorb(plan_.new_types);
            for (const auto& [planned, type] : plan_.defined)
                TypeRegistry::bind(*type, slots_.of(binary_.handle(declared_[plan_.entities.record_of(planned)])));
            state_.install(image_);
            adopt_data_version(plan_);
        });
        return made;
    }

private:
    // The plan's index of an entity that serves as an id.
    [[nodiscard]] Index planned(Index saved) const {
        if (is_builtin({saved})) return saved;
        const auto record = std::ranges::lower_bound(declared_, saved) - declared_.begin();
        return plan_.entities.of_record(static_cast<std::uint32_t>(record));
    }

    // ---- Ids ----

    Image::Declaration& declaration_of(Index entity) {
        const Traits before = slots_.is_resident(entity) ? state_.traits(entity) : 0;
        return declarations_.try_emplace(entity, Image::Declaration{entity, before, nullptr}).first->second;
    }

    void declare_ids() {
        for (const auto& [index, type] : plan_.defined)
            declaration_of(slots_.of(declared_[plan_.entities.record_of(index)])).type = type;
        for (const StoredRows& table : binary_.tables) {
            Traits traits = 0;
            for (const StoredPart& part : table.parts) traits |= part.second == 0 ? trait_of(part.first, 0) : 0;
            for (std::size_t row = 0; row < table.entities.size() && traits != 0; ++row)
                declaration_of(slots_.of(table.entities[row])).traits |= traits;
        }
        for (const StoredRelation& relation : binary_.relations) {
            if (!is_trait(relation.id)) continue;
            relation.each_pair([&](Index source, std::size_t pair) {
                declaration_of(slots_.of(source)).traits |= trait_of(relation.id, relation.pair_targets[pair]);
            });
        }
        for (const auto& [entity, declaration] : declarations_) image_.declarations.push_back(declaration);
    }

    [[nodiscard]] Layout layout_of_id(Index saved) const {
        const Index entity = slots_.of(saved);
        const auto declared = declarations_.find(entity);
        const Traits before = slots_.is_resident(entity) ? state_.traits(entity) : 0;
        return layout_of(declared != declarations_.end() ? declared->second.traits : before,
                         plan_.type(planned(saved)));
    }

    // ---- Tables and sparse sets ----

    [[nodiscard]] bool is_stored_alike(const StoredPart& part, bool sparse) const {
        const Layout layout = layout_of_id(part.first);
        if (part.second != 0) return layout.partitioned;
        return layout.sparse == sparse && layout.shared == part.shared && (layout.toggled || part.off.empty()) &&
               (layout.type != nullptr) == (part.values.count != 0);
    }

    Image::Rows rows_of(const StoredRows& stored) const {
        Image::Rows rows{slots_.of(stored.entities)};
        for (const StoredPart& part : stored.parts) {
            Image::Part& made = rows.parts.emplace_back(Image::Part{slots_.of(part.first), slots_.of(part.second)});
            for (std::size_t i = 0; i < part.off.size(); ++i) made.off.push_back(part.off[i]);
        }
        return rows;
    }

    bool list_rows() {
        for (const StoredRows& table : binary_.tables) {
            if (!std::ranges::all_of(table.parts, [&](const StoredPart& part) { return is_stored_alike(part, false); }))
                return false;
            image_.tables.push_back(rows_of(table));
        }
        for (const StoredRows& set : binary_.sparse_sets) {
            if (set.entities.empty() && !layout_of_id(set.parts[0].first).sparse) continue;
            if (!set.entities.empty() && !is_stored_alike(set.parts[0], true)) return false;
            image_.sparse_sets.push_back(rows_of(set));
            stored_sets_.push_back(&set);
        }
        return true;
    }

    // ---- Relations ----

    [[nodiscard]] const Type* pair_type(const StoredRelation& stored) const {
        return plan_.type(planned(stored.id), Any.index);
    }

    bool fill(const StoredRelation& stored, Image::Pairs& pairs) const {
        if (stored.sources.empty()) return true;
        pairs.links->expect_ends(stored.sources.size(), pairs.sources.back(), stored.targets.size(),
                                 stored.targets[stored.targets.size() - 1]);
        for (std::size_t i = 0; i < stored.targets.size(); ++i)
            pairs.links->expect_sources(slots_.of(stored.targets[i]), stored.source_counts[i]);
        // Each pair is written into the list of its target, which may be anywhere in memory. So a batch of sources is
        // read first, while those places are fetched.
        constexpr std::size_t pairs_in_batch = 256;
        FlatArray<Link> links;
        for (std::size_t first = 0, end = 0, pair = 0; first < pairs.sources.size(); first = end) {
            std::size_t count = 0;
            while (end < pairs.sources.size() && count < pairs_in_batch) count += stored.target_counts[end++];
            links.clear();
            std::span<Link> batch{links.extend(count), count};
            for (Link& link : batch) {
                link = {slots_.of(stored.pair_targets[pair]), stored.pair_places[pair]};
                ++pair;
                const std::span<const Link> list = pairs.links->source_links(link.entity);
                if (link.twin < list.size()) KITH_PREFETCH(&list[link.twin]);
            }
            for (std::size_t i = first; i < end; ++i) {
                if (!pairs.links->fill_targets(pairs.sources[i], batch.first(stored.target_counts[i]))) return false;
                batch = batch.subspan(stored.target_counts[i]);
            }
        }
        return (pair_type(stored) != nullptr) == (stored.values.count != 0);
    }

    Relation& links_of(Index relation) {
        if (Relation* known = links_.get(relation)) return *known;
        Allocator* allocator = state_.storage().allocator();
        std::unique_ptr<Relation> links{new (allocator) Relation{nullptr, allocator}};
        Image::Pairs& pairs = image_.relations.emplace_back(Image::Pairs{relation, std::move(links)});
        return *(links_.ensure(relation) = pairs.links.get());
    }

    bool build_relations() {
        for (const StoredRelation& stored : binary_.relations) {
            if (stored.id == 0) {
                image_.relations.emplace_back();
                continue;
            }
            links_of(slots_.of(stored.id));
            image_.relations.back().sources = slots_.of(stored.sources);
            if (!fill(stored, image_.relations.back())) return false;
        }
        for (const Index id : state_.storage().relations()) {
            if (id != 0) keep_own_pairs(id, links_of(id));
        }
        return true;
    }

    void keep_own_pairs(Index id, Relation& links) const {
        std::vector<Index> sources;
        state_.storage().relation(id)->all_sources(sources);
        for (const Index source : sources) {
            for (const Link& link : state_.targets(source, id)) {
                if (links.find(source, link.entity) == Relation::absent) links.insert(source, link.entity, 0);
            }
        }
    }

    // A table's key must have just the pairs of partitioned relations that each of its rows has.
    [[nodiscard]] bool check_partitions() const {
        std::map<Index, std::size_t> in_keys;
        for (const Image::Rows& rows : image_.tables) {
            for (const Image::Part& part : rows.parts) {
                if (part.second == 0) continue;
                const Relation* links = links_.get(part.first);
                const auto has_pair = [&](Index entity) {
                    return links->find(entity, part.second) != Relation::absent;
                };
                if (!links || !std::ranges::all_of(rows.entities, has_pair)) return false;
                in_keys[part.first] += static_cast<std::size_t>(std::ranges::count_if(
                    rows.entities, [&](Index entity) { return !is_own_pair({entity, part.first, part.second}); }));
            }
        }
        return std::ranges::all_of(binary_.relations, [&](const StoredRelation& stored) {
            if (stored.id == 0 || !layout_of_id(stored.id).partitioned) return true;
            const Index id = slots_.of(stored.id);
            const Relation* own = state_.storage().relation(id);
            return in_keys[id] + (own ? own->size() : 0) == links_.get(id)->size();
        });
    }

    [[nodiscard]] bool is_own_pair(Attachment at) const { return slots_.is_resident(at.entity) && state_.owns(at); }

    // ---- Names and labels ----

    // The world's entities keep their names, which a rename may have made other than the file's.
    bool build_names() {
        const Relation& hierarchy = links_.get(ChildOf.index) ? *links_.get(ChildOf.index) : no_pairs_;
        FlatArray<Names::Given> given;
        given.reserve(binary_.names.size());
        for (std::size_t i = 0; i < binary_.names.size(); ++i) {
            const Index entity = slots_.of(binary_.named[i]);
            if (!slots_.is_resident(entity)) given.push_back({entity, hierarchy.target(entity), binary_.names[i]});
        }
        image_.names = state_.names();
        return image_.names.add_all({given.data(), given.size()});
    }

    bool build_labels() {
        Labels& labels = image_.labels;
        for (const auto& [label, holder] : binary_.labels) {
            labels.reserve(label);
            if (holder != 0) labels.assign(label, slots_.of(binary_.handle(holder)));
        }
        for (std::size_t i = 0; i < binary_.skipping_slots.size(); ++i)
            labels.skip_generations_below({binary_.skipping_slots[i], binary_.first_generations[i]});
        // No entity may be left with a computed label that is taken.
        return std::ranges::all_of(binary_.labels, [&](const StoredLabel& taken) {
            const Entity computed = Labels::computed_from(taken.label);
            if (!EntityIndex::is_reserved(computed.index))
                return !binary_.alive(computed) || slots_.of(computed) != computed ||
                       labels.is_from_file(computed.index);
            if (computed.generation != reserved_generation || !will_be_occupied(computed.index)) return true;
            labels.avoid_taken_label(computed);
            return !is_builtin(computed);
        });
    }

    [[nodiscard]] bool will_be_occupied(Index reserved) {
        if (taken_slots_.size() == 0) {
            for (const Index saved : declared_) taken_slots_.insert(slots_.of(saved));
        }
        return slots_.is_resident(reserved) || taken_slots_.contains(reserved);
    }

    // ---- Values ----

    bool ready_values() {
        ImageValues& source = values_.emplace(binary_, plan_, slots_);
        const auto ready = [&](const StoredValues& stored, Index id, bool shared, Image::Values& values) {
            if (stored.count == 0) return true;
            std::optional<Image::Values> made = source.ready(stored, id, planned(id), *plan_.type(planned(id)), shared);
            if (made) values = std::move(*made);
            return made.has_value();
        };
        const auto ready_rows = [&](const StoredRows& stored, Image::Rows& rows) {
            auto next = rows.parts.begin();
            return std::ranges::all_of(stored.parts, [&](const StoredPart& part) {
                return ready(part.values, part.first, part.shared, next++->values);
            });
        };
        bool sound = true;
        for (std::size_t i = 0; i < binary_.tables.size(); ++i)
            sound = sound && ready_rows(binary_.tables[i], image_.tables[i]);
        for (std::size_t i = 0; i < stored_sets_.size(); ++i)
            sound = sound && ready_rows(*stored_sets_[i], image_.sparse_sets[i]);
        for (std::size_t i = 0; i < binary_.relations.size(); ++i)
            sound =
                sound && ready(binary_.relations[i].values, binary_.relations[i].id, false, image_.relations[i].values);
        return sound;
    }

    // In ascending order.
    [[nodiscard]] std::vector<Entity> loaded_entities() const {
        std::vector<Entity> entities;
        entities.reserve(binary_.entity_count);
        prefer_huge_pages(entities.data(), entities.capacity() * sizeof(Entity));
        entities.resize(image_.new_entities + slots_.matched());
        Entity* next = entities.data();
        for (Index slot = DontInherit.index + 1; slot < binary_.slots.size(); ++slot) {
            if (binary_.slots[slot] == BinaryFile::Slot::live) *next++ = binary_.handle(slot);
        }
        if (!slots_.moves_any()) return entities;
        for (Entity& entity : entities) entity = slots_.of(entity);
        if (!std::ranges::is_sorted(entities)) std::ranges::sort(entities);
        return entities;
    }

    [[nodiscard]] LoadReport report() const {
        LoadReport made{.format = FileFormat::binary, .version = binary_.version, .entities = loaded_entities()};
        for (const auto& [label, holder] : binary_.labels) {
            if (holder != 0) made.ids.push_back({label, slots_.of(binary_.handle(holder))});
        }
        made.created = image_.new_entities;
        made.updated = slots_.matched();
        made.dropped = staged_.dropped.lines();
        made.guessed = staged_.guessed;
        made.kept_handles = true;
        made.exact = slots_.keeps_order();
        return made;
    }

    const BinaryFile& binary_;
    State& state_;
    StagedFile staged_;
    std::vector<Index> declared_;  // the entity of each record of that
    LoadPlan plan_;
    SlotMap slots_;
    std::map<Index, Image::Declaration> declarations_;
    std::vector<const StoredRows*> stored_sets_;  // of each sparse set of the image
    IndexMap<Relation*> links_;                   // the image's, by relation
    Relation no_pairs_{nullptr};
    IndexSet taken_slots_;  // of the declared entities; filled when first needed
    std::optional<ImageValues> values_;
    Image image_;  // last, as its values need the plan's types
};

}  // namespace

std::optional<LoadReport> load_exactly(const BinaryFile& binary, State& state, const LoadOptions& options) {
    if (!is_fresh_for(binary, state) || binary.table_cells > memory_for_ids(binary, options)) return {};
    const auto load = std::make_unique<ExactLoad>(binary, state, options);
    return load->prepare() ? std::optional{load->commit()} : std::nullopt;
}

}  // namespace kith::detail::files
