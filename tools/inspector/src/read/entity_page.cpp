// All that the inspector shows of one entity.
#include "read/entity_page.hpp"

#include <algorithm>
#include <set>

#include "kith/console/detail/arguments.hpp"
#include "kith/console/detail/browse.hpp"
#include "kith/relations/detail/state.hpp"
#include "kith/relations/prefabs.hpp"
#include "kith/serialization/json.hpp"
#include "read/layouts.hpp"
#include "read/mentions.hpp"

namespace kith::inspector {
namespace {

class EntityPage {
public:
    EntityPage(const Call& call, Entity entity)
        : call_{call},
          world_{call.world},
          storage_{detail::state_of(world_).storage()},
          entity_{entity},
          room_for_values_{call.allowance.affords(value_parts_per_second)} {}

    Reply write() {
        write_mention(out_, world_, entity_);
        out_.text("label", '#' + std::to_string(world_.label(entity_)));
        write_kind(out_, world_, entity_);
        write_ancestors();
        if (const Type* type = world_.type(entity_)) {
            out_.key("type").raw(type_to_json(world_, *type));
            out_.text("type_text", detail::type_text(world_, *type));
        }
        out_.objects("components", plain_ids(entity_), [&](Entity id) { write_component(id); });
        write_inherited();
        write_overrides();
        out_.objects("targets", relations_from(entity_), [&](Entity relation) { write_targets(relation); });
        out_.objects("sources", world_.relations_to(entity_), [&](Entity relation) { write_sources(relation); });
        write_uses();
        layouts_.write(out_, world_);
        return out_.finish();
    }

private:
    static constexpr std::size_t longest_list = 100;
    static constexpr std::size_t most_ancestors = 12;
    static constexpr std::size_t most_bases = 256;

    // ---- What entities have ----

    [[nodiscard]] std::vector<Entity> plain_ids(Entity owner) const {
        const auto columns = storage_.table_of(owner.index).columns();
        std::vector<Entity> ids;
        ids.reserve(columns.size());
        for (const detail::Column& column : columns) ids.push_back(storage_.entities.handle(column.id));
        storage_.each_sparse(owner.index,
                             [&](const auto& record) { ids.push_back(storage_.entities.handle(record.id)); });
        return ids;
    }

    [[nodiscard]] std::vector<Entity> relations_from(Entity source) const {
        std::vector<Entity> relations;
        storage_.each_relation(source.index, [&](const detail::IdRecord& record) {
            if (!record.relation->targets(source.index).empty())
                relations.push_back(storage_.entities.handle(record.id));
        });
        std::ranges::sort(relations);
        return relations;
    }

    // The nearest first, as inheritance looks for a holder.
    [[nodiscard]] std::vector<Entity> bases_of(Entity instance) const {
        std::vector<Entity> found{instance};
        for (std::size_t next = 0; next < found.size(); ++next) {  // NOLINT(modernize-loop-convert): it grows
            for (const Entity base : world_.targets(found[next], IsA)) {
                if (found.size() > most_bases) break;
                if (std::ranges::count(found, base) == 0) found.push_back(base);
            }
        }
        found.erase(found.begin());
        return found;
    }

    // The start of a list, as far as the reply has room for it.
    std::vector<Entity> first_of(const Related& entities) {
        const std::size_t count = std::min({entities.size(), longest_list, room_for_entities_});
        room_for_entities_ -= count;
        return {entities.begin(), std::ranges::next(entities.begin(), static_cast<std::ptrdiff_t>(count))};
    }

    // ---- Members ----

    void write_ancestors() {
        std::vector<Entity> nearest;
        Entity above = world_.parent(entity_);
        for (; above && nearest.size() < most_ancestors; above = world_.parent(above)) nearest.push_back(above);
        std::ranges::reverse(nearest);
        out_.objects("ancestors", nearest, [&](Entity ancestor) {
            write_mention(out_, world_, ancestor);
            write_kind(out_, world_, ancestor);
        });
        if (above) out_.flag("more_ancestors", true);
    }

    void write_id(Id id) {
        write_mention(out_, world_, id.first);
        if (id.is_pair()) out_.object("target", [&] { write_mention(out_, world_, id.second); });
    }

    void write_layout(Id id) {
        if (const Type* type = world_.type(id)) out_.number("layout", layouts_.place_of(*type));
    }

    void write_value_of(Entity owner, Id id) {
        const void* value = world_.get_raw(owner, id);
        if (!value) return;
        if (!take_room(*world_.type(id), value, room_for_values_)) return out_.flag("too_large", true);
        write_value(out_.key("value"), world_, *world_.type(id), value);
    }

    void write_component(Entity id) {
        write_mention(out_, world_, id);
        write_layout(id);
        write_value_of(entity_, id);
        if (world_.owns(id, CanToggle)) out_.flag("can_toggle", true);
        if (!world_.enabled(entity_, id)) out_.flag("enabled", false);
    }

    void write_inherited() {
        std::set<std::pair<Entity, Entity>> written;
        const auto write_if_inherited = [&](Entity base, Id id) {
            if (world_.owns(entity_, id) || !world_.has(entity_, id) || !written.emplace(id.first, id.second).second)
                return;
            out_.element([&] {
                write_id(id);
                out_.object("source", [&] { write_mention(out_, world_, base); });
                write_layout(id);
                write_value_of(entity_, id);
            });
        };
        out_.array("inherited", [&] {
            for (const Entity base : bases_of(entity_)) {
                for (const Entity id : plain_ids(base)) write_if_inherited(base, id);
                for (const Entity relation : relations_from(base)) {
                    if (!world_.has(entity_, {relation, Any})) continue;
                    for (const Entity target : first_of(world_.targets(base, relation))) {
                        write_if_inherited(base, {relation, target});
                    }
                }
            }
        });
    }

