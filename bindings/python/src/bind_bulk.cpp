// Many entities at once, as arrays of handles. The package puts a transaction around the edits.
#include <algorithm>
#include <cmath>
#include <list>
#include <optional>

#include "arrays.hpp"
#include "bind.hpp"
#include "gil.hpp"
#include "kith/relations/bulk.hpp"
#include "values.hpp"

namespace kith::python {
namespace bulk {
namespace {

using Handles = std::span<const std::uint64_t>;

void check_length(std::size_t found, std::size_t wanted) {
    if (found == wanted) return;
    refuse(ErrorCode::type_mismatch,
           "expected a value for each of " + std::to_string(wanted) + " entities, but found " + std::to_string(found));
}

// Whether a NaN in an array stands for `None`, as it does in pandas and in the columns of a query.
bool takes_nan_as_none(const Type& type) {
    if (type.kind() != TypeKind::optional) return type.kind() == TypeKind::entity;
    return type.element()->kind() != TypeKind::f32 && type.element()->kind() != TypeKind::f64;
}

/// The new values of one field, or of a whole component: a tuple, or an array of `bool`, `int64`, `uint64` or
/// `float64`.
class Source {
public:
    Source(nb::handle field, nb::handle values, std::size_t count) : values_{nb::borrow(values)} {
        if (!field.is_none()) field_ = text_of(field, "the name of a field");
        if (PyTuple_Check(values.ptr())) {
            check_length(nb::len(values), count);
            return;
        }
        const Array& numbers = numbers_.emplace(values);
        check_length(numbers.format() == '?' ? numbers.as<bool>().size() : numbers.as<std::uint64_t>().size(), count);
    }

    /// Says which value is written from now on. `whole` must stay where it is.
    void aim(const ValueWriter& writer, const ValueWriter::Place& whole) {
        place_ = field_ ? writer.field_at(whole, *field_) : whole;
    }

    void write(ValueWriter& writer, std::size_t row) const {
        if (!numbers_) {
            return writer.write(place_, nb::handle{PyTuple_GET_ITEM(values_.ptr(), static_cast<Py_ssize_t>(row))});
        }
        const QueryCell number = number_at(row);
        if (std::isnan(number.real) && takes_nan_as_none(*place_.type))
            return writer.write(place_, nb::handle{Py_None});
        writer.write(place_, number);
    }

private:
    [[nodiscard]] QueryCell number_at(std::size_t row) const {
        switch (numbers_->format()) {
            case '?': return numbers_->as<std::uint8_t>()[row] != 0;
            case 'd': return numbers_->as<double>()[row];
            case 'L':
            case 'Q': return numbers_->as<std::uint64_t>()[row];
            default: return numbers_->as<std::int64_t>()[row];
        }
    }

