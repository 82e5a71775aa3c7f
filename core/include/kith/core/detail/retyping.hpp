// Which types of a world are about to give way to which others, and who outside the world must follow.
#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <unordered_map>
#include <vector>

#include "kith/core/detail/type_registry.hpp"

namespace kith::detail {

/// A type never changes its layout. It gets a *successor*, and every value moves there. A successor is either given,
/// or a *twin*: a run-time type of the same shape that holds the successors of its parts.
///
///     asked for      Waypoint, a C++ struct                 a twin
///     so also        its std::vector<float>                 a run-time list
///                    Route, a run-time list of Waypoint     a list of Waypoint's twin
class Retyping {
public:
    enum class Purpose : std::uint8_t {
        release,    ///< The old types are about to lose their code, so no value of one may stay.
        take_over,  ///< The old types stay usable, and their successors may have other fields.
    };

    explicit Retyping(Purpose purpose) : purpose_{purpose} {}

    /// With an empty C++ type as the successor, the id becomes a tag.
    void replace(const Type& old, const Type& successor);
    /// The twin of an opaque type is a struct without fields. A field of an unnamed one, such as a pointer, is left
    /// out.
    void replace_by_twin(const Type& old);
    /// Gives the holders of a tag default values of a type.
    void fill_tag(Entity id, const Type& type) { filled_tags_.emplace(id, &type); }
    /// Comes last. It gives a twin to each of these types that holds a replaced one, and lays all twins out.
    void complete(std::span<const Type* const> candidates);
    /// Hands the twins to the registry of the old types. Without this, they end with the retyping.
    void keep_twins_in(TypeRegistry& registry) { registry.absorb(twins_); }

    [[nodiscard]] Purpose purpose() const { return purpose_; }
    [[nodiscard]] std::span<const Type* const> replaced() const { return replaced_; }
    [[nodiscard]] bool replaces(const Type* type) const { return successors_.contains(type); }
    /// The type itself if it stays; null if it has no values any more.
    [[nodiscard]] const Type* successor(const Type* type) const;
    /// The same for the type of an id, which is null for a tag.
    [[nodiscard]] const Type* successor(Entity id, const Type* type) const;

private:
    void add(const Type& old, const Type* successor);
    void lay_out(const Type& old);
    const Type* successor_of_part(const Type& part, bool is_held_by_value);
    [[nodiscard]] bool is_lost(const Type& part) const;

    Purpose purpose_;
    TypeRegistry twins_;
    std::vector<const Type*> replaced_;
    std::unordered_map<const Type*, const Type*> successors_;
    std::unordered_map<const Type*, Type*> unfinished_;  // twins, by their originals
    std::unordered_map<Entity, const Type*> filled_tags_;
};

/// Calls `visit(const Type&)` for the type of each field, element and key, and for what a codec stores.
template <class Visit>
void each_part_of(const Type& type, Visit visit) {
    for (const Field& field : type.fields()) visit(*field.type);
    if (type.element()) visit(*type.element());
    if (type.key()) visit(*type.key());
}

/// These types and all that they hold, however nested, each once.
[[nodiscard]] std::vector<const Type*> with_all_parts(std::vector<const Type*> types);

using ValueVisitor = FunctionRef<void(const Type&, const void* value)>;

/// Something outside a world's storage that keeps values of its types, as a delta does.
class ValueKeeper {
public:
    /// Visits each value that `retype` would convert.
    virtual void each_value(const Retyping& retyping, ValueVisitor visit) const = 0;
    /// Moves its values to their successors, and destroys the old ones.
    virtual void retype(const Retyping& retyping) = 0;

protected:
    ~ValueKeeper() = default;
};

/// The keepers of one world's values. Any thread may add one.
class ValueKeepers {
public:
    void add(const std::shared_ptr<ValueKeeper>& keeper);
    [[nodiscard]] std::vector<std::shared_ptr<ValueKeeper>> alive() const;

private:
    mutable std::mutex mutex_;
    std::vector<std::weak_ptr<ValueKeeper>> keepers_;
};

}  // namespace kith::detail
