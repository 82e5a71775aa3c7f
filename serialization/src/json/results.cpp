// The rows of a query, as JSON and as entities to save.
#include <algorithm>
#include <new>

#include "json/json_writer.hpp"
#include "json/numbers.hpp"
#include "kith/core/detail/sort_unique.hpp"
#include "kith/core/type.hpp"
#include "kith/relations/world.hpp"
#include "kith/serialization/detail/cell_from_json.hpp"
#include "kith/serialization/json.hpp"
#include "kith/serialization/save.hpp"

namespace kith {

using namespace detail;
using namespace detail::files;

namespace {

void write_number(JsonWriter& out, const QueryNumber& number) {
    switch (number.kind) {
        case QueryNumber::Kind::null: return out.raw("null");
        case QueryNumber::Kind::signed_integer: return out.number(number.signed_integer);
        case QueryNumber::Kind::unsigned_integer: return out.number(number.unsigned_integer);
        case QueryNumber::Kind::real: return out.number(number.real);
    }
}

// A value that comes straight from a field is written as that field is: an f32 with no more digits than it has.
void write_cell(JsonWriter& out, const World& world, const QueryCell& cell) {
    switch (cell.kind) {
        case QueryCell::Kind::null: return out.raw("null");
        case QueryCell::Kind::boolean: return out.raw(cell.boolean ? "true" : "false");
        case QueryCell::Kind::signed_integer: return out.number(cell.signed_integer);
        case QueryCell::Kind::unsigned_integer: return out.number(cell.unsigned_integer);
        case QueryCell::Kind::real:
            if (cell.type && cell.type->kind() == TypeKind::f32) return out.number(static_cast<float>(cell.real));
            return out.number(cell.real);
        case QueryCell::Kind::string: out.string(cell.string); return;
        case QueryCell::Kind::entity:
            if (!world.alive(cell.entity)) return out.raw("null");
            out.string(world.path(cell.entity));
            return;
        case QueryCell::Kind::enumeration: {
            std::uint64_t value = 0;  // room for any enum
            cell.type->set_integer(&value, cell.signed_integer);
            return out.raw(value_to_json(world, *cell.type, &value));
        }
    }
}

// As in a query's text, a number is an integer if it is written as one and fits 64 bits.
Result<QueryCell> number_cell(Json json) {
    if (json.text().find_first_of(".eE") == std::string_view::npos) {
        if (const auto whole = parse_integer(json.text(), Type::of(Primitive::i64))) return QueryCell{*whole};
        if (const auto large = parse_integer(json.text(), Type::of(Primitive::u64))) {
            return QueryCell{static_cast<std::uint64_t>(*large)};
        }
    }
    double real = 0;
    KITH_TRY(read_float(json, real));
    return QueryCell{real};
}

void write_field(JsonWriter& out, const World& world, const QueryField& field) {
    out.open('{');
    out.key("id");
    out.string(world.id_text(field.id));
    out.key("source");
    out.string(world.path(field.source));
    if (field.data) {
        out.key("value");
        out.raw(value_to_json(world, *field.type, field.data));
    }
    out.close('}');
}

void write_row(JsonWriter& out, const QueryBase& query, Row row) {
    out.open('{');
    out.key("vars");
    out.open('{');
    for (std::size_t i = 0; i < query.variables().size(); ++i) {
        if (!row.var(i)) continue;
        out.key(query.variables()[i]);
        out.string(query.world().path(row.var(i)));
    }
    out.close('}');
    out.key("fields");
    out.open('[');
    for (std::size_t i = 0; i < row.field_count(); ++i) {
        if (const QueryField field = row.field(i)) write_field(out, query.world(), field);
    }
    out.close(']');
    if (query.has_result()) {
        out.key("result");
        write_number(out, row.result());
    }
    if (const std::size_t columns = query.columns().size(); columns != 0) {
        out.key("cells");
        out.open('[');
        for (std::size_t i = 0; i < columns; ++i) write_cell(out, query.world(), row.cell(i));
        out.close(']');
    }
    out.close('}');
}

// Holds rows back, so that a short answer can start with its count, and a run that fails early writes nothing.
class AnswerWriter {
public:
    AnswerWriter(const QueryBase& query, std::size_t most_held, FunctionRef<void(std::string_view)> write)
        : query_{query}, most_held_{most_held}, write_{write} {}

