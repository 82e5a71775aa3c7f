#include "index/shortlister.hpp"

#include <algorithm>
#include <cmath>

#include "expression/evaluate.hpp"
#include "index/lookups.hpp"
#include "index/matching_index.hpp"

namespace kith::detail::engine {

/// Each probe is one lookup, with the index that can answer it.
class Shortlister::Probes {
public:
    Probes(const Plan& plan, const Step& step) : plan_{plan}, lookups_{lookups_for(plan, step)} {
        for (const FieldLookup& field : lookups_.fields) {
            if (KeyIndex* index = key_index_on(plan.state, field.component, field.place)) {
                keys_.push_back({index, &field});
            } else if (field.target == 0) {
                add_to_box(point_index_with(plan.state, field.component, field.place), field);
            }
        }
        for (const RadiusLookup& radius : lookups_.radii) {
            if (PointIndex* index = point_index_on(plan.state, radius.coordinates)) places_.push_back({index, &radius});
        }
        if (empty()) return;
        for (const Bound* expression : lookups_.expressions) evaluators_.emplace_back(plan, *expression);
    }

    [[nodiscard]] bool empty() const { return keys_.empty() && places_.empty(); }

    [[nodiscard]] std::string text() const {
        std::vector<std::string> names;
        const auto add = [&](const WorldIndex& index) {
            std::string name = "the index on " + index.field().quoted(plan_.state);
            if (std::ranges::count(names, name) == 0) names.push_back(std::move(name));
        };
        for (const KeyProbe& probe : keys_) add(*probe.index);
        for (const PlaceProbe& probe : places_) add(*probe.index);
        std::string joined;
        for (const std::string& name : names) joined += (joined.empty() ? ", through " : " or ") + name;
        return joined;
    }

    // A value index tells at once how many it would give, so the best of those sets the bar for the spatial ones.
    std::optional<std::span<const Index>> find(const RunContext& run, const Batch& in, std::size_t row,
                                               FunctionRef<std::size_t()> listed) {
        const Request request{row_of(in, row), run.sort_bar, listed};
        KeyHits best;
        for (const KeyProbe& probe : keys_) {
            const KeyHits hits = count_hits(probe, request);
            if (hits.count < best.count) best = hits;
        }
        for (const PlaceProbe& probe : best.count > always_worth_it ? places_ : std::span<const PlaceProbe>{}) {
            if (search(probe, request, std::min(best.count, always_worth_it + listed() / rows_per_point)))
                return found_.entities();
        }
        if (!best.probe || (best.count > always_worth_it && best.count > listed() / rows_per_key)) return {};
        found_.clear();
        for_both(*best.probe->index, [&](const KeyIndex& index) { return list_hits(index, best); });
        return found_.entities();
    }

private:
    // An entity from an index costs as much as this many rows of a scan, as it must be found in its table and sorted.
    static constexpr std::size_t rows_per_key = 32;
    static constexpr std::size_t rows_per_point = 8;
    static constexpr std::size_t always_worth_it = 16;

    struct KeyProbe {
        KeyIndex* index;
        const FieldLookup* field;
    };
    struct PlaceProbe {
        PointIndex* index;
        const RadiusLookup* radius = nullptr;
        /// Without a radius: the limits on each axis, or null.
        std::array<const FieldLookup*, 3> box{};
    };
    struct Request {
        Batch row;
        const Scalar* sort_bar;
        FunctionRef<std::size_t()> listed;
    };
    /// The values that a field's limits leave.
    struct Allowed {
        enum class Kind : std::uint8_t { any, none, one, range };

        Kind kind = Kind::any;
        KeyRange range;
    };
    struct KeyHits {
        const KeyProbe* probe = nullptr;
        std::size_t count = SIZE_MAX;
        Allowed allowed;
    };

    void add_to_box(IndexedAxis found, const FieldLookup& field) {
        if (!found.index) return;
        auto probe = std::ranges::find(places_, found.index, &PlaceProbe::index);
        if (probe == places_.end()) probe = places_.insert(probe, {found.index});
        probe->box[found.axis] = &field;
    }

    // Values are worked out a row at a time, as the loop over one row's matches may write what the next row reads.
    Batch row_of(const Batch& in, std::size_t row) {
        if (row == 0 || (evaluators_.empty() && keys_.empty())) return {in.columns, 1};
        columns_.resize(plan_.slots.size());
        for (Slot slot = 0; slot < columns_.size(); ++slot) columns_[slot] = in[slot] + row;
        return {columns_.data(), 1};
    }

