#include "index/lookups.hpp"

#include <algorithm>
#include <cmath>

namespace kith::detail::engine {
namespace {

class LookupFinder {
public:
    LookupFinder(const Plan& plan, const Step& step) : plan_{plan}, step_{step}, holders_{step.out} {}

    Lookups run() && {
        if (search(plan_.steps) && !plan_.stages.empty()) read_sort(plan_.stages[0]);
        return std::move(found_);
    }

    // The step is in the join's body, and all that the join probes with is known.
    Lookups run_for_join(const Step& join) && {
        for (const Step& inner : join.bodies[0]) {
            const auto* table = inner.goal->get_if<TableGoal>();
            if (table && table->source == step_.out && hides_as_an_index_does(table->filter))
                found_.sees_hidden = false;
        }
        const auto& keys = join.goal->as<JoinGoal>();
        for (std::size_t i = 0; i < keys.built.size(); ++i)
            read_comparison(keys.built[i], Compare::equal, keys.probed[i]);
        return std::move(found_);
    }

private:
    // Looks for the step, and on the way back reads the steps that its rows go on to. True while dropping a row early
    // is the same as dropping it at the end of this pipeline.
    bool search(const Pipeline& pipeline) {
        for (auto step = pipeline.begin(); step != pipeline.end(); ++step) {
            const auto is_inside = [&](const Pipeline& body) { return search(body); };
            if (&*step != &step_ && !(std::ranges::any_of(step->bodies, is_inside) && passes_on_each_entity(*step)))
                continue;
            // A body is given only the slots that it reads itself, unless it offers candidates.
            knows_fixed_only_ = knows_fixed_only_ || step->op == Op::distinct;
            for (const Step& later : std::span{step, pipeline.end()}) {
                unknown_.push_back(later.out);
                unknown_.insert(unknown_.end(), later.exports.begin(), later.exports.end());
            }
            for (const Step& later : std::span{step, pipeline.end()}) read(later);
            return true;
        }
        return false;
    }

    // Whether a step with bodies gives every entity that ours lists in one of them, whichever others it lists.
    [[nodiscard]] bool passes_on_each_entity(const Step& outer) const {
        if (outer.op == Op::candidates) return outer.out == step_.out;
        const auto is_ours = [&](DistinctGoal::Key key) { return key.slot == step_.out && key.shown_if == step_.out; };
        return outer.op == Op::distinct && std::ranges::any_of(outer.goal->as<DistinctGoal>().keys, is_ours);
    }

    void read(const Step& step) {
        const Goal& goal = *step.goal;
        if (const auto* table = goal.get_if<TableGoal>()) {
            read_filter(*table);
        } else if (const auto* comparison = goal.get_if<CompareGoal>()) {
            if (comparison->tests_for_null()) return;
            read_comparison(comparison->left, comparison->compare, comparison->right);
            read_comparison(comparison->right, mirrored(comparison->compare), comparison->left);
        } else if (const auto* member = goal.get_if<MemberGoal>()) {
            if (is_listed(member->field) && is_known(member->entity))
                add_limit(member->field, {Compare::equal, {.kind = KnownValue::Kind::entity, .slot = member->entity}});
        } else if (const auto* up = goal.get_if<UpGoal>(); up && finds_what_an_index_holds(*up) && !step.optional) {
            holders_.push_back(up->holder);
            inherited_ids_.push_back(plan_.slots[up->first].value);
        }
    }

    [[nodiscard]] bool finds_what_an_index_holds(const UpGoal& up) const {
        const SlotInfo& id = plan_.slots[up.first];
        return up.source == step_.out && up.via == IsA.index && up.self && id.kind == SlotInfo::Kind::constant &&
               (plan_.state.traits(id.value) & bit(Inherit)) != 0 && !up.match.subtypes && !up.match.transitive &&
               !up.match.even_if_off && up.match.reflexive == Reflexivity::never;
    }

    // Whether the field is the listed entity's own, or the one that it inherits.
    [[nodiscard]] bool is_listed(const FieldRef& field) const {
        const auto holder = static_cast<std::size_t>(std::ranges::find(holders_, field.source) - holders_.begin());
        return holder < holders_.size() && (holder == 0 || inherited_ids_[holder - 1] == field.component) &&
               field.reading != FieldRef::Reading::length;
    }
    [[nodiscard]] bool is_listed(const Bound& value) const {
        const auto* field = value.get_if<FieldRef>();
        return field && is_listed(*field);
    }
    [[nodiscard]] bool is_known(Slot slot) const {
        return plan_.slots[slot].fixed() || (!knows_fixed_only_ && std::ranges::count(unknown_, slot) == 0);
    }
    [[nodiscard]] bool is_known(const Bound& value) const {
        return std::ranges::all_of(slots_of(value), [&](Slot slot) { return is_known(slot); });
    }
    KnownValue known(const Bound& value) {
        if (const auto* literal = value.get_if<Literal>()) return {.literal = literal->value};
        found_.expressions.push_back(&value);
        return {.kind = KnownValue::Kind::expression, .expression = found_.expressions.size() - 1};
    }

