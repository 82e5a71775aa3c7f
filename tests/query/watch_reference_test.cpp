// Promise Q for watches: after any random edit, the rows that a watch has reported are those of a fresh run.
#include <doctest/doctest.h>

#include "kith/query/query.hpp"
#include "kith/query/watch.hpp"
#include "reference/query_writer.hpp"

namespace watch_reference_test {

using namespace kith;
using namespace reference;

namespace {

std::string text_of(const QueryCell& cell) {
    if (cell.entity) return text(cell.entity) + ' ';
    return (cell.is_number() ? std::to_string(cell.real) : std::string{cell.string}) + ' ';
}

std::set<std::string> fresh_rows(const QueryBase& query) {
    std::set<std::string> rows;
    const Result<> ran = query.try_each_row({}, [&](Row row) {
        std::string line;
        for (std::size_t i = 0; i < query.columns().size(); ++i) line += text_of(row.cell(i));
        for (std::size_t i = 0; query.columns().empty() && i < query.variables().size(); ++i)
            line += text_of(row.var(i));
        rows.insert(line);
    });
    REQUIRE(ran);
    return rows;
}

// In these, A and B stand for components or tags, R and S for relations, V for a component with values, E for an
// entity.
const std::vector<const char*> shapes{
    "R($a, $b), S($b, $c), R($a, $c)",
    "(R, $_x), A($_x), !B",
    "(R, $_x), S($_x, $_y), V.number($_y) < 3",
    "A, ?(R, $x), V.number($x) >= 2",
    "A, ?{ R($x, $this), B($x) }",
    "A, ?{ R($x, $this) }, B($x)",
    "A, ?{ ?(R, $x), B($x) }, S($x, _)",
    "(R, $x) || (S, $x), !A($x)",
    "A || B($x)",
    "!A, !(R, *)",
    "A, !R($x, $this)",
    "A($x), $x != $y, !B($y)",
    "A, !{ (R, $x), !{ S($x, $y), B($y) } }",
    "R(E, $x), A($x|self|up)",
    "R(E, $_x), A($_x), B",
    "R($this, $this)",
    "(IsA, $base), A($base)",
    "A, (R, $x), R($x|up, $y)",
    "V.at == $x, A($x)",
    "(V.at, $x), (R, $x)",
    "V.at($a) == $b, V.at($b) == $c, V.number($c) < V.number($a)",
    "V.at == #0",
    "A, !{ V.at($x) == $this }",
    "V.number(up) < V.number",
    "V.number + 1 > V.number(E)",
    "R($a, $b), R.number($a, $b) < 3",
    "A, R(_, $this)",
    "A, B(_)",
    "$this ~= \"a\", A",
    "A, B($this.a)",
    "A($a), A($b), $a < $b",
    "$r($this, E)",
    "and|E, A",
    "toggle|A, (R, #0)",
    "R{1,2}($this, $x), A($x)",
    "R{0,1}($a, $b), B($b)",
    "let L = A, !B; L, (R, $x)",
    "let L($a, $b) = R($a, $b); let L($a, $c) = L($a, $b), S($b, $c); L($this, $x), A($x)",
    "(R, *) |> count by $this",
    "(R, $x) |> sum V.number, avg V.number($x), count V.at by $x",
    "(R, $_x), V.number($_x) < 4 |> count",
    "A, ?(R, $x) |> count, count $x by V.number",
    "(R, $x) |> where V.number($x) > 1 || V.number == null |> distinct V.at, name($x)",
    "(R, $x) |> count by $x |> where result > 1",
    "(R, $x) |> max V.number, count distinct $this by $x",
    "V |> sort V.number desc, $this |> limit 2",
    "V |> sort V.number |> limit 2",
    "(R, $x) |> limit 1 by $x",
};

std::string fill_in(std::string_view shape, Scenario& scenario) {
    Editor& editor = scenario.editor;
    const World& world = scenario.real.world;
    const std::map<char, Entity> meanings{{'A', editor.component()},
                                          {'B', editor.component()},
                                          {'R', editor.relation()},
                                          {'S', editor.relation()},
                                          {'V', editor.one_in(2) ? world.id<Plain>() : editor.component()},
                                          {'E', editor.entity()}};
    std::string filled;
    for (std::size_t i = 0; i < shape.size(); ++i) {
        const auto meaning = meanings.find(shape[i]);
        const bool is_word = meaning != meanings.end() && (i == 0 || shape[i - 1] != 's');  // as in IsA
        filled += is_word ? '#' + std::to_string(world.label(meaning->second)) : std::string{shape[i]};
    }
    return filled;
}

// A shape may not suit the ids that it is given, such as a field of a tag.
Query<> random_query(Scenario& scenario) {
    World& world = scenario.real.world;
    Editor& editor = scenario.editor;
    for (;;) {
        const std::string written =
            editor.one_in(4) ? text(world, QueryWriter{scenario}.write()) : fill_in(editor.pick(shapes), scenario);
        if (Result<Query<>> query = world.query<>(written)) return std::move(*query);
    }
}

class Watched {
public:
    explicit Watched(Scenario& scenario) : watch_{random_query(scenario)}, text_{watch_.query().text()} {}

