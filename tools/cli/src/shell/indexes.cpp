// The shell's `index`.
#include <map>
#include <variant>

#include "kith/query/spatial_index.hpp"
#include "kith/query/value_index.hpp"
#include "shell/command.hpp"

namespace kith::cli {
namespace {

// By the text that named each. Naming one again replaces it, as the text may mean another component by now.
struct KeptIndexes {
    std::map<std::string, std::variant<ValueIndex, SpatialIndex>> by_field;
};

}  // namespace

Result<> run_index(Session& session, Arguments& arguments) {
    const Result<std::string> field = arguments.path();
    KITH_TRY(field);
    const Error unplaced = arguments.here({});
    KITH_TRY(arguments.end());
    auto& kept = session.state<KeptIndexes>().by_field;
    if (Result<ValueIndex> by_value = ValueIndex::make(session.world, *field)) {
        kept.insert_or_assign(*field, std::move(*by_value));
    } else if (Result<SpatialIndex> by_place = SpatialIndex::make(session.world, *field)) {
        kept.insert_or_assign(*field, std::move(*by_place));
    } else {
        Error error = unplaced;
        error.code = by_value.error().code;
        error.message = by_value.error().message;
        if (by_place.error().message != error.message) error.message += "; " + by_place.error().message;
        return error;
    }
    session.acknowledge();
    return {};
}

}  // namespace kith::cli
