// What Tab does in the shell.
#include "completion.hpp"

#include <algorithm>
#include <filesystem>

#include "kith/console/detail/browse.hpp"
#include "kith/query/detail/keywords.hpp"
#include "kith/query/detail/spelling.hpp"
#include "kith/relations/detail/names.hpp"
#include "shell/command.hpp"

namespace kith::cli {
namespace {

using detail::syntax::is_name_byte;
using Words = std::vector<std::string>;

Completion matching(Words words, std::string_view typed, std::size_t start) {
    std::erase_if(words, [&](const std::string& word) { return word.empty() || !word.starts_with(typed); });
    std::ranges::sort(words);
    words.erase(std::unique(words.begin(), words.end()), words.end());
    if (words.empty()) return {};
    std::string shared{words.front().cbegin(), std::ranges::mismatch(std::as_const(words.front()), words.back()).in1};
    while (!shared.empty() && !detail::is_utf8(shared)) shared.pop_back();
    return {std::move(words), start, std::move(shared)};
}

Completion complete_file(std::string_view line, std::string_view typed) {
    const std::string folder{typed.substr(0, typed.find_last_of('/') + 1)};
    Words names;
    std::error_code failure;
    for (std::filesystem::directory_iterator entry{folder.empty() ? "." : folder, failure}, end; entry != end;
         entry.increment(failure)) {
        names.push_back(entry->path().filename().string() + (entry->is_directory(failure) ? "/" : ""));
    }
    typed.remove_prefix(folder.size());
    return matching(std::move(names), typed, line.size() - typed.size());
}

// Adds each name that follows the marker, such as "$" or " as ".
void add_names_after(std::string_view marker, std::string_view text, Words& names) {
    for (std::size_t at = text.find(marker); at != std::string_view::npos; at = text.find(marker, at + 1)) {
        const std::string_view rest = text.substr(at + marker.size());
        names.emplace_back(rest.begin(), std::ranges::find_if_not(rest, is_name_byte));
    }
}

Words stage_names(bool edits) {
    using detail::syntax::stage_words;
    const auto first_edit = static_cast<std::ptrdiff_t>(detail::syntax::Stage::Kind::set);
    Words names{stage_words.begin(), edits ? stage_words.end() : stage_words.begin() + first_edit};
    names.insert(names.end(), detail::syntax::aggregate_words.begin(), detail::syntax::aggregate_words.end());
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

// The children and fields of a path, or the roots and built-ins for an empty one.
Words names_under(const World& world, std::string_view path) {
    std::vector<Entity> entities =
        path.empty() ? detail::roots(world, 0) : world.children(world.lookup(path)).to_vector();
    if (path.empty() || path == "kith") {
        for (Entity builtin = ChildOf; is_builtin(builtin); ++builtin.index) entities.push_back(builtin);
    }
    Words names;
    for (const Entity entity : entities) names.emplace_back(world.name(entity));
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
    if (const Type* type = type_at(world, detail::read_path(before.substr(last_path(before))).path)) {
        for (const Constant& constant : type->constants()) names.push_back(constant.name);
    }
}

// What may come next in a query, other than an entity.
Words query_words(const World& world, std::string_view before, const KeptNames& kept) {
    Words words{"false", "null", "true"};
    words.insert(words.end(), detail::syntax::function_words.begin(), detail::syntax::function_words.end());
    for (const std::string& rule : kept.rules) words.push_back(detail::read_path(rule).last_name);
    add_names_after("let ", before, words);
    add_constants(world, before, words);
    if (before.find("|>") != std::string_view::npos) {
        words.insert(words.end(), {"as", "by", "desc", "distinct", "result"});
        words.insert(words.end(), detail::syntax::aggregate_words.begin(), detail::syntax::aggregate_words.end());
        add_names_after(" as ", before, words);
    }
    return words;
}

// `words` may stand where a path does.
Completion complete_path(const World& world, std::string_view line, std::size_t start, const Words& words) {
    const detail::TypedPath typed = detail::read_path(line.substr(start));
    const bool first_segment = typed.last_typed == 0;
    Words names =
        names_under(world, std::string_view{typed.path}.substr(0, first_segment ? 0 : typed.last_in_path - 1));
    if (first_segment) names.insert(names.end(), words.begin(), words.end());
    Completion completion = matching(std::move(names), typed.last_name, start + typed.last_typed);
    if (completion.replacement.empty()) return {completion.candidates, line.size()};
    std::string segment;
    detail::append_escaped(segment, completion.replacement);
    completion.replacement = detail::syntax::spelling_of_path(segment);
    if (completion.candidates.size() > 1) {
        // More is to be typed, so a backtick stays open.
        if (completion.replacement.ends_with('`')) completion.replacement.pop_back();
        if (typed.open_backtick && !completion.replacement.starts_with('`')) completion.replacement.insert(0, "`");
    }
    return completion;
}

}  // namespace

Completion complete(const World& world, std::string_view line, const KeptNames& kept) {
    detail::Arguments arguments{line};
    const std::string_view command = arguments.word();
    const ShellCommand* known = find_shell_command(command);
    if (known && known->arguments == "FILE" && !line.ends_with(command)) {
        const std::string_view file = arguments.rest();
        return complete_file(line,
                             file.empty() ? file : line.substr(static_cast<std::size_t>(file.data() - line.data())));
    }
    const std::size_t start = last_path(line);
    const std::string_view before = detail::Arguments{line.substr(0, start)}.rest();
    const std::string_view typed = line.substr(start);
    const std::string_view sigil = start == 0 ? "" : line.substr(start - 1, 1);
    if (sigil == "$" || sigil == "@") {
        Words names = sigil == "$" ? Words{"this"} : kept.parameters;
        add_names_after(sigil, before, names);
        return matching(std::move(names), typed, start);
    }
    if (before == "param") return matching(kept.parameters, typed, start);
    if (before.ends_with("|>")) return matching(stage_names(command == "edit" || command == "explain"), typed, start);
    const bool in_query = !known || known->arguments.ends_with("QUERY") || command == "let" || command == "unlet";
    Words words = in_query ? query_words(world, before, kept) : Words{};
    if (before.empty()) {
        for (const ShellCommand& each : shell_commands) words.emplace_back(each.name);
    }
    return complete_path(world, line, start, words);
}

}  // namespace kith::cli
