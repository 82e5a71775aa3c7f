#include "arguments.hpp"

#include <cstdlib>
#include <new>

namespace kith::detail::c_api {

std::vector<Entity> to_entities(const kith_entity* entities, std::size_t count, const char* argument) {
    std::vector<Entity> all(count);
    std::ranges::transform(to_span(entities, count, argument), all.begin(), to_entity);
    return all;
}

QueryCell to_cell(const kith_cell& cell) {
    switch (cell.kind) {
        case KITH_CELL_NULL: return {};
        case KITH_CELL_BOOL: return cell.integer != 0;
        case KITH_CELL_INTEGER:
        case KITH_CELL_ENUM: return cell.integer;
        case KITH_CELL_UNSIGNED: return static_cast<std::uint64_t>(cell.integer);
        case KITH_CELL_REAL: return cell.real;
        case KITH_CELL_STRING:
            if (cell.length == 0) return cell.string ? cell.string : "";
            return std::string_view{required(cell.string, "string"), cell.length};
        case KITH_CELL_ENTITY: return to_entity(cell.entity);
        default: refuse(KITH_ERROR_ARGUMENT, "no kind of cell has the number " + std::to_string(cell.kind));
    }
}

kith_cell from_cell(const QueryCell& cell) {
    kith_cell out{.kind = KITH_CELL_NULL,
                  .integer = cell.kind == QueryCell::Kind::boolean ? std::int64_t{cell.boolean} : cell.signed_integer,
                  .real = cell.real,
                  .entity = cell.entity.bits(),
                  .string = cell.string.empty() ? "" : cell.string.data(),
                  .length = cell.string.size()};
    switch (cell.kind) {
        case QueryCell::Kind::null: break;
        case QueryCell::Kind::boolean: out.kind = KITH_CELL_BOOL; break;
        case QueryCell::Kind::signed_integer: out.kind = KITH_CELL_INTEGER; break;
        case QueryCell::Kind::unsigned_integer: out.kind = KITH_CELL_UNSIGNED; break;
        case QueryCell::Kind::real: out.kind = KITH_CELL_REAL; break;
        case QueryCell::Kind::string: out.kind = KITH_CELL_STRING; break;
        case QueryCell::Kind::enumeration: out.kind = KITH_CELL_ENUM; break;
        case QueryCell::Kind::entity: out.kind = KITH_CELL_ENTITY; break;
    }
    return out;
}

Budget to_budget(const kith_run_options* options) {
    const kith_run_options given = read_struct(options);
    return {.steps = given.steps, .seconds = given.seconds};
}

bool is_binary(std::int32_t format) {
    if (format == KITH_FORMAT_JSON || format == KITH_FORMAT_BINARY) return format == KITH_FORMAT_BINARY;
    refuse(KITH_ERROR_ARGUMENT, "no format has the number " + std::to_string(format));
}

void check_struct_size(std::size_t size, std::size_t least) {
    constexpr std::size_t most = 4096;  // past which it was surely left unset
    if (size >= least && size <= most) return;
    refuse(KITH_ERROR_ARGUMENT,
           "'struct_size' is " + std::to_string(size) + ": set it to the size of the struct, " + std::to_string(least));
}

void check_newer_fields(const void* given, std::size_t size, std::size_t known) {
    if (to_bytes(given, size).find_first_not_of('\0', known) == std::string_view::npos) return;
    refuse(KITH_ERROR_ARGUMENT, "a struct sets a field that kith " KITH_VERSION " does not have");
}

char* copy_text(std::string_view text) {
    auto* copy = static_cast<char*>(std::malloc(text.size() + 1));
    if (!copy) throw std::bad_alloc{};
    copy[text.copy(copy, text.size())] = '\0';
    return copy;
}

}  // namespace kith::detail::c_api

void kith_free(void* text) { std::free(text); }
