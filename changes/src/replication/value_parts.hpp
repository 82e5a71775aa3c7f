// A replicated value as a row of parts, of which a message carries those that changed.
//
// Both sides keep the *image* of each value that was sent: its parts, one after the other. For a
// `struct { float x, y; std::string label; }` with `x` quantized to 0.01:
//
//     part     in the image                  in a message, if it changed
//     x        0, then 1250 as 8 bytes       the change in steps: one byte, if that is within 126
//     y        its 4 bytes                   the same
//     label    a length, then its bytes      the same
//
// So a difference is found and applied on bytes alone, and never rests on what a replica's world holds by then.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kith/changes/replication_schema.hpp"
#include "kith/serialization/detail/value_bytes.hpp"

namespace kith::detail::replication {

class ValueParts {
public:
    /// `quantized` are those of this type's component.
    static Result<ValueParts> of(const Type& type, std::span<const Quantized> quantized);

    /// The same for two types whose images mean the same.
    [[nodiscard]] std::uint64_t fingerprint() const { return fingerprint_; }

    /// Replaces `image` by that of a value.
    Result<> make_image(const void* value, ValueEncoder::NumberOf number_of, ByteWriter& image) const;
    /// Assigns the parts of a live value from an image that `read_difference` gave.
    Result<> assign(std::string_view image, void* value, ValueDecoder::EntityOf entity_of,
                    std::size_t& memory_left) const;

    /// Whether every part differs, so that a difference needs no mask.
    [[nodiscard]] bool differ_throughout(std::string_view old_image, std::string_view image) const;
    /// Writes a bit for each part and then those that differ; or if `whole`, just all of them. The old image of a value
    /// that is new is empty.
    void write_difference(std::string_view old_image, std::string_view image, bool whole, ByteWriter& out) const;
    /// The new image. It is of no use if `in` has then failed.
    [[nodiscard]] std::string read_difference(std::string_view old_image, bool whole, ByteReader& in) const;

private:
    struct Part {
        const Type* type;
        std::size_t offset;
        /// Of its image; 0 if that starts with a length.
        std::size_t size;
        /// 0 unless it is quantized.
        double step;
    };

    Result<> add(const Type& type, std::size_t offset, const std::string& path, std::span<const Quantized> quantized,
                 std::vector<bool>& used);
    /// Takes a part's bytes off the front of an image.
    static std::string_view take(const Part& part, std::string_view& image);

    std::vector<Part> parts_;
    std::vector<std::string> paths_;  // for messages
    std::uint64_t fingerprint_ = 0;
};

}  // namespace kith::detail::replication
