// Reads the file that `--rules` names.
#include "rules_file.hpp"

#include "kith/serialization/detail/read_file.hpp"

namespace kith::cli {

Result<> read_rules(RuleSet& rules, const std::string& file) {
    // A query pays only for the rules that it uses, so a file may hold more than one query could.
    constexpr QueryLimits limits{.text_bytes = std::size_t{1} << 20U, .terms = 4096};
    const auto bytes = detail::files::read_file(file);
    if (!bytes) return bytes.error();
    std::string_view text{bytes->data(), bytes->size()};
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
        return Error{ErrorCode::syntax, "'" + file + "' is in UTF-16 or UTF-32: save it as UTF-8"};
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
    const Result<> added = rules.add(text, limits);
    if (added) return {};
    Error error = added.error();
    error.message = "in '" + file + "': " + error.message;
    return error;
}

}  // namespace kith::cli
