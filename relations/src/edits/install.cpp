// Puts an image into a fresh world, so that every table has its rows in the image's order.
//
// New entities are appended to their tables in runs. The world's own, such as those of C++ types, are in tables already
// and would be out of turn. So they first move aside, into tables that have the wildcard as one more tag. For the rows
// [a, b, Position, c] the run [a, b] is then appended, Position moves back, and [c] follows.
#include <algorithm>

#include "kith/core/detail/failure.hpp"
#include "kith/relations/detail/held_value.hpp"
#include "kith/relations/detail/image.hpp"

namespace kith::detail {

class Gate::Installer {
public:
    Installer(Gate& gate, Image& image) : gate_{gate}, storage_{gate.contents_.storage}, image_{image} {}

    void run() {
        for (Index entity = 0; entity < storage_.entities.span(); ++entity) {
            if (storage_.entities.occupied(entity)) residents_.insert(entity);
        }
        storage_.entities.adopt(std::move(image_.generations), {image_.free_slots.data(), image_.free_slots.size()},
                                image_.first_unused, image_.new_entities);
        gate_.contents_.names = std::move(image_.names);
        gate_.contents_.labels = std::move(image_.labels);
        gate_.forget_base_skips();
        const bool attended = gate_.has_observers();
        if (attended) note_creations();
        declare_ids();
        if (attended) note_gains();
        fill_tables();
        adopt_relations();
        for (const Image::Rows& rows : image_.sparse_sets) fill_sparse_set(rows);
        for (const Image::Declaration& declared : image_.declarations) gate_.refresh_traits(declared.entity);
    }

private:
    // Builds one of a list of values for a raw edit.
    struct OneValue {
        void operator()(void* memory) const { values(row, 1, memory); }
        [[nodiscard]] Initializer initializer() { return values ? Initializer::building(*this) : Initializer{}; }

        const Image::Values& values;
        std::size_t row;
    };

    // Calls `visit(part, row, entity)` for each tag and component that the image's tables give to a resident.
    template <class Visit>
    void each_part_of_residents(Visit visit) {
        for (const auto& [rows, row] : resident_rows_) {
            for (const Image::Part& part : rows->parts) {
                if (part.second == 0) visit(part, row, rows->entities[row]);
            }
        }
    }

    // An id needs its layout before anything has it, which may be before its own entity has a row.
    void declare_ids() {
        for (const Image::Rows& rows : image_.tables) {
            for (std::size_t row = 0; row < rows.entities.size(); ++row) {
                if (storage_.entities.occupied(rows.entities[row])) resident_rows_.emplace_back(&rows, row);
            }
        }
        for (const Image::Declaration& declared : image_.declarations) {
            if (declared.type) gate_.set_type(declared.entity, *declared.type);
            if (residents_.contains(declared.entity)) continue;
            IdRecord& record = gate_.writable(declared.entity);
            storage_.configure(record, layout_of(declared.traits, record.layout.type));
        }
        each_part_of_residents([&](const Image::Part& part, std::size_t /*row*/, Index entity) {
            if (is_trait(part.first)) gate_.put({entity, part.first});
        });
    }

    // ---- Observers ----

    void note_creations() {
        for (const Image::Rows& rows : image_.tables) {
            for (const Index entity : rows.entities) {
                gate_.make_room_for_notes(1);
                if (!residents_.contains(entity)) gate_.note_creation(entity);
            }
        }
    }

    // For the rows of new entities, and for pairs. The raw edits that do the rest make their own notes.
    void note_gains() {
        for (const Image::Rows& rows : image_.tables) {
            for (const Index entity : rows.entities) {
                for (const Image::Part& part : rows.parts) {
                    if (part.second == 0 && !residents_.contains(entity)) note_gain({entity, part.first});
                }
            }
        }
        for (const Image::Pairs& pairs : image_.relations) {
            for (const Index source : pairs.sources) {
                for (const Link& link : pairs.links->targets(source)) {
                    const Attachment at{source, pairs.relation, link.entity};
                    if (!gate_.owns(at)) note_gain(at);
                }
            }
        }
    }

    void note_gain(Attachment at) {
        gate_.make_room_for_notes(1);
        gate_.note_gain(at, gate_.record(at.first));
    }

    // ---- Tables ----

    void fill_tables() {
        each_part_of_residents([&](const Image::Part& part, std::size_t row, Index entity) {
            const Layout& layout = gate_.record(part.first).layout;
            OneValue value{part.values, layout.shared ? 0 : row};
            gate_.put({entity, part.first}, value.initializer());
            if (layout.toggled) storage_.set_enabled(entity, part.first, true);
        });
        std::vector<Index> residents;
        residents_.members(residents);
        storage_.ensure_id(Any.index);
        for (const Index entity : residents) storage_.move(entity, aside_or_back(entity));
        next_resident_ = resident_rows_.begin();
        for (const Image::Rows& rows : image_.tables) fill_table(rows);
        for (const Index entity : residents) {
            if (storage_.table_of(entity).find(Any.index)) storage_.move(entity, aside_or_back(entity));
        }
        storage_.isolate(Any.index);
    }

