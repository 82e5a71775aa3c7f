// Writes a delta as JSON. docs/changes.md describes the format.
#include "delta/fields.hpp"
#include "formats/written_delta.hpp"
#include "json/value_writer.hpp"
#include "kith/relations/detail/names.hpp"
#include "save/layout_writer.hpp"

namespace kith::detail::changes {
namespace {

// The text by which the file refers to each entity on each side, and the entities that need a record. A long path is
// given once, in a record, and `#@N` then stands for the entity of record N. So the size is linear however deep a tree.
class DeltaPaths {
public:
    explicit DeltaPaths(const DeltaData& delta) : delta_{delta}, spellings_(delta.entities.size()) {
        for (const DeltaEntity& entity : delta.entities) {
            if (!entity.before.has_same_path(entity.after)) give_record(entity);
        }
        std::vector<const DeltaEntity*> unspelt;  // an entity, then its ancestors
        for (const Side side : both_sides) {
            for (const DeltaEntity& entity : delta.entities) {
                for (const DeltaEntity* next = &entity; next && (*next)[side].exists && in_full(*next, side).empty();
                     next = delta.find((*next)[side].parent))
                    unspelt.push_back(next);
                for (; !unspelt.empty(); unspelt.pop_back()) spell(*unspelt.back(), side);
            }
        }
    }

    /// Empty for an entity that does not exist on that side.
    [[nodiscard]] std::string_view of(Entity handle, Side side) const {
        const DeltaEntity* entity = delta_.find(handle);
        if (!entity) return is_builtin(handle) ? builtin_name(handle) : std::string_view{};
        const Spelling& spelling = spellings_[place_of(*entity)];
        return spelling.full[side].size() > longest ? spelling.by_record : spelling.full[side];
    }
    [[nodiscard]] const std::string& in_full(const DeltaEntity& entity, Side side) const {
        return spellings_[place_of(entity)].full[side];
    }

    std::vector<const DeltaEntity*> records;

private:
    struct Spelling {
        Sides<std::string> full;
        std::string by_record;
    };

    static constexpr std::size_t longest = 200;

    [[nodiscard]] std::size_t place_of(const DeltaEntity& entity) const {
        return static_cast<std::size_t>(&entity - delta_.entities.data());
    }

    void give_record(const DeltaEntity& entity) {
        std::string& by_record = spellings_[place_of(entity)].by_record;
        if (!by_record.empty()) return;
        by_record = "#@" + std::to_string(records.size());
        records.push_back(&entity);
    }

    // A backslash keeps a root apart from the built-in of its name.
    void spell(const DeltaEntity& entity, Side side) {
        const EntityState& state = entity[side];
        std::string& text = spellings_[place_of(entity)].full[side];
        if (state.name.empty()) {
            text = '#' + std::to_string(state.label.value_or(0));
            return;
        }
        if (state.parent) {
            text.assign(of(state.parent, side)).append(".");
        } else if (builtin_named(state.name)) {
            text = "\\";
        }
        append_escaped(text, state.name);
        if (text.size() > longest) give_record(entity);
    }

    const DeltaData& delta_;
    std::vector<Spelling> spellings_;
};

class JsonDeltaWriter {
public:
    explicit JsonDeltaWriter(const DeltaData& delta) : delta_{delta}, paths_{delta} {}

    Result<std::string> run(const WrittenDelta& written) {
        out_.open('{');
        out_.key("kith_delta");
        out_.number(1);
        if (delta_.version.before != delta_.version.after) {
            for (const Side side : both_sides) {
                out_.key(key_of(side) + "_version");
                out_.number(delta_.version[side]);
            }
        }
        write_list("entities", paths_.records, [&](const DeltaEntity* entity) { write_record(*entity); });
        write_list("types", written.types, [&](const WrittenType& type) { write_type(type); });
        Result<> outcome;
        write_list("changes", written.changes, [&](const IdChange* change) {
            write_change(*change);
            const Result<> fault = values_.take_fault();
            if (outcome && !fault) outcome = cannot_write(delta_, *change, fault.error());
        });
        KITH_TRY(outcome);
        out_.close('}');
        out_.end_line();
        return out_.take_text();
    }

private:
    struct FieldPaths {
        std::string_view operator()(Entity held) const { return writer.paths_.of(held, writer.side_); }

