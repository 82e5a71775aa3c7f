#include "delta/fields.hpp"

#include <cmath>
#include <cstring>

#include "json/value_writer.hpp"
#include "kith/query/detail/text.hpp"
#include "kith/serialization/detail/type_bytes.hpp"
#include "kith/serialization/detail/value_bytes.hpp"

namespace kith::detail::changes {
namespace {

Match match_if(bool is_same) { return is_same ? Match::same : Match::different; }

template <class Float>
bool both_nan(Value a, Value b) {
    return std::isnan(*static_cast<const Float*>(a.data)) && std::isnan(*static_cast<const Float*>(b.data));
}

Match compare_objects(Value a, Value b) {
    const bool can_compare = a.type->trivial() || (a.type->native() && a.type->native()->equal);
    return can_compare ? match_if(a.type->equal(a.data, b.data)) : Match::unknown;
}

// A container's own `==` would take -0.0 for 0, and no NaN for itself. Its bytes have neither fault.
Match compare_encoded(Value a, Value b) {
    const auto number_of = [](Entity entity) { return entity.bits(); };
    ByteWriter bytes;
    ValueEncoder encoder{bytes, number_of};
    const bool is_first_whole = static_cast<bool>(encoder.write(*a.type, a.data));
    const std::size_t middle = bytes.size();
    const bool is_second_whole = static_cast<bool>(encoder.write(*b.type, b.data));
    if (bytes.view().substr(0, middle) != bytes.view().substr(middle)) return Match::different;
    return is_first_whole && is_second_whole ? Match::same : compare_objects(a, b);
}

void visit_changes(const ChangedLeaf& part, FunctionRef<void(const ChangedLeaf&)> visit) {
    if (is_leaf(*part.before.type) || is_leaf(*part.other.type)) {
        if (compare(part.before, part.after) != Match::same) visit(part);
        return;
    }
    for (const Field& field : part.before.type->fields()) {
        const Field& other = part.other.type == part.before.type ? field : *part.other.type->field(field.name);
        const FieldPath path{part.path, field.name};
        visit_changes({&path, part.before.part(field), part.after.part(field), part.other.part(other)}, visit);
    }
}

}  // namespace

Match compare(Value a, Value b) {
    const Type& type = *a.type;
    if (type.trivial() && std::memcmp(a.data, b.data, type.size()) == 0) return Match::same;
    if (type.kind() == TypeKind::f32) return match_if(both_nan<float>(a, b));
    if (type.kind() == TypeKind::f64) return match_if(both_nan<double>(a, b));
    if (type.kind() <= TypeKind::flags) return match_if(type.equal(a.data, b.data));
    if (!type.reflected()) return compare_objects(a, b);
    if (is_leaf(type)) return compare_encoded(a, b);
    Match match = Match::same;
    for (const Field& field : type.fields()) {
        const Match of_field = compare(a.part(field), b.part(field));
        if (of_field == Match::different) return of_field;
        if (of_field == Match::unknown) match = of_field;
    }
    return match;
}

bool is_identical(Value a, Value b) {
    const Type& type = *a.type;
    if (type.trivial()) return std::memcmp(a.data, b.data, type.size()) == 0;
    const bool has_own_test = type.native() && type.native()->equal && !is_leaf(type);
    return compare(a, b) == Match::same && (!has_own_test || type.equal(a.data, b.data));
}

std::string text_of(const FieldPath* path) {
    std::string text;
    for (; path; path = path->outer) text.insert(0, '.' + std::string{path->name});
    return text;
}

void each_changed_leaf(Value before, Value after, Value other, FunctionRef<void(const ChangedLeaf&)> visit) {
    visit_changes({nullptr, before, after, other}, visit);
}

bool move_assign(Value to, Value from) {
    if (!from || !to.type->movable()) return false;
    to.type->destroy(to.data);
    to.type->move(to.data, from.data);
    return true;
}

std::string text_of(Value value, FunctionRef<std::string(Entity)> path_of) {
    std::string path;
    const auto view_of_path = [&](Entity entity) -> std::string_view {
        path = path_of(entity);
        return path;
    };
    files::JsonWriter out;
    files::ValueWriter{out, view_of_path}.write(*value.type, value.data);
    return out.take_text();
}

std::string excerpt_of(Value value, FunctionRef<std::string(Entity)> path_of) {
    constexpr std::size_t longest = 120;
    const std::string text = text_of(value, path_of);
    return syntax::harmless(syntax::cut_to(text, longest)) + (text.size() > longest ? "..." : "");
}

std::vector<const Type*> named_parts(const Type& type) {
    std::vector<const Type*> parts;
    ByteWriter discarded;
    write_type_bytes(discarded, type, [&](const Type& part) {
        parts.push_back(&part);
        return 0;
    });
    return parts;
}

}  // namespace kith::detail::changes
