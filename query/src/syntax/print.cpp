// Writes a syntax tree as text.
#include "syntax/parse.hpp"
#include "syntax/words.hpp"

namespace kith::detail::syntax {
namespace {

std::string string_literal(std::string_view content) {
    std::string text = "\"";
    for (const char c : content) {
        if (c == '"' || c == '\\' || c == '\n') text += '\\';
        text += c == '\n' ? 'n' : c;
    }
    return text + '"';
}

class Printer {
public:
    explicit Printer(FunctionRef<std::string(Entity)> path_of) : path_of_{path_of} {}

    template <class Item>
    [[nodiscard]] std::string list(const std::vector<Item>& items, std::string_view separator) const {
        std::string text;
        for (const Item& item : items) {
            if (!text.empty()) text += separator;
            text += print(item);
        }
        return text;
    }

    [[nodiscard]] std::string print(const Term& term) const {
        std::string text = term.access == TermAccess::unspecified ? "" : '[' + word(access_words, term.access) + "] ";
        if (term.op != Operator::required) text += term.op == Operator::negated ? '!' : '?';
        if (term.prefix != Prefix::none) text += word(prefix_words, term.prefix) + '|';
        switch (term.kind) {
            case Term::Kind::scope: return text + "{ " + list(term.children, ", ") + " }";
            case Term::Kind::either: return text + list(term.children, " || ");
            case Term::Kind::comparison:
                return text + print(term.sides[0]) + ' ' + word(compare_words, term.compare) + ' ' +
                       print(term.sides[1]);
            case Term::Kind::pattern: break;
        }
        if (!term.left.second || !source(term.left).empty()) return text + call(term.left);
        return text + '(' + id(term.left) + ", " + print(term.left.second) + ')';
    }

    [[nodiscard]] std::string print(const Expression& expression) const {
        const std::vector<Expression>& arguments = expression.arguments;
        const int precedence = precedence_of(expression);
        switch (expression.kind) {
            case Expression::Kind::negation: return '-' + bracketed_below(precedence, arguments[0]);
            case Expression::Kind::arithmetic:
                return bracketed_below(precedence, arguments[0]) + ' ' + word(arithmetic_words, expression.arithmetic) +
                       ' ' + bracketed_below(precedence + 1, arguments[1]);
            case Expression::Kind::call:
                return word(function_words, expression.function) + '(' + list(arguments, ", ") + ')';
            default: return operand(expression.pattern);
        }
    }

    [[nodiscard]] std::string unnamed(const Fold& fold) const {
        const std::string text = word(aggregate_words, fold.aggregate) + (fold.distinct ? " distinct" : "");
        return fold.key.value ? text + ' ' + print(fold.key.value) : text;
    }

    [[nodiscard]] std::string print(const Stage& stage) const {
        const std::string by = stage.keys.empty() ? "" : " by " + list(stage.keys, ", ");
        if (stage.kind == Stage::Kind::aggregate) return list(stage.folds, ", ") + by;
        const std::string name = word(stage_words, stage.kind);
        if (stage.kind == Stage::Kind::limit || stage.kind == Stage::Kind::offset)
            return name + ' ' + std::to_string(stage.rows) + by;
        // A stage has one of these lists at most.
        const std::string rest = list(stage.keys, ", ") + list(stage.terms, ", ") + list(stage.assignments, ", ");
        return rest.empty() ? name : name + ' ' + rest;
    }

    [[nodiscard]] std::string print(const Let& let) const {
        const std::string head = let.head.empty() ? "" : '(' + list(let.head, ", ") + ')';
        return "let " + print(let.name) + head + " = " + list(let.terms, ", ") + ';';
    }

private:
    [[nodiscard]] std::string id(const Pattern& pattern) const {
        if (!pattern.hops) return print(pattern.first);
        const auto [least, most] = *pattern.hops;
        std::string range = std::to_string(least);
        if (most != least) range += most == Hops::unbounded ? "," : ',' + std::to_string(most);
        return print(pattern.first) + '{' + range + '}';
    }

    [[nodiscard]] std::string bracketed_below(int precedence, const Expression& expression) const {
        return precedence_of(expression) < precedence ? '(' + print(expression) + ')' : print(expression);
    }

