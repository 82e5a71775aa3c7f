// Lists the ids that a load gives to each entity, and the traits that follow from them.
#include <algorithm>
#include <tuple>

#include "load/load_plan.hpp"

namespace kith::detail::files {
namespace {

bool same_id(const PlannedAddition& a, const PlannedAddition& b) {
    return a.source == b.source && a.first == b.first && a.second == b.second;
}

// Of a repeated id, those with a value come first.
bool id_before(const PlannedAddition& a, const PlannedAddition& b) {
    return std::tie(a.first, a.second, a.saved_value, a.offset) < std::tie(b.first, b.second, b.saved_value, b.offset);
}

// With `keep_traits`, the file cannot give a C++ type a trait that the program has not.
bool is_trait_to_drop(const LoadPlan& plan, const PlannedAddition& addition) {
    return plan.options.keep_traits && is_trait(addition.first) && !plan.entities.is_new(addition.source) &&
           plan.state.registration(plan.state.handle(addition.source)) &&
           !plan.had(addition.source, addition.first, addition.second);
}

Result<> list_record(LoadPlan& plan, std::uint32_t record) {
    const Index source = plan.entities.of_record(record);
    const StagedRecord& entity = plan.file.records[record];
    const Index parent = entity.name.empty() ? plan.entities.of(entity.parent) : plan.entities.parent(source);
    std::vector<PlannedAddition>& additions = plan.additions;
    const auto start = static_cast<std::ptrdiff_t>(additions.size());
    if (parent != 0) additions.push_back({source, ChildOf.index, parent, record, entity.offset});
    for (const StagedId& id : plan.file.ids_of(record)) {
        const PlannedAddition addition{
            source, plan.entities.of(id.first), plan.entities.of(id.second), record, id.offset, id.value};
        if (addition.first == ChildOf.index && addition.second != 0 && addition.second != parent) {
            return plan.error(addition, ErrorCode::constraint, R"(ChildOf is Exclusive: give one parent, as "parent")");
        }
        if (is_trait_to_drop(plan, addition)) {
            plan.file.dropped.add("trait " + plan.entities.name(addition.first) + " of " + plan.entities.name(source));
        } else {
            additions.push_back(addition);
        }
    }
    std::sort(additions.begin() + start, additions.end(), id_before);
    for (auto at = additions.begin() + start; at != additions.end() && at + 1 != additions.end(); ++at) {
        if (!same_id(at[0], at[1]) || at[1].saved_value == none) continue;
        return plan.error(at[1], ErrorCode::name_clash, "two values of " + plan.entities.quoted(at->first));
    }
    additions.erase(std::unique(additions.begin() + start, additions.end(), same_id), additions.end());
    return {};
}

void index_additions(LoadPlan& plan) {
    plan.first_addition.assign(plan.entities.new_entities().size(), none);
    plan.first_addition_of_existing = {};
    for (std::uint32_t i = 0; i < plan.additions.size(); ++i) {
        const Index source = plan.additions[i].source;
        if (i > 0 && plan.additions[i - 1].source == source) continue;
        if (plan.entities.is_new(source)) {
            plan.first_addition[source - plan.entities.first_new()] = i;
        } else {
            plan.first_addition_of_existing.insert(source, i);
        }
    }
}

void plan_traits_of(LoadPlan& plan, Index entity) {
    if (plan.new_traits.find(entity)) return;
    Traits traits = 0;
    for (const PlannedAddition& own : plan.additions_to(entity)) traits |= trait_of(own.first, own.second);
    if (!plan.entities.is_new(entity)) {
        plan.state.storage().each_id(entity, [&](Index first, Index second) {
            if (plan.entities.earlier && plan.entities.earlier->gave({entity, first, second})) return;
            if (second == 0 || !plan.is_replaced(entity, first, second)) traits |= trait_of(first, second);
        });
    }
    plan.new_traits.insert(entity, traits);
}

// In a reload, a record may also lose traits.
void plan_traits(LoadPlan& plan) {
    for (const PlannedAddition& addition : plan.additions) {
        if (is_trait(addition.first)) plan_traits_of(plan, addition.source);
    }
    for (std::uint32_t record = 0; plan.entities.earlier && record < plan.file.records.size(); ++record) {
        if (plan.traits(plan.entities.of_record(record)) != 0) plan_traits_of(plan, plan.entities.of_record(record));
    }
}

void complete_symmetric_pairs(LoadPlan& plan) {
    std::vector<PlannedAddition> mirrors;
    for (const PlannedAddition& addition : plan.additions) {
        if (!rulebook::SymmetricRule::is_mirrored({addition.attachment(), plan.traits(addition.first)})) continue;
        if (plan.find(addition.second, addition.first, addition.source)) continue;
        PlannedAddition& mirror = mirrors.emplace_back(addition);
        std::swap(mirror.source, mirror.second);
    }
    if (mirrors.empty()) return;
    plan.additions.insert(plan.additions.end(), mirrors.begin(), mirrors.end());
    const auto place = [&](const PlannedAddition& addition) {
        return std::tuple{plan.entities.record_of(addition.source), addition.source, addition.first, addition.second};
    };
    std::ranges::sort(plan.additions, {}, place);
    index_additions(plan);
}

}  // namespace

Traits LoadPlan::traits(Index index) const {
    if (const Traits* traits = new_traits.find(index)) return *traits;
    return entities.is_new(index) ? 0 : state.traits(index);
}

std::span<const PlannedAddition> LoadPlan::additions_to(Index source) const {
    const std::uint32_t* first = entities.is_new(source) ? &first_addition[source - entities.first_new()]
                                                         : first_addition_of_existing.find(source);
    if (!first || *first == none) return {};
    // The end is found in doubling steps, as most entities have a few ids and some have very many.
    const std::span<const PlannedAddition> rest = std::span{additions}.subspan(*first);
    std::size_t bound = 4;
    while (bound < rest.size() && rest[bound].source == source) bound *= 2;
    const auto head = rest.first(std::min(bound, rest.size()));
    return {head.begin(), std::ranges::partition_point(
                              head, [=](const PlannedAddition& addition) { return addition.source == source; })};
}

std::span<const PlannedAddition> LoadPlan::additions_to(Index source, Index first) const {
    return std::ranges::equal_range(additions_to(source), first, {}, &PlannedAddition::first);
}

const PlannedAddition* LoadPlan::find(Index source, Index first, Index second) const {
    const auto found = std::ranges::equal_range(additions_to(source, first), second, {}, &PlannedAddition::second);
    return found.empty() ? nullptr : &found.front();
}

bool LoadPlan::had(Index source, Index first, Index second) const {
    return !entities.is_new(std::max({source, first, second})) && state.storage().has(source, first, second);
}

bool LoadPlan::is_replaced(Index source, Index relation, Index target) const {
    const rulebook::Case pair{{source, relation, target}, traits(relation)};
    const auto has_other = [&](Index end, Index other_end) {
        const std::span<const PlannedAddition> given = additions_to(end, relation);
        return !given.empty() && given.back().second != 0 && given.back().second != other_end;
    };
    return rulebook::ExclusiveRule::displaces(pair) &&
           (has_other(source, target) || (rulebook::SymmetricRule::is_mirrored(pair) && has_other(target, source)));
}

Result<> plan_additions(LoadPlan& plan) {
    plan.additions.reserve(plan.file.ids.size() + plan.file.records.size());
    for (std::uint32_t record = 0; record < plan.file.records.size(); ++record) KITH_TRY(list_record(plan, record));
    index_additions(plan);
    plan_traits(plan);
    complete_symmetric_pairs(plan);
    std::erase_if(plan.file.switched_off, [&](const StagedOff& off) {
        return is_trait_to_drop(plan, {plan.entities.of(off.id), CanToggle.index, 0});
    });
    return {};
}

}  // namespace kith::detail::files