    Table& aside_or_back(Index entity) { return storage_.neighbour(storage_.table_of(entity), {Any.index}); }

    Table& table_for(const Image::Rows& rows) {
        std::vector<KeyPart> key;
        for (const Image::Part& part : rows.parts) {
            IdRecord& record = gate_.writable(part.first);
            key.push_back({part.first, part.second});
            if (part.second != 0 || !record.shared) continue;
            OneValue value{part.values, 0};
            key.back().variant = record.shared->intern(HeldValue{*record.layout.type, value.initializer()}.get());
        }
        std::ranges::sort(key);
        return storage_.table_for(key);
    }

    void fill_table(const Image::Rows& rows) {
        Table& table = table_for(rows);
        storage_.make_room(table, static_cast<std::uint32_t>(rows.entities.size()));
        std::size_t done = 0;
        for (; next_resident_ != resident_rows_.end() && next_resident_->first == &rows; ++next_resident_) {
            append_run(rows, done, next_resident_->second - done, table);
            bring_back(rows.entities[next_resident_->second], rows);
            done = next_resident_->second + 1;
        }
        append_run(rows, done, rows.entities.size() - done, table);
        for (const Image::Part& part : rows.parts) {
            for (const std::uint32_t row : part.off) storage_.set_enabled(rows.entities[row], part.first, false);
        }
    }

    void append_run(const Image::Rows& rows, std::size_t first, std::size_t count, Table& table) {
        if (count == 0) return;
        const std::uint32_t first_row = table.size();
        storage_.place_rows(table, {rows.entities.data() + first, count});
        for (const Image::Part& part : rows.parts) {
            const Column* column = part.second == 0 ? table.find(part.first) : nullptr;
            if (column && column->stride != 0) part.values(first, count, column->at(first_row));
        }
        construct_pair_columns(table, first_row);
    }

    // A resident may have ids that the image does not give it, and so go to another table than its neighbours do.
    void bring_back(Index entity, const Image::Rows& rows) {
        Table* table = &aside_or_back(entity);
        for (const Image::Part& part : rows.parts) {
            const KeyPart pair{gate_.record(part.first).id, part.second};
            if (part.second != 0 && !table->has(pair)) table = &storage_.neighbour(*table, pair);
        }
        construct_pair_columns(*table, storage_.move(entity, *table));
    }

    // These hold defaults until their relation comes, so that no column is raw memory if memory runs out before then.
    static void construct_pair_columns(const Table& table, std::uint32_t first_row) {
        for (const Column& column : table.pair_columns()) {
            for (std::uint32_t row = first_row; row < table.size(); ++row) column.type->construct(column.at(row));
        }
    }

    // ---- What is outside the tables ----

    void adopt_relations() {
        std::vector<Index> ids;
        std::vector<std::unique_ptr<Relation>> adopted;
        for (Image::Pairs& pairs : image_.relations) {
            if (pairs.links) fill_pair_values(pairs);
            ids.push_back(pairs.relation);
            adopted.push_back(std::move(pairs.links));
        }
        storage_.adopt_relations(std::move(ids), adopted);
    }

    void fill_pair_values(const Image::Pairs& pairs) {
        const IdRecord& record = gate_.record(pairs.relation);
        const Type* type = record.pair_type();
        if (!type) return;
        const auto construct = [&](std::size_t i, void* memory) { pairs.values(i, 1, memory); };
        if (!record.layout.pair_columns)
            return pairs.links->fill_values(*type, {pairs.sources.data(), pairs.sources.size()}, construct);
        std::size_t next = 0;
        for (const Index source : pairs.sources) {
            for (const Link& link : pairs.links->targets(source)) {
                void* value = storage_.value(source, pairs.relation, link.entity);
                type->destroy(value);
                construct(next++, value);
            }
        }
    }

    void fill_sparse_set(const Image::Rows& rows) {
        const Image::Part& part = rows.parts[0];
        storage_.ensure_sparse_set(gate_.writable(part.first));
        for (std::size_t row = 0; row < rows.entities.size(); ++row) {
            OneValue value{part.values, row};
            gate_.put({rows.entities[row], part.first}, value.initializer());
        }
    }

    using ResidentRows = std::vector<std::pair<const Image::Rows*, std::size_t>>;

    Gate& gate_;
    Storage& storage_;
    Image& image_;
    IndexSet residents_;          // the entities that the world had
    ResidentRows resident_rows_;  // where the image's tables list them, in order
    ResidentRows::const_iterator next_resident_;
};

// Witnesses read the world, which is not whole meanwhile. So they hear of this as of a restore.
void Gate::install(Image& image) {
    tell_witnesses(&Witness::before_restore);
    {
        std::vector<Witness*> waiting = std::exchange(witnesses_, {});
        const AtExit at_end{[&] {
            witnesses_ = std::move(waiting);
            refresh_attention_to_all();
        }};
        Installer{*this, image}.run();
    }
    tell_witnesses(&Witness::after_restore);
}

}  // namespace kith::detail