    nb::object values_;
    std::optional<Array> numbers_;
    std::optional<std::string> field_;
    ValueWriter::Place place_{};
};

// The copy is made first, so that `value` is still alive if memory runs out.
void overwrite(const Type& type, void* value, const void* original) {
    if (type.trivial()) return type.copy(value, original);
    const detail::Boxed copy{type, original};
    type.destroy(value);
    type.move(value, copy.get());
}

// Gives each entity the id that `id_at` names for its row. All those ids have the type of `model`.
void put(Session& session, Handles entities, Id model, FunctionRef<Id(std::size_t)> id_at, const nb::dict& columns) {
    World& world = session.world;
    if (columns.empty()) {
        for (std::size_t row = 0; row < entities.size(); heed_signals(row++)) {
            take(world.try_add(from_bits(entities[row]), id_at(row)));
        }
        return;
    }
    const Type& type = type_to_set(world, model);
    const detail::Boxed blank{type};
    const detail::Boxed value{type};
    const ValueWriter::Place whole{&type, value.get()};
    ValueWriter writer{session, model};
    std::list<Source> sources;
    for (const auto [field, values] : columns) sources.emplace_back(field, values, entities.size()).aim(writer, whole);

    for (std::size_t row = 0; row < entities.size(); heed_signals(row++)) {
        const Entity entity = from_bits(entities[row]);
        const Id id = id_at(row);
        const void* present = world.get_raw(entity, id);
        overwrite(type, value.get(), present ? present : blank.get());
        try {
            for (const Source& source : sources) source.write(writer, row);
        } catch (Refusal& refusal) {
            refusal.error.message.insert(0, "row " + std::to_string(row) + ": ");
            throw;
        }
        take(world.try_set_raw(entity, id, value.get()));
    }
}

void set_many(Session& session, nb::handle entities, nb::handle id, const nb::dict& columns) {
    const Turn turn{session, Use::edit};
    const Id same = id_of(session, id);
    put(session, Array{entities}.as<const std::uint64_t>(), same, [&](std::size_t /*row*/) { return same; }, columns);
}

void relate_many(Session& session, nb::handle sources, nb::handle relation, nb::handle targets,
                 const nb::dict& columns) {
    const Turn turn{session, Use::edit};
    const Entity first = entity_of(session, relation);
    const Array from{sources};
    const Array to{targets};
    const Handles seconds = to.as<const std::uint64_t>();
    check_length(seconds.size(), from.as<std::uint64_t>().size());
    const auto pair_at = [&](std::size_t row) { return Id{first, from_bits(seconds[row])}; };
    put(session, from.as<const std::uint64_t>(), {first, Any}, pair_at, columns);
}

// `valued` are the ids that are about to be set. An entity that starts with them need not move for each, but an
// instance must get its base's values, and not the defaults.
nb::object spawn_many(Session& session, std::size_t count, const nb::list& plain, const nb::list& valued) {
    const Turn turn{session, Use::edit};
    constexpr std::size_t most_entities = std::size_t{1} << 31U;
    if (count > most_entities - session.world.stats().entities) {
        refuse(ErrorCode::limit, "a world has room for " + std::to_string(most_entities) + " entities");
    }
    std::vector<Id> ids;
    ids.reserve(plain.size() + valued.size());
    const auto add_once = [&](const nb::list& more) {
        for (const nb::handle object : more) {
            if (const Id id = id_of(session, object); std::ranges::count(ids, id) == 0) ids.push_back(id);
        }
    };
    add_once(plain);
    if (std::ranges::count(ids, IsA, &Id::first) == 0) add_once(valued);
    const Array made{TypeKind::u64, count};
    for (std::size_t row = 0; row < count; heed_signals(row++)) {
        made.as<std::uint64_t>()[row] = take(session.world.try_spawn(ids)).entity().bits();
    }
    return made.object();
}

void name_many(Session& session, nb::handle entities, const nb::tuple& names) {
    const Turn turn{session, Use::edit};
    const Array array{entities};
    const Handles handles = array.as<const std::uint64_t>();
    check_length(names.size(), handles.size());
    for (std::size_t row = 0; row < handles.size(); heed_signals(row++)) {
        take(session.world.try_set_name(from_bits(handles[row]), text_of(names[row], "a name")));
    }
}

void destroy_many(Session& session, nb::handle entities) {
    const Turn turn{session, Use::edit};
    const Array array{entities};
    std::vector<Entity> doomed(array.as<std::uint64_t>().size());
    std::ranges::transform(array.as<std::uint64_t>(), doomed.begin(), &from_bits);
    take(destroy_each(session.world, doomed));
}

nb::object handles(Session& session, const nb::list& entities) {
    const Turn turn{session, Use::read};
    const std::vector<Entity> found = entities_in(session, entities);
    const Array array{TypeKind::u64, found.size()};
    std::ranges::transform(found, array.as<std::uint64_t>().begin(), &Entity::bits);
    return array.object();
}

nb::list paths(Session& session, nb::handle entities) {
    const Turn turn{session, Use::read};
    const Array array{entities};
    const Handles all = array.as<const std::uint64_t>();
    nb::list list;
    for (std::size_t row = 0; row < all.size(); heed_signals(row++)) {
        const Entity entity = from_bits(all[row]);
        list.append(session.world.alive(entity) ? to_str(session.world.path(entity)) : nb::none());
    }
    return list;
}

}  // namespace
}  // namespace bulk

void bind_bulk(nb::module_& core) {
    bind(core, "spawn_many", &bulk::spawn_many);
    bind(core, "name_many", &bulk::name_many);
    bind(core, "set_many", &bulk::set_many);
    bind(core, "relate_many", &bulk::relate_many);
    bind(core, "destroy_many", &bulk::destroy_many);
    bind(core, "handles", &bulk::handles);
    bind(core, "paths", &bulk::paths);
}

}  // namespace kith::python
