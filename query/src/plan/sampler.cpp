// Draws samples of holders and pairs, and runs tests on them.
#include "plan/sampler.hpp"

#include <algorithm>
#include <cmath>

#include "run/graph.hpp"

namespace kith::detail::engine {
namespace {

constexpr std::size_t sample_size = 256;

std::uint64_t scrambled(std::uint64_t number) {
    constexpr std::uint64_t golden = 0x9E3779B97F4A7C15;
    number = (number + 1) * golden;
    number = (number ^ number >> 32U) * golden;
    return number ^ number >> 32U;
}

// Takes one from a random place in each stretch of `stride` entities, so that values which repeat in step with the
// stride cannot mislead. A last, shorter stretch gives one only if the place falls inside it.
void draw(std::span<const Index> entities, std::size_t stride, std::vector<Index>& out) {
    for (std::size_t first = 0; first < entities.size(); first += stride) {
        const std::size_t place = first + static_cast<std::size_t>(scrambled(entities[first]) % stride);
        if (place < entities.size()) out.push_back(entities[place]);
    }
}

std::size_t stride_for(std::size_t population) { return population / sample_size + 1; }

// If none passed, the share lies somewhere between one of the population and one of those tried.
double rounded_share(std::size_t passed, std::size_t tried, std::size_t population) {
    if (tried == 0) return 1;
    const auto trials = static_cast<double>(tried);
    const double share = passed != 0 ? static_cast<double>(passed) / trials
                                     : 1 / std::sqrt(2 * trials * static_cast<double>(std::max(population, tried)));
    constexpr double halfway = 1.4142;
    return std::ldexp(1.0, std::ilogb(share * halfway));
}

void add_fields_of(const Bound& bound, std::vector<const FieldRef*>& fields) {
    if (const auto* field = bound.get_if<FieldRef>()) fields.push_back(field);
    for (const Bound& argument : bound.arguments) add_fields_of(argument, fields);
}

std::vector<const FieldRef*> fields_of(const Comparison& comparison) {
    std::vector<const FieldRef*> fields;
    add_fields_of(comparison.left, fields);
    add_fields_of(comparison.right, fields);
    return fields;
}

// Whether each slot that it reads is a constant, or can be drawn from the holders of a field.
bool can_sample(const Plan& plan, const Comparison& comparison) {
    const std::vector<const FieldRef*> fields = fields_of(comparison);
    const auto is_drawn = [&](Slot slot) {
        const auto has_it = [&](const FieldRef* field) { return field->source == slot || field->target == slot; };
        return plan.slots[slot].kind == SlotInfo::Kind::constant || std::ranges::any_of(fields, has_it);
    };
    const auto varies = [&](Slot slot) { return !plan.slots[slot].fixed(); };
    const std::vector<Slot> slots = slots_of(comparison);
    return std::ranges::all_of(slots, is_drawn) && std::ranges::any_of(slots, varies);
}

bool is_range(const RowTest& test) { return test.kind == RowTest::Kind::range; }

}  // namespace

Sampler& sampler_of(Plan& plan) {
    if (!plan.sampler) plan.sampler = std::make_shared<Sampler>(plan);
    return *plan.sampler;
}

bool samples_still_hold(Plan& plan) {
    return plan.facts.sampled_shares.empty() || sampler_of(plan).take() == plan.facts.sampled_shares;
}

Sampler::Sampler(const Plan& plan) : plan_{plan} { add_goals(plan.goals); }

void Sampler::add_goals(const Group& group) {
    for (const Goal& goal : group) {
        const auto* table = goal.get_if<TableGoal>();
        if (table && std::ranges::any_of(table->filter.rows, is_range)) goals_.push_back(&goal);
        const auto* comparison = goal.get_if<CompareGoal>();
        if (comparison && can_sample(plan_, *comparison)) {
            goals_.push_back(&goal);
            trials_.push_back({Comparer{plan_, *comparison}, fields_of(*comparison), slots_of(*comparison)});
        }
        for (const Group& body : goal.bodies()) add_goals(body);
    }
}

const std::vector<double>& Sampler::take() {
    const std::uint64_t edits = plan_.state.storage().edits();
    if (std::exchange(drawn_at_, edits) != edits) {
        for (Sample& sample : samples_) sample.is_drawn = false;
    }
    shares_.clear();
    auto trial = trials_.begin();
    for (const Goal* goal : goals_) {
        const auto* table = goal->get_if<TableGoal>();
        shares_.push_back(table ? share_of(*table) : share_of(*trial++));
    }
    return shares_;
}

// The order of an id's tables depends on history, so each table is drawn from alone, and the draws are then shuffled.
const Sampler::Sample& Sampler::sample_of(Index id, bool of_pairs) {
    const auto is_it = [&](const Sample& known) { return known.id == id && known.of_pairs == of_pairs; };
    const auto known = std::ranges::find_if(samples_, is_it);
    Sample& sample = known != samples_.end() ? *known : samples_.emplace_back(Sample{id, of_pairs});
    if (sample.is_drawn) return sample;
    sample.sources.clear();
    sample.targets.clear();
    const Storage& storage = plan_.state.storage();
    const Relation& pairs = pairs_of(storage, id);
    sample.population = of_pairs ? pairs.source_count() : holder_count(storage, id);
    const std::size_t stride = stride_for(sample.population);
    const Scratch<std::vector<Index>> listed{scratch_};
    if (of_pairs) {
        pairs.all_sources(*listed);
    } else if (const IdRecord* record = storage.id(id)) {
        if (record->sparse) record->sparse->holders(*listed);
        for (const TableId table : record->tables()) draw(storage.tables[table]->entities(), stride, sample.sources);
    }
    draw(*listed, stride, sample.sources);
    std::ranges::sort(sample.sources, {}, [](Index entity) { return scrambled(~entity); });
    for (const Index source : of_pairs ? std::span{sample.sources} : std::span<Index>{}) {
        const std::span<const Link> links = pairs.targets(source);
        sample.targets.push_back(links[static_cast<std::size_t>(scrambled(source) % links.size())].entity);
    }
    sample.is_drawn = true;
    return sample;
}

// The ranges on one component are tried together, as the two ends of an interval are far from independent.
double Sampler::share_of(const TableGoal& table) {
    const Storage& storage = plan_.state.storage();
    double share = 1;
    for (const KeyPart part : table.filter.all) {
        ranges_.clear();
        for (const RowTest& test : table.filter.rows) {
            if (is_range(test) && test.id == part.id) ranges_.emplace_back(test);
        }
        if (ranges_.empty()) continue;
        const Sample& sample = sample_of(part.id, false);
        const auto passed = std::ranges::count_if(sample.sources, [&](Index entity) {
            const Location at = storage.locate(entity);
            const Column& column = *at.table->find(part.id);
            return std::ranges::all_of(
                ranges_, [&](const RangeTest& range) { return (range.passing(column, at.row, 1) & 1U) != 0; });
        });
        share *= rounded_share(static_cast<std::size_t>(passed), sample.sources.size(), sample.population);
    }
    return share;
}

// Each source starts at another place of its sample, so that `F($a) == F($b)` does not compare a value with itself.
double Sampler::share_of(Trial& trial) {
    const std::vector<const FieldRef*>& fields = trial.fields;
    std::vector<std::vector<Index>>& columns = columns_;
    columns.resize(plan_.slots.size());
    for (std::vector<Index>& column : columns) column.clear();
    for (const Slot slot : trial.slots) {
        if (plan_.slots[slot].kind == SlotInfo::Kind::constant)
            columns[slot].assign(sample_size, plan_.slots[slot].value);
    }
    columns[0].assign(sample_size, 0);
    std::size_t population = 0;
    std::size_t start = 0;
    for (const FieldRef* field : fields) {
        const Sample& sample = sample_of(field->component, field->target != 0);
        if (sample.sources.empty()) return 1;
        if (!columns[field->source].empty() && !columns[field->target].empty()) continue;
        population = std::max(population, sample.population);
        const auto fill = [&](std::vector<Index>& column, const std::vector<Index>& drawn) {
            while (column.size() < sample_size) column.push_back(drawn[(start + column.size()) % drawn.size()]);
        };
        fill(columns[field->source], sample.sources);
        fill(columns[field->target], sample.targets);
        ++start;
    }

    // Only the rows that have every field can be tried.
    const Storage& storage = plan_.state.storage();
    std::size_t rows = 0;
    for (std::size_t row = 0; row < sample_size; ++row) {
        const auto is_held = [&](const FieldRef* field) {
            const Index source = columns[field->source][row];
            return field->target != 0 ? storage.has(source, field->component, columns[field->target][row])
                                      : storage.enabled(source, field->component);
        };
        if (!std::ranges::all_of(fields, is_held)) continue;
        for (std::vector<Index>& column : columns) {
            if (!column.empty()) column[rows] = column[row];
        }
        ++rows;
    }
    if (rows == 0) return 1;
    batch_.clear();
    for (const std::vector<Index>& column : columns)
        batch_.push_back(column.empty() ? columns[0].data() : column.data());
    const auto passed = std::ranges::count(trial.comparer.test({batch_.data(), rows}), 1);
    return rounded_share(static_cast<std::size_t>(passed), rows, population);
}

}  // namespace kith::detail::engine
