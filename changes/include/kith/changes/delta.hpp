// What changed in a world, as a value.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kith/core/result.hpp"

namespace kith {

class Delta;
class World;

namespace detail::changes {
struct DeltaData;
[[nodiscard]] Delta delta_of(std::shared_ptr<const DeltaData> data);
[[nodiscard]] const DeltaData& data_of(const Delta& delta);
}  // namespace detail::changes

/// One line of a delta, for people.
struct Difference {
    /// The entity's path.
    std::string path;
    /// An id or a field of one, such as `Health.value`; or empty, for the entity itself.
    std::string subject;
    /// What was there and what is, as JSON or a word. Empty if there is nothing.
    std::string before;
    std::string after;
};

/// The entities that were made and destroyed, and the ids, fields, names, toggles, orders and types that changed, each
/// with its old and its new state. `Recorder` and `diff` make one. It never changes, is cheap to copy, and may outlive
/// its world.
class Delta {
public:
    /// One that changes nothing.
    Delta() = default;

    /// Whether it changes nothing.
    [[nodiscard]] bool empty() const;
    /// A line for each change.
    [[nodiscard]] std::vector<Difference> differences() const;
    /// About how many bytes it takes.
    [[nodiscard]] std::size_t memory() const;

    /// Makes the changes, or none: it refuses a world that is not in the delta's old state, naming the first
    /// difference, and a result that breaks a trait. Observers hear of them. In the world that recorded it, entities
    /// are known by handle, and come back under it. In any other, named ones match by path and unnamed ones by id.
    Result<> apply(World& world) const;
    /// Call it on an empty world, before loading the file that the delta will be applied to. The file's named entities
    /// then leave free the labels that the delta gives to others.
    void reserve_labels(World& world) const;

    /// The delta that takes this one back.
    [[nodiscard]] Delta inverted() const;
    /// One delta that does this and then the next, which must start where this ends.
    Result<Delta> then(const Delta& next) const;

    /// Both forms describe their own types. They leave `Transient` ids out, and refuse a value that a save would.
    Result<std::string> to_json() const;
    Result<std::string> to_binary() const;
    /// Reads either form, which it knows by the content. The bytes may be anything, under the limits of a world file.
    static Result<Delta> from_bytes(std::string_view bytes);
    /// The same for JSON alone.
    static Result<Delta> from_json(std::string_view text);

private:
    friend Delta detail::changes::delta_of(std::shared_ptr<const detail::changes::DeltaData> data);
    friend const detail::changes::DeltaData& detail::changes::data_of(const Delta& delta);

    [[nodiscard]] const detail::changes::DeltaData& data() const { return detail::changes::data_of(*this); }

    std::shared_ptr<const detail::changes::DeltaData> data_;
};

/// The delta between what two worlds would save. Named entities match by path, and unnamed ones by id. It costs the
/// size of both, and refuses a value that a save would.
Result<Delta> diff(const World& before, const World& after);

}  // namespace kith
