// Writes and reads a delta as bytes. docs/changes.md describes the format.
#include "kith/serialization/detail/bytes.hpp"

#include <algorithm>

#include "delta/fields.hpp"
#include "formats/delta_reader.hpp"
#include "formats/written_delta.hpp"
#include "kith/serialization/detail/type_bytes.hpp"
#include "kith/serialization/detail/value_bytes.hpp"

namespace kith::detail::changes {
namespace {

constexpr std::string_view signature = "\x89KDL";
constexpr std::uint8_t format_version = 1;
constexpr std::size_t checksum_bytes = 8;
// Lower numbers are the built-ins' own.
constexpr std::uint64_t first_listed = 64;

// The bits of one side. A byte of flags has the old side's in its low half, and the new side's in its high half.
namespace flag {
constexpr unsigned exists = 1, has_label = 2, as_before = 4;
constexpr unsigned owned = 1, off = 2, has_previous = 4, has_value = 8;
}  // namespace flag

std::uint8_t to_byte(Sides<unsigned> flags) { return static_cast<std::uint8_t>(flags.before | flags.after << 4U); }

Sides<unsigned> to_flags(unsigned byte) { return {byte & 15U, byte >> 4U}; }

const Type& as_stored(const Type& type) { return type.kind() == TypeKind::codec ? as_stored(*type.element()) : type; }

class ByteDeltaWriter {
public:
    explicit ByteDeltaWriter(const DeltaData& delta) : delta_{delta} {}

    Result<std::string> run(const WrittenDelta& written) {
        out_.raw(signature);
        out_.u8(format_version);
        for (const Side side : both_sides) out_.varint(delta_.version[side]);
        out_.varint(delta_.entities.size());
        for (const DeltaEntity& entity : delta_.entities) write_entity(entity);
        out_.varint(written.types.size());
        for (const WrittenType& type : written.types) {
            out_.varint(number_of(type.owner));
            out_.u8(to_byte({type.is_on.before, type.is_on.after}));
            write_type_bytes(out_, *type.type, [&](const Type& named) { return number_of(delta_.owner(named)); });
        }
        out_.varint(written.changes.size());
        for (const IdChange* change : written.changes) {
            if (const Result<> done = write_change(*change); !done) return cannot_write(delta_, *change, done.error());
        }
        out_.u64(xxhash(out_.view()));
        return std::string{out_.view()};
    }

private:
    [[nodiscard]] std::uint64_t number_of(Entity handle) const {
        const DeltaEntity* entity = delta_.find(handle);
        if (!entity) return is_builtin(handle) ? handle.index : 0;
        return first_listed + static_cast<std::uint64_t>(entity - delta_.entities.data());
    }

    void write_entity(const DeltaEntity& entity) {
        Sides<unsigned> flags;
        for (const Side side : both_sides)
            flags[side] = (entity[side].exists ? flag::exists : 0) | (entity[side].label ? flag::has_label : 0);
        if (entity.before.has_same_path(entity.after)) flags.after = flag::as_before;
        out_.u8(to_byte(flags));
        for (const Side side : both_sides) {
            if ((flags[side] & flag::exists) == 0) continue;
            const EntityState& state = entity[side];
            out_.string(state.name);
            if (!state.name.empty()) out_.varint(number_of(state.parent));
            if (state.label) out_.varint(*state.label);
        }
    }

    Result<> write_change(const IdChange& change) {
        for (const Entity entity : {change.entity, change.id.first, change.id.second}) out_.varint(number_of(entity));
        Sides<unsigned> flags;
        for (const Side side : both_sides) {
            const IdState& state = change[side];
            const bool has_previous = state.previous && change.before.previous != change.after.previous;
            flags[side] = (state.is_owned ? flag::owned : 0) | (state.is_off ? flag::off : 0) |
                          (has_previous ? flag::has_previous : 0) | (state.value ? flag::has_value : 0);
        }
        out_.u8(to_byte(flags));
        for (const Side side : both_sides) {
            if ((flags[side] & flag::has_previous) != 0) out_.varint(number_of(change[side].previous));
        }
        const Sides<Value> values{change.before.value, change.after.value};
        const bool has_one_type = delta_.type(change.id, Side::before) == delta_.type(change.id, Side::after);
        return values.before && values.after && has_one_type ? write_fields(values) : write_whole(values);
    }

