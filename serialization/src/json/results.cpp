// The rows of a query, as JSON and as entities to save.
#include <algorithm>

#include "json/json_writer.hpp"
#include "kith/relations/world.hpp"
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
    out.close('}');
}

}  // namespace

std::string number_to_json(const QueryNumber& number) {
    JsonWriter out;
    write_number(out, number);
    return out.take_text();
}

std::string row_to_json(const QueryBase& query, Row row) {
    JsonWriter out;
    write_row(out, query, row);
    return out.take_text();
}

Result<std::string> query_to_json(const QueryBase& query, const Budget& budget) {
    JsonWriter rows;
    std::size_t count = 0;
    rows.open('[');
    KITH_TRY(query.try_each_row(budget, [&](Row row) {
        write_row(rows, query, row);
        ++count;
    }));
    rows.close(']');
    return R"({"count":)" + std::to_string(count) + R"(,"rows":)" + rows.take_text() + '}';
}

std::vector<Entity> entities_of(const QueryBase& query) {
    std::vector<Entity> entities;
    const QueryBlocks blocks = query.collect(0);
    for (auto [block, last] = blocks.all(); block != last; ++block) {
        for (std::size_t row = block->begin; row < block->end; ++row) {
            for (std::size_t i = 0; i < query.variables().size(); ++i) entities.push_back(Row{*block, row}.var(i));
        }
    }
    std::ranges::sort(entities);
    entities.erase(std::ranges::unique(entities).begin(), entities.end());
    std::erase(entities, Entity{});
    return entities;
}

}  // namespace kith
