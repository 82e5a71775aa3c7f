// The steps that test or follow one id or pair.
#include "index/shortlister.hpp"
#include "kith/core/detail/sort_unique.hpp"
#include "run/graph.hpp"
#include "run/node.hpp"

namespace kith::detail::engine {
namespace {

class IdNode final : public Node {
public:
    IdNode(RunContext& run, const Step& step)
        : Node{run, step}, even_if_off_{step.goal->is<HasGoal>() && goal<HasGoal>().match.even_if_off} {}

    void begin() override { relation_ = listed_ = unknown; }

    bool push(const Batch& in) override {
        const Index* source = in[step_.source];
        const Index* first = in[step_.first];
        if (shortlister_.has_index())
            return expand(in, [&](std::size_t row, Out& out) { return list_by_index(in, row, out); });
        switch (step_.op) {
            case Op::has_id: return filter(in, [&](std::size_t row) { return has(source[row], first[row]); });
            case Op::has_target:
                return filter(in, [&](std::size_t row) { return !pairs(first[row]).targets(source[row]).empty(); });
            case Op::has_pair: return is_one_pair() ? has_one_pair(in) : has_pair(in);
            case Op::targets: return find_targets(in);
            case Op::sources: return find_sources(in);
            default: {
                const Index* input = step_.source != 0 ? source : first;
                return expand(in, [&](std::size_t row, Out& out) { return give(out, list(input[row])); });
            }
        }
    }

private:
    static constexpr Index unknown = ~Index{0};

    [[nodiscard]] bool has(Index entity, Index id) const {
        return even_if_off_ ? run_.storage.has(entity, id) : run_.storage.enabled(entity, id);
    }

    KITH_INLINE const Relation& pairs(Index relation) {
        if (relation != relation_) [[unlikely]] {
            relation_ = relation;
            pairs_ = &pairs_of(run_.storage, relation);
        }
        return *pairs_;
    }

    template <class Entities>
    KITH_INLINE bool give(Out& out, const Entities& entities) const {
        return step_.once && !entities.empty() ? out(entities.front()) : out.all(entities);
    }

    // Finds the list of each row, and starts to load it, before any is read.
    template <class ListOf>
    void find_lists(std::size_t count, ListOf list_of) {
        lists_.resize(std::max(lists_.size(), count));
        for (std::size_t row = 0; row < count; ++row) {
            lists_[row] = list_of(row);
            KITH_PREFETCH(lists_[row].links().data());
        }
    }

    bool give_lists(const Batch& in) {
        return expand(in, [this, lists = lists_.data()](std::size_t row, Out& out) { return give(out, lists[row]); });
    }

    bool find_targets(const Batch& in) {
        const std::span sources{in[step_.source], in.size};
        const Index* first = in[step_.first];
        if (in.size != 0 && run_.plan.slots[step_.first].fixed()) {
            const Relation& relation = pairs(first[0]);
            if (relation.size() == relation.source_count()) {
                relation.only_targets(sources, output(0));
                return bind_each(in);
            }
        }
        find_lists(in.size, [&](std::size_t row) { return Linked{pairs(first[row]).targets(sources[row])}; });
        return give_lists(in);
    }

    bool find_sources(const Batch& in) {
        const Index* targets = in[step_.second];
        const Index* first = in[step_.first];
        find_lists(in.size, [&](std::size_t row) { return pairs(first[row]).sources(targets[row]); });
        return give_lists(in);
    }

    [[nodiscard]] bool is_one_pair() const {
        return run_.plan.slots[step_.first].fixed() && run_.plan.slots[step_.second].fixed();
    }

    // Every row asks for the same pair. Most sources have one target, which is then the whole answer.
    bool has_one_pair(const Batch& in) {
        if (in.size == 0) return has_pair(in);
        const Index* source = in[step_.source];
        const Relation& relation = pairs(in[step_.first][0]);
        const Index target = in[step_.second][0];
        return filter(in, [&relation, source, target](std::size_t row) {
            const std::span<const Link> links = relation.targets(source[row]);
            return KITH_LIKELY(links.size() == 1) ? links[0].entity == target
                                                  : relation.find(source[row], target) != Relation::absent;
        });
    }