    Result<> write_whole(Sides<Value> values) {
        for (const Side side : both_sides) {
            const auto number = [&](Entity held) { return delta_.exists(held, side) ? number_of(held) : 0; };
            if (values[side]) KITH_TRY(ValueEncoder{out_, number}.write(*values[side].type, values[side].data));
        }
        return {};
    }

    // A reader takes a variant, or a codec that stores a struct, for a struct. So those say too that they come whole.
    Result<> write_fields(Sides<Value> values) {
        const Type& type = *values.before.type;
        if (as_stored(type).kind() != TypeKind::structure) return write_whole(values);
        const auto differs = [&](const Field& field) {
            return compare(values.before.part(field), values.after.part(field)) != Match::same;
        };
        const bool can_be_partial = !is_leaf(type) && values.after.type == &type;
        const auto count = can_be_partial ? static_cast<std::size_t>(std::ranges::count_if(type.fields(), differs)) : 0;
        const bool is_whole = count == 0 || count == type.fields().size();
        out_.varint(is_whole ? 0 : count);
        if (is_whole) return write_whole(values);
        for (std::size_t place = 0; place < type.fields().size(); ++place) {
            const Field& field = type.fields()[place];
            if (!differs(field)) continue;
            out_.varint(place);
            KITH_TRY(write_fields({values.before.part(field), values.after.part(field)}));
        }
        return {};
    }

    const DeltaData& delta_;
    ByteWriter out_;
};

class ByteDeltaReader {
public:
    explicit ByteDeltaReader(std::string_view bytes) : in_{bytes}, reader_{bytes.size()} {}

    Result<Delta> run() {
        in_.raw(signature.size() + sizeof format_version);
        for (const Side side : both_sides) reader_.builder.data.version[side] = in_.varint32();
        entities_ = in_.count(2);
        for (std::size_t left = entities_; left != 0 && !in_.failed(); --left) read_entity();
        for (std::size_t left = in_.count(3); left != 0 && !in_.failed(); --left) KITH_TRY(read_type());
        KITH_TRY(in_.outcome());
        KITH_TRY(reader_.define_declared_types([&](Entity placeholder) { return named_types_[placeholder.index]; }));
        for (std::size_t left = in_.count(4); left != 0 && !in_.failed(); --left) KITH_TRY(read_change());
        if (!in_.at_end()) in_.fail(ErrorCode::syntax, "there is more after the last change");
        KITH_TRY(in_.outcome());
        return reader_.finish();
    }

private:
    [[nodiscard]] std::optional<Entity> entity_of(std::uint64_t number) const {
        if (number == 0) return Entity{};
        if (number >= ChildOf.index && number <= DontInherit.index)
            return Entity{static_cast<Index>(number), reserved_generation};
        if (number < first_listed || number - first_listed >= entities_) return std::nullopt;
        return made_up_handle(static_cast<std::size_t>(number - first_listed));
    }

    Entity checked_entity(std::uint64_t number, bool may_be_null) {
        const Entity entity = entity_of(number).value_or(Entity{});
        if (!entity && (number != 0 || !may_be_null)) in_.fail(ErrorCode::unknown_name, "there is no such entity");
        return entity;
    }

    void read_entity() {
        DeltaEntity& entity = *reader_.builder.find(reader_.add_entity());
        const Sides<unsigned> flags = to_flags(in_.u8());
        for (const Side side : both_sides) {
            if ((flags[side] & flag::exists) == 0) continue;
            EntityState& state = entity[side];
            state.exists = true;
            state.name = reader_.builder.values().keep(in_.text());
            if (!state.name.empty()) state.parent = checked_entity(in_.varint(), true);
            if ((flags[side] & flag::has_label) != 0) state.label = in_.varint();
            if (state.name.empty() && !state.label) in_.fail(ErrorCode::invalid, "an entity has no name and no id");
        }
        if (flags.after == flag::as_before) entity.after = entity.before;
    }

