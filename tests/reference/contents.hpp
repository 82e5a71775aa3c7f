// What a world holds, as plain maps that can be copied and compared.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "kith/relations/world.hpp"

namespace reference {

using kith::Entity;
using kith::Id;
using Entities = std::vector<Entity>;

/// The value of any component or pair. That of a tag is the default.
struct Value {
    int number = 0;
    Entity at;

    friend auto operator<=>(const Value&, const Value&) = default;
};

/// An id on an entity.
struct Held {
    Value value;
    bool on = true;

    friend bool operator==(const Held&, const Held&) = default;
};

/// An entity.
struct Node {
    std::string name;
    bool is_component = false;
    std::map<Id, Held> ids;
    /// The other ends of its pairs, by relation and in order.
    std::map<Entity, Entities> sources;
    std::map<Entity, Entities> targets;

    friend bool operator==(const Node&, const Node&) = default;
};

/// Every entity but the built-in ones.
using Contents = std::map<Entity, Node>;

/// What an observer was told.
struct Heard {
    kith::Trigger trigger;
    Entity entity;
    Id id;
    Value value;

    friend auto operator<=>(const Heard&, const Heard&) = default;
};

/// The C++ types that hold a `Value` in a real world: plain bytes, and with a string that must be moved with care.
struct Plain {
    int number = 0;
    Entity at;
};
KITH_REFLECT(Plain, number, at);

struct Wordy : Plain {
    std::string text;
};
KITH_REFLECT(Wordy, number, at, text);

/// If the id is one of those types, calls `visit(std::type_identity<T>)` and returns true.
template <class Visit>
bool visit_native(const kith::World& world, Id id, Visit visit) {
    const auto visit_if = [&]<class T>(std::type_identity<T> type) {
        const bool is_that_type = id && id == Id{world.id<T>()};
        if (is_that_type) visit(type);
        return is_that_type;
    };
    return visit_if(std::type_identity<Plain>{}) || visit_if(std::type_identity<Wordy>{});
}

/// The same two, defined at run time.
kith::TypeSpec value_type(bool trivial);
/// Makes a value of any of the four.
kith::detail::Boxed box(const kith::Type& type, Value value);
/// Reads one, or gives the default for null. A string that does not match its number is read as the number -1.
Value unbox(const kith::Type* type, const void* value);

/// Reads a world through its public members, leaving out one component.
Contents read(const kith::World& world, Entity hidden);

/// Short forms for the report of a difference.
std::string text(Entity entity);
std::string text(Id id);
std::string text(const Heard& heard);
std::string text(const Contents& contents);
/// The entities that differ, or an empty string.
std::string difference(const Contents& actual, const Contents& expected);

}  // namespace reference
