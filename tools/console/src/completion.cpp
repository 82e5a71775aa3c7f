// Completes the word that a query or a command ends with.
#include "kith/console/detail/completion.hpp"

#include <algorithm>

#include "kith/console/detail/arguments.hpp"
#include "kith/core/detail/sort_unique.hpp"
#include "kith/query/detail/keywords.hpp"
#include "kith/query/detail/spelling.hpp"
#include "kith/query/detail/syntax.hpp"
#include "kith/relations/detail/state.hpp"

namespace kith::detail {
namespace {

using syntax::is_name_byte;
using Words = std::vector<std::string>;

// Adds each name that follows the marker, such as "$" or " as ".
void add_names_after(std::string_view marker, std::string_view text, Words& names) {
    for (std::size_t at = text.find(marker); at != std::string_view::npos; at = text.find(marker, at + 1)) {
        const std::string_view rest = text.substr(at + marker.size());
        names.emplace_back(rest.begin(), std::ranges::find_if_not(rest, is_name_byte));
    }
}

Words stage_names(bool edits) {
    using syntax::stage_words;
    const auto first_edit = static_cast<std::ptrdiff_t>(syntax::Stage::Kind::set);
    Words names{stage_words.begin(), edits ? stage_words.end() : stage_words.begin() + first_edit};
    names.insert(names.end(), syntax::aggregate_words.begin(), syntax::aggregate_words.end());
    return names;
}

// Where the path that the line ends with starts.
std::size_t last_path(std::string_view line) {
    std::size_t start = 0;
    bool quoted = false;
    for (std::size_t at = 0; at < line.size(); ++at) {
        const char c = line[at];
        if (c == '\\') ++at;
        if (c == '`') quoted = !quoted;
        if (!quoted && !is_name_byte(c) && std::string_view{"\\`.#"}.find(c) == std::string_view::npos) start = at + 1;
    }
    return start;
}

// The type of a component, or of a field such as `Transform.at`.
const Type* type_at(const World& world, std::string_view path) {
    for (std::size_t dot = path.size(); dot != std::string_view::npos && dot != 0; dot = path.rfind('.', dot - 1)) {
        const Type* type = world.type(world.lookup(path.substr(0, dot)));
        while (type && dot < path.size()) {
            const std::size_t end = std::min(path.find('.', dot + 1), path.size());
            const Field* field = type->field(path.substr(dot + 1, end - dot - 1));
            if (!field) return nullptr;
            type = field->type;
            dot = end;
        }
        if (type) return type;
    }
    return nullptr;
}

// The roots whose names start with `typed`. Unnamed entities cost nothing.
Words root_names(const World& world, std::string_view typed, std::size_t most) {
    const State& state = state_of(world);
    Words names;
    state.names().each([&](Index entity, std::string_view name) {
        if (names.size() < most && name.starts_with(typed) && state.parent(entity) == 0) names.emplace_back(name);
    });
    return names;
}

// The children and fields of a path, or the roots and built-ins for an empty one. Some may not start with `typed`.
Words names_under(const World& world, std::string_view path, std::string_view typed, std::size_t most) {
    Words names = path.empty() ? root_names(world, typed, most) : Words{};
    for (const Entity child : world.children(world.lookup(path))) {
        if (most-- == 0) break;
        if (world.name(child).starts_with(typed)) names.emplace_back(world.name(child));
    }
    if (path.empty() || path == "kith") {
        for (Entity builtin = ChildOf; is_builtin(builtin); ++builtin.index) names.emplace_back(world.name(builtin));
    }
    if (const Type* type = type_at(world, path)) {
        for (const Field& field : type->fields()) names.push_back(field.name);
    }
    return names;
}

// The constants of an enum, after a text that ends as `Orders.stance ==` does.
void add_constants(const World& world, std::string_view before, Words& names) {
    if (!before.ends_with('=')) return;
    before = before.substr(0, before.find_last_not_of("=!~<> ") + 1);
    if (before.ends_with(')')) before = before.substr(0, before.rfind('('));
    if (const Type* type = type_at(world, read_path(before.substr(last_path(before))).path)) {
        for (const Constant& constant : type->constants()) names.push_back(constant.name);
    }
}

// What may come next in a query, other than an entity.
Words query_words(const World& world, std::string_view before, const KeptNames& kept) {
    Words words{"false", "null", "true"};
    words.insert(words.end(), syntax::function_words.begin(), syntax::function_words.end());
    for (const std::string& rule : kept.rules) words.push_back(read_path(rule).last_name);
    add_names_after("let ", before, words);
    add_constants(world, before, words);
    if (before.find("|>") != std::string_view::npos) {
        words.insert(words.end(), {"as", "by", "desc", "distinct", "result"});
        words.insert(words.end(), syntax::aggregate_words.begin(), syntax::aggregate_words.end());
        add_names_after(" as ", before, words);
    }
    return words;
}

// `words` may stand where a path does.
Completion complete_path(const World& world, std::string_view line, std::size_t start, const Words& words,
                         std::size_t most) {
    const TypedPath typed = read_path(line.substr(start));
    const bool first_segment = typed.last_typed == 0;
    const std::string_view scope = std::string_view{typed.path}.substr(0, first_segment ? 0 : typed.last_in_path - 1);
    Words names = names_under(world, scope, typed.last_name, most);
    if (first_segment) names.insert(names.end(), words.begin(), words.end());
    Completion completion = complete_word(std::move(names), typed.last_name, start + typed.last_typed);
    if (completion.replacement.empty()) return {completion.candidates, line.size()};
    completion.replacement = spelling_of_name(completion.replacement);
    if (completion.candidates.size() > 1) {
        // More is to be typed, so a backtick stays open.
        if (completion.replacement.ends_with('`')) completion.replacement.pop_back();
        if (typed.open_backtick && !completion.replacement.starts_with('`')) completion.replacement.insert(0, "`");
    }
    return completion;
}

}  // namespace

Completion complete_word(Words words, std::string_view typed, std::size_t start) {
    std::erase_if(words, [&](const std::string& word) { return word.empty() || !word.starts_with(typed); });
    sort_unique(words);
    if (words.empty()) return {};
    std::string shared{words.front().cbegin(), std::ranges::mismatch(std::as_const(words.front()), words.back()).in1};
    while (!shared.empty() && !is_utf8(shared)) shared.pop_back();
    return {std::move(words), start, std::move(shared)};
}

std::string spelling_of_name(std::string_view name) {
    std::string segment;
    append_escaped(segment, name);
    return syntax::spelling_of_path(segment);
}

Completion complete_line(const World& world, std::string_view line, const CompletionOptions& options) {
    const KeptNames& kept = options.kept;
    const std::size_t start = last_path(line);
    const std::string_view before = Arguments{line.substr(0, start)}.rest();
    const std::string_view typed = line.substr(start);
    const std::string_view sigil = start == 0 ? "" : line.substr(start - 1, 1);
    if (sigil == "$" || sigil == "@") {
        Words names = sigil == "$" ? Words{"this"} : kept.parameters;
        add_names_after(sigil, before, names);
        return complete_word(std::move(names), typed, start);
    }
    if (before == "param") return complete_word(kept.parameters, typed, start);
    if (before.ends_with("|>")) return complete_word(stage_names(options.edits), typed, start);
    Words words = options.is_query ? query_words(world, before, kept) : Words{};
    if (before.empty()) words.insert(words.end(), options.commands.begin(), options.commands.end());
    return complete_path(world, line, start, words, options.most_entities);
}

}  // namespace kith::detail
