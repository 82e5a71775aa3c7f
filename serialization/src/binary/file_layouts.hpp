// The types of a binary file as it defines them, whatever has become of them in the program that reads it.
#pragma once

#include <map>
#include <vector>

#include "binary/binary_file.hpp"
#include "kith/core/detail/type_registry.hpp"
#include "load/file_source.hpp"

namespace kith::detail::files {

/// Types are known by their numbers in the file.
class FileLayouts {
public:
    FileLayouts(const BinaryFile& file, const TypeChanges& changes) : file_{file}, changes_{changes} {}

    /// Whether values that were written as one of the file's types can be read straight into this one. It builds
    /// nothing, so it holds also of a C++ type that is past the limits of run-time ones.
    [[nodiscard]] bool reads_as(std::uint32_t number, const Type& type);
    /// A run-time type that reads them. After an error, do not ask again.
    Result<const Type*> build(std::uint32_t number);

private:
    using Match = std::pair<std::uint32_t, const Type*>;

    const BinaryFile& file_;
    const TypeChanges& changes_;
    std::map<Match, bool> matches_;
    TypeRegistry registry_;
    std::map<std::uint32_t, Type*> built_;
};

}  // namespace kith::detail::files
