#include "reference/answers.hpp"

#include <algorithm>

namespace reference {
namespace {

using namespace kith;
using Answers = std::vector<Answer>;

struct Open {};

bool is_there(const Word& word) { return word.entity || !word.variable.empty(); }

// What a word stands for in a row: null if it could still be anything.
Entity meaning(const Word& word, const Answer& row) {
    if (word.variable.empty()) return word.entity == Any ? Entity{} : word.entity;
    return row.variables.contains(word.variable) ? row.variables.at(word.variable) : Entity{};
}

// Whether the word can stand for the entity. If so it does from now on.
bool unify(const Word& word, Entity entity, Answer& row) {
    if (const Entity known = meaning(word, row)) return known == entity;
    if (!word.variable.empty() && word.variable != "_") row.variables[word.variable] = entity;
    return true;
}

class Evaluator {
public:
    Evaluator(const Model& model, const std::vector<Term>& terms) : model_{model}, hidden_{Prefab, Disabled} {
        for (const Term& term : terms) {
            for (const Pattern& pattern : term.patterns) std::erase(hidden_, pattern.first.entity);
        }
    }

    [[nodiscard]] Answers extend(const Term& term, const Answer& row) const {
        const Pattern& only = term.patterns[0];
        const auto kept_if = [&](bool holds) { return holds ? Answers{row} : Answers{}; };
        Answers found;
        switch (term.kind) {
            case Term::plain: return match(only, row);
            case Term::optional: return (found = match(only, row)).empty() ? Answers{row} : found;
            case Term::either:
                for (const Pattern& alternative : term.patterns) {
                    if (found.empty()) found = match(alternative, row);
                }
                return found;
            case Term::none_of: return kept_if(match_all(term.patterns, row).empty());
            case Term::same: return kept_if(meaning(only.source, row) == meaning(only.second, row));
            case Term::different: return kept_if(meaning(only.source, row) != meaning(only.second, row));
            case Term::below:
                return kept_if(std::ranges::any_of(match(only, {row.variables}), [&](const Answer& with) {
                    const auto& [id, holder] = *with.fields.begin();
                    return id == Id{only.first.entity} && model_.node(holder).ids.at(id).value.number < term.number;
                }));
        }
        return found;
    }

private:
    [[nodiscard]] Answers match_all(const std::vector<Pattern>& patterns, const Answer& start) const {
        Answers rows{start};
        for (const Pattern& pattern : patterns) {
            for (const Answer& row : std::exchange(rows, {}))
                std::ranges::copy(match(pattern, row), back_inserter(rows));
        }
        return rows;
    }

    [[nodiscard]] bool is_visible(const Answer& row) const {
        return std::ranges::none_of(hidden_, [&](Entity tag) { return model_.owns(meaning("this", row), tag); });
    }

    [[nodiscard]] Answers match(const Pattern& pattern, const Answer& row) const {
        Answers found;
        for (const auto& entry : model_.contents) {
            Answer with_source = row;
            if (!unify(pattern.source, entry.first, with_source)) continue;
            std::ranges::copy_if(search(pattern, entry.first, with_source), back_inserter(found),
                                 [&](const Answer& each) { return is_visible(each); });
        }
        return found;
    }

    // Looks on the source, above it, or both.
    [[nodiscard]] Answers search(const Pattern& pattern, Entity source, const Answer& row) const {
        const bool inherited = model_.owns(pattern.first.entity, {OnInstantiate, Inherit});
        const Entity relation = pattern.up ? pattern.up : inherited && !pattern.self ? IsA : Entity{};
        if (pattern.self || !pattern.up) {
            if (Answers own = match_on(pattern, source, row); !own.empty() || !relation) return own;
        }
        std::set<Entity> holders;
        find_holders(pattern, source, relation, inherited, row, holders);
        if (holders.size() > 1) throw Open{};
        return holders.empty() ? Answers{} : match_on(pattern, *holders.begin(), row);
    }

    void find_holders(const Pattern& pattern, Entity below, Entity relation, bool inherited, const Answer& row,
                      std::set<Entity>& holders) const {
        for (const Entity above : model_.targets(below, relation)) {
            std::set<Entity> here;
            if (!match_on(pattern, above, row).empty()) here.insert(above);
            if (here.empty() && inherited && relation != IsA) find_holders(pattern, above, IsA, true, row, here);
            if (here.empty()) find_holders(pattern, above, relation, inherited, row, here);
            holders.merge(here);
        }
    }

