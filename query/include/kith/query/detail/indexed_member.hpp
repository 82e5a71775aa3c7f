// How an index is told of a data member.
#pragma once

#include <cstddef>

#include "kith/core/reflect.hpp"
#include "kith/relations/world.hpp"

namespace kith::detail {

struct IndexedMember {
    template <class C, class Member>
    IndexedMember(World& world, Member C::* member)
        : component{world.component<C>().entity()},
          offset{offset_of<C>(MemberOf<C, Member>{member})},
          type{&field_type<Member>} {}

    Entity component;
    std::size_t offset;
    const Type& (*type)(TypeRegistry& registry);
};

}  // namespace kith::detail
