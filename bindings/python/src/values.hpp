// Values of components, to and from Python's dicts, lists, numbers, strings and entities.
#pragma once

#include <cstddef>
#include <string_view>

#include "handles.hpp"
#include "kith/query/cell.hpp"

namespace kith::python {

/// A copy of a value. It recurses as deep as the value nests, which a load and a `ValueWriter` both limit.
nb::object to_python(const Session& session, const Type& type, const void* value);
nb::object to_python(const Session& session, const QueryCell& cell);

/// `None`, a bool, a number, a string, which the cell borrows, or a live entity. Null for anything else, too.
QueryCell cell_of(const Session& session, nb::handle object);

/// The type of an id's values. One that has none is refused.
const Type& type_to_set(const World& world, Id id);

/// Writes Python's objects into a value of one id. After a refusal, which names the field, the value is partly written.
class ValueWriter {
public:
    /// A part of the value. It links to the part that holds it, so that its path is spelt only for an error.
    struct Place {
        const Type* type;
        void* value;
        const Place* outer = nullptr;
        /// Empty for an element, which has an `index` instead.
        std::string_view field;
        std::size_t index = 0;
        std::size_t depth = 0;
    };

    ValueWriter(const Session& session, Id id) : session_{session}, id_{id} {}

    /// The fields of a struct that a dict leaves out keep their values.
    void write(const Place& place, nb::handle object);
    /// The same for what is no container, to a place that is none but for an optional.
    void write(const Place& place, const QueryCell& cell) const;
    /// The field of a struct at a path such as "at.x".
    [[nodiscard]] Place field_at(const Place& whole, std::string_view path) const;

private:
    void write_scalar(const Place& place, nb::handle object) const;
    void write_flags(const Place& place, nb::handle object);
    void write_struct(const Place& place, nb::handle object);
    void write_fields(const Place& place, nb::handle mapping);
    void write_elements(const Place& place, nb::handle object);
    void write_map(const Place& place, nb::handle object);
    void insert(const Place& container, std::size_t index, void* key, nb::handle element);

    [[nodiscard]] nb::object iterate(const Place& place, nb::handle object, const char* what) const;
    /// Null at the end.
    nb::object next(nb::handle iterator);
    [[nodiscard]] const Constant& constant(const Place& place, std::string_view name) const;
    [[nodiscard]] std::string path_of(const Place& place) const;
    [[noreturn]] void refuse_object(const Place& place, const char* what, nb::handle found) const;
    [[noreturn]] void refuse_at(const Place& place, ErrorCode code, std::string_view message) const;
    [[noreturn]] void refuse_length(const Place& place, std::size_t wanted) const;

    const Session& session_;
    Id id_;
    std::size_t steps_ = 0;
};

}  // namespace kith::python
