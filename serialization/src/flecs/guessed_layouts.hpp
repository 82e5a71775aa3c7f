// Guesses the layout of a type from its values, where flecs has not written one.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "flecs/flecs_paths.hpp"
#include "json/json_reader.hpp"

namespace kith::detail::files {

/// Each guess is a type that holds every value seen without loss. Take {"at": "Boar", "reach": 1.5, "mood": "Calm"}
/// and {"at": "#0", "reach": "1e4", "mood": "Wary"}. Both values of `at` name entities, so it is an entity. Flecs
/// quotes round reals, so `reach` is an f64. `mood` is the enum that has both constants, or a string if the file has
/// none.
class LayoutGuesser {
public:
    LayoutGuesser(StagedFile& file, FlecsPaths& paths) : file_{file}, paths_{paths} {}

    /// Offers an enum or a bitmask as the type of fields. Call it before any `observe`.
    void add_enum(Ref type, const std::vector<Constant>& constants, bool flags);
    /// Adds a value of a type. Without a value, only has the type defined.
    void observe(Ref type, Json value);
    [[nodiscard]] bool has_observed(Ref type) const { return shapes_.contains(type); }
    /// Stages a type for each one observed.
    void define_types();

private:
    /// What the numbers at one place in a type's values have in common.
    struct Numbers {
        bool seen = false;
        bool all_zero = true;
        bool all_fit_signed = true;
        bool all_fit_unsigned = true;
        bool any_spelt_as_integer = false;  // in a way that flecs never spells a real
    };
    /// The same for strings.
    struct Texts {
        bool seen = false;
        bool all_chars = true;
        bool all_mentioned = true;  // as entities of the file
        bool all_paths = true;      // mentioned, or dotted as those of a module's entities are
        bool any_id = false;
        std::vector<Ref> enums;  // that have every one as a constant
        std::set<std::string_view> tried_as_constants;
    };
    /// All that has been seen at one place.
    struct Shape {
        std::string_view name;
        std::vector<Shape> fields;
        std::vector<Shape> element;  // one, if an array has been seen
        bool object = false;
        bool boolean = false;
        Numbers numbers;
        Texts texts;
    };
    struct Guess {
        FieldType type;
        std::string text;
    };

    void include(Shape& shape, Json value, std::size_t depth);
    void include_members(Shape& shape, Json object, std::size_t depth);
    static bool include_if_number(Numbers& numbers, Json value);
    void include_text(Texts& texts, std::string_view text);
    [[nodiscard]] Ref enum_for(const Shape& shape) const;
    [[nodiscard]] static Primitive primitive_for(const Shape& shape);
    Guess guess_field(StagedType& owner, std::string_view name, const Shape& shape);
    std::string define(Ref type, const Shape& shape);

    StagedFile& file_;
    FlecsPaths& paths_;
    std::map<Ref, Shape> shapes_;
    std::map<std::string, std::vector<Ref>, std::less<>> enums_by_constant_;  // each list is sorted
    std::set<Ref> bitmasks_;
};

}  // namespace kith::detail::files
