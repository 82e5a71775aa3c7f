// What a load keeps of a JSON file after staging it: the text, and the tokens of its values.
#include "json/json_source.hpp"

#include <algorithm>
#include <charconv>
#include <map>

#include "messages.hpp"

namespace kith::detail::files {
namespace {

class JsonValues final : public SavedValues {
public:
    JsonValues(const JsonText& text, FlatArray<Token> tokens, ValueContext& context, Dialect dialect)
        : text_{text}, tokens_{std::move(tokens)}, reader_{context, dialect} {}

    [[nodiscard]] bool is_empty(std::uint32_t value) const override {
        return at(value).is(JsonKind::null) || (at(value).is(JsonKind::object) && at(value).members().empty());
    }

    Result<> read(std::uint32_t value, const Type& type, void* to) override {
        Result<> done = reader_.read(type, to, at(value));
        // Unlike `clear`, a new set costs nothing for the buckets of a large earlier value.
        if (!reader_.skipped.empty()) reader_.skipped = std::unordered_set<std::uint32_t>{};
        if (!elements_.empty()) elements_.clear();
        if (!members_.empty()) members_.clear();
        return done;
    }

    Result<bool> take(std::uint32_t value, std::string_view field, const Type& type, void* to) override {
        const Json part = part_at(at(value), field);
        if (!part) return false;
        reader_.skipped.erase(part.offset());
        KITH_TRY(reader_.read(type, to, part));
        reader_.skipped.insert(part.offset());
        return true;
    }

    void skip(std::uint32_t value, std::string_view field) override {
        if (const Json part = part_at(at(value), field)) reader_.skipped.insert(part.offset());
    }

    [[nodiscard]] std::uint32_t offset(std::uint32_t value) const override { return at(value).offset(); }

private:
    [[nodiscard]] Json at(std::uint32_t value) const { return {text_, &tokens_[value]}; }

    // The part of a value at a path such as "points.2.x". A key may have dots of its own.
    Json part_at(Json json, std::string_view path) {
        while (json && !path.empty()) {
            if (const Json whole = member_at(json, path)) return whole;
            const std::string_view step = path.substr(0, path.find('.'));
            path.remove_prefix(std::min(step.size() + 1, path.size()));
            json = json.is(JsonKind::array) ? element_at(json, step) : member_at(json, step);
        }
        return json;
    }

    Json member_at(Json object, std::string_view key) {
        constexpr std::size_t few_tokens = 64;
        if (object.tokens().size() <= few_tokens) return object[key];
        std::map<std::string_view, Json>& members = members_[object.offset()];
        if (members.empty()) {
            for (const auto [name, value] : object.members()) members.emplace(name.text(), value);
        }
        const auto found = members.find(key);
        return found == members.end() ? Json{} : found->second;
    }

    Json element_at(Json array, std::string_view digits) {
        std::size_t index = 0;
        if (std::from_chars(digits.data(), digits.data() + digits.size(), index).ec != std::errc{}) return {};
        std::vector<Json>& elements = elements_[array.offset()];
        if (elements.empty()) {
            for (const Json element : array.elements()) elements.push_back(element);
        }
        return index < elements.size() ? elements[index] : Json{};
    }

    const JsonText& text_;
    FlatArray<Token> tokens_;
    ValueReader reader_;
    // The arrays and large objects that a migration has looked into, by offset, so that taking every part is linear.
    std::map<std::uint32_t, std::vector<Json>> elements_;
    std::map<std::uint32_t, std::map<std::string_view, Json>> members_;
};

}  // namespace

std::uint32_t JsonSource::keep(Json value) {
    const auto number = static_cast<std::uint32_t>(tokens_.size());
    std::ranges::copy(value.tokens(), tokens_.extend(value.tokens().size()));
    return number;
}

Error JsonSource::error_at(std::uint32_t offset, ErrorCode code, std::string message) const {
    return syntax::error_at(json.text, offset, code, std::move(message));
}

std::unique_ptr<SavedValues> JsonSource::open_values(ValueContext& context) {
    return std::make_unique<JsonValues>(json, std::move(tokens_), context, dialect);
}

std::optional<PairText> split_pair(std::string_view id) {
    if (!id.starts_with('(') || !id.ends_with(')')) return {};
    const auto split_at = [id](std::size_t comma) {
        return PairText{id.substr(1, comma - 1), id.substr(comma + 1, id.size() - comma - 2)};
    };
    std::optional<PairText> at_first_comma;
    std::size_t open_brackets = 0;
    for (std::size_t i = 1; i < id.size(); i += id[i] == '\\' ? 2 : 1) {
        if (id[i] == '<') ++open_brackets;
        if (id[i] == '>' && open_brackets > 0) --open_brackets;
        if (id[i] != ',') continue;
        if (open_brackets == 0) return split_at(i);
        if (!at_first_comma) at_first_comma = split_at(i);
    }
    return at_first_comma;
}

}  // namespace kith::detail::files