    // Some names would read as a keyword or a function where a value stands.
    [[nodiscard]] std::string operand(const Pattern& pattern) const {
        std::string text = call(pattern);
        const std::string name = text.substr(0, text.find('('));
        const bool is_function = name != text && place_of(function_words, name) != function_words.size();
        const bool is_infinity = name == "Infinity" && pattern.first.kind != Ref::Kind::number;
        if (!is_function && !is_infinity && name != "as" && name != "distinct") return text;
        return '`' + name + '`' + text.substr(name.size());
    }

    [[nodiscard]] std::string as(const Key& key) const { return key.name ? " as " + bare(key.name) : ""; }

    [[nodiscard]] std::string print(const Key& key) const {
        return print(key.value) + as(key) + (key.order == SortOrder::descending ? " desc" : "");
    }

    [[nodiscard]] std::string print(const Fold& fold) const { return unnamed(fold) + as(fold.key); }

    [[nodiscard]] std::string print(const Assignment& assignment) const {
        return print(assignment.field) + " = " + print(assignment.value);
    }

    [[nodiscard]] std::string print(const Ref& ref) const { return bare(ref) + (ref.self ? "|self" : ""); }

    [[nodiscard]] std::string bare(const Ref& ref) const {
        switch (ref.kind) {
            case Ref::Kind::none: return "";
            case Ref::Kind::parameter: return '@' + ref.text;
            case Ref::Kind::column:
            case Ref::Kind::rule:
            case Ref::Kind::path: return spelling_of_path(ref.text);
            case Ref::Kind::entity:
                return spelling_of_path(path_of_(ref.entity) + (ref.text.empty() ? "" : '.' + ref.text));
            case Ref::Kind::variable: {
                const std::size_t end = segment_end(ref.text);
                if (end == ref.text.size()) return '$' + ref.text;
                return '$' + ref.text.substr(0, end + 1) + spelling_of_path(ref.text.substr(end + 1));
            }
            case Ref::Kind::wildcard: return "*";
            case Ref::Kind::any: return "_";
            case Ref::Kind::same: return "$";
            case Ref::Kind::nothing: return "#0";
            case Ref::Kind::string: return string_literal(ref.text);
            case Ref::Kind::number: break;
        }
        return ref.text;
    }

    [[nodiscard]] std::string source(const Pattern& pattern) const {
        std::string text = bare(pattern.source);
        const auto flag = [&](bool set, std::string_view name) {
            if (!set) return;
            if (!text.empty()) text += '|';
            text += name;
        };
        flag(pattern.source.self, "self");
        flag(pattern.up, "up");
        flag(pattern.cascade, "cascade");
        flag(pattern.descending, "desc");
        return pattern.via ? text + ' ' + bare(pattern.via) : text;
    }

    [[nodiscard]] std::string call(const Pattern& pattern) const {
        const std::string from = source(pattern);
        if (!pattern.second) return id(pattern) + (from.empty() ? "" : '(' + from + ')');
        return id(pattern) + '(' + (from.empty() ? "$this" : from) + ", " + print(pattern.second) + ')';
    }

    FunctionRef<std::string(Entity)> path_of_;
};

}  // namespace

std::string print(const Term& term, FunctionRef<std::string(Entity)> path_of) { return Printer{path_of}.print(term); }

std::string print(const Expression& expression, FunctionRef<std::string(Entity)> path_of) {
    return Printer{path_of}.print(expression);
}

std::string print(const Fold& fold, FunctionRef<std::string(Entity)> path_of) { return Printer{path_of}.unnamed(fold); }

std::string print(const Stage& stage, FunctionRef<std::string(Entity)> path_of) {
    return Printer{path_of}.print(stage);
}

std::string print(const Tree& tree, FunctionRef<std::string(Entity)> path_of) {
    const Printer printer{path_of};
    std::string text = printer.list(tree.lets, " ");
    if (!tree.lets.empty() && !tree.terms.empty()) text += ' ';
    text += printer.list(tree.terms, ", ");
    for (const Stage& stage : tree.stages) text += " |> " + print(stage, path_of);
    return text;
}

}  // namespace kith::detail::syntax
