// Reads JSON numbers exactly, however they are spelled.
#include "json/numbers.hpp"

#include <algorithm>
#include <charconv>
#include <limits>
#include <optional>

#include "kith/core/detail/underlying_type.hpp"
#include "messages.hpp"

namespace kith::detail::files {
namespace {

// The number `digits` × 10^`exponent`, where `digits` has no zero at either end.
struct Decimal {
    bool negative = false;
    std::string digits;
    std::int64_t exponent = 0;

    [[nodiscard]] std::int64_t whole_digits() const { return static_cast<std::int64_t>(digits.size()) + exponent; }
};

bool take_one(std::string_view& text, std::string_view any_of) {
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
    Decimal number{take_one(text, "-"), std::string{take_digits(text)}};
    if (number.digits.empty()) return {};
    const std::string_view fraction = take_one(text, ".") ? take_digits(text) : "";
    number.digits += fraction;
    if (take_one(text, "eE")) {
        const bool down = !take_one(text, "+") && take_one(text, "-");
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

template <class Integer>
bool parse_digits(std::string_view text, Integer& number) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc{} && end == text.data() + text.size();
}

Error too_large(Json json, TypeKind kind) {
    return json.error(ErrorCode::type_mismatch,
                      std::string{json.text().substr(0, 40)} + " does not fit " + std::string{kind_name(kind)});
}

}  // namespace

std::optional<std::int64_t> parse_integer(std::string_view text, const Type& type) {
    constexpr std::int64_t most_digits = 20;
    if (std::int64_t plain = 0; parse_digits(text, plain) && type.fits(plain, plain < 0)) return plain;
    const std::optional<Decimal> number = parse_decimal(text);
    if (!number || number->exponent < 0 || number->whole_digits() > most_digits) return {};
    std::uint64_t magnitude = 0;
    const std::string zeros(static_cast<std::size_t>(number->exponent), '0');
    if (!parse_digits('0' + number->digits + zeros, magnitude)) return {};
    const auto value = static_cast<std::int64_t>(number->negative ? 0 - magnitude : magnitude);
    if (!type.fits(value, number->negative && magnitude != 0)) return {};
    return value;
}

Result<std::int64_t> read_integer(Json json, const Type& type) {
    if (const std::optional<std::int64_t> value = parse_integer(json.text(), type)) return *value;
    const std::optional<Decimal> number = parse_decimal(json.text());
    if (!number || number->exponent < 0) return json.expected("a whole number");
    return too_large(json, underlying_type_of(type).kind());
}

Result<std::uint64_t> read_label(Json json) {
    const std::optional<std::int64_t> number = parse_integer(json.text(), Type::of(Primitive::u64));
    if (!number) return json.expected("an id, which is a whole number from 0 up");
    return static_cast<std::uint64_t>(*number);
}

// A number that is too small for the type becomes zero, which is the nearest value.
template <class Float>
Result<> read_float(Json json, Float& value) {
    const syntax::RealStatus status = syntax::parse_real(json.text(), value);
    if (status == syntax::RealStatus::not_a_number) return json.expected("a number");
    if (status == syntax::RealStatus::too_large)
        return too_large(json, sizeof(Float) == 4 ? TypeKind::f32 : TypeKind::f64);
    return {};
}

template Result<> read_float(Json json, float& value);
template Result<> read_float(Json json, double& value);

}  // namespace kith::detail::files
