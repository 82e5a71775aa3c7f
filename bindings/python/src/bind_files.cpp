// Loads and saves. They let other threads run, and Ctrl-C takes effect when they end.
#include "bind.hpp"
#include "gil.hpp"
#include "kith/serialization/binary.hpp"
#include "kith/serialization/load.hpp"

namespace kith::python {
namespace files {
namespace {

// Returns what the world could not keep.
nb::list load(Session& session, const nb::bytes& source, bool is_path) {
    const Turn turn{session, Use::edit};
    const std::string_view bytes{source.c_str(), source.size()};
    const LoadReport report =
        take(without_gil([&] { return is_path ? load_file(session.world, bytes) : from_bytes(session.world, bytes); }));
    nb::list dropped;
    for (const std::string& line : report.dropped) dropped.append(to_str(line));
    return dropped;
}

void save(Session& session, const nb::bytes& file, bool indent) {
    const Turn turn{session, Use::read};
    const std::string_view path{file.c_str(), file.size()};
    take(without_gil([&] { return save_file(session.world, path, {.indent = indent}); }));
}

nb::object json(Session& session, bool indent) {
    const Turn turn{session, Use::read};
    return to_str(take(without_gil([&] { return to_json(session.world, {.indent = indent}); })));
}

nb::bytes binary(Session& session) {
    const Turn turn{session, Use::read};
    const SavedBytes bytes = take(without_gil([&] { return to_binary(session.world); }));
    return nb::bytes{bytes.data(), bytes.size()};
}

void validate(Session& session) {
    const Turn turn{session, Use::read};
    take(without_gil([&] { return session.world.validate(); }));
}

}  // namespace
}  // namespace files

void bind_files(nb::module_& core) {
    bind(core, "load", &files::load);
    bind(core, "save", &files::save);
    bind(core, "to_json", &files::json);
    bind(core, "to_binary", &files::binary);
    bind(core, "validate", &files::validate);
}

}  // namespace kith::python
