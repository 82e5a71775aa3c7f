// Finds and reads the field of a relation's values that a graph algorithm asks for.
#include "graph/weight.hpp"

#include "checked_edits.hpp"

namespace kith::detail {

double Weight::of(const void* value) const {
    const void* at = at_offset(value, offset);
    if (type->kind() == TypeKind::f32) return *static_cast<const float*>(at);
    if (type->kind() == TypeKind::f64) return *static_cast<const double*>(at);
    const std::int64_t number = type->integer(at);
    return type->is_signed() ? static_cast<double>(number) : static_cast<double>(static_cast<std::uint64_t>(number));
}

Result<Weight> find_weight(const World& world, Entity relation, std::string_view field) {
    const Result<Path> path = parse_path(field);
    KITH_TRY(path);
    Weight weight{world.type({relation, Any})};
    for (const std::string& name : path->names) {
        const Field* member = weight.type ? weight.type->field(name) : nullptr;
        if (!member) {
            return refusal(ErrorCode::unknown_name, "pairs of '", world.path(relation), "' have no field '", field,
                           "'");
        }
        weight = {member->type, weight.offset + member->offset};
    }
    const Type* type = weight.type;
    if (type && (type->is_integer() || type->kind() == TypeKind::f32 || type->kind() == TypeKind::f64)) return weight;
    return refusal(ErrorCode::type_mismatch, "the field '", field, "' is not a number");
}

}  // namespace kith::detail
