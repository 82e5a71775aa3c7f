// The shell's `watch` and `changes`.
#include <algorithm>
#include <map>
#include <set>

#include "answers.hpp"
#include "kith/console/detail/answer_columns.hpp"
#include "kith/console/detail/browse.hpp"
#include "kith/query/detail/spelling.hpp"
#include "kith/query/watch.hpp"
#include "kith/serialization/json.hpp"
#include "shell/command.hpp"
#include "table.hpp"

namespace kith::cli {
namespace {

struct PrintedRow {
    std::string json;
    std::vector<TextCell> cells;
};

struct PrintedChanges {
    std::vector<PrintedRow> entered;
    std::vector<PrintedRow> left;
};

/// An entity may be renamed or deleted before its row leaves, so each row is put into words as it enters.
class PrintingWatch {
public:
    explicit PrintingWatch(Query<> query) : watch_{std::move(query)} {}

    [[nodiscard]] const Watch& watch() const { return watch_; }

    Result<PrintedChanges> poll() {
        const Result<WatchChanges> changes = watch_.try_poll(until_interrupted());
        KITH_TRY(changes);
        PrintedChanges printed;
        for (const WatchRow& row : changes->left)
            printed.left.push_back(std::move(rows_.extract(key_of(row)).mapped()));
        for (const WatchRow& row : changes->entered) printed.entered.push_back(rows_[key_of(row)] = print(row));
        drop_those_on_both_sides(printed);
        return printed;
    }

private:
    // An entity that was deleted and made again is another to a watch, but the same to someone who reads paths.
    static void drop_those_on_both_sides(PrintedChanges& changes) {
        std::set<std::string_view> left;
        for (const PrintedRow& row : changes.left) left.insert(row.json);
        std::set<std::string> both;
        for (const PrintedRow& row : changes.entered) {
            if (left.contains(row.json)) both.insert(row.json);
        }
        for (std::vector<PrintedRow>* side : {&changes.entered, &changes.left})
            std::erase_if(*side, [&](const PrintedRow& row) { return both.contains(row.json); });
    }

    [[nodiscard]] std::string key_of(const WatchRow& row) const {
        std::string key;
        for (std::size_t i = 0; i < row.size(); ++i) {
            const QueryCell cell = row.cell(i);
            const std::string bytes = cell.entity ? std::to_string(cell.entity.bits()) : cell_to_json(world(), cell);
            // JSON prints all bytes that are not UTF-8 alike.
            key += bytes + std::string{cell.string} + '\0';
        }
        return key;
    }

    [[nodiscard]] PrintedRow print(const WatchRow& row) const {
        const bool has_columns = !watch_.query().columns().empty();
        PrintedRow printed;
        std::string items;
        for (std::size_t i = 0; i < row.size(); ++i) {
            const QueryCell cell = row.cell(i);
            printed.cells.push_back(detail::text_of_cell(world(), cell));
            if (!has_columns && cell.is_null()) continue;
            if (!items.empty()) items += ',';
            if (!has_columns) items += json_string(watch_.names()[i]) + ':';
            items += cell_to_json(world(), cell);
        }
        printed.json = has_columns ? R"({"cells":[)" + items + "]}" : R"({"vars":{)" + items + "}}";
        return printed;
    }

    [[nodiscard]] const World& world() const { return watch_.query().world(); }

    Watch watch_;
    std::map<std::string, PrintedRow> rows_;
};

using NamedWatches = std::map<std::string, PrintingWatch, std::less<>>;

void print_as_table(const Streams& streams, const std::vector<std::string>& names, const PrintedChanges& changes) {
    TablePrinter::Cells headings{{"change"}};
    for (const std::string& name : names) headings.push_back({name});
    TablePrinter printer{streams, std::move(headings)};
    const auto add = [&](const char* change, const std::vector<PrintedRow>& rows) {
        for (const PrintedRow& row : rows) {
            TablePrinter::Cells cells{{change}};
            cells.insert(cells.end(), row.cells.begin(), row.cells.end());
            printer.add(std::move(cells));
        }
    };
    add("left", changes.left);
    add("entered", changes.entered);
    printer.finish();
}

}  // namespace

Result<> run_watch(Session& session, Arguments& arguments) {
    const std::string name{arguments.word()};
    if (name.empty() || !std::ranges::all_of(name, detail::syntax::is_name_byte))
        return arguments.here({ErrorCode::syntax, "expected a word to name the watch, and then a query"});
    Result<Query<>> query = session.compile(arguments.rest());
    KITH_TRY(query);
    KITH_TRY(query->check_parameters());
    print_warnings(session.streams, *query);
    const auto started = session.state<NamedWatches>().insert_or_assign(name, PrintingWatch{*std::move(query)}).first;

    const std::string text = started->second.watch().explain().text();
    if (session.streams.json()) {
        session.streams.out << R"({"ok":true,"upkeep":)" << json_string(text) << "}\n";
    } else {
        print_lines(session.streams.out, text);
    }
    return {};
}

Result<> run_changes(Session& session, Arguments& arguments) {
    NamedWatches& watches = session.state<NamedWatches>();
    const std::string_view name = arguments.word();
    const auto named = watches.find(name);
    if (named == watches.end()) {
        detail::syntax::Suggestion suggestion{name};
        for (const auto& [known, watch] : watches) suggestion.consider(known);
        return arguments.here(
            {ErrorCode::unknown_name, "no watch is named '" + std::string{name} + "'" + suggestion.text()});
    }
    KITH_TRY(arguments.end());
    const Result<PrintedChanges> changes = named->second.poll();
    KITH_TRY(changes);
    if (!session.streams.json()) {
        print_as_table(session.streams, named->second.watch().names(), *changes);
        return {};
    }
    const auto json_of = [](const PrintedRow& row) { return row.json; };
    session.streams.out << R"({"entered":)" << detail::json_array(changes->entered, json_of) << R"(,"left":)"
                        << detail::json_array(changes->left, json_of) << "}\n";
    return {};
}

}  // namespace kith::cli
