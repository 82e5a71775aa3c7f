// Reads the words, paths and ids of a one-line command.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "kith/relations/world.hpp"

namespace kith::detail {

/// A path as it is typed: with backticks or backslashes, up to a space, a comma or a bracket.
struct TypedPath {
    /// As `World::lookup` takes it.
    std::string path;
    /// The bytes that it took.
    std::size_t length = 0;
    /// Where its last segment starts, in the typed text and in `path`, and that segment's name.
    std::size_t last_typed = 0;
    std::size_t last_in_path = 0;
    std::string last_name;
    bool open_backtick = false;
};

/// Reads the path that `text` starts with, which may be empty or unfinished.
[[nodiscard]] TypedPath read_path(std::string_view text);

/// The entity at a whole text: a path as kith prints it, or as it is typed.
Result<Entity> find_entity(const World& world, std::string_view text);

/// A cursor over a command. Its errors point at their place in it.
class Arguments {
public:
    explicit Arguments(std::string_view line) : line_{line} {}

    /// The whole command, wherever the cursor is.
    [[nodiscard]] std::string_view line() const { return line_; }
    /// Whether only spaces are left.
    [[nodiscard]] bool done();
    /// Takes all up to the next space.
    std::string_view word();
    /// Takes all that is left, without the spaces around it.
    std::string_view rest();
    Result<std::string> path();
    /// Takes one segment of a path, and gives it without backticks or backslashes.
    Result<std::string> name();
    Result<Entity> entity(const World& world);
    /// Takes `Tag` or `(Relation, Target)`. A `*` in a pair is `Any`.
    Result<Id> id(const World& world);
    /// An error unless `done`.
    Result<> end();

    /// Places an error at the start of what was last taken.
    [[nodiscard]] Error here(Error error) const;

private:
    void start_token();
    bool take(char symbol);
    Result<> expect(char symbol);
    Result<Entity> half_of_pair(const World& world);

    std::string_view line_;
    std::size_t at_ = 0;
    std::size_t token_ = 0;
};

}  // namespace kith::detail
