#include "reference/query_writer.hpp"

namespace reference {

using namespace kith;

std::vector<Term> QueryWriter::write() {
    std::vector<Term> terms{{Term::plain, {pattern("this", true)}}};
    for (std::size_t more = editor_.below(3); more > 0; --more)
        terms.push_back({Term::plain, {pattern(source(), true)}});
    for (std::size_t more = editor_.below(3); more > 0; --more) terms.push_back(condition());
    return terms;
}

// Ids that many entities have are the likeliest, so that most queries have rows.
Id QueryWriter::common_id() {
    std::vector<Id> ids{Prefab};
    for (const auto& [entity, node] : model_.contents) {
        for (const auto& [id, held] : node.ids) {
            const bool is_trait = is_builtin(id.first) && id.first.index > Destroyed.index;
            if (!is_trait && !model_.owns(id.first, Singleton)) ids.push_back(id);
        }
    }
    return editor_.pick(ids);
}

Pattern QueryWriter::pattern(const Word& source, bool binds) {
    const Id id = common_id();
    Pattern pattern{id.first, id.second, source};
    const bool chains = model_.owns(id.first, Transitive);
    if (!chains && editor_.one_in(4)) {
        pattern.up = editor_.pick<Entity>({ChildOf, editor_.pick(model_.owners(Traversable))});
        pattern.self = editor_.one_in(2);
    }
    if (!id.is_pair()) return pattern;
    // Where a search stops depends on whether its target is known yet, and so does what Reflexive adds.
    const bool searches = pattern.up || model_.owns(id.first, {OnInstantiate, Inherit});
    const bool reflexive = model_.owns(id.first, Reflexive);
    if (editor_.one_in(4) || (reflexive && editor_.one_in(2))) return pattern;
    if (reflexive || searches || editor_.one_in(3)) {
        pattern.second = reflexive || editor_.one_in(2) ? Word{"_"} : Word{Any};
    } else if (!binds || editor_.one_in(4)) {
        pattern.second = bound();
    } else {
        bound_.push_back(editor_.pick<const char*>({"x", "y"}));
        pattern.second = bound_.back();
    }
    return pattern;
}

Term QueryWriter::condition() {
    const Word subject = bound();
    const Entity component = editor_.component();
    switch (editor_.below(8)) {
        case 0: return {Term::optional, {pattern(subject, false)}};
        case 1: return {Term::either, {pattern(subject, false), pattern(subject, false)}};
        case 2: return {Term::none_of, {pattern(subject, false), pattern(bound(), false)}};
        case 3: return {Term::none_of, {{ChildOf, "local", subject}, pattern("local", false)}};
        case 4:
            return {editor_.one_in(4) ? Term::same : Term::different,
                    {{{}, editor_.one_in(2) ? bound() : Word{editor_.entity()}, subject}}};
        case 5:
            if (model_.node(component).is_component && !model_.owns(component, Singleton)) {
                return {Term::below, {{component, {}, subject}}, 3};
            }
            [[fallthrough]];
        default: return {Term::none_of, {pattern(subject, false)}};
    }
}

bool mentions_the_dead(const Model& model, const std::vector<Term>& terms) {
    for (const Term& term : terms) {
        for (const Pattern& pattern : term.patterns) {
            for (const Entity entity :
                 {pattern.first.entity, pattern.second.entity, pattern.source.entity, pattern.up}) {
                if (entity && entity != Any && (!model.alive(entity) || model.owns(entity, Destroyed))) return true;
            }
        }
    }
    return false;
}

}  // namespace reference