    // Nothing for the bar of a run that has none.
    std::optional<Scalar> value_of(const KnownValue& known, const Request& request) {
        switch (known.kind) {
            case KnownValue::Kind::literal: return known.literal;
            case KnownValue::Kind::expression: return evaluators_[known.expression].evaluate(request.row)[0];
            case KnownValue::Kind::entity: break;
            case KnownValue::Kind::sort_bar: return request.sort_bar ? std::optional{*request.sort_bar} : std::nullopt;
        }
        const Index entity = request.row[known.slot][0];
        return entity != 0 ? Scalar::of_unsigned(entity) : Scalar{};
    }

    Allowed allowed_by(const FieldLookup& field, const Request& request) {
        Allowed allowed;
        for (const auto& [compare, known] : field.limits) {
            const std::optional<Scalar> value = value_of(known, request);
            if (!value) continue;
            if (value->is_missing()) return {Allowed::Kind::none};
            if (compare == Compare::equal) return {Allowed::Kind::one, {*value, *value}};
            allowed.kind = Allowed::Kind::range;
            const bool is_low = compare == Compare::greater || compare == Compare::greater_equal;
            Scalar& end = is_low ? allowed.range.low : allowed.range.high;
            if (!end.is_null() && !holds(*value, is_low ? Compare::greater : Compare::less, end)) continue;
            end = *value;
            (is_low ? allowed.range.excludes_low : allowed.range.excludes_high) =
                compare == Compare::greater || compare == Compare::less;
        }
        return allowed;
    }

    // Whether `use` holds of the index, and of its twin if the step lists hidden entities too.
    template <class Kind, class Use>
    bool for_both(Kind& index, Use use) {
        return use(index) && (!lookups_.sees_hidden || use(static_cast<Kind&>(index.twin())));
    }
    bool refresh(WorldIndex& index, const Request& request) {
        return for_both(index,
                        [&](WorldIndex& one) { return one.is_exact() || one.catch_up_if_it_pays(request.listed()); });
    }

    // ---- Value indexes ----

    KeyHits count_hits(const KeyProbe& probe, const Request& request) {
        KeyHits hits{&probe, 0, allowed_by(*probe.field, request)};
        KeyRange& range = hits.allowed.range;
        if (hits.allowed.kind == Allowed::Kind::none) return hits;
        if (hits.allowed.kind == Allowed::Kind::any || !refresh(*probe.index, request)) return {};
        if (value_type_of(*probe.field->place.type).kind() == TypeKind::entity) {
            // The index has no key for a null field, and does not know which of its handles are dead.
            if (range.low.entity_index() == 0) return {};
            range.low = range.high = KeyCodec::scalar_of(plan_.state.handle(range.low.entity_index()));
        }
        for_both(*probe.index, [&](const KeyIndex& index) {
            if (hits.allowed.kind == Allowed::Kind::one) {
                hits.count += index.head_of(range.low).count;
            } else {
                const KeyIndex::Stretch stretch = index.stretch_of(range);
                hits.count += index.entries().distance(stretch.begin, stretch.end);
            }
            return true;
        });
        return hits;
    }

    bool list_hits(const KeyIndex& index, const KeyHits& hits) {
        if (hits.count == 0) return false;
        Index* next = found_.room_for(hits.count);
        const bool is_one_value = hits.allowed.kind == Allowed::Kind::one;
        const KeyIndex::Head head = is_one_value ? index.head_of(hits.allowed.range.low) : KeyIndex::Head{};
        if (!is_one_value || head.count > 1) {
            index.each_in(index.stretch_of(hits.allowed.range),
                          [&](const KeyIndex::Entry& entry) { *next++ = entry.holder.entity; });
        } else if (head.count == 1) {
            *next++ = head.first;
        }
        found_.keep_up_to(next);
        return true;
    }

    // ---- Spatial indexes ----

    bool search(const PlaceProbe& probe, const Request& request, std::size_t most) {
        found_.clear();
        return probe.radius ? search_radius(probe, request, most) : search_box(probe, request, most);
    }

