// Carries a value over to another type, by the names of fields and constants.
#include "kith/core/detail/conversion.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "kith/core/detail/underlying_type.hpp"
#include "values.hpp"

namespace kith {
namespace detail {
namespace {

bool is_real(const Type& type) { return type.kind() == TypeKind::f32 || type.kind() == TypeKind::f64; }
bool is_number(const Type& type) { return type.is_integer() || is_real(type); }
bool is_sequence(const Type& type) { return type.element() && !type.is_enum() && !type.key(); }
bool has_no_fields(const Type& type) { return type.kind() == TypeKind::structure && type.fields().empty(); }
bool can_be_made(const Type& type) { return type.default_constructible() || type.trivial(); }

/// An integer of any width and sign. It is taken as a `u64` unless it is negative.
struct WholeNumber {
    static WholeNumber in(const Type& type, const void* value) {
        const std::int64_t bits = type.integer(value);
        return {bits, bits < 0 && underlying_type_of(type).is_signed()};
    }
    static std::optional<WholeNumber> exactly(double real) {
        if (!(real >= -0x1p63 && real < 0x1p64) || std::trunc(real) != real) return {};
        if (real < 0) return WholeNumber{static_cast<std::int64_t>(real), true};
        return WholeNumber{static_cast<std::int64_t>(static_cast<std::uint64_t>(real)), false};
    }

    [[nodiscard]] double real() const {
        return negative ? static_cast<double>(bits) : static_cast<double>(static_cast<std::uint64_t>(bits));
    }
    [[nodiscard]] std::string text() const {
        return negative ? std::to_string(bits) : std::to_string(static_cast<std::uint64_t>(bits));
    }

    std::int64_t bits;
    bool negative;
};

/// Assigns to a live value. A part that cannot be carried over keeps its default, and the others go on.
class Converter {
public:
    /// Between a type and itself every value is rebuilt from its reflected parts, which is how one that cannot be
    /// copied is. Between two types, a part that has one type in both is copied, with all its members.
    Converter(const Type& to_type, const Type& from_type, ConversionNotes* notes)
        : copies_shared_parts_{&to_type != &from_type}, notes_{notes} {}

    bool assign(const Type& to_type, void* to, const Type& from_type, const void* from) {
        if (&to_type == &from_type && copies_shared_parts_ && to_type.native() && to_type.copyable())
            return copy(to_type, to, from);
        if (from_type.kind() == TypeKind::codec)
            return assign(to_type, to, *from_type.element(), encoded(from_type, from).get());
        if (has_no_fields(from_type)) return true;
        if (has_no_fields(to_type) && from_type.kind() != TypeKind::structure) return true;
        if (to_type.kind() == TypeKind::codec) return decode(to_type, to, from_type, from);
        if (is_sequence(to_type) && is_sequence(from_type)) return assign_elements(to_type, to, from_type, from);
        if (to_type.is_enum() && from_type.is_enum()) return assign_enum(to_type, to, from_type, from);
        if (to_type.kind() != from_type.kind()) {
            if (is_number(to_type) && is_number(from_type)) return assign_number(to_type, to, from_type, from);
            return fail(to_type.reflected()
                            ? "it was of the kind " + name_of(from_type) + ", and is of the kind " + name_of(to_type)
                            : "its type has no reflection");
        }
        if (to_type.kind() == TypeKind::map) return assign_elements(to_type, to, from_type, from);
        if (to_type.kind() == TypeKind::structure) return assign_fields(to_type, to, from_type, from);
        if (!to_type.copyable() || (!to_type.reflected() && &to_type != &from_type))
            return fail("its type has no reflection");
        return copy(to_type, to, from);
    }

    bool fail(const std::string& why) {
        if (notes_ && notes_->fault.empty()) notes_->fault = ": " + why;
        return false;
    }

private:
    static std::string name_of(const Type& type) { return std::string{kind_name(type.kind())}; }

    static bool copy(const Type& type, void* to, const void* from) {
        type.destroy(to);
        type.copy(to, from);
        return true;
    }

    bool decode(const Type& codec, void* to, const Type& from_type, const void* from) {
        const Boxed stored{*codec.element()};
        if (!assign(*codec.element(), stored.get(), from_type, from)) return false;
        const Result<> decoded = codec.decode(stored.get(), to);
        return decoded || fail(decoded.error().message);
    }

    bool assign_integer(const Type& type, void* to, WholeNumber number) {
        if (!type.fits(number.bits, number.negative))
            return fail(number.text() + " does not fit " + name_of(underlying_type_of(type)));
        type.set_integer(to, number.bits);
        return true;
    }

    bool assign_real(const Type& type, void* to, double real) {
        if (type.kind() == TypeKind::f64) {
            *static_cast<double*>(to) = real;
        } else if (std::isfinite(real) && std::abs(real) > std::numeric_limits<float>::max()) {
            return fail("it is too large for f32");
        } else {
            *static_cast<float*>(to) = static_cast<float>(real);
        }
        return true;
    }

