#include "answer.hpp"

#include "kith/query/detail/spelling.hpp"

namespace kith::python {
namespace {

/// A term as a query prints it, taken apart. `[in] ?(Cargo, $x)` is `Cargo` and `($this, $x)`.
struct TermText {
    explicit TermText(std::string_view text) {
        if (text.starts_with('[')) text.remove_prefix(text.find(' ') + 1);
        if (text.starts_with('?')) text.remove_prefix(1);
        const bool is_pair_of_this = text.starts_with('(');
        if (is_pair_of_this) text.remove_prefix(1);
        std::size_t end = 0;
        for (bool is_quoted = false; end < text.size() && (is_quoted || (text[end] != '(' && text[end] != ','));
             ++end) {
            if (text[end] == '`') is_quoted = !is_quoted;
            if (text[end] == '\\' && end + 1 < text.size()) ++end;
        }
        id = text.substr(0, end);
        arguments = (is_pair_of_this ? "($this" : "") + std::string{text.substr(end)};
        if (arguments == "($this)") arguments.clear();
    }

    std::string_view id;
    std::string arguments;
};

using FieldVisitor = FunctionRef<void(const std::string& path, std::size_t offset, const Type& type)>;

// Visits the parts of a type that are no structs, which nest at most `max_type_depth` deep.
void each_leaf(const std::string& path, std::size_t offset, const Type& type, FieldVisitor visit) {
    if (type.kind() != TypeKind::structure) return visit(path, offset, type);
    for (const Field& field : type.fields())
        each_leaf(path + '.' + field.name, offset + field.offset, *field.type, visit);
}

}  // namespace

Answer::Answer(const QueryBase& query) {
    for (std::size_t i = 0; i < query.columns().size(); ++i) {
        columns.push_back({query.columns()[i], std::make_unique<CellColumn>(i)});
    }
    if (!columns.empty()) return;
    for (std::size_t i = 0; i < query.variables().size(); ++i) {
        columns.push_back({query.variables()[i], std::make_unique<VariableColumn>(i)});
    }
    const std::vector<std::string> terms = query.field_names();
    for (std::size_t i = 0; i < terms.size(); ++i) add_term(query.world(), i, terms[i]);
}

void Answer::add_term(const World& world, std::size_t term, std::string_view text) {
    // Alternatives and prefixes hide the ids that they name, and raw columns take a term's access as a write.
    if (text.find('|') != std::string_view::npos || text.starts_with('[')) allows_raw_columns = false;
    if (text.find(" || ") != std::string_view::npos) return;
    const TermText parts{text};
    const Entity id = world.lookup(detail::syntax::path_of_spelling(parts.id));
    const bool is_pair = parts.arguments.find(", ") != std::string::npos;
    const Type* type = world.type(is_pair ? Id{id, Any} : Id{id});
    if (!type) return;
    if (world.has(id, Transitive) || world.has(id, Reflexive) || !world.sources(id, IsA).empty()) {
        allows_raw_columns = false;
    }
    // A query calls the whole of a component that is no struct its `value`.
    const std::string whole = std::string{parts.id} + (type->kind() == TypeKind::structure ? "" : ".value");
    each_leaf(whole, 0, *type, [&](const std::string& path, std::size_t offset, const Type& leaf) {
        columns.push_back({path + parts.arguments, std::make_unique<FieldColumn>(term, *type, offset, leaf)});
    });
}

}  // namespace kith::python
