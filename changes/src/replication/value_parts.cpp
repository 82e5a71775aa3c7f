// Cuts values into parts, and writes and reads the differences between their images.
#include "replication/value_parts.hpp"

#include <algorithm>
#include <cmath>

#include "kith/serialization/detail/type_bytes.hpp"

namespace kith::detail::replication {
namespace {

/// A longer array is one part, unless it is quantized.
constexpr std::size_t most_elements_apart = 16;

/// A quantized float: a whole number of steps, or else the bits of a double that no such number comes near.
struct Quantum {
    static constexpr std::size_t image_size = 9;
    // In a message, one signed byte gives the change in steps, unless it is one of these.
    static constexpr std::int8_t varint_follows = -128;
    static constexpr std::int8_t double_follows = -127;

    static Quantum of(double number, double step) {
        const double steps = std::round(number / step);
        if (std::abs(steps) < 0x1p53) return {false, static_cast<std::uint64_t>(static_cast<std::int64_t>(steps))};
        return {true, std::bit_cast<std::uint64_t>(number)};
    }
    static Quantum in_image(std::string_view bytes) {
        return bytes.empty() ? Quantum{} : Quantum{bytes[0] != 0, load_fixed<std::uint64_t>(&bytes[1])};
    }
    void put_in_image(char* at) const {
        at[0] = is_double ? 1 : 0;
        store_fixed(at + 1, bits);
    }

    [[nodiscard]] std::uint64_t steps() const { return is_double ? 0 : bits; }
    [[nodiscard]] double number(double step) const {
        return is_double ? std::bit_cast<double>(bits) : static_cast<double>(static_cast<std::int64_t>(bits)) * step;
    }

    void write_change_from(Quantum old, ByteWriter& out) const {
        const auto change = static_cast<std::int64_t>(bits - old.steps());
        if (is_double) {
            out.u8(static_cast<std::uint8_t>(double_follows));
            out.u64(bits);
        } else if (change > double_follows && change <= INT8_MAX) {
            out.u8(static_cast<std::uint8_t>(change));
        } else {
            out.u8(static_cast<std::uint8_t>(varint_follows));
            out.signed_varint(change);
        }
    }
    static Quantum read_change_from(Quantum old, ByteReader& in) {
        const auto first = static_cast<std::int8_t>(in.u8());
        if (first == double_follows) return {true, in.u64()};
        const std::int64_t change = first == varint_follows ? in.signed_varint() : std::int64_t{first};
        return {false, old.steps() + static_cast<std::uint64_t>(change)};
    }

