// Writes and reads the definitions of types, and compares the bytes that two types give.
#include "kith/serialization/detail/type_bytes.hpp"

#include <algorithm>
#include <set>
#include <string>

#include "kith/serialization/detail/value_bytes.hpp"

namespace kith::detail {
namespace {

static_assert(static_cast<int>(TypeKind::entity) == 12 && static_cast<int>(TypeKind::map) == 19,
              "files hold these numbers");

const Type& as_written(const Type& type) { return type.kind() == TypeKind::codec ? as_written(*type.element()) : type; }

class DefinitionWriter {
public:
    DefinitionWriter(ByteWriter& out, FunctionRef<std::uint64_t(const Type&)> number_of)
        : out_{out}, number_of_{number_of} {}

    void define(const Type& type) {
        write_kind(type.kind());
        if (type.is_enum()) return write_constants(type);
        if (type.kind() == TypeKind::structure) out_.varint(type.fields().size());
        for (const Field& field : type.fields()) {
            out_.string(field.name);
            mention(*field.type);
        }
        if (type.kind() == TypeKind::array) out_.varint(type.count());
        if (type.key()) mention(*type.key());
        if (type.element()) mention(*type.element());
    }

private:
    void write_kind(TypeKind kind) { out_.u8(static_cast<std::uint8_t>(kind)); }

    void mention(const Type& type) {
        if (!type.entity()) return define(type);
        write_kind(TypeKind::structure);
        out_.varint(number_of_(type));
    }

    void write_constants(const Type& type) {
        write_kind(type.element()->kind());
        out_.varint(type.constants().size());
        for (const Constant& constant : type.constants()) {
            out_.string(constant.name);
            out_.signed_varint(constant.value);
        }
    }

    ByteWriter& out_;
    FunctionRef<std::uint64_t(const Type&)> number_of_;
};

class DefinitionReader {
public:
    DefinitionReader(ByteReader& in, FunctionRef<Entity(std::uint64_t, bool)> entity_of)
        : in_{in}, entity_of_{entity_of} {}

    TypeSpec read() {
        TypeSpec spec;
        const TypeKind kind = read_kind();
        if (kind == TypeKind::structure) {
            for (std::size_t left = in_.count(2); left != 0 && !in_.failed(); --left) {
                const std::string_view name = in_.text();
                spec.fields.push_back({std::string{name}, read_type(read_kind(), true, 0)});
            }
        } else if (kind == TypeKind::enumeration || kind == TypeKind::flags) {
            spec.flags = kind == TypeKind::flags;
            read_constants(spec);
        } else {
            spec.alias = read_type(kind, true, 0);
        }
        return spec;
    }

private:
    TypeKind read_kind() { return static_cast<TypeKind>(in_.u8()); }

    void read_constants(TypeSpec& spec) {
        const TypeKind underlying = read_kind();
        if (underlying < TypeKind::i8 || underlying > TypeKind::u64)
            return in_.fail(ErrorCode::type_mismatch, "an enum is held in an integer type");
        spec.underlying = static_cast<Primitive>(underlying);
        for (std::size_t left = in_.count(2); left != 0 && !in_.failed(); --left) {
            const std::string_view name = in_.text();
            spec.constants.push_back({std::string{name}, in_.signed_varint()});
        }
    }

    FieldType read_type(TypeKind kind, bool by_value, std::size_t depth) {
        if (depth > max_type_depth) return refuse(ErrorCode::limit, "a type nests too deeply");
        if (kind <= TypeKind::entity) return static_cast<Primitive>(kind);
        const auto inner = [&](bool held) { return read_type(read_kind(), held, depth + 1); };
        switch (kind) {
            case TypeKind::structure: return entity_of_(in_.varint(), by_value);
            case TypeKind::list: return FieldType::list(inner(false));
            case TypeKind::optional: return FieldType::optional(inner(false));
            case TypeKind::array: {
                // Any count above the limit is refused alike, also one that a 32-bit `size_t` would wrap around.
                const auto count = static_cast<std::size_t>(std::min<std::uint64_t>(in_.varint(), max_array_count + 1));
                return FieldType::array(inner(true), count);
            }
            case TypeKind::map: {
                FieldType key = inner(false);
                return FieldType::map(std::move(key), inner(false));
            }
            default: return refuse(ErrorCode::syntax, "an unknown kind of type");
        }
    }

    FieldType refuse(ErrorCode code, const char* why) {
        in_.fail(code, why);
        return Primitive::boolean;
    }

    ByteReader& in_;
    FunctionRef<Entity(std::uint64_t, bool)> entity_of_;
};

bool same_members(const Type& a, const Type& b) {
    const auto same_constant = [](const Constant& x, const Constant& y) {
        return x.value == y.value && x.name == y.name;
    };
    return std::ranges::equal(a.fields(), b.fields(), {}, &Field::name, &Field::name) &&
           std::ranges::equal(a.constants(), b.constants(), same_constant);
}

}  // namespace

void write_type_bytes(ByteWriter& out, const Type& type, FunctionRef<std::uint64_t(const Type& named)> number_of) {
    DefinitionWriter{out, number_of}.define(as_written(type));
}

TypeSpec read_type_bytes(ByteReader& in, FunctionRef<Entity(std::uint64_t number, bool by_value)> entity_of) {
    return DefinitionReader{in, entity_of}.read();
}

bool same_encoding(const Type& a, const Type& b) {
    std::set<std::pair<const Type*, const Type*>> seen;
    std::vector<std::pair<const Type*, const Type*>> pending{{&a, &b}};
    while (!pending.empty()) {
        const Type& left = as_written(*pending.back().first);
        const Type& right = as_written(*pending.back().second);
        pending.pop_back();
        if (&left == &right || !seen.emplace(&left, &right).second) continue;
        if (left.kind() != right.kind() || !left.reflected() || left.count() != right.count()) return false;
        if (!same_members(left, right)) return false;
        for (std::size_t i = 0; i < left.fields().size(); ++i)
            pending.emplace_back(left.fields()[i].type, right.fields()[i].type);
        if (left.element()) pending.emplace_back(left.element(), right.element());
        if (left.key()) pending.emplace_back(left.key(), right.key());
    }
    return true;
}

}  // namespace kith::detail
