#include "kith/query/value_index.hpp"

#include <cmath>
#include <limits>

#include "index/key_index.hpp"

namespace kith {
namespace {

using detail::engine::KeyCodec;
using detail::engine::KeyIndex;
using detail::engine::Scalar;

[[noreturn]] void refuse_key(const KeyIndex& index, const std::string& why) {
    index.state().fail({ErrorCode::type_mismatch, "the index on " + index.field().quoted(index.state()) + ' ' + why});
}

Scalar number_as_key(const Type& type, const QueryCell& key) {
    const bool fits_float = std::abs(key.real) <= std::numeric_limits<float>::max();
    if (type.kind() == TypeKind::f32 && fits_float) return Scalar::of_real(static_cast<float>(key.real));
    if (key.kind == QueryCell::Kind::real) return Scalar::of_real(key.real);
    const bool is_signed = key.kind == QueryCell::Kind::enumeration && key.type
                               ? key.type->element()->is_signed()
                               : key.kind == QueryCell::Kind::signed_integer;
    return is_signed ? Scalar::of_signed(key.signed_integer) : Scalar::of_unsigned(key.unsigned_integer);
}

Scalar constant_as_key(const KeyIndex& index, const Type& type, std::string_view name) {
    const Constant* constant = type.constant(name);
    if (!constant) refuse_key(index, "has no constant '" + std::string{name} + "'");
    return type.element()->is_signed() ? Scalar::of_signed(constant->value)
                                       : Scalar::of_unsigned(static_cast<std::uint64_t>(constant->value));
}

// Absent for a null key, and for any key while the component has no type.
Scalar converted_key(const KeyIndex& index, const QueryCell& key) {
    const Type* type = index.codec().key_type();
    if (!type || key.is_null()) return {};
    const TypeKind kind = type->kind();
    if (kind == TypeKind::entity && key.kind == QueryCell::Kind::entity) return KeyCodec::scalar_of(key.entity);
    if (kind == TypeKind::boolean && key.kind == QueryCell::Kind::boolean)
        return Scalar::of_unsigned(key.boolean ? 1 : 0);
    if (key.kind == QueryCell::Kind::string) {
        if (kind == TypeKind::string) return {.kind = Scalar::Kind::string, .string = key.string};
        if (type->is_enum()) return constant_as_key(index, *type, key.string);
    }
    const bool takes_numbers = kind != TypeKind::entity && kind != TypeKind::boolean && kind != TypeKind::string;
    if (takes_numbers && (key.is_number() || key.kind == QueryCell::Kind::enumeration))
        return number_as_key(*type, key);
    refuse_key(index, "takes keys of the kind " + std::string{kind_name(kind)});
}

KeyIndex::Head head_of_key(KeyIndex& index, const QueryCell& key) {
    index.refresh();
    return index.head_of(converted_key(index, key));
}

KITH_NOINLINE Entity find_converted(KeyIndex& index, std::uint64_t key) {
    return index.state().handle(head_of_key(index, key).first);
}

KeyIndex::Stretch stretch_between(KeyIndex& index, const QueryCell& low, const QueryCell& high) {
    index.refresh();
    return index.stretch_of({converted_key(index, low), converted_key(index, high)});
}

QueryCell cell_of_key(const KeyCodec& codec, detail::engine::Key key) {
    const Type& type = *codec.key_type();
    const Scalar value = codec.value_of(key);
    const auto signed_value = static_cast<std::int64_t>(value.bits);
    QueryCell cell = value.kind == Scalar::Kind::signed_integer ? QueryCell{signed_value} : QueryCell{value.bits};
    if (value.kind == Scalar::Kind::real) cell = value.real;
    if (value.kind == Scalar::Kind::string) cell = value.string;
    if (type.kind() == TypeKind::boolean) cell = value.bits != 0;
    if (type.kind() == TypeKind::entity) cell = KeyCodec::entity_of(value);
    if (type.is_enum()) {
        cell.kind = QueryCell::Kind::enumeration;
        if (const Constant* constant = type.constant(signed_value)) cell.string = constant->name;
    }
    cell.type = &type;
    return cell;
}

}  // namespace

Result<ValueIndex> ValueIndex::make(World& world, Entity component, std::string_view path) {
    Result<std::unique_ptr<KeyIndex>> index = KeyIndex::make(detail::state_of(world), {component, std::string{path}});
    KITH_TRY(index);
    return ValueIndex{index->release()};
}

Result<ValueIndex> ValueIndex::make(World& world, std::string_view field) {
    const Result<detail::engine::IndexedField> parsed =
        detail::engine::IndexedField::parse(detail::state_of(world), field);
    KITH_TRY(parsed);
    return make(world, parsed->component, parsed->path);
}

ValueIndex::ValueIndex(World& world, const detail::IndexedMember& member) {
    detail::State& state = detail::state_of(world);
    index_ = world.check(KeyIndex::make(state, detail::engine::IndexedField::of(state, member))).release();
}

ValueIndex::~ValueIndex() { delete index_; }

// Slot 0, which a key without holders gives, is the null entity's.
Entity ValueIndex::find_natural(std::uint64_t key) const {
    KeyIndex& index = *index_;
    if (KITH_LIKELY(index.is_ready() && index.codec().has_plain_integers()))
        return index.state().handle(index.head_of(index.codec().key_of_integer(key)).first);
    return find_converted(index, key);
}

Entity ValueIndex::find_any(const QueryCell& key) const {
    return index_->state().handle(head_of_key(*index_, key).first);
}

std::size_t ValueIndex::count(const QueryCell& key) const { return head_of_key(*index_, key).count; }

std::vector<Entity> ValueIndex::find_all(const QueryCell& key) const {
    const KeyIndex::Head head = head_of_key(*index_, key);
    if (head.count > 1) return find_range(key, key);
    return std::vector<Entity>(head.count, index_->state().handle(head.first));
}

std::vector<Entity> ValueIndex::find_range(const QueryCell& low, const QueryCell& high) const {
    std::vector<Entity> found;
    index_->each_in(stretch_between(*index_, low, high), [&](const KeyIndex::Entry& entry) {
        found.push_back(index_->state().handle(entry.holder.entity));
    });
    return found;
}

std::vector<ValueIndex::Holder> ValueIndex::find_pairs(const QueryCell& low, const QueryCell& high) const {
    const detail::State& state = index_->state();
    std::vector<Holder> found;
    index_->each_in(stretch_between(*index_, low, high), [&](const KeyIndex::Entry& entry) {
        found.push_back({state.handle(entry.holder.entity), state.handle(entry.holder.target)});
    });
    return found;
}

std::vector<ValueIndex::Duplicate> ValueIndex::duplicates() const {
    const detail::State& state = index_->state();
    std::vector<Duplicate> found;
    const KeyIndex::Entry* first_of_key = nullptr;
    bool is_listed = false;
    index_->each_in(stretch_between(*index_, {}, {}), [&](const KeyIndex::Entry& entry) {
        if (!first_of_key || first_of_key->key != entry.key) {
            first_of_key = &entry;
            is_listed = false;
            return;
        }
        if (!std::exchange(is_listed, true))
            found.push_back({cell_of_key(index_->codec(), entry.key), {state.handle(first_of_key->holder.entity)}});
        found.back().entities.push_back(state.handle(entry.holder.entity));
    });
    return found;
}

std::size_t ValueIndex::size() const {
    index_->refresh();
    return index_->entries().size();
}

}  // namespace kith