    bool assign_number(const Type& to_type, void* to, const Type& from_type, const void* from) {
        if (from_type.is_integer()) {
            const WholeNumber number = WholeNumber::in(from_type, from);
            return is_real(to_type) ? assign_real(to_type, to, number.real()) : assign_integer(to_type, to, number);
        }
        const double real = from_type.kind() == TypeKind::f32 ? static_cast<double>(*static_cast<const float*>(from))
                                                              : *static_cast<const double*>(from);
        if (is_real(to_type)) return assign_real(to_type, to, real);
        const std::optional<WholeNumber> number = WholeNumber::exactly(real);
        return number ? assign_integer(to_type, to, *number)
                      : fail(std::to_string(real) + " does not fit " + name_of(to_type));
    }

    // Enums carry over by name, so that their numbers and widths may differ.
    bool assign_enum(const Type& to_type, void* to, const Type& from_type, const void* from) {
        WholeNumber unnamed = WholeNumber::in(from_type, from);
        const std::int64_t number = unnamed.bits;
        const Constant* exact = from_type.constant(number);
        std::int64_t named = 0;
        for (const Constant& constant : from_type.constants()) {
            const bool is_among_flags = from_type.kind() == TypeKind::flags && constant.value != 0 &&
                                        (number & constant.value) == constant.value;
            if (exact ? &constant != exact : !is_among_flags) continue;
            const Constant* renumbered = to_type.constant(constant.name);
            if (!renumbered) return fail("there is no constant '" + constant.name + "' any more");
            named |= renumbered->value;
            unnamed.bits &= ~constant.value;
        }
        unnamed.negative = unnamed.negative && unnamed.bits < 0;
        if (!assign_integer(to_type, to, unnamed)) return false;
        to_type.set_integer(to, named | unnamed.bits);
        return true;
    }

    bool assign_elements(const Type& to_type, void* to, const Type& from_type, const void* from) {
        const Type& element_type = *to_type.element();
        const std::size_t length = from_type.length(from);
        const std::size_t room = to_type.kind() == TypeKind::array      ? to_type.count()
                                 : to_type.kind() == TypeKind::optional ? 1
                                                                        : length;
        if (length > room) return fail(std::to_string(length) + " elements do not fit " + std::to_string(room));
        if (length != 0 && !can_be_made(element_type)) return fail("its elements have no default constructor");
        bool is_whole = true;
        std::size_t index = 0;
        if (to_type.is_container()) to_type.clear(to);
        from_type.each(from, [&](const void* from_key, const void* from_element) {
            if (!to_type.is_container()) {
                void* element = at_offset(to, index++ * element_type.size());
                is_whole &= assign(element_type, element, *from_type.element(), from_element);
                return;
            }
            const Boxed element{element_type};
            is_whole &= assign(element_type, element.get(), *from_type.element(), from_element);
            if (!from_key) return to_type.insert(to, nullptr, element.get());
            const Boxed key{*to_type.key()};
            is_whole &= assign(*to_type.key(), key.get(), *from_type.key(), from_key);
            to_type.insert(to, key.get(), element.get());
        });
        // A trial is the place to refuse this. A load keeps the first of equal keys.
        const bool has_merged = notes_ && to_type.is_container() && to_type.length(to) < length;
        return is_whole && (!has_merged || fail("some of its elements would become equal"));
    }

    bool assign_fields(const Type& to_type, void* to, const Type& from_type, const void* from) {
        const std::span<const Field> old_fields = from_type.fields();
        const std::span<const Field> new_fields = to_type.fields();
        bool is_whole = true;
        for (std::size_t i = 0; i < old_fields.size(); ++i) {
            const Field& old = old_fields[i];
            const bool keeps_place = i < new_fields.size() && new_fields[i].name == old.name;
            const Field* field = keeps_place ? &new_fields[i] : to_type.field(old.name);
            if (!field) {
                if (notes_) notes_->dropped.emplace(&from_type, i);
                continue;
            }
            const bool is_first_fault = notes_ && notes_->fault.empty();
            if (assign(*field->type, at_offset(to, field->offset), *old.type, at_offset(from, old.offset))) continue;
            if (is_first_fault) notes_->fault.insert(0, '.' + old.name);
            is_whole = false;
        }
        return is_whole;
    }

    bool copies_shared_parts_;
    ConversionNotes* notes_;
};

}  // namespace

bool try_converting(const Type& to_type, const Type& from_type, const void* from, ConversionNotes& notes) {
    Converter converter{to_type, from_type, &notes};
    if (!can_be_made(to_type)) return converter.fail("it has no default constructor");
    return converter.assign(to_type, Boxed{to_type}.get(), from_type, from);
}

bool has_unlisted_member(const Type& type) {
    if (type.kind() != TypeKind::structure || !type.native()) return false;
    std::vector<Field> fields{type.fields().begin(), type.fields().end()};
    std::ranges::sort(fields, {}, &Field::offset);
    std::size_t end = 0;
    for (const Field& field : fields) {
        if (field.offset >= end + field.type->alignment()) return true;
        end = field.offset + field.type->size();
    }
    return type.size() >= end + type.alignment();
}

}  // namespace detail

bool convert(const Type& to_type, void* to, const Type& from_type, const void* from) {
    to_type.construct(to);
    return detail::Converter{to_type, from_type, nullptr}.assign(to_type, to, from_type, from);
}

}  // namespace kith
