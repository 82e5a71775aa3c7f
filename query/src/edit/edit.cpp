// Applies the edits of a query: first it copies what each row asks for, then it makes the edits in one transaction.
#include "kith/query/edit.hpp"

#include "kith/query/detail/assign.hpp"
#include "kith/query/rules.hpp"
#include "kith/relations/transaction.hpp"
#include "query_state.hpp"
#include "resolve/terms.hpp"
#include "syntax/parse.hpp"

namespace kith {
namespace detail::engine {
namespace {

/// The id that one row adds, removes or sets, and on which entity. These are handles, as an edit may free an index.
struct Attached {
    Entity source;
    Id id;
};

/// One term of an edit, or one field of a `set`, in every row.
struct EditPart {
    const Pattern* pattern;
    std::vector<Attached> places;
    std::vector<QueryCell> values;
};

struct EditStage {
    const Stage* stage;
    std::vector<EditPart> parts;
};

class Editor {
public:
    Editor(State& state, const Resolved& query) : state_{state}, world_{state.world()}, query_{query} {
        for (const Stage& stage : query.tree.stages) {
            if (!stage.is_edit()) continue;
            std::vector<EditPart>& parts = stages_.emplace_back(EditStage{&stage}).parts;
            for (const syntax::Assignment& assignment : stage.assignments) parts.push_back({&assignment.field.pattern});
            for (const Term& term : stage.terms) parts.push_back({&term.left});
            if (stage.kind == Stage::Kind::destroy)
                parts.push_back({stage.keys.empty() ? nullptr : &stage.keys[0].value.pattern});
        }
    }

    [[nodiscard]] std::size_t rows() const { return rows_; }

    void copy_rows(const Block& block) {
        // The last of the plan's stages works out the values of all the `set` stages.
        std::size_t cell = 0;
        for (auto& [stage, parts] : stages_) {
            for (EditPart& part : parts) {
                for (std::size_t row = block.begin; row < block.end; ++row)
                    part.places.push_back(place_in(block, row, *stage, part.pattern));
                if (stage->kind != Stage::Kind::set) continue;
                const ValueType& type = block.plan->stages.back().keys[cell].value.type;
                copy_values(block, *block.cells[cell++], type, part.values);
            }
        }
        rows_ += block.end - block.begin;
    }

    Result<> apply(Meter& meter) {
        if (names_nobody_) return Error{ErrorCode::unknown_name, "'set' was given a path or a name of no entity"};
        for (const auto& [stage, parts] : stages_) {
            for (std::size_t row = 0; row < rows_ && meter.spend(1); ++row) {
                const Result<> done = stage->kind == Stage::Kind::set ? set_fields(parts, row)
                                                                      : change(stage->kind, parts[0].places[row]);
                if (!done) return syntax::error_at(query_.text, stage->offset, done.error().code, done.error().message);
            }
        }
        return meter.outcome();
    }

private:
    // A row in which a variable is unset, or a named entity has died, gets no source.
    [[nodiscard]] Attached place_in(const Block& block, std::size_t row, const Stage& stage,
                                    const Pattern* pattern) const {
        const auto entity = [&](const Ref& word) {
            return is_open(word) ? Any : state_.handle(entity_in(block, word, row));
        };
        if (stage.kind == Stage::Kind::destroy) return {pattern ? entity(pattern->first) : Row{block, row}.entity()};
        const Entity first = entity(pattern->first);
        const Entity second = entity(pattern->second);
        if (!first || (pattern->second && !second)) return {};
        return {state_.handle(source_in(block, *pattern, row)), id_of(first, second)};
    }

    void copy_values(const Block& block, const Values& values, const ValueType& type, std::vector<QueryCell>& copies) {
        for (std::size_t row = block.begin; row < block.end; ++row) {
            QueryCell& copy = copies.emplace_back(cell_of(state_, values[row], type));
            names_nobody_ |= type.kind == ValueClass::entity && values[row].negative_integer();
            if (copy.kind == QueryCell::Kind::string) copy.string = strings_.keep(copy.string);
        }
    }

    // An earlier row or stage may have deleted any of the three.
    [[nodiscard]] bool is_there(const Attached& at) const {
        const auto is_gone = [&](Entity half) { return half && half != Any && !state_.alive(half); };
        return state_.alive(at.source) && !is_gone(at.id.first) && !is_gone(at.id.second);
    }

    Result<> change(Stage::Kind kind, const Attached& at) {
        if (!is_there(at)) return {};
        if (kind == Stage::Kind::destroy) return world_.try_destroy(at.source);
        return kind == Stage::Kind::add ? world_.try_add(at.source, at.id) : remove(at);
    }

