// Reads the words, paths and ids of a one-line command.
#include "kith/console/detail/arguments.hpp"

#include <algorithm>

#include "kith/query/detail/spelling.hpp"
#include "kith/relations/detail/state.hpp"

namespace kith::detail {
namespace {

constexpr std::string_view spaces = " \t\r\n";

bool ends_path(char c) { return spaces.find(c) != std::string_view::npos || c == ',' || c == '(' || c == ')'; }

Error unknown_entity(const World& world, const std::string& path) {
    const std::string name = path.substr(path.rfind('.') + 1);
    syntax::Suggestion suggestion{name};
    const State& state = state_of(world);
    const std::size_t slots = std::min(state.storage().entities.span(), syntax::slots_for_suggestions);
    Entity best;
    for (Index slot = DontInherit.index + 1; slot < slots; ++slot) {
        if (suggestion.consider(state.names().of(slot))) best = state.handle(slot);
    }
    if (best) suggestion.show(syntax::spelling_of_path(world.path(best)));
    return {ErrorCode::unknown_name, "there is no entity '" + path + "'" + suggestion.text()};
}

}  // namespace

TypedPath read_path(std::string_view text) {
    TypedPath typed;
    const bool labelled = text.starts_with('#');
    const auto end_segment = [&] {
        if (labelled && typed.last_typed == 0) {
            typed.path = typed.last_name;
        } else if (!typed.last_name.empty()) {
            append_escaped(typed.path, typed.last_name);
        }
    };
    std::size_t& at = typed.length;
    for (; at < text.size() && (typed.open_backtick || !ends_path(text[at])); ++at) {
        if (text[at] == '\\' && at + 1 < text.size()) {
            typed.last_name += text[++at];
        } else if (text[at] == '`') {
            typed.open_backtick = !typed.open_backtick;
        } else if (text[at] == '.' && !typed.open_backtick) {
            end_segment();
            typed.path += '.';
            typed.last_typed = at + 1;
            typed.last_in_path = typed.path.size();
            typed.last_name.clear();
        } else {
            typed.last_name += text[at];
        }
    }
    end_segment();
    return typed;
}

Result<Entity> find_entity(const World& world, std::string_view text) {
    if (const Entity printed = world.lookup(text)) return printed;
    const TypedPath typed = read_path(text);
    const bool whole = typed.length == text.size() && !typed.open_backtick;
    if (const Entity entity = whole ? world.lookup(typed.path) : Entity{}) return entity;
    return unknown_entity(world, std::string{text});
}

bool Arguments::done() {
    start_token();
    return at_ == line_.size();
}

std::string_view Arguments::word() {
    start_token();
    at_ = std::min(line_.find_first_of(spaces, at_), line_.size());
    return line_.substr(token_, at_ - token_);
}

std::string_view Arguments::rest() {
    if (done()) return {};
    at_ = line_.size();
    return line_.substr(token_, line_.find_last_not_of(spaces) + 1 - token_);
}

Result<std::string> Arguments::path() {
    start_token();
    TypedPath typed = read_path(line_.substr(at_));
    if (typed.length == 0) return here({ErrorCode::syntax, "expected a path, such as Sol.Earth"});
    if (typed.open_backtick) return here({ErrorCode::syntax, "this path lacks its closing backtick"});
    if (const auto parsed = parse_path(typed.path); !parsed) return here(parsed.error());
    at_ += typed.length;
    return std::move(typed.path);
}

Result<std::string> Arguments::name() {
    start_token();
    TypedPath typed = read_path(line_.substr(at_));
    if (typed.open_backtick) return here({ErrorCode::syntax, "this name lacks its closing backtick"});
    if (typed.last_typed != 0) {
        return here({ErrorCode::syntax, "expected a name, not a path; a name with a dot goes in `backticks`"});
    }
    if (typed.last_name.empty()) return here({ErrorCode::syntax, "expected a name"});
    at_ += typed.length;
    return std::move(typed.last_name);
}

Result<Entity> Arguments::entity(const World& world) {
    const auto text = path();
    if (!text) return text.error();
    if (const Entity found = world.lookup(*text)) return found;
    return here(unknown_entity(world, *text));
}

Result<Id> Arguments::id(const World& world) {
    if (done()) return here({ErrorCode::syntax, "expected a tag, a component or (Relation, Target)"});
    if (!take('(')) {
        const auto alone = entity(world);
        if (!alone) return alone.error();
        return Id{*alone};
    }
    const std::size_t start = token_;
    const auto relation = half_of_pair(world);
    if (!relation) return relation.error();
    KITH_TRY(expect(','));
    const auto target = half_of_pair(world);
    if (!target) return target.error();
    KITH_TRY(expect(')'));
    token_ = start;
    return Id{*relation, *target};
}

Result<> Arguments::end() {
    if (done()) return {};
    return here({ErrorCode::syntax, "expected the end of the command; a name with spaces goes in `backticks`"});
}

Error Arguments::here(Error error) const {
    return syntax::error_at(line_, token_, error.code, std::move(error.message));
}

void Arguments::start_token() {
    at_ = std::min(line_.find_first_not_of(spaces, at_), line_.size());
    token_ = at_;
}

bool Arguments::take(char symbol) {
    if (done() || line_[at_] != symbol) return false;
    ++at_;
    return true;
}

Result<> Arguments::expect(char symbol) {
    if (take(symbol)) return {};
    return here({ErrorCode::syntax, std::string{"expected '"} + symbol + "', as in (Relation, Target)"});
}

Result<Entity> Arguments::half_of_pair(const World& world) {
    if (take('*')) return Any;
    return entity(world);
}

}  // namespace kith::detail