    Result<> read_type() {
        const Entity owner = checked_entity(in_.varint(), false);
        const Sides<unsigned> flags = to_flags(in_.u8());
        KITH_TRY(in_.outcome());
        const Result<TypeDefinition*> declared = reader_.declare_type(owner, {flags.before != 0, flags.after != 0});
        KITH_TRY(declared);
        TypeDefinition& definition = **declared;
        definition.spec = read_type_bytes(in_, [&](std::uint64_t number, bool by_value) {
            const Entity placeholder{static_cast<Index>(named_types_.size())};
            named_types_.emplace_back(checked_entity(number, false), flags.before != 0 ? Side::before : Side::after);
            if (by_value) definition.held_by_value.push_back(placeholder);
            return placeholder;
        });
        return {};
    }

    Result<> read_change() {
        IdChange change;
        change.entity = checked_entity(in_.varint(), false);
        change.id.first = checked_entity(in_.varint(), false);
        change.id.second = checked_entity(in_.varint(), true);
        const Sides<unsigned> flags = to_flags(in_.u8());
        const bool has_values = ((flags.before | flags.after) & flag::has_value) != 0;
        const bool is_kept = (flags.before & flags.after & flag::owned) != 0;
        for (const Side side : both_sides) {
            IdState& state = change[side];
            state.is_owned = (flags[side] & flag::owned) != 0;
            state.is_off = (flags[side] & flag::off) != 0;
            if ((flags[side] & flag::has_previous) != 0) {
                const std::uint64_t number = in_.varint();
                state.previous = number == Any.index ? Any : checked_entity(number, false);
            }
            const Type* type = state.is_owned ? reader_.builder.data.type(change.id, side) : nullptr;
            const bool needs_value = type && (has_values || !is_kept);
            if (needs_value != ((flags[side] & flag::has_value) != 0) || (!state.is_owned && flags[side] != 0))
                in_.fail(ErrorCode::invalid, "the flags of a change do not suit its id");
            if (!needs_value) continue;
            const Result<Value> value = reader_.make_value(*type);
            KITH_TRY(value);
            state.value = *value;
        }
        const Sides<Value> values{change.before.value, change.after.value};
        change.is_by_field() ? read_fields(values) : read_whole(values);
        if (!in_.failed()) reader_.builder.add(change);
        return {};
    }

    void read_whole(Sides<Value> values) {
        const auto entity = [&](std::uint64_t number) { return entity_of(number); };
        for (const Side side : both_sides) {
            if (values[side])
                ValueDecoder{in_, entity, reader_.memory_left}.read(*values[side].type, values[side].data);
        }
    }

    // It recurses as deeply as structs hold each other, which `max_type_depth` limits.
    void read_fields(Sides<Value> values) {
        const Type& type = *values.before.type;
        const std::size_t count = type.kind() == TypeKind::structure ? in_.count() : 0;
        if (count == 0) return read_whole(values);
        for (std::size_t left = count; left != 0 && !in_.failed(); --left) {
            const std::uint64_t place = in_.varint();
            if (place >= type.fields().size()) return in_.fail(ErrorCode::unknown_name, "there is no such field");
            const Field& field = type.fields()[static_cast<std::size_t>(place)];
            read_fields({values.before.part(field), values.after.part(field)});
        }
    }

    ByteReader in_;
    DeltaReader reader_;
    std::size_t entities_ = 0;
    std::vector<std::pair<Entity, Side>> named_types_;  // by the index of their placeholders
};

}  // namespace
}  // namespace kith::detail::changes

namespace kith {

Result<std::string> Delta::to_binary() const {
    const Result<detail::changes::WrittenDelta> written = select_written(data());
    KITH_TRY(written);
    return detail::changes::ByteDeltaWriter{data()}.run(*written);
}

Result<Delta> Delta::from_bytes(std::string_view bytes) {
    using namespace detail::changes;
    if (!bytes.starts_with(signature)) return from_json(bytes);
    if (bytes.size() <= signature.size() + checksum_bytes) return Error{ErrorCode::syntax, "the delta is cut short"};
    if (const auto version = static_cast<std::uint8_t>(bytes[signature.size()]); version != format_version) {
        return Error{ErrorCode::invalid,
                     "the delta's format is of version " + std::to_string(version) + ", and this program reads 1"};
    }
    const std::string_view body = bytes.substr(0, bytes.size() - checksum_bytes);
    if (detail::xxhash(body) != detail::load_fixed<std::uint64_t>(body.data() + body.size()))
        return Error{ErrorCode::syntax, "the delta is damaged or cut short: its checksum does not match"};
    return ByteDeltaReader{body}.run();
}

}  // namespace kith
