// Writes Python's objects into values. Any of them may run Python code, so each is owned while it is read.
#include <cmath>
#include <unordered_map>

#include "gil.hpp"
#include "kith/query/detail/assign.hpp"
#include "kith/query/detail/spelling.hpp"
#include "kith/serialization/load.hpp"
#include "values.hpp"

namespace kith::python {
namespace {

using Place = ValueWriter::Place;

// A file puts four levels around a value, and what is accepted here must be saved and loaded again.
constexpr std::size_t max_value_depth = max_json_depth - 4;

[[noreturn]] void refuse_depth() {
    refuse(ErrorCode::limit, "a value nests deeper than the limit of " + std::to_string(max_value_depth));
}

Place field_of(const Place& whole, const Field& field) {
    return {field.type, detail::at_offset(whole.value, field.offset), &whole, field.name, 0, whole.depth + 1};
}

// A file has two levels for each entry of a map, unless its keys are strings.
Place element_of(const Place& whole, const Type& type, void* value, std::size_t index) {
    const bool is_listed_entry = whole.type->key() && whole.type->key()->kind() != TypeKind::string;
    return {&type, value, &whole, {}, index, whole.depth + (is_listed_entry ? 2 : 1)};
}

// As for `dict`, a mapping is anything with `keys`.
bool is_mapping(nb::handle object) {
    return PyDict_Check(object.ptr()) || call_python(PyObject_HasAttrString, object.ptr(), "keys") != 0;
}

// A named tuple or a row of a structured array as a dict, as its order need not be the struct's. Else the object.
nb::object by_name_if_named(nb::handle object) {
    const auto attribute = [](nb::handle owner, const char* name) {
        return owned(call_python(PyObject_GetAttrString, owner.ptr(), name));
    };
    const std::string_view class_name = Py_TYPE(object.ptr())->tp_name;
    nb::object names = nb::none();
    if (class_name == "numpy.void" || class_name == "record") {
        names = attribute(attribute(object, "dtype"), "names");
    } else if (PyTuple_Check(object.ptr()) && !PyTuple_CheckExact(object.ptr()) &&
               call_python(PyObject_HasAttrString, object.ptr(), "_fields") != 0) {
        names = attribute(object, "_fields");
    }
    if (!PyTuple_Check(names.ptr())) return nb::borrow(object);
    nb::dict fields;
    for (Py_ssize_t place = 0; place < PyTuple_GET_SIZE(names.ptr()); ++place) {
        fields[PyTuple_GET_ITEM(names.ptr(), place)] = owned(call_python(PySequence_GetItem, object.ptr(), place));
    }
    return fields;
}

template <class Member>
std::string no_member(const char* noun, std::string_view name, std::span<const Member> members) {
    detail::syntax::Suggestion suggestion{name};
    for (const Member& member : members) suggestion.consider(member.name);
    return std::string{"no "} + noun + " '" + detail::syntax::harmless(name) + '\'' + suggestion.text();
}

// An integer beyond 64 bits is the nearest double that is beyond them too.
QueryCell integer_cell(nb::handle object) {
    const nb::object integer = owned(call_python(PyNumber_Index, object.ptr()));
    if (std::int64_t small = 0; nb::try_cast(integer, small)) return small;
    if (std::uint64_t large = 0; nb::try_cast(integer, large)) return large;
    const double real = PyLong_AsDouble(integer.ptr());
    if (!PyErr_Occurred()) return real == -0x1p63 ? std::nextafter(real, -0x1p64) : real;
    PyErr_Clear();
    refuse(ErrorCode::type_mismatch, "the integer is too large for any type of number");
}

// A `Decimal`, a `Fraction` or a long double may be an integer that a double would round.
QueryCell real_cell(nb::handle object) {
    const double real = PyFloat_AS_DOUBLE(owned(call_python(PyNumber_Float, object.ptr())).ptr());
    const bool may_be_rounded = std::abs(real) >= 0x1p53 && std::abs(real) <= 0x1p64;
    if (!may_be_rounded || call_python(PyObject_HasAttrString, object.ptr(), "__int__") == 0) return real;
    const nb::object whole = owned(call_python(PyNumber_Long, object.ptr()));
    const int is_whole = call_python(PyObject_RichCompareBool, object.ptr(), whole.ptr(), Py_EQ);
    if (is_whole < 0) throw nb::python_error{};
    return is_whole != 0 ? integer_cell(whole) : QueryCell{real};
}

const char* what_fits(const Type& type) {
    switch (type.kind()) {
        case TypeKind::boolean: return "True or False";
        case TypeKind::string: return "a str";
        case TypeKind::entity: return "an entity, a path or None";
        case TypeKind::enumeration:
        case TypeKind::flags: return "the name of a constant";
        case TypeKind::structure:
        case TypeKind::map: return "a dict";
        case TypeKind::array:
        case TypeKind::list: return "a list";
        default: return "a number";
    }
}

bool is_alike(const Type& type, const QueryCell& cell) {
    switch (type.kind()) {
        case TypeKind::boolean: return cell.kind == QueryCell::Kind::boolean;
        case TypeKind::string: return cell.kind == QueryCell::Kind::string;
        case TypeKind::entity: return cell.kind == QueryCell::Kind::entity || cell.is_null();
        default: return type.kind() <= TypeKind::flags && cell.is_number();
    }
}

// A map of a run-time type would keep both. Python may tell apart what kith does not, such as an entity and its path.
bool has_key_twice(const Type& type, const void* map) {
    std::unordered_multimap<std::uint64_t, const void*> keys;
    bool is_repeated = false;
    type.each(map, [&](const void* key, const void* /*element*/) {
        const std::uint64_t hash = type.key()->hash(key);
        for (auto [seen, end] = keys.equal_range(hash); seen != end && !is_repeated; ++seen) {
            is_repeated = type.key()->equal(seen->second, key);
        }
        if (!is_repeated) keys.emplace(hash, key);
    });
    return is_repeated;
}

}  // namespace

QueryCell cell_of(const Session& session, nb::handle object) {
    PyObject* const raw = object.ptr();
    const std::string_view class_name = Py_TYPE(raw)->tp_name;
    if (PyFloat_Check(raw)) return PyFloat_AS_DOUBLE(raw);
    if (PyBool_Check(raw) || class_name.starts_with("numpy.bool")) return PyObject_IsTrue(raw) == 1;
    if (PyUnicode_Check(raw)) return text_of(object, "a str");
    if (is_entity(object)) return entity_of(session, object);
    if (PySequence_Check(raw) || class_name.starts_with("numpy.complex")) return {};
    if (PyIndex_Check(raw)) return integer_cell(object);
    const PyNumberMethods* as_number = Py_TYPE(raw)->tp_as_number;
    return as_number && as_number->nb_float ? real_cell(object) : QueryCell{};
}

const Type& type_to_set(const World& world, Id id) {
    if (const Type* type = world.type(id)) return *type;
    refuse(ErrorCode::type_mismatch, '\'' + world.id_text(id) + "' has no data to set");
}

// ---- Scalars ----

void ValueWriter::write(const Place& place, nb::handle object) {
    const TypeKind kind = place.type->kind();
    if (kind < TypeKind::flags) return write_scalar(place, object);
    if (place.depth >= max_value_depth) refuse_depth();
    switch (kind) {
        case TypeKind::flags: return write_flags(place, object);
        case TypeKind::structure: return write_struct(place, object);
        case TypeKind::map: return write_map(place, object);
        case TypeKind::optional:
            place.type->clear(place.value);
            if (!object.is_none()) insert(place, 0, nullptr, object);
            return;
        default: return write_elements(place, object);
    }
}

void ValueWriter::write(const Place& place, const QueryCell& cell) const {
    const Type& held = place.type->kind() == TypeKind::optional ? *place.type->element() : *place.type;
    if (!is_alike(held, cell)) refuse_object(place, what_fits(held), to_python(session_, cell));
    if (const Result<> stored = detail::engine::assign(*place.type, place.value, cell); !stored) {
        refuse(stored.error().code, path_of(place) + ' ' + stored.error().message);
    }
}

void ValueWriter::write_scalar(const Place& place, nb::handle object) const {
    QueryCell cell = cell_of(session_, object);
    if (cell.kind == QueryCell::Kind::string && place.type->is_enum()) {
        return place.type->set_integer(place.value, constant(place, cell.string).value);
    }
    if (cell.kind == QueryCell::Kind::string && place.type->kind() == TypeKind::entity)
        cell = entity_of(session_, object);
    if (cell.is_null() && !object.is_none()) refuse_object(place, what_fits(*place.type), object);
    write(place, cell);
}

// One name or number, or any number of them.
void ValueWriter::write_flags(const Place& place, nb::handle object) {
    if (!cell_of(session_, object).is_null()) return write_scalar(place, object);
    std::int64_t bits = 0;
    const nb::object flags = iterate(place, object, "a list of the names of flags");
    while (const nb::object flag = next(flags)) {
        write_scalar(place, flag);
        bits |= place.type->integer(place.value);
    }
    place.type->set_integer(place.value, bits);
}

const Constant& ValueWriter::constant(const Place& place, std::string_view name) const {
    if (const Constant* found = place.type->constant(name)) return *found;
    refuse_at(place, ErrorCode::unknown_name, no_member("constant", name, place.type->constants()));
}

// ---- Structs and containers ----

// A field's own name may have a dot, so the whole path is tried first.
Place ValueWriter::field_at(const Place& whole, std::string_view path) const {
    Place place{whole.type, whole.value, &whole, path, 0, whole.depth};
    for (std::string_view rest = path;;) {
        const std::string_view name = place.type->field(rest) ? rest : rest.substr(0, rest.find('.'));
        const Field* field = place.type->field(name);
        if (!field) refuse_at(whole, ErrorCode::unknown_name, no_member("field", name, place.type->fields()));
        place.type = field->type;
        place.value = detail::at_offset(place.value, field->offset);
        ++place.depth;
        if (name.size() == rest.size()) return place;
        rest.remove_prefix(name.size() + 1);
    }
}

void ValueWriter::write_struct(const Place& place, nb::handle object) {
    if (const nb::object named = by_name_if_named(object); is_mapping(named)) return write_fields(place, named);
    const char* const what = "a dict, or a value for each field";
    if (PyAnySet_Check(object.ptr())) refuse_object(place, what, object);
    const nb::object values = iterate(place, object, what);
    for (const Field& field : place.type->fields()) {
        const nb::object value = next(values);
        if (!value) refuse_length(place, place.type->fields().size());
        write(field_of(place, field), value);
    }
    if (next(values)) refuse_length(place, place.type->fields().size());
}

void ValueWriter::write_fields(const Place& place, nb::handle mapping) {
    const nb::object names = iterate(place, owned(call_python(PyMapping_Keys, mapping.ptr())), "a dict");
    while (const nb::object name = next(names)) {
        write(field_at(place, text_of(name, "the name of a field")),
              owned(call_python(PyObject_GetItem, mapping.ptr(), name.ptr())));
    }
}

void ValueWriter::write_elements(const Place& place, nb::handle object) {
    const Type& type = *place.type;
    const nb::object elements = iterate(place, object, "a list");
    if (type.is_container()) type.clear(place.value);
    std::size_t count = 0;
    for (; const nb::object element = next(elements); ++count) {
        if (type.is_container()) {
            insert(place, count, nullptr, element);
            continue;
        }
        if (count == type.count()) refuse_length(place, type.count());
        void* value = detail::at_offset(place.value, count * type.element()->size());
        write(element_of(place, *type.element(), value, count), element);
    }
    if (count < type.count()) refuse_length(place, type.count());
}

// A mapping, or tuples of a key and a value.
void ValueWriter::write_map(const Place& place, nb::handle object) {
    const Type& type = *place.type;
    const nb::object entries = iterate(
        place, is_mapping(object) ? owned(call_python(PyMapping_Items, object.ptr())) : nb::borrow(object), "a dict");
    type.clear(place.value);
    for (std::size_t index = 0; const nb::object entry = next(entries); ++index) {
        if (!PyTuple_Check(entry.ptr()) || PyTuple_GET_SIZE(entry.ptr()) != 2) {
            refuse_object(place, "tuples of a key and a value", entry);
        }
        const detail::Boxed key{*type.key()};
        write(element_of(place, *type.key(), key.get(), index), PyTuple_GET_ITEM(entry.ptr(), 0));
        insert(place, index, key.get(), PyTuple_GET_ITEM(entry.ptr(), 1));
    }
    if (has_key_twice(type, place.value)) refuse_at(place, ErrorCode::name_clash, "the map has a key twice");
}

void ValueWriter::insert(const Place& container, std::size_t index, void* key, nb::handle element) {
    const detail::Boxed value{*container.type->element()};
    write(element_of(container, *container.type->element(), value.get(), index), element);
    container.type->insert(container.value, key, value.get());
}

// Python would go through the letters of a string and the keys of a dict, which nobody means.
nb::object ValueWriter::iterate(const Place& place, nb::handle object, const char* what) const {
    const bool is_iterable = Py_TYPE(object.ptr())->tp_iter || PySequence_Check(object.ptr());
    if (!is_iterable || PyUnicode_Check(object.ptr()) || is_entity(object) || is_mapping(object)) {
        refuse_object(place, what, object);
    }
    return owned(call_python(PyObject_GetIter, object.ptr()));
}

nb::object ValueWriter::next(nb::handle iterator) {
    heed_signals(steps_++);
    nb::object item = nb::steal(call_python(PyIter_Next, iterator.ptr()));
    if (!item && PyErr_Occurred()) throw nb::python_error{};
    return item;
}

// ---- Errors ----

std::string ValueWriter::path_of(const Place& place) const {
    std::string path;
    for (const Place* part = &place; part->outer; part = part->outer) {
        if (part->outer->type->kind() == TypeKind::optional) continue;
        path.insert(0, part->field.empty() ? '[' + std::to_string(part->index) + ']' : '.' + std::string{part->field});
    }
    return session_.world.id_text(id_) + path;
}

void ValueWriter::refuse_at(const Place& place, ErrorCode code, std::string_view message) const {
    refuse(code, path_of(place).append(": ").append(message));
}

void ValueWriter::refuse_object(const Place& place, const char* what, nb::handle found) const {
    refuse_at(place, ErrorCode::type_mismatch, expected(what, found));
}

void ValueWriter::refuse_length(const Place& place, std::size_t wanted) const {
    refuse_at(place, ErrorCode::type_mismatch, "expected exactly " + std::to_string(wanted) + " values");
}

}  // namespace kith::python
