// Turns a message into a plan of raw edits. The publisher's world has already applied `With` and `IsA`, and sends what
// came of them, so a plan is right: it adds nothing, and the rulebook checks its outcome as it would a file's.
#include <algorithm>

#include "apply/edit_plan.hpp"
#include "kith/relations/detail/rulebook.hpp"
#include "replication/mirror.hpp"

namespace kith::detail::replication {
namespace {

class WorldEditor {
public:
    WorldEditor(const Mirror& mirror, Update& update) : mirror_{mirror}, state_{mirror.state}, update_{update} {}

    Result<> run() {
        std::vector<Twin*> newcomers;
        for (Twin& twin : update_.entered) {
            if (!twin.local) {
                twin.local = plan_.stand_in(plan_.make());
                newcomers.push_back(&twin);
            } else if (mirror_.channels.has_names && !twin.is_common) {
                plan_.rename(twin.local.index, {});
            }
        }
        for (const auto& [entity, name] : update_.names) {
            if (is_editable(local(entity))) plan_.rename(local(entity).index, name);
        }
        for (const Update::Loss& loss : update_.losses) {
            if (is_editable(loss.entity) && state_.world().owns(loss.entity, loss.id))
                plan_.take({loss.entity.index, loss.id.first.index, loss.id.second.index});
        }
        if (!update_.names.empty()) displace_own_parts();
        std::erase_if(update_.doomed, [&](Entity entity) { return let_go(entity); });
        for (const Update::Put& put : update_.puts) displace_own_pair(put.key);
        for (const Update::Put& put : update_.puts) KITH_TRY(plan(put));
        for (const auto [key, is_on] : update_.switches) {
            const std::optional<Attachment> at = attachment_of(key);
            if (at && plan_.has(*at)) plan_.toggle(*at, is_on);
        }
        if (std::vector<Error> errors = plan_.check(); !errors.empty()) return errors[0];

        plan_.commit();
        for (Twin* twin : newcomers) twin->local = plan_.handle(twin->local.index);
        return {};
    }

private:
    [[nodiscard]] Entity local(Index remote) const { return update_.find_after(mirror_, remote)->local; }

    // What the world's owner has destroyed stays so.
    [[nodiscard]] bool is_editable(Entity entity) {
        if (plan_.is_new(entity.index)) return entity == plan_.stand_in(entity.index);
        return state_.alive(entity) && !state_.lingers(entity.index);
    }

    [[nodiscard]] std::optional<Attachment> attachment_of(Key key) {
        const Entity entity = local(key.entity);
        const Entity target = key.is_pair() ? local(key.target) : Entity{};
        if (!is_editable(entity) || (key.is_pair() && !is_editable(target))) return {};
        return Attachment{entity.index, mirror_.channels.all[key.channel].id.index, target.index};
    }

    // A target that the owner has chosen for an `Exclusive` relation gives way to the publisher's, as a value does. One
    // that the publisher sent stays, so that the plan is refused: the two worlds then disagree about the trait.
    void displace_own_pair(Key key) {
        const std::optional<Attachment> at = key.is_pair() ? attachment_of(key) : std::nullopt;
        if (!at || plan_.is_new(at->entity)) return;
        const Traits traits = state_.traits(at->first);
        const Attachment own{at->entity, at->first, rulebook::ExclusiveRule::displaced(state_, {*at, traits})};
        if (!own.is_pair() || was_sent(key, own.second)) return;
        plan_.take(own);
        if (rulebook::SymmetricRule::is_mirrored({own, traits})) plan_.take(own.reversed());
    }

    // Whether an earlier message gave the key's entity a pair of its relation to that entity of this world.
    [[nodiscard]] bool was_sent(Key key, Index target) const {
        const Twin* twin = update_.find_staying(mirror_, key.entity);
        const auto remote = mirror_.remotes.find(state_.handle(target));
        if (!twin || remote == mirror_.remotes.end()) return false;
        key.target = remote->second.index;
        return twin->images.contains(key.id());
    }