        const JsonDeltaWriter& writer;
    };

    static std::string key_of(Side side) { return side == Side::before ? "old" : "new"; }

    void write_list(std::string_view key, const auto& items, auto write_members) {
        out_.key(key);
        out_.open('[');
        for (const auto& item : items) {
            out_.open('{');
            write_members(item);
            out_.close('}');
        }
        out_.close(']');
    }

    void write_path(std::string_view key, std::string_view path) {
        out_.key(key);
        if (path.empty()) return out_.raw("null");
        out_.string(path);
    }

    void write_record(const DeltaEntity& entity) {
        for (const Side side : both_sides) {
            write_path(key_of(side), paths_.in_full(entity, side));
            if (entity[side].name.empty() || !entity[side].label) continue;
            out_.key(key_of(side) + "_id");
            out_.number(*entity[side].label);
        }
    }

    void write_type(const WrittenType& written) {
        const Side side = written.side();
        write_path(written.is_on.before && written.is_on.after ? "type" : key_of(side), paths_.of(written.owner, side));
        files::write_layout(out_, *written.type,
                            [&](const Type& named) { return std::string{paths_.of(delta_.owner(named), side)}; });
    }

    void write_change(const IdChange& change) {
        const Side side = change.after.is_owned ? Side::after : Side::before;
        write_path("entity", paths_.of(change.entity, side));
        std::string id{paths_.of(change.id.first, side)};
        if (change.id.is_pair()) id = '(' + id + ',' + std::string{paths_.of(change.id.second, side)} + ')';
        if (!change.is_kept()) {
            write_path(change.after.is_owned ? "add" : "remove", id);
            return write_state(change, side);
        }
        write_path("change", id);
        for (const Side each : both_sides) {
            out_.key(key_of(each));
            out_.open('{');
            write_state(change, each);
            out_.close('}');
        }
    }

    void write_state(const IdChange& change, Side side) {
        const IdState& state = change[side];
        const IdState& other = change[side == Side::before ? Side::after : Side::before];
        side_ = side;
        if (state.value) {
            out_.key("value");
            const bool is_partial =
                change.is_by_field() && delta_.type(change.id, Side::before) == delta_.type(change.id, Side::after);
            write_value(state.value, is_partial ? other.value : Value{});
        }
        if (state.is_off != other.is_off && (state.is_off || change.is_kept())) {
            out_.key("off");
            out_.raw(state.is_off ? "true" : "false");
        }
        if (state.previous && state.previous != other.previous)
            write_path("after", state.previous == Any ? "" : paths_.of(state.previous, side));
    }

    // With another value, it writes only the fields that differ from that one's.
    void write_value(Value value, Value other) {
        if (!other || is_leaf(*value.type)) return values_.write(*value.type, value.data);
        out_.open('{');
        for (const Field& field : value.type->fields()) {
            if (compare(value.part(field), other.part(field)) == Match::same) continue;
            out_.key(field.name);
            write_value(value.part(field), other.part(field));
        }
        out_.close('}');
    }

    static constexpr std::size_t down_to_records = 2;

    const DeltaData& delta_;
    DeltaPaths paths_;
    files::JsonWriter out_{down_to_records};
    Side side_ = Side::before;  // of the value being written
    FieldPaths field_paths_{*this};
    files::ValueWriter values_{out_, field_paths_};
};

}  // namespace
}  // namespace kith::detail::changes

kith::Result<std::string> kith::Delta::to_json() const {
    const Result<detail::changes::WrittenDelta> written = select_written(data());
    KITH_TRY(written);
    return detail::changes::JsonDeltaWriter{data()}.run(*written);
}