    [[nodiscard]] Answers match_on(const Pattern& pattern, Entity holder, const Answer& row) const {
        Answers found;
        for (const Id id : candidates(pattern, holder)) {
            Answer with = row;
            const bool first_fits = pattern.first.entity || unify(pattern.first, id.first, with);
            if (!first_fits || (id.is_pair() && !unify(pattern.second, id.second, with))) continue;
            with.fields.emplace(pattern.second.variable == "_" ? Id{id.first, Any} : id, holder);
            found.push_back(with);
        }
        return found;
    }

    // The ids that the holder can be said to have, of the pattern's kind.
    [[nodiscard]] std::set<Id> candidates(const Pattern& pattern, Entity holder) const {
        const Entity wanted = pattern.first.entity == Any ? Entity{} : pattern.first.entity;
        std::set<Id> ids;
        for (const auto& [id, held] : model_.node(holder).ids) {
            if (!held.on || id.is_pair() != is_there(pattern.second)) continue;
            const bool is_subtype = wanted && std::ranges::count(model_.reachable(id.first, IsA), wanted) != 0;
            const bool passed_on =
                model_.owns(wanted, {OnInstantiate, Any}) || model_.owns(id.first, {OnInstantiate, Any});
            if (is_subtype && (passed_on || id.is_pair())) throw Open{};
            if (!wanted || id.first == wanted || is_subtype) ids.insert(id);
        }
        if (!is_there(pattern.second) || pattern.second.variable == "_") return ids;
        if (model_.owns(wanted, Transitive)) {
            for (const Entity far : model_.reachable(holder, wanted)) ids.emplace(wanted, far);
        }
        if (!model_.owns(wanted, Reflexive)) return ids;
        if (!model_.sources(wanted, IsA).empty()) throw Open{};  // its subtypes may be taken as reflexive too
        ids.emplace(wanted, holder);
        return ids;
    }

    const Model& model_;
    Entities hidden_;
};

std::string spell(const World& world, const Word& word) {
    if (!word.variable.empty()) return (word.variable == "_" ? "" : "$") + word.variable;
    return is_builtin(word.entity) ? world.path(word.entity) : "#" + std::to_string(world.label(word.entity));
}

std::string spell(const World& world, const Pattern& pattern) {
    std::string out = spell(world, pattern.first) + "(" + spell(world, pattern.source);
    if (pattern.self) out += "|self";
    if (pattern.up) out += "|up " + spell(world, pattern.up);
    return out + (is_there(pattern.second) ? ", " + spell(world, pattern.second) : "") + ")";
}

std::string spell(const World& world, const Term& term) {
    const Pattern& only = term.patterns[0];
    std::string list;
    for (const Pattern& pattern : term.patterns) {
        list += (list.empty() ? "" : term.kind == Term::either ? " || " : ", ") + spell(world, pattern);
    }
    switch (term.kind) {
        case Term::optional: return "?" + list;
        case Term::none_of: return term.patterns.size() == 1 ? "!" + list : "!{ " + list + " }";
        case Term::same: return spell(world, only.source) + " == " + spell(world, only.second);
        case Term::different: return spell(world, only.source) + " != " + spell(world, only.second);
        case Term::below:
            return spell(world, only.first) + ".number(" + spell(world, only.source) + ") < " +
                   std::to_string(term.number);
        default: return list;
    }
}

}  // namespace

std::optional<std::set<Answer>> evaluate(const Model& model, const std::vector<Term>& terms) {
    const Evaluator evaluator{model, terms};
    std::set<Answer> rows{Answer{}};
    try {
        for (const Term& term : terms) {
            for (const Answer& row : std::exchange(rows, {})) {
                for (const Answer& longer : evaluator.extend(term, row)) rows.insert(longer);
            }
        }
    } catch (const Open&) {
        return std::nullopt;
    }
    return rows;
}

Answer answer_of(const QueryBase& query, Row row) {
    Answer answer;
    for (const std::string& name : query.variables()) answer.variables[name] = row.var(name);
    for (std::size_t i = 0; i < row.field_count(); ++i) {
        if (const QueryField field = row.field(i)) answer.fields.emplace(field.id, field.source);
    }
    return answer;
}

std::string text(const World& world, const std::vector<Term>& terms) {
    std::string out;
    for (const Term& term : terms) out += (out.empty() ? "" : ", ") + spell(world, term);
    return out;
}

std::string text(const Answer& answer) {
    std::string out;
    for (const auto& [name, entity] : answer.variables) out += "$" + name + "=" + text(entity) + " ";
    for (const auto& [id, source] : answer.fields) out += text(id) + "@" + text(source) + " ";
    return out;
}

}  // namespace reference
