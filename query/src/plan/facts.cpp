// Reads the facts that plans rest on.
#include "plan/facts.hpp"

#include <algorithm>
#include <bit>

namespace kith::detail::engine {
namespace {

// 3 to 5 give 4, 6 to 10 give 8, and so on.
std::uint64_t rounded(std::uint64_t count) { return std::bit_floor(count + count / 2); }

// By how much a count can grow or shrink and still round to the same number, at least.
std::uint64_t slack_of(std::uint64_t count) {
    const std::uint64_t scaled = count + count / 2;
    if (scaled == 0) return 0;
    return std::min(scaled - rounded(count), 2 * rounded(count) - 1 - scaled) / 2;
}

}  // namespace

std::size_t holder_count(const Storage& storage, Index id) {
    const IdRecord* record = storage.id(id);
    if (!record) return 0;
    std::size_t count = record->sparse ? record->sparse->size() : 0;
    for (const TableId table : record->tables()) count += storage.tables[table]->size();
    return count;
}

std::uint64_t Facts::ask(Kind kind, Index first, std::uint32_t second) {
    for (const Fact& known : facts_) {
        if (known.kind == kind && known.first == first && known.second == second) return known.value;
    }
    const std::uint64_t value = evaluate({kind, first, second});
    facts_.push_back({kind, first, second, value});
    return value;
}

double Facts::count(Kind kind, Index first, Index second) {
    for (const Fact& known : counts_) {
        if (known.kind == kind && known.first == first && known.second == second)
            return static_cast<double>(known.value);
    }
    const std::uint64_t value = rounded(evaluate({kind, first, second}));
    counts_.push_back({kind, first, second, value});
    return static_cast<double>(value);
}

bool Facts::traits_still_hold() {
    const std::uint64_t schema = state_->storage().schema_version();
    for (const Fact& fact : facts_) {
        const bool is_of_schema = fact.kind == Kind::traits || fact.kind == Kind::type;
        if (!(is_of_schema && schema == traits_schema_) && evaluate(fact) != fact.value) return false;
    }
    traits_schema_ = schema;
    return true;
}

// Counting holders visits each of their tables. An edit changes the count by one at most, so it is taken again only
// after enough edits to have changed how it rounds. A restore changes the schema's version.
bool Facts::counts_still_hold() {
    const Storage& storage = state_->storage();
    const bool same_schema = counts_schema_ == storage.schema_version();
    for (Fact& fact : counts_) {
        if (same_schema && storage.edits() <= fact.safe_until) continue;
        const std::uint64_t exact = evaluate(fact);
        if (rounded(exact) != fact.value) return false;
        if (fact.kind == Kind::holders) fact.safe_until = storage.edits() + slack_of(exact);
    }
    counts_schema_ = storage.schema_version();
    return true;
}

std::uint64_t Facts::evaluate(const Fact& fact) const {
    const Storage& storage = state_->storage();
    switch (fact.kind) {
        case Kind::alive: return state_->alive({fact.first, fact.second}) ? 1 : 0;
        case Kind::traits: return state_->traits(fact.first);
        case Kind::type: return reinterpret_cast<std::uintptr_t>(storage.type(fact.first));
        case Kind::subtyped: return state_->sources(fact.first, IsA.index).empty() ? 0 : 1;
        case Kind::related: return storage.relation(fact.first) && storage.relation(fact.first)->size() != 0 ? 1 : 0;
        case Kind::ordered: return storage.has(fact.first, Ordered.index) ? 1 : 0;
        case Kind::any_ordered: return storage.in_use(Ordered.index) ? 1 : 0;
        case Kind::entities: return storage.entities.count();
        case Kind::holders: return holder_count(storage, fact.first);
        default: break;
    }
    const Relation* relation = storage.relation(fact.first);
    if (!relation) return 0;
    if (fact.kind == Kind::pairs) return relation->size();
    if (fact.kind == Kind::sources) {
        return fact.second != 0 ? relation->sources(fact.second).size() : relation->source_count();
    }
    return fact.second != 0 ? relation->targets(fact.second).size() : relation->target_count();
}

}  // namespace kith::detail::engine