    // As in a term, `*` for a whole id stands for each component and tag.
    Result<> remove(const Attached& at) {
        if (at.id != Id{Any}) return world_.try_remove(at.source, at.id);
        for (const Id id : world_.ids(at.source)) {
            if (!id.second) KITH_TRY(change(Stage::Kind::remove, {at.source, id}));
        }
        return {};
    }

    // The fields of one value are set together, so that an observer sees it once, and finished.
    Result<> set_fields(std::span<const EditPart> parts, std::size_t row) {
        for (std::size_t i = 0; i < parts.size(); ++i) {
            const Attached& at = parts[i].places[row];
            const auto is_here = [&](const EditPart& other) {
                return other.places[row].source == at.source && other.places[row].id == at.id;
            };
            if (!is_there(at) || std::ranges::any_of(parts.first(i), is_here)) continue;
            Result<Boxed> value = present_value(at);
            KITH_TRY(value);
            for (const EditPart& field : parts.subspan(i)) {
                if (is_here(field)) KITH_TRY(set_field(at, value->get(), field.pattern->first.text, field.values[row]));
            }
            KITH_TRY(world_.try_set_raw(at.source, at.id, value->get()));
        }
        return {};
    }

    // A copy of the entity's own or inherited value, or else the default.
    [[nodiscard]] Result<Boxed> present_value(const Attached& at) const {
        const Type* type = world_.type(at.id);
        const void* present = world_.get_raw(at.source, at.id);
        const char* obstacle = !type               ? " has no value"
                               : !type->copyable() ? " cannot be copied, so a query cannot set it"
                               : !present && !type->default_constructible() && !type->trivial()
                                   ? " has no default value, so a query cannot add it"
                                   : nullptr;
        if (obstacle) return Error{ErrorCode::constraint, '\'' + world_.id_text(at.id) + '\'' + obstacle};
        return Boxed{*type, present};
    }

    Result<> set_field(const Attached& at, void* value, const std::string& path, QueryCell cell) const {
        if (cell.entity && !state_.alive(cell.entity)) cell = {};
        const Result<Place> place = find_place(*world_.type(at.id), path);
        const Result<> done = place ? assign(*place->type, at_offset(value, place->offset), cell) : place.error();
        if (done) return {};
        return Error{done.error().code, world_.id_text(at.id) + '.' + path + " of " + state_.quoted(at.source.index) +
                                            ' ' + done.error().message};
    }

    State& state_;
    World& world_;
    const Resolved& query_;
    std::vector<EditStage> stages_;
    std::size_t rows_ = 0;
    bool names_nobody_ = false;
    StringStore strings_;
};

}  // namespace
}  // namespace detail::engine

Result<EditQuery> EditQuery::make(World& world, std::string_view text, const QueryLimits& limits) {
    return make(world, detail::syntax::parse(text, limits), text, limits);
}

Result<EditQuery> EditQuery::make(const RuleSet& rules, std::string_view text, const QueryLimits& limits) {
    return make(rules.world(), detail::parse_after(rules, text, limits), text, limits);
}

Result<EditQuery> EditQuery::make(World& world, Result<detail::syntax::Tree> tree, std::string_view text,
                                  const QueryLimits& limits) {
    KITH_TRY(tree);
    const bool edits = std::ranges::any_of(tree->stages, &detail::syntax::Stage::is_edit);
    detail::State& state = detail::state_of(world);
    Result<detail::engine::Resolved> resolved = detail::engine::resolve(state, std::move(*tree), text, {}, limits);
    KITH_TRY(resolved);
    if (!edits) {
        return detail::syntax::error_at(text, text.size(), ErrorCode::invalid,
                                        "an edit ends in '|> set', '|> add', '|> remove' or '|> delete'");
    }
    return EditQuery{new detail::engine::QueryState{state, std::move(*resolved)}};
}

Result<std::size_t> EditQuery::apply(const Budget& budget) const {
    using namespace detail::engine;
    QueryState& query = QueryState::of(*this);
    KITH_TRY(query.state().check_unlocked());
    KITH_TRY(check_parameters());
    Editor editor{query.state(), query.query()};
    Meter meter{&budget};
    query.run(meter, detail::RowLayout::runs, [&](const detail::Block& block) { editor.copy_rows(block); });
    KITH_TRY(meter.outcome());

    Transaction transaction{world()};
    KITH_TRY(editor.apply(meter));
    KITH_TRY(transaction.try_commit());
    return editor.rows();
}

Result<std::size_t> edit(World& world, std::string_view text, const Budget& budget) {
    const Result<EditQuery> query = EditQuery::make(world, text);
    KITH_TRY(query);
    return query->apply(budget);
}

}  // namespace kith
