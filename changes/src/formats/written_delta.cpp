#include "formats/written_delta.hpp"

#include <unordered_set>

#include "delta/fields.hpp"
#include "kith/serialization/detail/value_bytes.hpp"
#include "messages.hpp"

namespace kith::detail::changes {
namespace {

Side side_of(const IdChange& change) { return change.after.is_owned ? Side::after : Side::before; }

}  // namespace

Result<WrittenDelta> select_written(const DeltaData& delta) {
    WrittenDelta written;
    std::unordered_set<const Type*> defined;
    for (const DeltaEntity& entity : delta.entities) {
        const bool stays = entity.before.type == entity.after.type;
        for (const Side side : both_sides) {
            const Type* type = entity[side].type;
            if (!type || (stays && side == Side::after) || !is_wholly_reflected(*type)) continue;
            written.types.push_back({entity.handle, type, {side == Side::before, stays || side == Side::after}});
            defined.insert(type);
        }
    }
    for (const IdChange& change : delta.changes) {
        const DeltaEntity* id = delta.find(change.id.first);
        if (id && (*id)[side_of(change)].is_transient) continue;
        for (const Side side : both_sides) {
            const Type* type = delta.type(change.id, side);
            const Value value = change[side].value;
            if (!value && (!type || !change[side].is_owned || change.is_kept())) continue;
            if (value && defined.contains(type) && (value.type == type || same_encoding(*value.type, *type))) continue;
            return cannot_write(delta, change,
                                {ErrorCode::type_mismatch, ": its type lacks reflection, or cannot be copied"});
        }
        written.changes.push_back(&change);
    }
    return written;
}

Error cannot_write(const DeltaData& delta, const IdChange& change, const Error& fault) {
    const Side side = side_of(change);
    return files::prefixed("cannot write the change of " + files::quote(delta.path(change.entity, side)) + ": " +
                               delta.id_text(change.id, side),
                           fault);
}

}  // namespace kith::detail::changes