    Result<> run(const Budget& budget) {
        KITH_TRY(query_.try_each_row(budget, [&](Row row) { add(row); }));
        const std::string count = R"("count":)" + std::to_string(count_);
        const bool count_comes_first = !started_;
        if (count_comes_first) start(count + ',');
        write_(held_);
        write_(count_comes_first ? "]}" : "]," + count + '}');
        return {};
    }

    // What has been written ends with a whole row.
    void end_with(const Error& error) {
        if (started_) write_(R"(],"error":)" + json_string(error.text()) + '}');
    }

private:
    void add(Row row) {
        if (count_++ != 0) held_ += ',';
        write_row(row_, query_, row);
        held_ += row_.take_text();
        if (held_.size() <= most_held_) return;
        if (!started_) start("");
        write_(held_);
        held_.clear();
    }

    void start(const std::string& first_members) {
        std::string columns;
        for (const std::string& name : query_.columns()) {
            if (!columns.empty()) columns += ',';
            columns += json_string(name);
        }
        if (!columns.empty()) columns = R"("columns":[)" + columns + "],";
        write_('{' + first_members + columns + R"("rows":[)");
        started_ = true;
    }

    const QueryBase& query_;
    std::size_t most_held_;
    FunctionRef<void(std::string_view)> write_;
    JsonWriter row_;
    std::string held_;
    std::size_t count_ = 0;
    bool started_ = false;
};

}  // namespace

std::string number_to_json(const QueryNumber& number) {
    JsonWriter out;
    write_number(out, number);
    return out.take_text();
}

std::string cell_to_json(const World& world, const QueryCell& cell) {
    JsonWriter out;
    write_cell(out, world, cell);
    return out.take_text();
}

Result<QueryCell> detail::cell_from_json(std::string_view json, std::string& storage) {
    JsonText source{json};
    const Result<FlatArray<Token>> tokens = parse_json(source);
    KITH_TRY(tokens);
    const Json root{source, tokens->data()};
    if (root.is(JsonKind::null)) return QueryCell{};
    if (root.is(JsonKind::boolean)) return QueryCell{root.text() == "true"};
    if (root.is(JsonKind::number)) return number_cell(root);
    if (!root.is(JsonKind::string)) return root.expected("a number, a string, true, false or null");
    storage = root.text();
    return QueryCell{storage};
}

std::string row_to_json(const QueryBase& query, Row row) {
    JsonWriter out;
    write_row(out, query, row);
    return out.take_text();
}

Result<std::string> query_to_json(const QueryBase& query, const Budget& budget) {
    std::string text;
    const auto append = [&](std::string_view piece) { text += piece; };
    KITH_TRY(AnswerWriter(query, text.max_size(), append).run(budget));
    return text;
}

Result<> stream_query_json(const QueryBase& query, FunctionRef<void(std::string_view)> write, const Budget& budget) {
    constexpr std::size_t most_held = std::size_t{1} << 20U;
    AnswerWriter writer{query, most_held, write};
    Result<> ran;
    try {
        ran = writer.run(budget);
    } catch (const std::bad_alloc&) {
        ran = Error{ErrorCode::limit, "out of memory"};
    }
    if (!ran) writer.end_with(ran.error());
    return ran;
}

std::vector<Entity> entities_of(const QueryBase& query) {
    std::vector<Entity> entities;
    const QueryBlocks blocks = query.collect(0);
    for (auto [block, last] = blocks.all(); block != last; ++block) {
        for (std::size_t row = block->begin; row < block->end; ++row) {
            for (std::size_t i = 0; i < query.variables().size(); ++i) entities.push_back(Row{*block, row}.var(i));
        }
    }
    sort_unique(entities);
    std::erase(entities, Entity{});
    return entities;
}

}  // namespace kith