    // Returns whether anything was reported.
    bool check() {
        INFO(text_, "\n", watch_.explain().text());
        const auto line_of = [](const WatchRow& row) {
            std::string line;
            for (std::size_t i = 0; i < row.size(); ++i) line += text_of(row.cell(i));
            return line;
        };
        const WatchChanges changes = watch_.poll();
        for (const WatchRow& row : changes.entered) REQUIRE(!rows_.contains(line_of(row)));
        for (const WatchRow& row : changes.left) REQUIRE(rows_.erase(line_of(row)) == 1);
        for (const WatchRow& row : changes.entered) REQUIRE(rows_.insert(line_of(row)).second);
        REQUIRE(joined(rows_) == joined(fresh_rows(watch_.query())));
        return !changes.empty();
    }

    [[nodiscard]] std::uint64_t slices() const { return watch_.explain().slices; }

private:
    static std::string joined(const std::set<std::string>& rows) {
        std::string all;
        for (const std::string& row : rows) all += row + '\n';
        return all;
    }

    Watch watch_;
    std::string text_;
    std::set<std::string> rows_;
};

// The model does not hear of it, so it is done twice, which leaves the values as they were.
void flip_through_pointers(World& world, Entity entity, bool by_loop) {
    if (world.has(world.id<Plain>(), Shared)) return;
    if (by_loop) return world.query<Plain>().each([](Plain& plain) { plain.number ^= 3; });
    if (Plain* plain = world.get_mut<Plain>(entity)) plain->number ^= 3;
}

}  // namespace

TEST_CASE(
    "a watch agrees with a fresh run after random edits, writes through pointers, loads, rollbacks and restores") {
    std::size_t reports = 0;
    std::uint64_t slices = 0;
    for (const unsigned seed : seeds(4)) {
        CAPTURE(seed);
        Scenario scenario{seed};
        Editor& editor = scenario.editor;
        World& world = scenario.real.world;
        if (seed % 4 >= 2) world.add(seed % 4 == 2 ? ChildOf : IsA, Partition);
        for (int step = 0; step < 120 || !editor.settled(); ++step) REQUIRE(scenario.random_step() == "");
        std::vector<Watched> watches;
        while (watches.size() < 12) watches.emplace_back(scenario);
        const auto check_some = [&] {
            for (Watched& watched : watches) reports += !editor.one_in(3) && watched.check() ? 1 : 0;
        };
        for (int step = 0; step < 120; ++step) {
            REQUIRE(scenario.random_step() == "");
            INFO(text(scenario.model.contents));
            check_some();
            if (editor.one_in(6)) {
                const Entity entity = editor.entity();
                const bool by_loop = editor.one_in(2);
                flip_through_pointers(world, entity, by_loop);
                check_some();
                flip_through_pointers(world, entity, by_loop);
            }
            if (!editor.one_in(4)) continue;
            Watched& replaced = watches[editor.below(watches.size())];
            slices += replaced.slices();
            replaced = Watched{scenario};
        }
    }
    if (runs_every_seed()) CHECK((reports > 200 && slices > 200));
}

}  // namespace watch_reference_test
