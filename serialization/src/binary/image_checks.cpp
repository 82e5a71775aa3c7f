#include "binary/image_checks.hpp"

#include <algorithm>

#include "kith/relations/detail/rulebook.hpp"

namespace kith::detail::files {
namespace {

// Most hierarchies are made parents first, and then no pair leads to a higher index. Otherwise it is a depth-first
// search, in which a cycle is a way back to an entity that is on the path.
bool has_cycle(const Relation& pairs, std::span<const Index> sources) {
    std::vector<Index> all;
    if (sources.size() != pairs.source_count()) pairs.all_sources(all);
    const auto only_descends = [&](Index source) {
        return std::ranges::all_of(pairs.targets(source), [=](const Link& link) { return link.entity < source; });
    };
    if (std::ranges::all_of(all.empty() ? sources : all, only_descends)) return false;

    constexpr std::uint8_t on_path = 1;
    constexpr std::uint8_t finished = 2;
    IndexMap<std::uint8_t> stages;
    std::vector<std::pair<Index, std::span<const Link>>> path;
    const auto enter = [&](Index entity) {
        if (const std::uint8_t stage = stages.get(entity)) return stage == finished;
        stages.ensure(entity) = on_path;
        path.emplace_back(entity, pairs.targets(entity));
        return true;
    };
    for (const Index start : sources) {
        for (enter(start); !path.empty();) {
            auto& [entity, links] = path.back();
            if (links.empty()) {
                stages.at(entity) = finished;
                path.pop_back();
            } else if (!enter(std::exchange(links, links.subspan(1))[0].entity)) {
                return true;
            }
        }
    }
    return false;
}

// The rulebook's view, and the questions put to it.
class ImagedWorld {
public:
    ImagedWorld(const Image& image, const State& state, bool keep_traits)
        : image_{image}, state_{state}, keep_traits_{keep_traits} {
        std::vector<Index> ids;
        state.storage().all_ids(ids);
        for (const Index id : ids) ids_.ensure(id) = {state.traits(id), state.storage().type(id), true};
        for (const Image::Declaration& declared : image.declarations)
            ids_.ensure(declared.entity) = {declared.traits, declared.type ? declared.type : type(declared.entity),
                                            true};
        for (const Image::Rows& rows : image.tables) {
            if (std::ranges::count(rows.parts, Destroyed.index, &Image::Part::first) == 0) continue;
            for (const Index entity : rows.entities) lingering_.insert(entity);
        }
    }

    [[nodiscard]] const State& before() const { return state_; }
    [[nodiscard]] KITH_INLINE bool is_new(Index entity) const {
        return entity >= state_.storage().entities.span() || !state_.storage().entities.occupied(entity);
    }
    [[nodiscard]] KITH_INLINE Traits traits(Index index) const { return ids_.get(index).traits; }
    [[nodiscard]] const Type* type(Index index) const { return ids_.get(index).type; }
    [[nodiscard]] KITH_INLINE bool lingers(Index entity) const {
        return lingering_.size() != 0 && lingering_.contains(entity);
    }
    // The rules ask these of the relation whose pairs are being checked.
    [[nodiscard]] bool has(Attachment at) const { return pairs_->find(at.entity, at.second) != Relation::absent; }
    [[nodiscard]] std::size_t target_count(Index entity, Index /*relation*/) const {
        return pairs_->targets(entity).size();
    }
    [[nodiscard]] static bool closes_cycle(Attachment /*at*/) { return false; }  // `has_cycle` looks once for all

    bool is_sound() {
        const auto all_are = [&](const auto& items) {
            return std::ranges::all_of(items, [&](const auto& item) { return accepts(item); });
        };
        return all_are(image_.declarations) && all_are(image_.tables) && all_are(image_.sparse_sets) &&
               all_are(image_.relations) && with_cleanup_.size() == lingering_.size();
    }

private:
    struct IdFacts {
        explicit operator bool() const { return known; }

        Traits traits;
        const Type* type;
        bool known;
    };

    [[nodiscard]] bool accepts(const Image::Declaration& declared) const {
        const Traits changed = declared.traits ^ (is_new(declared.entity) ? 0 : state_.traits(declared.entity));
        return !rulebook::refuse_traits(*this, declared.entity, declared.traits, changed);
    }

    [[nodiscard]] KITH_NOINLINE bool resident_may_gain(Attachment at) const {
        const bool is_kept_from_type =
            keep_traits_ && is_trait(at.first) && state_.registration(state_.handle(at.entity));
        return !is_builtin({at.entity}) && at.first != ChildOf.index && at.first != Destroyed.index &&
               !is_kept_from_type;
    }

    [[nodiscard]] KITH_INLINE bool accepts(const rulebook::Case& at) const {
        if (KITH_UNLIKELY(!is_new(at.entity))) {
            if (state_.owns(at)) return true;
            if (!resident_may_gain(at)) return false;
        }
        return !rulebook::refuse_outcome(*this, at);
    }

    // Of an id that no rule bears on, one new entity tells as much as all of them.
    bool accepts(const Image::Rows& rows) {
        std::vector<Index> sample;
        bool has_new = false;
        for (const Index entity : rows.entities) {
            if (!is_new(entity) || lingers(entity) || !std::exchange(has_new, true)) sample.push_back(entity);
        }
        for (const Image::Part& part : rows.parts) {
            if (part.second != 0) continue;
            const Traits of_id = traits(part.first);
            const bool is_ruled = is_builtin({part.first}) || (of_id & rulebook::traits_of_ruled_tags) != 0;
            for (const Index entity :
                 is_ruled ? std::span<const Index>{rows.entities.data(), rows.entities.size()} : sample) {
                if (!accepts(rulebook::Case{{entity, part.first}, of_id})) return false;
                if (!lingers(entity)) continue;
                if (image_.names.has(entity) || type(entity)) return false;
                if (part.first != Destroyed.index) with_cleanup_.insert(entity);
            }
        }
        return true;
    }

    // Of a relation without traits, the rules look at each end of a pair alone, so one pair tells all about an end.
    KITH_FLATTEN bool accepts(const Image::Pairs& pairs) {
        if (pairs.sources.empty()) return true;
        pairs_ = pairs.links.get();
        const Traits of_relation = traits(pairs.relation);
        const bool by_ends = of_relation == 0 && !is_builtin({pairs.relation});
        const auto accepts_pair = [&](Index source, Index target) {
            return accepts(rulebook::Case{{source, pairs.relation, target}, of_relation});
        };
        for (const Index source : pairs.sources) {
            const std::span<const Link> links = pairs_->targets(source);
            for (const Link& link : by_ends&& is_new(source) ? links.first(1) : links) {
                if (!accepts_pair(source, link.entity)) return false;
            }
        }
        std::vector<Index> targets;
        if (by_ends) pairs_->all_targets(targets);
        for (const Index target : targets) {
            if (!accepts_pair(pairs_->sources(target).front(), target)) return false;
        }
        return pairs.relation != Destroyed.index &&
               ((of_relation & no_cycles) == 0 || !has_cycle(*pairs_, {pairs.sources.data(), pairs.sources.size()}));
    }

    const Image& image_;
    const State& state_;
    bool keep_traits_;
    IndexMap<IdFacts> ids_;
    IndexSet lingering_;
    IndexSet with_cleanup_;  // those of them that have something to linger for
    const Relation* pairs_ = nullptr;
};

}  // namespace

bool keeps_the_rules(const Image& image, const State& state, bool keep_traits) {
    return ImagedWorld{image, state, keep_traits}.is_sound();
}

}  // namespace kith::detail::files
