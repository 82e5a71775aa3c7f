// Reads the file that `--rules` names.
#include "rules_file.hpp"

#include "kith/serialization/detail/encoding.hpp"
#include "kith/serialization/detail/read_file.hpp"

namespace kith::cli {

Result<> read_rules(RuleSet& rules, const std::string& file) {
    // A query pays only for the rules that it uses, so a file may hold more than one query could.
    constexpr QueryLimits limits{.text_bytes = std::size_t{1} << 20U, .terms = 4096};
    const auto bytes = detail::files::read_file(file);
    if (!bytes) return bytes.error();
    std::string converted;
    const Result<std::string_view> text = detail::files::decode_text({bytes->data(), bytes->size()}, converted);
    const Result<> added = text ? rules.add(*text, limits) : Result<>{text.error()};
    if (added) return {};
    Error error = added.error();
    error.message = "in '" + file + "': " + error.message;
    return error;
}

}  // namespace kith::cli
