// Finds fields and constants in constant time, where `Type` would search all of a type's thousands.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <unordered_map>

#include "kith/core/type.hpp"

namespace kith::detail::files {

/// A small type is searched. A large one gets a hash table when it is first asked about.
class MemberIndex {
public:
    [[nodiscard]] const Field* field(const Type& type, std::string_view name) {
        return type.fields().size() <= few ? type.field(name) : find(fields_, type.fields(), &Field::name, name);
    }
    [[nodiscard]] const Constant* constant(const Type& type, std::string_view name) {
        if (type.constants().size() <= few) return type.constant(name);
        return find(constants_, type.constants(), &Constant::name, name);
    }
    [[nodiscard]] const Constant* constant(const Type& type, std::int64_t value) {
        if (type.constants().size() <= few) return type.constant(value);
        return find(constants_by_value_, type.constants(), &Constant::value, value);
    }

private:
    static constexpr std::size_t few = 32;

    // A table for each type, under the address of its first member.
    template <class Key, class Member>
    using Tables = std::unordered_map<const Member*, std::unordered_map<Key, const Member*>>;

    template <class Key, class Member, class Part>
    static const Member* find(Tables<Key, Member>& tables, std::span<const Member> members, Part Member::* part,
                              Key key) {
        auto& table = tables[members.data()];
        if (table.empty()) {
            for (const Member& member : members) table.emplace(member.*part, &member);
        }
        const auto found = table.find(key);
        return found == table.end() ? nullptr : found->second;
    }

    Tables<std::string_view, Field> fields_;
    Tables<std::string_view, Constant> constants_;
    Tables<std::int64_t, Constant> constants_by_value_;
};

}  // namespace kith::detail::files
