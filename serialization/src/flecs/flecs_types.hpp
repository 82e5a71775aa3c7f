// Collects the types that a file from flecs states, and has the rest guessed.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "flecs/flecs_paths.hpp"
#include "flecs/guessed_layouts.hpp"
#include "json/json_source.hpp"

namespace kith::detail::files {

/// Flecs states a struct's fields in one of three ways:
///
///     4.0           a child of the struct for each, with the component `flecs.meta.member`
///     4.1           the same only if the program asked for those children, and otherwise not at all
///     after 4.1.6   as the "members" of the struct's own `flecs.meta.struct`
///
/// No release writes the types that a module defines. Records come in any order, so nothing is decided until `finish`.
class FlecsTypes {
public:
    FlecsTypes(StagedFile& file, const JsonSource& source, FlecsPaths& paths)
        : file_{file}, source_{source}, paths_{paths}, guesser_{file, paths} {}

    /// Takes the field that a child of a struct states.
    Result<> read_member(Ref owner, std::string_view name, Json member);
    /// Takes a constant of an enum or bitmask. `integer` is the path of its type.
    Result<> read_constant(Ref owner, std::string_view name, std::string_view integer, Json value);
    /// Takes what the components of the file's last record say of its type.
    Result<> read_definition(Json components);
    /// Notes an id that was listed without a value, as only a tag is.
    void note_tag(Ref id) { tags_.insert(id); }

    /// Stages every type, and drops the values of pairs that have their target's type.
    void finish();

private:
    /// The type of a field or an element.
    struct Use {
        std::optional<FieldType> builtin;
        Ref named = none;  // if it is not built in
        std::size_t count = 0;
    };
    struct StatedField {
        std::string_view name;
        Use type;
        std::int64_t offset;
    };
    struct Stated {
        enum class Kind { unknown, structure, enumeration, bitmask, vector, alias } kind = Kind::unknown;
        std::vector<StatedField> fields;
        std::map<std::string_view, Use> named_fields;  // those whose type is not built in
        Use element;
        Primitive underlying = Primitive::i32;
        std::vector<Constant> constants;
        bool fields_are_inline = false;
    };

    Result<Use> read_use(Ref owner, std::string_view name, Json description, std::string_view key);
    Result<> read_field(Ref owner, std::string_view name, Json member);
    void settle_fields();
    void observe_values();
    void observe(Ref type, Json value, std::size_t depth);
    void observe(const Use& use, Json value, std::size_t depth);
    FieldType field_type(StagedType& owner, const Use& use, bool by_value);
    void stage(Ref type, Stated& stated);

    StagedFile& file_;
    const JsonSource& source_;
    FlecsPaths& paths_;
    LayoutGuesser guesser_;
    std::map<Ref, Stated> stated_;
    std::set<Ref> sized_;    // components, by their own record
    std::set<Ref> structs_;  // reflected ones, with or without their fields
    std::set<Ref> tags_;
    bool scalars_have_count_zero_ = false;
};

}  // namespace kith::detail::files
