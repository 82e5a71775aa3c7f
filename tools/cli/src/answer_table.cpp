// A query's answer as a table.
#include "answer_table.hpp"

#include <algorithm>

#include "kith/core/type.hpp"
#include "kith/relations/world.hpp"
#include "kith/serialization/json.hpp"

namespace kith::cli {
namespace {

// A copy of a row. Its values stay valid, as nothing edits the world meanwhile.
struct KeptRow {
    std::vector<Entity> variables;
    std::vector<QueryField> fields;
    QueryNumber result;
};

KeptRow keep(const Query<>& query, Row row) {
    KeptRow kept{.result = row.result()};
    for (std::size_t i = 0; i < query.variables().size(); ++i) kept.variables.push_back(row.var(i));
    for (std::size_t i = 0; i < row.field_count(); ++i) kept.fields.push_back(row.field(i));
    return kept;
}

TextCell json_cell(std::string json) {
    if (json == "null") return {};
    if (json.starts_with('"') && json.find('\\') == std::string::npos) return {json.substr(1, json.size() - 2)};
    const bool number = json.find_first_of("-0123456789") == 0;
    return {std::move(json), number};
}

class Tabulator {
public:
    Tabulator(const World& world, const std::vector<KeptRow>& rows) : world_{world}, rows_{rows} {}

    void add_variable(const std::string& name, std::size_t index) {
        add(name, [&](const KeptRow& row) { return TextCell{world_.path(row.variables[index])}; });
    }

    void add_result() {
        add("result", [](const KeptRow& row) { return json_cell(number_to_json(row.result)); });
    }

    void add_term(const std::string& term, std::size_t index) {
        const auto id_needs_column = [&](const KeptRow& row) {
            const QueryField& field = row.fields[index];
            if (!field) return false;
            const bool varies_by_row = term.find("||") != std::string::npos || (term.starts_with('?') && !field.data);
            return varies_by_row || is_unstated(term, row, field.id.first) || is_unstated(term, row, field.id.second);
        };
        if (std::ranges::any_of(rows_, id_needs_column)) {
            add_for_field(term, index, [&](const QueryField& field) { return TextCell{world_.id_text(field.id)}; });
        }
        if (std::ranges::any_of(rows_,
                                [&](const KeptRow& row) { return is_unstated(term, row, row.fields[index].source); })) {
            add_for_field("source of " + term, index,
                          [&](const QueryField& field) { return TextCell{world_.path(field.source)}; });
        }
        add_values(term, index);
    }

    Table take() { return std::move(table_); }

private:
    // Whether an entity needs a column: the term does not name it, and no variable of the row holds it.
    [[nodiscard]] bool is_unstated(const std::string& term, const KeptRow& row, Entity entity) const {
        if (!world_.alive(entity) || std::ranges::count(row.variables, entity) != 0) return false;
        const std::string_view name = world_.name(entity);
        return name.empty() || term.find(name) == std::string::npos;
    }

    void add_values(const std::string& term, std::size_t index) {
        const Type* type = nullptr;
        bool mixed = false;
        for (const KeptRow& row : rows_) {
            const QueryField& field = row.fields[index];
            if (!field.data) continue;
            mixed = mixed || (type && type != field.type);
            type = field.type;
        }
        if (!type) return;
        const std::string name = mixed ? "value of " + term : std::string{world_.name(type->entity())};
        const std::string source = mixed ? "" : other_source(term);
        if (mixed || type->fields().empty()) {
            return add_for_field(name + source, index, [&](const QueryField& field) {
                return field.data ? value_cell(*field.type, field.data) : TextCell{};
            });
        }
        for (const Field& member : type->fields()) {
            add_for_field(std::string{name}.append(".").append(member.name).append(source), index,
                          [&](const QueryField& field) {
                              return field.data ? value_cell(*member.type, detail::at_offset(field.data, member.offset))
                                                : TextCell{};
                          });
        }
    }

    // The `($planet)` of `Position($planet)`, which gives the heading `Position.x($planet)`. Empty for `$this`.
    static std::string other_source(const std::string& term) {
        const std::size_t open = term.find('(');
        const bool plain =
            open == std::string::npos || term.find_first_not_of('?') == open || term.ends_with("($this)");
        return plain ? "" : term.substr(open);
    }

    [[nodiscard]] TextCell value_cell(const Type& type, const void* value) const {
        if (type.kind() == TypeKind::string) return {*static_cast<const std::string*>(value)};
        if (type.kind() == TypeKind::entity) return {world_.path(*static_cast<const Entity*>(value))};
        return json_cell(value_to_json(world_, type, value));
    }

    void add(const std::string& heading, FunctionRef<TextCell(const KeptRow&)> cell_of) {
        Column& column = table_.emplace_back(Column{heading});
        for (const KeptRow& row : rows_) column.cells.push_back(cell_of(row));
    }

    void add_for_field(const std::string& heading, std::size_t index,
                       FunctionRef<TextCell(const QueryField&)> cell_of) {
        add(heading, [&](const KeptRow& row) { return row.fields[index] ? cell_of(row.fields[index]) : TextCell{}; });
    }

    const World& world_;
    const std::vector<KeptRow>& rows_;
    Table table_;
};

}  // namespace

Result<AnswerTable> tabulate(const Query<>& query, const Budget& budget) {
    std::vector<KeptRow> rows;
    KITH_TRY(query.try_each(budget, [&](Row row) { rows.push_back(keep(query, row)); }));
    Tabulator tabulator{query.world(), rows};
    for (std::size_t i = 0; i < query.variables().size(); ++i) tabulator.add_variable(query.variables()[i], i);
    if (query.has_result()) {
        tabulator.add_result();
    } else {
        const std::vector<std::string> terms = query.field_names();
        for (std::size_t i = 0; i < terms.size(); ++i) tabulator.add_term(terms[i], i);
    }
    return AnswerTable{rows.size(), tabulator.take()};
}

}  // namespace kith::cli
