// Reads the facts that plans rest on.
#include "plan/facts.hpp"

#include <algorithm>
#include <bit>

namespace kith::detail::engine {
namespace {

std::uint64_t rounded(std::size_t count) { return std::bit_floor(count + count / 2); }

}  // namespace

std::size_t holder_count(const Storage& storage, Index id) {
    const IdRecord* record = storage.id(id);
    if (!record) return 0;
    std::size_t count = record->sparse ? record->sparse->size() : 0;
    for (const TableId table : record->tables()) count += storage.tables[table]->size();
    return count;
}

std::uint64_t Facts::note(std::vector<Fact>& list, Fact fact) {
    for (const Fact& known : list) {
        if (known.kind == fact.kind && known.first == fact.first && known.second == fact.second) return known.value;
    }
    fact.value = evaluate(fact);
    list.push_back(fact);
    return fact.value;
}

bool Facts::still_hold() const {
    const auto holds = [&](const Fact& fact) { return evaluate(fact) == fact.value; };
    return std::ranges::all_of(facts_, holds) && std::ranges::all_of(counts_, holds);
}

std::uint64_t Facts::evaluate(const Fact& fact) const {
    const Storage& storage = state_->storage();
    const Relation* relation = storage.relation(fact.first);
    switch (fact.kind) {
        case Kind::alive: return state_->alive({fact.first, fact.second}) ? 1 : 0;
        case Kind::traits: return state_->traits(fact.first);
        case Kind::type: return reinterpret_cast<std::uintptr_t>(storage.type(fact.first));
        case Kind::subtyped: return state_->sources(fact.first, IsA.index).empty() ? 0 : 1;
        case Kind::related: return relation && relation->size() != 0 ? 1 : 0;
        case Kind::ordered:
            return (fact.first != 0 ? storage.has(fact.first, Ordered.index)
                                    : holder_count(storage, Ordered.index) != 0)
                       ? 1
                       : 0;
        case Kind::entities: return rounded(storage.entities.count());
        case Kind::holders: return rounded(holder_count(storage, fact.first));
        default: break;
    }
    if (!relation) return 0;
    if (fact.kind == Kind::pairs) return rounded(relation->size());
    if (fact.kind == Kind::sources) {
        return rounded(fact.second != 0 ? relation->sources(fact.second).size() : relation->source_count());
    }
    return rounded(fact.second != 0 ? relation->targets(fact.second).size() : relation->target_count());
}

}  // namespace kith::detail::engine
