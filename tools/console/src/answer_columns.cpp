// Which columns a query's answer has in a table or CSV, and the text of each cell.
#include "kith/console/detail/answer_columns.hpp"

#include <algorithm>

#include "kith/core/type.hpp"
#include "kith/query/detail/shown_values.hpp"
#include "kith/query/detail/spelling.hpp"
#include "kith/relations/world.hpp"
#include "kith/serialization/json.hpp"

namespace kith::detail {
namespace {

using AnswerColumns = std::vector<AnswerColumn>;

TextCell json_cell(std::string json) {
    if (json == "null") return {};
    if (json.starts_with('"') && json.find('\\') == std::string::npos) return {json.substr(1, json.size() - 2)};
    const bool number = json.find_first_of("-0123456789") == 0;
    return {std::move(json), number};
}

TextCell entity_cell(const World& world, Entity entity) { return {.text = world.path(entity), .entity = entity}; }

TextCell value_cell(const World& world, const Type& type, const void* value) {
    if (type.kind() == TypeKind::string) return {*static_cast<const std::string*>(value)};
    if (type.kind() == TypeKind::entity) return entity_cell(world, *static_cast<const Entity*>(value));
    return json_cell(value_to_json(world, type, value));
}

// Notes where a term has a `$_x`. It is printed as `First`, `First(source)`, `First(source, second)` or
// `(First, second)`, so what comes just before the variable tells its place.
void find_hidden_parts(ColumnSurvey::Term& term) {
    const std::string_view text = term.text;
    for (std::size_t at = text.find("$_"); at != std::string_view::npos; at = text.find("$_", at + 1)) {
        const auto end = std::find_if_not(text.begin() + at + 1, text.end(), syntax::is_name_byte);
        const std::string_view after{end, text.end()};
        if (after.starts_with('.') || after.find("up") < after.find_first_of(",)")) continue;  // another entity
        const std::string_view before = text.substr(0, at);
        const bool opens_pair = before == "(" || before.ends_with(" (") || before.ends_with("?(");
        if (before.ends_with(", ")) {
            term.hides_second = true;
        } else if (before.ends_with('(') && !opens_pair) {
            term.hides_source = true;
        } else {
            term.hides_first = true;
        }
    }
}

// The `($planet)` of `Position($planet)`, which gives the heading `Position.x($planet)`. Empty for `$this`.
std::string other_source(const std::string& term) {
    const std::size_t open = term.find('(');
    const bool plain = open == std::string::npos || term.find_first_not_of('?') == open || term.ends_with("($this)");
    return plain ? "" : term.substr(open);
}

// A column that is empty where the term at `index` found nothing.
template <class CellOf>
AnswerColumn field_column(std::string heading, std::size_t index, CellOf cell_of) {
    return {std::move(heading),
            [=](const KeptRow& row) { return row.fields[index] ? cell_of(row.fields[index]) : TextCell{}; }};
}

void add_value_columns(AnswerColumns& columns, const World& world, const ColumnSurvey::Term& term, std::size_t index) {
    const auto whole_value = [&world](const QueryField& field) {
        return field.data ? value_cell(world, *field.type, field.data) : TextCell{};
    };
    if (term.has_several_types) return columns.push_back(field_column("value of " + term.text, index, whole_value));
    const std::string name{world.name(term.type->entity())};
    const std::string source = other_source(term.text);
    if (term.type->fields().empty()) return columns.push_back(field_column(name + source, index, whole_value));
    for (const Field& member : term.type->fields()) {
        const auto part = [&world, whole = term.type, &member](const QueryField& field) {
            // A row that was not surveyed may have a value of another type.
            if (!field.data || field.type != whole) return TextCell{};
            return value_cell(world, *member.type, at_offset(field.data, member.offset));
        };
        columns.push_back(field_column(std::string{name}.append(".").append(member.name).append(source), index, part));
    }
}

void add_term_columns(AnswerColumns& columns, const World& world, const ColumnSurvey::Term& term, std::size_t index) {
    const auto id = [&world](const QueryField& field) { return TextCell{world.id_text(field.id)}; };
    const auto source = [&world](const QueryField& field) { return entity_cell(world, field.source); };
    if (term.id_is_news) columns.push_back(field_column(term.text, index, id));
    if (term.source_is_news) columns.push_back(field_column("source of " + term.text, index, source));
    if (term.type) add_value_columns(columns, world, term, index);
}

}  // namespace

TextCell text_of_cell(const World& world, const QueryCell& cell) {
    if (cell.kind == QueryCell::Kind::string) return {std::string{cell.string}};
    if (cell.kind == QueryCell::Kind::entity) return entity_cell(world, cell.entity);
    return json_cell(cell_to_json(world, cell));
}

ColumnSurvey::ColumnSurvey(const QueryBase& query, bool for_people) : query_{query}, cell_headings_{query.columns()} {
    if (has_plain_aggregate(query)) cell_headings_.back() = "result";
    if (!cell_headings_.empty()) return;
    if (for_people) cell_headings_ = compared_fields(query);
    for (std::string& text : query.field_names()) {
        terms_.push_back({std::move(text)});
        if (for_people) find_hidden_parts(terms_.back());
    }
}

void ColumnSurvey::copy(Row row, KeptRow& kept) const {
    const bool has_columns = !query_.columns().empty();
    kept.cells.resize(cell_headings_.size());
    for (std::size_t i = 0; i < kept.cells.size(); ++i) {
        kept.cells[i] = text_of_cell(query_.world(), has_columns ? row.cell(i) : compared_value(row, i));
    }
    if (has_columns) return;
    kept.variables.resize(query_.variables().size());
    for (std::size_t i = 0; i < kept.variables.size(); ++i) kept.variables[i] = row.var(i);
    kept.fields.resize(terms_.size());
    for (std::size_t i = 0; i < kept.fields.size(); ++i) kept.fields[i] = row.field(i);
}

void ColumnSurvey::add(const KeptRow& row) {
    for (std::size_t i = 0; i < terms_.size(); ++i) {
        Term& term = terms_[i];
        const QueryField& field = row.fields[i];
        if (!field) continue;
        if (!term.id_is_news) {
            const bool varies_by_row =
                term.text.find("||") != std::string::npos || (term.text.starts_with('?') && !field.data);
            term.id_is_news = varies_by_row || (!term.hides_first && is_news(term, row, field.id.first)) ||
                              (!term.hides_second && is_news(term, row, field.id.second));
        }
        term.source_is_news = term.source_is_news || (!term.hides_source && is_news(term, row, field.source));
        if (!field.data) continue;
        term.has_several_types = term.has_several_types || (term.type && term.type != field.type);
        term.type = field.type;
    }
}

// Whether the term does not name the entity, and no variable of the row holds it.
bool ColumnSurvey::is_news(const Term& term, const KeptRow& row, Entity entity) const {
    if (!query_.world().alive(entity) || std::ranges::count(row.variables, entity) != 0) return false;
    const std::string_view name = query_.world().name(entity);
    return name.empty() || term.text.find(name) == std::string::npos;
}

std::vector<AnswerColumn> ColumnSurvey::columns() const {
    const World& world = query_.world();
    AnswerColumns all;
    for (std::size_t i = 0; i < query_.variables().size() && query_.columns().empty(); ++i) {
        all.push_back(
            {query_.variables()[i], [&world, i](const KeptRow& row) { return entity_cell(world, row.variables[i]); }});
    }
    for (std::size_t i = 0; i < terms_.size(); ++i) add_term_columns(all, world, terms_[i], i);
    for (std::size_t i = 0; i < cell_headings_.size(); ++i) {
        all.push_back({cell_headings_[i], [i](const KeptRow& row) { return row.cells[i]; }});
    }
    return all;
}

}  // namespace kith::detail
