#include "reference/datalog.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace reference {
namespace {

using Assignment = std::map<char, kith::Entity>;

// In a shape, X is the head's rule, Y any rule of two variables, and E one of the relations.
Formula from_shape(Formula shape, char head, Editor& dice) {
    for (std::string& atom : shape) {
        for (char& letter : atom) {
            if (letter == 'X') letter = head;
            if (letter == 'Y') letter = dice.one_in(3) ? dice.pick<char>({'A', 'B'}) : head == 'B' ? 'B' : 'A';
            if (letter == 'E') letter = dice.pick<char>({'P', 'Q'});
        }
    }
    return shape;
}

Formula shapeless(char head, Editor& dice) {
    Formula formula{std::string{head}};
    std::vector<char> used;
    for (std::size_t atoms = 1 + dice.below(3); atoms > 0; --atoms) {
        std::string atom{dice.pick<char>({'A', 'B', 'U', 'P', 'Q'})};
        while (atom.size() < (atom[0] == 'U' ? 2U : 3U)) atom += used.emplace_back(dice.pick<char>({'a', 'b', 'c'}));
        formula.push_back(atom);
    }
    if (dice.one_in(4)) formula.push_back(std::string{"!P"} + dice.pick(used) + dice.pick(used));
    while (formula[0].size() < (head == 'U' ? 2U : 3U)) formula[0] += dice.pick(used);
    return formula;
}

std::vector<Assignment> extensions(const Tuples& tuples, std::string_view variables, const Assignment& row) {
    std::vector<Assignment> found;
    for (const Tuple& tuple : tuples) {
        const auto clashes = [&](std::size_t i) {
            return row.contains(variables[i]) && row.at(variables[i]) != tuple[i];
        };
        if (clashes(0) || clashes(tuple.size() - 1)) continue;
        if (variables.front() == variables.back() && tuple.front() != tuple.back()) continue;
        Assignment& longer = found.emplace_back(row);
        for (std::size_t i = 0; i < tuple.size(); ++i) longer[variables[i]] = tuple[i];
    }
    return found;
}

std::string atom_text(const std::string& atom, const Formula& formula) {
    const auto word = [&](char variable) -> std::string {
        std::ptrdiff_t uses = 0;
        for (const std::string& each : formula) uses += std::ranges::count(each, variable);
        if (uses == 1) return "_";
        return (formula[0].find(variable) == std::string::npos ? "$_" : "$") + std::string{variable};
    };
    const std::size_t name_end = atom[0] == '!' ? 2 : 1;
    const std::string target = atom.size() > name_end + 1 ? ", " + word(atom.back()) : "";
    return atom.substr(0, name_end) + '(' + word(atom[name_end]) + target + ')';
}

}  // namespace

std::vector<Formula> random_rules(Editor& dice) {
    const std::vector<Formula> shapes{
        {"Xab", "Eba"},
        {"Xac", "Yab", "Ebc"},
        {"Xac", "Eab", "Ybc"},
        {"Xac", "Xab", "Xbc"},
        {"Xac", "Ybc", "Eab", "!Qab"},
        {"Xac", "Yba", "Ebc"},
        {"Xab", "Yba"},
        {"Xad", "Eab", "Ybc", "Ecd"},
        {"Xac", "Yab", "Ub", "Ebc"},
        {"Xad", "Yab", "Yac", "Ebc", "Ecd"},
    };
    std::vector<Formula> rules;
    for (const char head : {'A', 'B'}) {
        rules.push_back(from_shape(dice.one_in(4) ? Formula{"Xac", "Eab", "Ebc"} : Formula{"Xab", "Eab"}, head, dice));
        for (std::size_t more = dice.below(3); more > 0; --more)
            rules.push_back(dice.one_in(5) ? shapeless(head, dice) : from_shape(dice.pick(shapes), head, dice));
    }
    rules.push_back(from_shape(dice.one_in(2) ? Formula{"Xa", "Eab", "!Pba"} : Formula{"Xb", "Eab", "Eba"}, 'U', dice));
    if (dice.one_in(2)) rules.push_back(dice.one_in(2) ? shapeless('U', dice) : Formula{"Ub", "Ua", "Qab"});
    dice.shuffle(rules);
    return rules;
}

Formula random_question(Editor& dice) {
    const std::vector<Formula> shapes{
        {"Zab", "Xab"},         {"Za", "Xaa"},         {"Zb", "Xab"},          {"Zabc", "Eab", "Xbc"},
        {"Zabc", "Eab", "Xcb"}, {"Zab", "Eab", "Xba"}, {"Zab", "Eab", "!Xba"}, {"Zab", "Eab", "!Xbc"},
        {"Zab", "Eab", "!Xca"}, {"Za", "Ua"},          {"Zab", "Eab", "!Ub"},  {"Zac", "Xab", "Ybc"},
        {"Zab", "Xab", "Ub"},
    };
    return from_shape(dice.pick(shapes), dice.pick<char>({'A', 'B'}), dice);
}

Tuples answers_of(const Database& database, const Formula& formula) {
    std::vector<Assignment> rows(1);
    for (const std::string& atom : std::span{formula}.subspan(1)) {
        const bool negated = atom[0] == '!';
        const auto tuples = database.find(atom[negated ? 1 : 0]);
        for (const Assignment& row : std::exchange(rows, {})) {
            const std::vector<Assignment> found = tuples == database.end()
                                                      ? std::vector<Assignment>{}
                                                      : extensions(tuples->second, atom.substr(negated ? 2 : 1), row);
            if (negated && found.empty()) rows.push_back(row);
            if (!negated) rows.insert(rows.end(), found.begin(), found.end());
        }
    }
    Tuples answers;
    for (const Assignment& row : rows) {
        Tuple tuple;
        for (const char variable : formula[0].substr(1)) tuple.push_back(row.at(variable));
        answers.insert(tuple);
    }
    return answers;
}

void saturate(Database& database, const std::vector<Formula>& rules) {
    for (bool grew = true; std::exchange(grew, false);) {
        for (const Formula& rule : rules) {
            for (const Tuple& answer : answers_of(database, rule)) grew |= database[rule[0][0]].insert(answer).second;
        }
    }
}

std::string terms_text(const Formula& formula) {
    std::string text;
    for (const std::string& atom : std::span{formula}.subspan(1))
        text += (text.empty() ? "" : ", ") + atom_text(atom, formula);
    return text;
}

std::string rules_text(const std::vector<Formula>& rules) {
    std::string text;
    for (const Formula& rule : rules) text += "let " + atom_text(rule[0], rule) + " = " + terms_text(rule) + ";\n";
    return text;
}

Tuples within_hops(const Tuples& pairs, std::size_t least, std::size_t most) {
    Tuples seen;
    Tuples within;
    Tuples level = pairs;
    for (std::size_t hops = 1; hops <= most && !level.empty(); ++hops) {
        seen.insert(level.begin(), level.end());
        if (hops >= least) within.insert(level.begin(), level.end());
        level = answers_of({{'L', level}, {'P', pairs}}, {"Xac", "Lab", "Pbc"});
        std::erase_if(level, [&](const Tuple& pair) { return seen.contains(pair); });
    }
    return within;
}

}  // namespace reference
