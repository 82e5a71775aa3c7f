// The types of the values in a reply, from which the page makes its editors.
#pragma once

#include <cstddef>
#include <map>
#include <vector>

#include "kith/relations/world.hpp"
#include "reply.hpp"

namespace kith::inspector {

/// Types refer to each other by their places in one list, as a type may hold itself.
class Layouts {
public:
    /// The type's place in the list. A codec has that of what it stores.
    std::size_t place_of(const Type& type);
    /// Writes `layouts`: the types that were asked for, and all their parts.
    void write(ReplyWriter& out, const World& world);

private:
    void write_one(ReplyWriter& out, const World& world, const Type& type);

    std::vector<const Type*> types_;
    std::map<const Type*, std::size_t> places_;
};

}  // namespace kith::inspector
