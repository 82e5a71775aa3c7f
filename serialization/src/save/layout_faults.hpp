// Finds the types that no file can define.
#pragma once

#include <string>
#include <unordered_map>

#include "kith/relations/detail/contents_view.hpp"

namespace kith::detail::files {

/// It remembers its answers, so each type is walked once however many hold it.
class LayoutFaults {
public:
    explicit LayoutFaults(const ContentsView& world) : world_{world} {}

    /// Why a type cannot be defined, starting with the path of the field; or empty text.
    [[nodiscard]] const std::string& of(const Type& type);

private:
    [[nodiscard]] std::string own_fault(const Type& type) const;

    ContentsView world_;
    std::unordered_map<const Type*, std::string> faults_;
};

}  // namespace kith::detail::files
