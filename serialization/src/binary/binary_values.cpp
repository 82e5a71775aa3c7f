#include "binary/binary_values.hpp"

#include <charconv>

#include "json/value_writer.hpp"
#include "kith/core/detail/entity_index.hpp"
#include "kith/serialization/detail/value_bytes.hpp"
#include "messages.hpp"

namespace kith::detail::files {
namespace {

// JSON repeats the names of fields and constants, which a file has once. This counts them against a limit beforehand.
bool charge_for_names(const Type& type, const void* value, std::size_t& bytes_left) {
    const auto charge = [&](const std::string& name) {
        return name.size() <= std::exchange(bytes_left, bytes_left - std::min(bytes_left, name.size()));
    };
    bool fits = true;
    for (const Field& field : type.fields())
        fits = fits && charge(field.name) && charge_for_names(*field.type, at_offset(value, field.offset), bytes_left);
    if (type.is_enum()) {
        const std::int64_t number = type.integer(value);
        for (const Constant& constant : type.constants()) {
            const std::int64_t shown = type.kind() == TypeKind::flags ? number & constant.value : number;
            fits = fits && (shown != constant.value || charge(constant.name));
        }
    } else if (type.element()) {
        type.each(value, [&](const void* key, const void* element) {
            fits = fits && (!key || charge_for_names(*type.key(), key, bytes_left)) &&
                   charge_for_names(*type.element(), element, bytes_left);
        });
    }
    return fits;
}

// A line and a column would be those of text that the user has never seen.
Error without_position(const Error& error) { return {error.code, error.message}; }

}  // namespace

BinaryValues::BinaryValues(const BinaryFile& file, FlatArray<StoredValue> listed, ValueContext& context,
                           EntityOf entity_of)
    : stored{std::move(listed)},
      file_{file},
      context_{context},
      entity_of_{std::move(entity_of)},
      layouts_{file, context.changes} {
    context.find_entity = finder_;
}

// A field that was a string when it was saved may have any text.
Result<Entity> BinaryValues::EntityFinder::operator()(std::string_view digits) const {
    std::uint64_t bits = 0;
    const auto [end, failure] = std::from_chars(digits.data(), digits.data() + digits.size(), bits);
    if (failure != std::errc{} || end != digits.data() + digits.size())
        return Error{ErrorCode::type_mismatch, "expected an entity, but found " + quote(digits)};
    return entity_of(entity_of_bits(bits));
}

bool BinaryValues::is_unchanged(Index id, const Type& type) {
    if (last_unchanged_ == std::pair{id, &type}) return true;
    const std::optional<std::uint32_t> number = file_.type_of(id);
    if (!number || !layouts_.reads_as(*number, type)) return false;
    last_unchanged_ = {id, &type};
    return true;
}

Result<> BinaryValues::decode(std::uint32_t value, const Type& type, void* to, FunctionRef<Entity(Entity)> entity_of) {
    ByteReader in{stored[value].bytes, offset(value)};
    const auto entity_numbered = [&](std::uint64_t bits) { return entity_of(entity_of_bits(bits)); };
    ValueDecoder{in, entity_numbered, context_.bytes_left}.read(type, to);
    if (!in.at_end()) in.fail(ErrorCode::syntax, "there are bytes after the value");
    return in.failed() ? prefixed(": at ", in.outcome().error()) : Result<>{};
}

Result<> BinaryValues::read(std::uint32_t value, const Type& type, void* to) {
    if (!as_json_ && spelling_fault_ && is_unchanged(stored[value].id, type))
        return decode(value, type, to, entity_of_);
    KITH_TRY(spell_as_json(value));
    const Result<> done = std::exchange(as_json_, nullptr)->values->read(0, type, to);
    return done ? done : without_position(done.error());
}

Result<bool> BinaryValues::take(std::uint32_t value, std::string_view field, const Type& type, void* to) {
    KITH_TRY(spell_as_json(value));
    const Result<bool> found = as_json_->values->take(0, field, type, to);
    return found ? found : without_position(found.error());
}

// A fault is kept, and `read` reports it.
void BinaryValues::skip(std::uint32_t value, std::string_view field) {
    if (spell_as_json(value)) as_json_->values->skip(0, field);
}

Result<> BinaryValues::spell_as_json(std::uint32_t value) {
    if (!as_json_ && spelling_fault_) spelling_fault_ = try_to_spell(value);
    return spelling_fault_;
}

Result<> BinaryValues::try_to_spell(std::uint32_t value) {
    const std::optional<std::uint32_t> number = file_.type_of(stored[value].id);
    if (!number) return Error{ErrorCode::type_mismatch, ": the file has a value of it, but not its type"};
    const Result<const Type*> layout = layouts_.build(*number);
    if (!layout) return prefixed(": its type has changed, and the old one cannot be built: ", layout.error());
    const Type& type = **layout;
    if (const Result<> reserved = context_.reserve(type); !reserved) return prefixed(": ", reserved.error());
    const Boxed saved{type};
    KITH_TRY(decode(value, type, saved.get(), [](Entity same) { return same; }));
    if (!charge_for_names(type, saved.get(), context_.bytes_left))
        return Error{ErrorCode::limit, ": the values take more memory than the limit"};

    JsonWriter text;
    std::string digits;
    const auto digits_of = [&](Entity entity) -> std::string_view {
        return digits = entity ? std::to_string(entity.bits()) : std::string{};
    };
    ValueWriter{text, digits_of}.write(type, saved.get());
    auto made = std::make_unique<AsJson>();
    made->source.converted_text = text.take_text();
    made->source.json.text = made->source.converted_text;
    const Result<FlatArray<Token>> tokens = parse_json(made->source.json);
    if (!tokens) return prefixed(": ", without_position(tokens.error()));
    made->source.keep({made->source.json, tokens->data()});
    made->values = made->source.open_values(context_);
    as_json_ = std::move(made);
    return {};
}

}  // namespace kith::detail::files
