// Saves a world in the binary format, which is quick and exact, and sums a world up in one number.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "kith/core/detail/flat_array.hpp"
#include "kith/serialization/save.hpp"

namespace kith {

/// Bytes that kith has written. They convert to a `std::string_view`, which is what a load takes.
class SavedBytes {
public:
    SavedBytes() = default;
    explicit SavedBytes(detail::FlatArray<char> written) : bytes_{std::move(written)} {}

    [[nodiscard]] const char* data() const { return bytes_.data(); }
    [[nodiscard]] std::size_t size() const { return bytes_.size(); }
    [[nodiscard]] std::string_view view() const { return {data(), size()}; }
    operator std::string_view() const { return view(); }

private:
    detail::FlatArray<char> bytes_;
};

/// The world as a binary file's bytes. The same state gives the same bytes on every platform. It refuses what `to_json`
/// does.
Result<SavedBytes> to_binary(const World& world, const SaveOptions& options = {});

/// As `save_json`, in the binary format.
Result<> save_binary(const World& world, std::string_view path, const SaveOptions& options = {});

/// `save_binary` if the path ends in ".kith", and else `save_json`.
Result<> save_file(const World& world, std::string_view path, const SaveOptions& options = {});

/// A number that peers in lockstep can compare. It covers handles, names, ids, values, toggles and the order of the
/// sources of an `Ordered` entity. It leaves out `Transient` ids, the order of rows, and which C++ types are
/// registered.
[[nodiscard]] std::uint64_t checksum(const World& world);

}  // namespace kith
