// The rows of a query, as JSON and as entities to save.
#include <algorithm>
#include <new>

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
        write_('{' + first_members + R"("rows":[)");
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
    std::ranges::sort(entities);
    entities.erase(std::ranges::unique(entities).begin(), entities.end());
    std::erase(entities, Entity{});
    return entities;
}

}  // namespace kith
