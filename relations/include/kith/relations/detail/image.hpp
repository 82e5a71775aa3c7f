// A whole world, laid out as the storage keeps it, which `Gate::install` puts into a fresh one column by column.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "kith/relations/detail/gate.hpp"

namespace kith::detail {

/// Its maker has checked it, and it is in the indexes of the world that it is for. That world's own entities are named,
/// and have no pairs with values. They keep their slots and all that they have, and the image may give them more.
struct Image {
    /// Constructs `count` of a list of values, from the `first` on, side by side in raw memory. Each is asked for once,
    /// except for a shared one. It is empty for an id without values.
    using Values = Callback<void(std::size_t first, std::size_t count, void* memory)>;

    /// An entity that has traits or a new type.
    struct Declaration {
        Index entity;
        Traits traits;     // all of them
        const Type* type;  // null if it stays as it is
    };
    /// A tag, a component, or a partitioned pair, whose values are with its relation.
    struct Part {
        Index first;
        Index second;
        Values values;                   // one for each row, or one in all if it is shared
        std::vector<std::uint32_t> off;  // the rows in which it is switched off
    };
    /// Entities that have the same parts.
    struct Rows {
        FlatArray<Index> entities;
        std::vector<Part> parts;
    };
    struct Pairs {
        Index relation = 0;  // 0 keeps a gap in `Storage::relations`
        std::unique_ptr<Relation> links;
        FlatArray<Index> sources;  // in the order of the values
        Values values;
    };

    /// The world takes some parts over as they are, so they have its allocator. So must each `Relation`.
    explicit Image(Allocator* allocator) : generations{allocator}, names{allocator}, labels{allocator} {}

    FlatArray<std::uint16_t> generations;
    FlatArray<Index> free_slots;
    Index first_unused = 0;
    std::size_t new_entities = 0;

    std::vector<Declaration> declarations;
    std::vector<Rows> tables;       // in which each new entity is once
    std::vector<Rows> sparse_sets;  // each with one part
    std::vector<Pairs> relations;   // with the world's own pairs too
    Names names;                    // likewise
    Labels labels;
};

}  // namespace kith::detail