    // Comparing cannot be stopped. It costs the size of the prefabs of each instance that the entity is in.
    [[nodiscard]] bool can_afford_overrides() const {
        constexpr double parts_per_second = 40'000;
        constexpr std::size_t most_levels = 10'000;
        std::size_t room = call_.allowance.affords(parts_per_second);
        for (const Entity relation : relations_from(entity_)) {
            if (world_.targets(entity_, relation).size() > room) return false;  // each might be an override
        }
        std::size_t levels = 0;
        for (Entity above = entity_; above; above = world_.parent(above)) {
            if (++levels > most_levels) return false;
            if (!world_.target(above, IsA)) continue;
            for (const Entity base : bases_of(above)) {
                const std::size_t parts = subtree_size(world_, base, room);
                if (parts > room) return false;
                room -= parts;
            }
        }
        return true;
    }

    void write_overrides() {
        if (!can_afford_overrides()) return;
        constexpr std::string_view kinds[] = {"value", "added", "removed", "toggled", "deleted_part"};
        constexpr std::size_t most_overrides = 1000;
        std::vector<InstanceOverride> own = overrides_of(world_, entity_);
        std::erase_if(own, [&](const InstanceOverride& found) { return found.entity != entity_; });
        own.resize(std::min(own.size(), most_overrides));
        out_.objects("overrides", own, [&](const InstanceOverride& found) {
            out_.text("kind", kinds[static_cast<std::size_t>(found.kind)]);
            if (found.id) write_id(found.id);
            if (found.kind == InstanceOverride::Kind::value) out_.text("field", found.field);
            out_.object("original", [&] { write_mention(out_, world_, found.original); });
        });
    }

    // ---- Lists, each with a query that gives the whole of it ----

    // A term for the owners of exactly this id: no subtypes, nothing inherited, and no paths of several steps.
    [[nodiscard]] std::string exact_term(Entity id, const std::string& source, const std::string& target = {}) const {
        const auto self_if = [](bool needed) { return needed ? "|self" : ""; };
        std::string term = world_.owns(id, CanToggle) && target.empty() ? "toggle|" : "";
        term += spelt_path(world_, id) + self_if(!world_.sources(id, IsA).empty());
        term += '(' + source + self_if(world_.has(id, {OnInstantiate, Inherit}));
        if (!target.empty()) term += ", " + target + self_if(world_.has(id, Transitive) || world_.has(id, Reflexive));
        return term + ')';
    }

    void write_group(Entity relation, std::size_t count, const std::string& query) {
        out_.object("relation", [&] { write_mention(out_, world_, relation); });
        out_.number("count", count);
        out_.text("query", query);
    }

    void write_targets(Entity relation) {
        const Related targets = world_.targets(entity_, relation);
        write_group(relation, targets.size(), exact_term(relation, spelt_path(world_, entity_), "$target"));
        write_layout({relation, *targets.begin()});
        if (relation == ChildOf) out_.flag("hierarchy", true);
        out_.objects("entities", first_of(targets), [&](Entity target) {
            write_mention(out_, world_, target);
            write_value_of(entity_, {relation, target});
        });
    }

    void write_sources(Entity relation) {
        const Related sources = world_.sources(entity_, relation);
        write_group(relation, sources.size(), exact_term(relation, "$source", spelt_path(world_, entity_)));
        write_layout({relation, entity_});
        std::vector<Entity> listed = first_of(sources);
        if (!listed.empty() && sources.size() <= room_for_sorting_) {
            room_for_sorting_ -= sources.size();
            const std::size_t count = listed.size();
            listed = detail::listed_sources(world_, entity_, relation);
            listed.resize(std::min(count, listed.size()));
        }
        std::erase_if(listed, is_builtin);
        out_.objects("entities", listed, [&](Entity source) {
            write_mention(out_, world_, source);
            write_value_of(source, {relation, entity_});
        });
    }

    // A query that runs out of budget leaves the list short, and the count still tells.
    void write_users(std::string_view name, std::size_t count, const std::string& text) {
        std::vector<Entity> users;
        if (auto query = Query<>::make(world_, text)) {
            query->limit(longest_list);
            const auto add = [&](Row row) { users.push_back(row.var("source")); };
            static_cast<void>(query->try_each(call_.allowance.rest(), add));
        }
        const std::size_t rows = users.size();
        detail::sort_by_name(world_, users);
        users.erase(std::unique(users.begin(), users.end()), users.end());
        out_.object(name, [&] {
            out_.number("count", count);
            out_.number("more", count - std::min(rows, count));
            out_.text("query", text);
            out_.objects("entities", users, [&](Entity user) { write_mention(out_, world_, user); });
        });
    }

    void write_uses() {
        const Uses uses = uses_of(world_, entity_);
        if (uses.holders != 0) write_users("holders", uses.holders, exact_term(entity_, "$source"));
        if (uses.pairs != 0) write_users("pairs", uses.pairs, exact_term(entity_, "$source", "$target"));
    }

    const Call& call_;
    const World& world_;
    const detail::Storage& storage_;
    Entity entity_;
    ReplyWriter out_;
    Layouts layouts_;
    // What is left for the whole reply.
    std::size_t room_for_values_;
    std::size_t room_for_entities_ = 2000;
    std::size_t room_for_sorting_ = 20'000;
};

}  // namespace

Reply describe_entity(const Call& call) {
    const auto found = detail::find_entity(call.world, call.question.path());
    return found ? EntityPage{call, *found}.write() : refusal(Status::not_found, found.error());
}

}  // namespace kith::inspector
