// Lists the ids that a load gives to each entity, and the traits that follow from them.
#include <algorithm>
#include <tuple>

#include "load_plan.hpp"

namespace kith::detail::files {
namespace {

bool same_id(const Grant& a, const Grant& b) {
    return a.source == b.source && a.first == b.first && a.second == b.second;
}

// Of a repeated id, those with a value come first.
bool id_before(const Grant& a, const Grant& b) {
    return std::tie(a.first, a.second, a.json, a.offset) < std::tie(b.first, b.second, b.json, b.offset);
}

bool is_overruled(const LoadPlan& plan, const Grant& grant) {
    return plan.options.keep_traits && is_trait(grant.first) && !plan.cast.is_new(grant.source) &&
           plan.state.registration(plan.state.handle(grant.source)) &&
           !plan.had(grant.source, grant.first, grant.second);
}

Result<> list_record(LoadPlan& plan, std::uint32_t record) {
    const Actor source = plan.cast.of_record(record);
    const StagedEntity& entity = plan.file.records[record];
    const Actor parent = entity.name.empty() ? plan.cast.of(entity.parent) : plan.cast.parent(source);
    std::vector<Grant>& grants = plan.grants;
    const auto start = static_cast<std::ptrdiff_t>(grants.size());
    if (parent != 0) grants.push_back({source, ChildOf.index, parent, record, entity.offset});
    for (const StagedId& id : plan.file.ids_of(record)) {
        const Grant grant{source, plan.cast.of(id.first), plan.cast.of(id.second), record, id.offset, id.value};
        if (grant.first == ChildOf.index && grant.second != 0 && grant.second != parent) {
            return plan.error(grant, ErrorCode::constraint, R"(ChildOf is Exclusive: give one parent, as "parent")");
        }
        if (is_overruled(plan, grant)) {
            plan.file.dropped.add("trait " + plan.cast.name(grant.first) + " of " + plan.cast.name(source));
        } else {
            grants.push_back(grant);
        }
    }
    std::sort(grants.begin() + start, grants.end(), id_before);
    for (auto at = grants.begin() + start; at != grants.end() && at + 1 != grants.end(); ++at) {
        if (!same_id(at[0], at[1]) || at[1].json == none) continue;
        return plan.error(at[1], ErrorCode::name_clash, "two values of " + plan.cast.quoted(at->first));
    }
    grants.erase(std::unique(grants.begin() + start, grants.end(), same_id), grants.end());
    return {};
}

void index_grants(LoadPlan& plan) {
    plan.first_grant.assign(plan.cast.newcomers().size(), none);
    plan.first_grant_of_existing = {};
    for (std::uint32_t i = 0; i < plan.grants.size(); ++i) {
        const Actor source = plan.grants[i].source;
        if (i > 0 && plan.grants[i - 1].source == source) continue;
        if (plan.cast.is_new(source)) {
            plan.first_grant[source - plan.cast.first_new()] = i;
        } else {
            plan.first_grant_of_existing.insert(source, i);
        }
    }
}

void plan_traits(LoadPlan& plan) {
    for (const Grant& grant : plan.grants) {
        if (!is_trait(grant.first) || plan.new_traits.find(grant.source)) continue;
        Traits traits = 0;
        for (const Grant& own : plan.grants_of(grant.source)) traits |= trait_of(own.first, own.second);
        if (!plan.cast.is_new(grant.source)) {
            plan.state.storage.each_id(grant.source, [&](Index first, Index second) {
                if (second == 0 || !plan.is_replaced(grant.source, first, second)) traits |= trait_of(first, second);
            });
        }
        plan.new_traits.insert(grant.source, traits);
    }
}

void complete_symmetric_pairs(LoadPlan& plan) {
    std::vector<Grant> mirrors;
    for (const Grant& grant : plan.grants) {
        if (grant.second == 0 || (plan.traits(grant.first) & bit(Symmetric)) == 0) continue;
        if (plan.find(grant.second, grant.first, grant.source)) continue;
        Grant& mirror = mirrors.emplace_back(grant);
        std::swap(mirror.source, mirror.second);
    }
    if (mirrors.empty()) return;
    plan.grants.insert(plan.grants.end(), mirrors.begin(), mirrors.end());
    const auto place = [&](const Grant& grant) {
        return std::tuple{plan.cast.record_of(grant.source), grant.source, grant.first, grant.second};
    };
    std::ranges::sort(plan.grants, {}, place);
    index_grants(plan);
}

}  // namespace

Traits LoadPlan::traits(Actor actor) const {
    if (const Traits* traits = new_traits.find(actor)) return *traits;
    return cast.is_new(actor) ? 0 : state.traits(actor);
}

std::span<const Grant> LoadPlan::grants_of(Actor source) const {
    const std::uint32_t* first =
        cast.is_new(source) ? &first_grant[source - cast.first_new()] : first_grant_of_existing.find(source);
    if (!first || *first == none) return {};
    // The end is found in doubling steps, as most entities have a few ids and some have very many.
    const std::span<const Grant> rest = std::span{grants}.subspan(*first);
    std::size_t bound = 4;
    while (bound < rest.size() && rest[bound].source == source) bound *= 2;
    const auto head = rest.first(std::min(bound, rest.size()));
    return {head.begin(),
            std::ranges::partition_point(head, [=](const Grant& grant) { return grant.source == source; })};
}

std::span<const Grant> LoadPlan::grants_of(Actor source, Actor first) const {
    return std::ranges::equal_range(grants_of(source), first, {}, &Grant::first);
}

const Grant* LoadPlan::find(Actor source, Actor first, Actor second) const {
    const auto found = std::ranges::equal_range(grants_of(source, first), second, {}, &Grant::second);
    return found.empty() ? nullptr : &found.front();
}

bool LoadPlan::had(Actor source, Actor first, Actor second) const {
    return !cast.is_new(std::max({source, first, second})) && state.storage.has(source, first, second);
}

bool LoadPlan::is_replaced(Actor source, Actor relation, Actor target) const {
    const Traits rules = traits(relation);
    const auto has_other = [&](Actor end, Actor other_end) {
        const std::span<const Grant> given = grants_of(end, relation);
        return !given.empty() && given.back().second != 0 && given.back().second != other_end;
    };
    return (rules & bit(Exclusive)) != 0 &&
           (has_other(source, target) || ((rules & bit(Symmetric)) != 0 && has_other(target, source)));
}

Result<> plan_grants(LoadPlan& plan) {
    plan.grants.reserve(plan.file.ids.size() + plan.file.records.size());
    for (std::uint32_t record = 0; record < plan.file.records.size(); ++record) KITH_TRY(list_record(plan, record));
    index_grants(plan);
    plan_traits(plan);
    complete_symmetric_pairs(plan);
    std::erase_if(plan.file.switched_off,
                  [&](const StagedOff& off) { return is_overruled(plan, {plan.cast.of(off.id), CanToggle.index, 0}); });
    return {};
}

}  // namespace kith::detail::files
