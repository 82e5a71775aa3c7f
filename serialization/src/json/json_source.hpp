// What a load keeps of a JSON file after staging it: the text, and the tokens of its values.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "json/json_reader.hpp"
#include "json/value_reader.hpp"
#include "load/file_source.hpp"

namespace kith::detail::files {

class JsonSource final : public FileSource {
public:
    /// Copies a value's tokens, and returns its number.
    std::uint32_t keep(Json value);
    [[nodiscard]] Json value(std::uint32_t number) const { return {json, &tokens_[number]}; }

    [[nodiscard]] Error error_at(std::uint32_t offset, ErrorCode code, std::string message) const override;
    [[nodiscard]] std::unique_ptr<SavedValues> open_values(ValueContext& context) override;

    JsonText json;
    std::string converted_text;  // which `json` views, if the file's own bytes were not JSON in UTF-8
    Dialect dialect = Dialect::kith;

private:
    FlatArray<Token> tokens_;
};

struct PairText {
    std::string_view relation;
    std::string_view target;
};

/// The halves of "(Relation,Target)", or nothing for other text. A backslash hides a comma, and so do the angle
/// brackets of "Map<K, V>" if there is a comma outside them.
[[nodiscard]] std::optional<PairText> split_pair(std::string_view id);

}  // namespace kith::detail::files