    // Rows that close a cycle of variables come in runs with one source. A small filter of its targets then rules out
    // most of them without a search of the list.
    bool has_pair(const Batch& in) {
        constexpr std::size_t few = 3;
        constexpr std::size_t searched = 32;
        constexpr std::size_t many = 64;
        const Index* source = in[step_.source];
        const Index* first = in[step_.first];
        const Index* second = in[step_.second];
        const bool one_relation = run_.plan.slots[step_.first].fixed();
        find_lists(in.size, [&](std::size_t row) { return Linked{pairs(first[row]).targets(source[row])}; });
        Index sieved = 0;
        std::uint8_t sieve[512];
        return filter(in, [&](std::size_t row) {
            if (source[row] != sieved) {
                const bool repeats = one_relation && row + few < in.size && source[row + few] == source[row];
                const auto links = repeats ? lists_[row].links() : std::span<const Link>{};
                if (links.size() > few && links.size() < many) {
                    sieved = source[row];
                    std::ranges::fill(sieve, std::uint8_t{0});
                    for (const Link& link : links) sieve[link.entity % sizeof sieve] = 1;
                }
            }
            if (source[row] == sieved && sieve[second[row] % sizeof sieve] == 0) return false;
            const std::span<const Link> links = lists_[row].links();
            if (links.size() > searched) return pairs(first[row]).find(source[row], second[row]) != Relation::absent;
            return std::ranges::count(links, second[row], &Link::entity) != 0;
        });
    }

    // Lists those of the holders or sources that an index names, in the order in which they would all be listed.
    bool list_by_index(const Batch& in, std::size_t row, Out& out) {
        constexpr std::size_t too_few_to_ask = 16;
        const Index id = in[step_.first][row];
        const Index target = in[step_.second][row];
        const std::size_t size = size_of_list(id, target);
        const auto found = size > too_few_to_ask ? shortlister_.find(in, row, [size] { return size; }) : std::nullopt;
        if (!found) return step_.op == Op::sources ? out.all(pairs(id).sources(target)) : out.all(list(id));

        shortlist_.clear();
        for (const Index entity : *found) {
            if (const std::optional<std::uint32_t> place = place_in_list(entity, id, target))
                shortlist_.emplace_back(*place, entity);
        }
        sort_unique(shortlist_);
        return run_.meter->spend(found->size()) &&
               std::ranges::all_of(shortlist_, [&](const auto& placed) { return out(placed.second); });
    }

    // 0 for the holders of an id in tables, which do not come in the order of their indexes.
    std::size_t size_of_list(Index id, Index target) {
        if (step_.op == Op::sources) return pairs(id).sources(target).size();
        if (step_.op == Op::all_sources) return pairs(id).source_count();
        const IdRecord* record = run_.storage.id(id);
        return record && record->sparse ? record->sparse->size() : 0;
    }

    // A number that is larger for later entities of the list; nothing for one that is not in it.
    std::optional<std::uint32_t> place_in_list(Index entity, Index id, Index target) {
        if (step_.op == Op::holders) return has(entity, id) ? std::optional{entity} : std::nullopt;
        const std::span<const Link> links = pairs(id).targets(entity);
        if (step_.op == Op::all_sources) return !links.empty() ? std::optional{entity} : std::nullopt;
        const std::uint32_t position = pairs(id).find(entity, target);
        return position != Relation::absent ? std::optional{links[position].twin} : std::nullopt;
    }

    // The steps that enumerate read one slot at most. The list for its last value is kept.
    std::span<const Index> list(Index input) {
        if (std::exchange(listed_, input) == input) return list_;
        list_.clear();
        const Storage& storage = run_.storage;
        switch (step_.op) {
            case Op::holders:
                storage.holders(input, list_);
                run_.meter->spend(list_.size());
                if (storage.id(input) && storage.id(input)->layout.toggled)
                    std::erase_if(list_, [&](Index entity) { return !has(entity, input); });
                return list_;
            case Op::all_sources: pairs(input).all_sources(list_); break;
            case Op::all_targets: pairs(input).all_targets(list_); break;
            case Op::all_ids: storage.all_ids(list_); break;
            default: list_ids(input);
        }
        run_.meter->spend(list_.size());
        return list_;
    }

    // Sorted, as the storage lists them in the order in which their stores were made.
    void list_ids(Index entity) {
        const Storage& storage = run_.storage;
        const auto add = [&](const IdRecord& record) { list_.push_back(record.id); };
        if (step_.op == Op::all_relations) std::ranges::remove_copy(storage.relations(), std::back_inserter(list_), 0);
        if (step_.op == Op::relations_of) storage.each_relation(entity, add);
        if (step_.op == Op::ids_of) {
            for (const Column& column : storage.table_of(entity).columns()) list_.push_back(column.id);
            storage.each_sparse(entity, add);
            std::erase_if(list_, [&](Index id) { return !has(entity, id); });
        }
        std::ranges::sort(list_);
    }

    bool even_if_off_;
    Index relation_ = unknown;
    const Relation* pairs_ = nullptr;
    Index listed_ = unknown;
    std::vector<Index> list_;
    std::vector<Linked> lists_;  // of the rows of a batch

    Shortlister shortlister_{run_, step_};
    std::vector<std::pair<std::uint32_t, Index>> shortlist_;  // each with its place
};

}  // namespace

std::unique_ptr<Node> make_id_node(RunContext& run, const Step& step) { return std::make_unique<IdNode>(run, step); }

}  // namespace kith::detail::engine