    bool is_double = false;
    std::uint64_t bits = 0;
};

bool is_float(const Type& type) { return type.kind() == TypeKind::f32 || type.kind() == TypeKind::f64; }

// Whether `inner` is the field at `outer`, or lies inside it.
bool lies_in(std::string_view inner, std::string_view outer) {
    return outer.empty() || inner == outer || (inner.starts_with(outer) && inner[outer.size()] == '.');
}

std::string inner_path(const std::string& path, std::string_view name) {
    return path.empty() ? std::string{name} : path + '.' + std::string{name};
}

// Hashes the definitions of a type and of all that it names, which may include itself.
std::uint64_t hash_of_definition(const Type& type) {
    std::vector<const Type*> types{&type};
    const auto number_of = [&](const Type& named) {
        const auto place = static_cast<std::size_t>(std::ranges::find(types, &named) - types.begin());
        if (place == types.size()) types.push_back(&named);
        return std::uint64_t{place};
    };
    ByteWriter definitions;
    for (std::size_t next = 0; next < types.size(); ++next)  // NOLINT(modernize-loop-convert): it grows as it is read
        write_type_bytes(definitions, *types[next], number_of);
    return xxhash(definitions.view());
}

}  // namespace

Result<ValueParts> ValueParts::of(const Type& type, std::span<const Quantized> quantized) {
    for (const Quantized& field : quantized) {
        if (!std::isnormal(field.step) || field.step < 0)
            return Error{ErrorCode::invalid, "a step must be a number above 0"};
    }
    ValueParts parts;
    std::vector<bool> used(quantized.size());
    KITH_TRY(parts.add(type, 0, "", quantized, used));
    if (const auto unused = std::ranges::find(used, false); unused != used.end()) {
        const std::string& field = quantized[static_cast<std::size_t>(unused - used.begin())].field;
        return Error{ErrorCode::type_mismatch,
                     "it has no float to quantize" + (field.empty() ? field : " at '" + field + "'")};
    }
    ByteWriter steps;
    for (const Part& part : parts.parts_) steps.f64(part.step);
    parts.fingerprint_ = xxhash(steps.view(), hash_of_definition(type));
    return parts;
}

Result<> ValueParts::add(const Type& type, std::size_t offset, const std::string& path,
                         std::span<const Quantized> quantized, std::vector<bool>& used) {
    if (!type.reflected())
        return Error{ErrorCode::type_mismatch, (path.empty() ? "its type" : "'" + path + "'") + " is not reflected"};
    if (type.kind() == TypeKind::structure && !type.is_variant()) {
        for (const Field& field : type.fields())
            KITH_TRY(add(*field.type, offset + field.offset, inner_path(path, field.name), quantized, used));
        return {};
    }
    const auto overlaps = [&](const Quantized& field) {
        return lies_in(path, field.field) || lies_in(field.field, path);
    };
    if (type.kind() == TypeKind::array &&
        (type.count() <= most_elements_apart || std::ranges::any_of(quantized, overlaps))) {
        for (std::size_t i = 0; i < type.count(); ++i) {
            const std::size_t element = offset + i * type.element()->size();
            KITH_TRY(add(*type.element(), element, inner_path(path, std::to_string(i)), quantized, used));
        }
        return {};
    }
    const std::optional<PackedLayout> packed = PackedLayout::of(type);
    Part part{&type, offset, packed ? packed->size() : 0, 0};
    for (std::size_t i = 0; i < quantized.size() && is_float(type); ++i) {
        if (!lies_in(path, quantized[i].field)) continue;
        part.size = Quantum::image_size;
        part.step = quantized[i].step;
        used[i] = true;
    }
    parts_.push_back(part);
    paths_.push_back(path.empty() ? path : '.' + path);
    return {};
}

std::string_view ValueParts::take(const Part& part, std::string_view& image) {
    if (image.empty()) return {};
    std::size_t size = part.size;
    if (size == 0) {
        ByteReader reader{image};
        reader.string();
        size = reader.offset();
    }
    const std::string_view taken = image.substr(0, size);
    image.remove_prefix(size);
    return taken;
}

Result<> ValueParts::make_image(const void* value, ValueEncoder::NumberOf number_of, ByteWriter& image) const {
    image.clear();
    for (std::size_t i = 0; i < parts_.size(); ++i) {
        const Part& part = parts_[i];
        const void* field = at_offset(value, part.offset);
        if (part.step != 0) {
            const bool is_single = part.type->kind() == TypeKind::f32;
            const double number = is_single ? *static_cast<const float*>(field) : *static_cast<const double*>(field);
            Quantum::of(number, part.step).put_in_image(image.extend(Quantum::image_size));
            continue;
        }
        const std::size_t start = image.size();
        if (const Result<> written = ValueEncoder{image, number_of}.write(*part.type, field); !written)
            return Error{written.error().code, paths_[i] + written.error().message};
        if (part.size != 0) continue;
        const std::string bytes{image.view().substr(start)};
        image.truncate(start);
        image.string(bytes);
    }
    return {};
}

Result<> ValueParts::assign(std::string_view image, void* value, ValueDecoder::EntityOf entity_of,
                            std::size_t& memory_left) const {
    for (std::size_t i = 0; i < parts_.size(); ++i) {
        const Part& part = parts_[i];
        void* field = at_offset(value, part.offset);
        const std::string_view bytes = take(part, image);
        if (part.step != 0) {
            const double number = Quantum::in_image(bytes).number(part.step);
            if (part.type->kind() == TypeKind::f32) {
                *static_cast<float*>(field) = static_cast<float>(number);
            } else {
                *static_cast<double*>(field) = number;
            }
            continue;
        }
        ByteReader in{part.size != 0 ? bytes : ByteReader{bytes}.string()};
        ValueDecoder{in, entity_of, memory_left}.read(*part.type, field);
        if (!in.at_end()) in.fail(ErrorCode::syntax, "more follows the value");
        if (const Result<> read = in.outcome(); !read)
            return Error{read.error().code,
                         (paths_[i].empty() ? ": " : ", at " + paths_[i] + ": ") + read.error().message};
    }
    return {};
}

bool ValueParts::differ_throughout(std::string_view old_image, std::string_view image) const {
    return std::ranges::all_of(parts_, [&](const Part& part) { return take(part, old_image) != take(part, image); });
}

void ValueParts::write_difference(std::string_view old_image, std::string_view image, bool whole,
                                  ByteWriter& out) const {
    const std::size_t mask = out.size();
    for (std::size_t i = 0; !whole && i < parts_.size(); i += 8) out.u8(0);
    for (std::size_t i = 0; i < parts_.size(); ++i) {
        const std::string_view before = take(parts_[i], old_image);
        const std::string_view now = take(parts_[i], image);
        if (!whole) {
            if (before == now) continue;
            char& bits = *out.at(mask + i / 8);
            bits = static_cast<char>(static_cast<unsigned char>(bits) | 1U << i % 8);
        }
        if (parts_[i].step != 0) {
            Quantum::in_image(now).write_change_from(Quantum::in_image(before), out);
        } else {
            out.raw(now);
        }
    }
}

std::string ValueParts::read_difference(std::string_view old_image, bool whole, ByteReader& in) const {
    const std::string_view mask = in.raw(whole ? 0 : (parts_.size() + 7) / 8);
    std::string image;
    for (std::size_t i = 0; i < parts_.size() && !in.failed(); ++i) {
        const Part& part = parts_[i];
        const std::string_view before = take(part, old_image);
        if (!whole && (static_cast<unsigned char>(mask[i / 8]) >> i % 8 & 1U) == 0) {
            image += before;
        } else if (part.step != 0) {
            image.resize(image.size() + Quantum::image_size);
            Quantum::read_change_from(Quantum::in_image(before), in)
                .put_in_image(&image[image.size() - Quantum::image_size]);
        } else {
            const std::string_view rest = in.rest();
            in.raw(part.size != 0 ? part.size : in.varint());
            image += rest.substr(0, rest.size() - in.rest().size());
        }
    }
    return image;
}

}  // namespace kith::detail::replication