    bool search_radius(const PlaceProbe& probe, const Request& request, std::size_t most) {
        const std::optional<Scalar> radius = value_of(probe.radius->radius, request);
        if (!radius || std::isinf(radius->to_real())) return false;
        if (radius->is_missing()) return true;
        PointStore::Center center{};
        for (std::size_t axis = 0; axis < probe.radius->center.size(); ++axis) {
            const Scalar coordinate = value_of(probe.radius->center[axis], request).value_or(Scalar{});
            if (coordinate.is_null()) return true;
            center[axis] = coordinate.to_real();
        }
        const double reach = radius->to_real() * (1 + 1e-12) + 1e-150;  // the test takes a square root, which rounds
        return refresh(*probe.index, request) && for_both(*probe.index, [&](const PointIndex& index) {
                   index.points().within(center, reach, most, found_);
                   return found_.size() <= most && !index.points().coordinates.empty();
               });
    }

    // A point whose other coordinate is NaN may well pass a test of this one.
    bool search_box(const PlaceProbe& probe, const Request& request, std::size_t most) {
        PointStore::Box box;
        bool is_limited = false;
        for (std::size_t axis = 0; axis < box.size(); ++axis) {
            const Allowed allowed = probe.box[axis] ? allowed_by(*probe.box[axis], request) : Allowed{};
            if (allowed.kind == Allowed::Kind::none) return true;
            is_limited = is_limited || allowed.kind != Allowed::Kind::any;
            const KeyRange& range = allowed.range;
            box[axis] = {range.low.is_null() ? -HUGE_VAL : range.low.to_real(),
                         range.high.is_null() ? HUGE_VAL : range.high.to_real()};
        }
        most = std::min(most, always_worth_it + request.listed() / rows_per_key);
        return is_limited && refresh(*probe.index, request) && for_both(*probe.index, [&](const PointIndex& index) {
                   const PointStore& points = index.points();
                   points.inside(box, most, found_);
                   if (found_.size() + points.unplaced.size() > most || points.coordinates.empty()) return false;
                   std::vector<Index> unplaced;
                   if (points.unplaced.size() != 0) points.unplaced.members(unplaced);
                   found_.keep_up_to(std::ranges::copy(unplaced, found_.room_for(unplaced.size())).out);
                   return true;
               });
    }

    const Plan& plan_;
    Lookups lookups_;
    std::vector<KeyProbe> keys_;
    std::vector<PlaceProbe> places_;
    std::vector<Evaluator> evaluators_;  // for each of the lookups' expressions
    std::vector<const Index*> columns_;
    FoundEntities found_;
};

Shortlister::Shortlister(const RunContext& run, const Step& step) : run_{run}, step_{step} {}
Shortlister::~Shortlister() = default;

void Shortlister::find_indexes(std::uint64_t version) {
    probes_ =
        can_be_shortlisted(step_) || step_.op == Op::hash_join ? std::make_unique<Probes>(run_.plan, step_) : nullptr;
    if (probes_ && probes_->empty()) probes_ = nullptr;
    version_ = version;
}

// The callback of an earlier row may have destroyed an index.
std::optional<std::span<const Index>> Shortlister::find(const Batch& in, std::size_t row,
                                                        FunctionRef<std::size_t()> listed) {
    if (run_.shortlist.step == &step_) return run_.shortlist.entities;
    return has_index() ? probes_->find(run_, in, row, listed) : std::nullopt;
}

std::optional<Shortlist> Shortlister::find_for_join(const Batch& in) {
    constexpr std::size_t rows_per_lookup = 8;  // of the body, that could be put in the table in the same time
    if (!has_index()) return {};
    const Step* listing = listing_of_join(step_);
    const auto listed = static_cast<std::size_t>(std::min(listing->estimated_rows, 1e9));
    if (std::exchange(join_run_, run_.runs) != run_.runs) spent_in_join_run_ = 0;
    spent_in_join_run_ += in.size;
    for_join_.clear();
    for (std::size_t row = 0; row < in.size; ++row) {
        if (spent_in_join_run_ * rows_per_lookup > listed + 256) return {};
        const auto found = find(in, row, [listed] { return listed; });
        if (!found) return {};
        for_join_.insert(for_join_.end(), found->begin(), found->end());
        spent_in_join_run_ += found->size();
    }
    return Shortlist{listing, for_join_};
}

std::string Shortlister::describe(const Plan& plan, const Step& step) {
    return IndexList::of(plan.state) ? Probes{plan, step}.text() : std::string{};
}

}  // namespace kith::detail::engine