    // If the owner adds a part to a common prefab before the publisher does, the replicated instances get copies of it
    // here. Each gives way to the publisher's copy, whose name would else be taken for good.
    void displace_own_parts() {
        const World& world = state_.world();
        for (const Update::Put& put : update_.puts) {
            if (!put.key.is_pair() || mirror_.channels.all[put.key.channel].id != ChildOf) continue;
            const auto named = std::ranges::lower_bound(update_.names, put.key.entity, {}, &Update::Naming::entity);
            if (named == update_.names.end() || named->entity != put.key.entity) continue;
            const Entity parent = local(put.key.target);
            if (!state_.alive(parent)) continue;
            const Entity rival = world.child(parent, named->name);
            if (rival && !is_replicated(rival.index) && is_copy_of_part(rival)) update_.doomed.push_back(rival);
        }
    }

    // Whether an instance above it has a base with a part at the same path.
    [[nodiscard]] bool is_copy_of_part(Entity entity) const {
        const World& world = state_.world();
        std::vector<std::string_view> names{world.name(entity)};  // the deepest first
        for (Entity above = world.parent(entity); above; above = world.parent(above)) {
            for (Entity part : world.targets(above, IsA)) {
                for (auto name = names.rbegin(); part && name != names.rend(); ++name) part = world.child(part, *name);
                if (part) return true;
            }
            if (world.name(above).empty()) break;
            names.push_back(world.name(above));
        }
        return false;
    }

    // An entity that leaves the view has not been deleted, so no policy may reach a replicated entity through it.
    // Returns false for one on which the owner's policies bear. That is only cut loose, to be destroyed afterwards.
    bool let_go(Entity entity) {
        if (!is_editable(entity)) return true;
        if (!bears_on_the_owner(entity.index)) {
            plan_.destroy(entity.index);
            return true;
        }
        plan_.rename(entity.index, {});
        for (const Channel& channel : mirror_.channels.all) {
            if (!state_.alive(channel.id)) continue;
            const Index relation = channel.id.index;
            for (const Index source : state_.sources(entity.index, relation)) {
                if (is_replicated(source)) plan_.take({source, relation, entity.index});
            }
            for (const Link& link : state_.targets(entity.index, relation)) {
                if (is_replicated(link.entity)) plan_.take({entity.index, relation, link.entity});
            }
        }
        return false;
    }

    [[nodiscard]] bool is_replicated(Index entity) const { return mirror_.remotes.contains(state_.handle(entity)); }

    [[nodiscard]] bool bears_on_the_owner(Index entity) const {
        const Storage& storage = state_.storage();
        bool bears = storage.id(entity) != nullptr;
        storage.each_relation(entity, [&](const IdRecord& record) {
            for (const Index source : record.relation->sources(entity)) bears = bears || !is_replicated(source);
        });
        if (state_.has_cleanup())
            storage.each_id(entity,
                            [&](Index id, Index /*target*/) { bears |= (state_.traits(id) & bit(Cleanup)) != 0; });
        return bears;
    }

    Result<> plan(const Update::Put& put) {
        const std::optional<Attachment> at = attachment_of(put.key);
        if (!at) return {};
        if (put.is_new && !at->is_pair()) plan_.toggle(*at, true);
        const Channel& channel = mirror_.channels.all[put.key.channel];
        const ValueParts* parts = channel.parts_for(put.key.target);
        if (!parts) {
            plan_.put(*at);
            return {};
        }
        // It starts as a copy, so that members without reflection stay as the world's owner left them.
        changes::Value value = plan_.had(*at) ? plan_.values.copy({channel.type, state_.value(*at)}) : changes::Value{};
        if (!value) value = plan_.values.make(*channel.type);
        const auto entity_of = [&](std::uint64_t bits) -> std::optional<Entity> {
            const Twin* twin = update_.find_after(mirror_, entity_of_bits(bits).index);
            if (!twin || twin->remote.bits() != bits) return std::nullopt;
            return is_editable(twin->local) ? twin->local : Entity{};
        };
        if (const Result<> assigned = parts->assign(put.image, value.data, entity_of, memory_left_); !assigned) {
            return Error{assigned.error().code,
                         "in a value of " + state_.quoted(channel.id.index) + assigned.error().message};
        }
        plan_.put(*at, value);
        return {};
    }

    const Mirror& mirror_;
    State& state_;
    Update& update_;
    changes::EditPlan plan_{state_};
    std::size_t memory_left_ = mirror_.limits.state_bytes;
};

}  // namespace

Result<> edit_world(const Mirror& mirror, Update& update) { return WorldEditor{mirror, update}.run(); }

}  // namespace kith::detail::replication
