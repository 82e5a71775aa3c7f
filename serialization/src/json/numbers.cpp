// Reads JSON numbers exactly, however they are spelled.
#include "json/numbers.hpp"

#include <algorithm>
#include <charconv>
#include <limits>
#include <optional>

namespace kith::detail::files {
namespace {

// The number `digits` × 10^`exponent`, where `digits` has no zero at either end.
struct Decimal {
    bool negative = false;
    std::string digits;
    std::int64_t exponent = 0;

    [[nodiscard]] std::int64_t whole_digits() const { return static_cast<std::int64_t>(digits.size()) + exponent; }
};

bool take(std::string_view& text, std::string_view any_of) {
    const bool found = !text.empty() && any_of.find(text[0]) != std::string_view::npos;
    if (found) text.remove_prefix(1);
    return found;
}

std::string_view take_digits(std::string_view& text) {
    const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
    text.remove_prefix(digits.size());
    return digits;
}

std::optional<Decimal> parse_decimal(std::string_view text) {
    constexpr std::int64_t huge = 1'000'000'000'000;
    Decimal number{take(text, "-"), std::string{take_digits(text)}};
    if (number.digits.empty()) return {};
    const std::string_view fraction = take(text, ".") ? take_digits(text) : "";
    number.digits += fraction;
    if (take(text, "eE")) {
        const bool down = !take(text, "+") && take(text, "-");
        const std::string_view digits = take_digits(text);
        if (digits.empty()) return {};
        for (const char digit : digits) number.exponent = std::min(number.exponent * 10 + (digit - '0'), huge);
        if (down) number.exponent = -number.exponent;
    }
    if (!text.empty()) return {};
    const std::size_t kept = number.digits.find_last_not_of('0') + 1;
    number.exponent +=
        static_cast<std::int64_t>(number.digits.size() - kept) - static_cast<std::int64_t>(fraction.size());
    number.digits.resize(kept);
    number.digits.erase(0, number.digits.find_first_not_of('0'));
    if (number.digits.empty()) number.exponent = 0;
    return number;
}

template <class Number>
bool parse_whole_text(std::string_view text, Number& number) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc{} && end == text.data() + text.size();
}

Error too_large(Json json, TypeKind kind) {
    return json.error(ErrorCode::type_mismatch,
                      std::string{json.text().substr(0, 40)} + " does not fit " + std::string{kind_name(kind)});
}

}  // namespace

Result<std::int64_t> read_integer(Json json, const Type& type) {
    constexpr std::int64_t most_digits = 20;
    if (std::int64_t plain = 0; parse_whole_text(json.text(), plain) && type.fits(plain, plain < 0)) return plain;
    const std::optional<Decimal> number = parse_decimal(json.text());
    if (!number || number->exponent < 0) return json.expected("a whole number");
    std::uint64_t magnitude = 0;
    if (number->whole_digits() <= most_digits &&
        parse_whole_text('0' + number->digits + std::string(number->exponent, '0'), magnitude)) {
        const auto value = static_cast<std::int64_t>(number->negative ? 0 - magnitude : magnitude);
        if (type.fits(value, number->negative && magnitude != 0)) return value;
    }
    return too_large(json, (type.is_enum() ? *type.element() : type).kind());
}

std::optional<double> parse_double(std::string_view text) {
    double value = 0;
    return parse_whole_text(text, value) ? std::optional{value} : std::nullopt;
}

template <class Float>
Result<> read_float(Json json, Float& value) {
    if (parse_whole_text(json.text(), value)) return {};
    const std::optional<Decimal> number = parse_decimal(json.text());
    if (!number) return json.expected("a number");
    if (number->whole_digits() > 0) return too_large(json, sizeof(Float) == 4 ? TypeKind::f32 : TypeKind::f64);
    // The nearest value to a tiny number is zero.
    value = number->negative ? -Float{0} : Float{0};
    return {};
}

template Result<> read_float(Json json, float& value);
template Result<> read_float(Json json, double& value);

}  // namespace kith::detail::files