    void read_filter(const TableGoal& table) {
        if (table.source == step_.out && hides_as_an_index_does(table.filter)) found_.sees_hidden = false;
        for (const RowTest& test : table.filter.rows) {
            const FieldRef field{test.id, test.place, table.source};
            if (test.kind != RowTest::Kind::range || test.outside || !is_listed(field)) continue;
            const auto limit = [&](Compare compare, double end) {
                if (std::isfinite(end)) add_limit(field, {compare, {.literal = Scalar::of_real(end)}});
            };
            limit(test.low == test.high ? Compare::equal : Compare::greater_equal, test.low);
            if (test.low != test.high) limit(Compare::less_equal, test.high);
        }
    }

    void read_comparison(const Bound& sought, Compare compare, const Bound& other) {
        if (compare == Compare::not_equal || compare == Compare::contains || !is_known(other)) return;
        if (sought.type.kind != ValueClass::entity || compare == Compare::equal)
            read_limit(sought, compare, known(other));
    }

    void read_sort(const BoundStage& stage) {
        if (stage.stage->kind != Stage::Kind::sort || stage.keys[0].value.type.kind == ValueClass::entity) return;
        knows_fixed_only_ = true;
        const bool descends = stage.keys[0].order == SortOrder::descending;
        read_limit(stage.keys[0].value, descends ? Compare::greater_equal : Compare::less_equal,
                   {.kind = KnownValue::Kind::sort_bar});
    }

    void read_limit(const Bound& sought, Compare compare, const KnownValue& value) {
        if (is_listed(sought)) return add_limit(*sought.get_if<FieldRef>(), {compare, value});
        const auto [first, second] = points_of(sought);
        if (first.empty() || compare == Compare::greater || compare == Compare::greater_equal) return;
        add_radius(first, second, value);
        add_radius(second, first, value);
    }

    void add_limit(const FieldRef& field, const FieldLookup::Limit& limit) {
        const auto is_same = [&](const FieldLookup& other) {
            return other.target == field.target && other.component == field.component &&
                   other.place.offset == field.place.offset && other.place.type == field.place.type;
        };
        auto lookup = std::ranges::find_if(found_.fields, is_same);
        if (lookup == found_.fields.end())
            lookup = found_.fields.insert(lookup, {field.component, field.place, field.target, {}});
        lookup->limits.push_back(limit);
    }

    void add_radius(std::span<const Bound> sought, std::span<const Bound> center, const KnownValue& radius) {
        const auto is_coordinate = [&](const Bound& value) {
            return is_listed(value) && value.get_if<FieldRef>()->target == 0;
        };
        if (!std::ranges::all_of(sought, is_coordinate)) return;
        if (!std::ranges::all_of(center, [&](const Bound& value) { return is_known(value); })) return;
        RadiusLookup& lookup = found_.radii.emplace_back(RadiusLookup{sought, {}, radius});
        for (const Bound& value : center) lookup.center.push_back(known(value));
    }

    const Plan& plan_;
    const Step& step_;
    Lookups found_;
    std::vector<Slot> holders_;         // the listed entity, then each that it inherits an id from
    std::vector<Index> inherited_ids_;  // for each of those
    std::vector<Slot> unknown_;         // bound by our step or a later one
    bool knows_fixed_only_ = false;
};

}  // namespace

bool can_be_shortlisted(const Step& step) {
    if (step.once) return false;
    if (step.op == Op::scan) return step.filter().positive();
    return step.op == Op::holders || step.op == Op::sources || step.op == Op::all_sources;
}

Lookups lookups_for(const Plan& plan, const Step& step) {
    if (const Step* listing = listing_of_join(step)) return LookupFinder{plan, *listing}.run_for_join(step);
    return can_be_shortlisted(step) ? LookupFinder{plan, step}.run() : Lookups{};
}

const Step* listing_of_join(const Step& join) {
    if (join.op != Op::hash_join) return nullptr;
    for (const Step& inner : join.bodies[0]) {
        const auto is_its_field = [&](const Bound& key) {
            const auto* field = key.get_if<FieldRef>();
            return field && field->source == inner.out;
        };
        if (can_be_shortlisted(inner) && std::ranges::any_of(join.goal->as<JoinGoal>().built, is_its_field))
            return &inner;
    }
    return nullptr;
}

bool hides_as_an_index_does(const TableFilter& filter) {
    const auto rules_out = [&](Entity tag) { return std::ranges::count(filter.none, KeyPart{tag.index}) != 0; };
    return rules_out(Prefab) && rules_out(Disabled);
}

std::array<std::span<const Bound>, 2> points_of(const Bound& expression) {
    const auto* function = expression.get_if<QueryFunction>();
    if (!function || *function != QueryFunction::distance) return {};
    const std::span<const Bound> both = expression.arguments;
    return {both.first(both.size() / 2), both.last(both.size() / 2)};
}

}  // namespace kith::detail::engine
