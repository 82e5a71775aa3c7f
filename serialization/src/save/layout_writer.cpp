#include "save/layout_writer.hpp"

#include "load/staged_file.hpp"

namespace kith::detail::files {
namespace {

class LayoutWriter {
public:
    LayoutWriter(JsonWriter& out, FunctionRef<std::string(const Type&)> path_of) : out_{out}, path_of_{path_of} {}

    void write_layout(const Type& type);

private:
    void write_constants(const Type& type);
    void write_type(const Type& type);
    void write_type_members(const Type& type, bool expand);

    JsonWriter& out_;
    FunctionRef<std::string(const Type&)> path_of_;
};

// A codec is defined as what it stores.
void LayoutWriter::write_layout(const Type& type) {
    if (type.kind() == TypeKind::codec) return write_layout(*type.element());
    if (type.is_enum()) return write_constants(type);
    if (type.kind() == TypeKind::structure) {
        out_.key("fields");
        out_.open('[');
        for (const Field& field : type.fields()) {
            out_.open('{');
            out_.key("name");
            out_.string(field.name);
            write_type_members(*field.type, false);
            out_.close('}');
        }
        return out_.close(']');
    }
    out_.key("alias");
    if (!type.element()) {
        out_.string(kind_name(type.kind()));
        return;
    }
    out_.open('{');
    write_type_members(type, true);
    out_.close('}');
}

void LayoutWriter::write_constants(const Type& type) {
    // Constants that count up from 0 are written as a list of names.
    bool counted = type.kind() == TypeKind::enumeration;
    for (std::int64_t next = 0; const Constant& constant : type.constants()) counted &= constant.value == next++;
    out_.key("constants");
    out_.open(counted ? '[' : '{');
    for (const Constant& constant : type.constants()) {
        if (counted) {
            out_.string(constant.name);
            continue;
        }
        out_.key(constant.name);
        if (type.element()->is_signed()) {
            out_.number(constant.value);
        } else {
            out_.number(static_cast<std::uint64_t>(constant.value));
        }
    }
    out_.close(counted ? ']' : '}');
    if (type.kind() == TypeKind::flags) {
        out_.key("flags");
        out_.raw("true");
    }
    if (type.element()->kind() != TypeKind::i32) {
        out_.key("underlying");
        out_.string(kind_name(type.element()->kind()));
    }
}

void LayoutWriter::write_type(const Type& type) {
    if (type.entity()) {
        // A backslash keeps a type called "f32" apart from the primitive.
        const std::string path = path_of_(type);
        out_.string((primitive_named(path) ? "\\" : "") + path);
    } else if (!type.element()) {
        out_.string(kind_name(type.kind()));
    } else {
        out_.open('{');
        write_type_members(type, true);
        out_.close('}');
    }
}

// A container with an entity of its own is named, unless this is its definition.
void LayoutWriter::write_type_members(const Type& type, bool expand) {
    out_.key("type");
    if (!type.element() || (type.entity() && !expand)) return write_type(type);
    write_type(*type.element());
    if (type.kind() == TypeKind::array) {
        out_.key("count");
        out_.number(type.count());
    } else if (type.kind() == TypeKind::map) {
        out_.key("key");
        write_type(*type.key());
    } else {
        out_.key(kind_name(type.kind()));
        out_.raw("true");
    }
}

}  // namespace

void write_layout(JsonWriter& out, const Type& type, FunctionRef<std::string(const Type& named)> path_of) {
    LayoutWriter{out, path_of}.write_layout(type);
}

}  // namespace kith::detail::files
