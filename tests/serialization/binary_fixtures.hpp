// Helpers for the tests of binary files.
#pragma once

#include "fixtures.hpp"
#include "kith/serialization/detail/bytes.hpp"
#include "kith/serialization/save_snapshot.hpp"

namespace saved {

inline std::string binary(const kith::World& world, const kith::SaveOptions& options = {}) {
    const kith::Result<kith::SavedBytes> bytes = kith::to_binary(world, options);
    if (!bytes) FAIL(bytes.error().text());
    return std::string{bytes->view()};
}

/// A file whose body has been edited, with the size and the checksum in its header made right again.
inline std::string resealed(std::string file) {
    const std::string_view body = std::string_view{file}.substr(32);
    kith::detail::store_fixed<std::uint64_t>(&file[16], body.size());
    kith::detail::store_fixed(&file[24], kith::detail::xxhash(body));
    return file;
}

}  // namespace saved
