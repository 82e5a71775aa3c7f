// A delta as lines for people.
#include <algorithm>

#include "delta/delta_data.hpp"
#include "delta/fields.hpp"
#include "save/layout_writer.hpp"

namespace kith::detail::changes {
namespace {

class DifferenceList {
public:
    explicit DifferenceList(const DeltaData& delta) : delta_{delta} {}

    // Both lists are by handle, so each entity's own lines come just before those of its ids.
    std::vector<Difference> run() {
        if (delta_.version.before != delta_.version.after)
            lines_.push_back(
                {{}, "version", std::to_string(delta_.version.before), std::to_string(delta_.version.after)});
        auto next = delta_.entities.begin();
        for (const IdChange& change : delta_.changes) {
            for (; next != delta_.entities.end() && next->handle <= change.entity; ++next) list_entity(*next);
            list_id(change);
        }
        for (; next != delta_.entities.end(); ++next) list_entity(*next);
        return std::move(lines_);
    }

private:
    void add(Entity entity, std::string subject, FunctionRef<std::string(Side)> text) {
        const Side side = delta_.exists(entity, Side::after) ? Side::after : Side::before;
        lines_.push_back({delta_.path(entity, side), std::move(subject), text(Side::before), text(Side::after)});
    }

    void list_entity(const DeltaEntity& entity) {
        const Entity handle = entity.handle;
        if (entity.before.exists != entity.after.exists) {
            add(handle, {}, [&](Side side) { return entity[side].exists ? "exists" : ""; });
        } else if (entity.before.name != entity.after.name || entity.before.parent != entity.after.parent) {
            add(handle, "path", [&](Side side) { return delta_.path(handle, side); });
        } else if (entity.before.label != entity.after.label) {
            add(handle, "id", [&](Side side) { return entity[side].label ? std::to_string(*entity[side].label) : ""; });
        }
        if (entity.before.type != entity.after.type)
            add(handle, "type", [&](Side side) { return definition_text(entity[side].type, side); });
    }

    [[nodiscard]] std::string definition_text(const Type* type, Side side) const {
        if (!type) return {};
        files::JsonWriter out;
        out.open('{');
        files::write_layout(out, *type, [&](const Type& named) { return delta_.path(delta_.owner(named), side); });
        out.close('}');
        return out.take_text();
    }

    [[nodiscard]] std::string value_text(Value value, Side side) const {
        return text_of(value, [&](Entity held) { return delta_.path(held, side); });
    }

    void list_id(const IdChange& change) {
        const std::string id = delta_.id_text(change.id, change.after.is_owned ? Side::after : Side::before);
        if (change.is_by_field()) {
            each_changed_leaf(
                change.before.value, change.after.value, change.after.value, [&](const ChangedLeaf& leaf) {
                    add(change.entity, id + text_of(leaf.path),
                        [&](Side side) { return value_text(side == Side::before ? leaf.before : leaf.after, side); });
                });
        } else if (!change.is_kept() || change.before.value || change.after.value) {
            add(change.entity, id, [&](Side side) -> std::string {
                if (change[side].value) return value_text(change[side].value, side);
                return change[side].is_owned ? "present" : "";
            });
        }
        if (change.before.is_off != change.after.is_off) {
            add(change.entity, id, [&](Side side) {
                if (!change[side].is_owned) return "";
                return change[side].is_off ? "off" : "on";
            });
        }
        if (change.before.previous != change.after.previous && change.after.is_owned)
            add(change.entity, id, [&](Side side) { return place_text(change[side].previous, side); });
    }

    [[nodiscard]] std::string place_text(Entity previous, Side side) const {
        if (!previous) return {};
        return previous == Any ? "first" : "after " + delta_.path(previous, side);
    }

    const DeltaData& delta_;
    std::vector<Difference> lines_;
};

}  // namespace
}  // namespace kith::detail::changes

std::vector<kith::Difference> kith::Delta::differences() const { return detail::changes::DifferenceList{data()}.run(); }
