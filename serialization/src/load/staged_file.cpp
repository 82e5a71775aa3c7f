// What a file says, as flat lists, before any name in it is looked up.
#include "load/staged_file.hpp"

#include "json/numbers.hpp"
#include "json/text.hpp"

namespace kith::detail::files {

Ref StagedFile::refer(std::string_view path, std::uint32_t offset) {
    const std::uint64_t hash = std::hash<std::string_view>{}(path) | 1U;
    if (const Ref* known = by_path_.find_if(hash, [&](Ref ref) { return references[ref].path == path; })) return *known;
    references.push_back({path, offset, latest()});
    return by_path_.insert(hash, static_cast<Ref>(references.size() - 1));
}

Ref StagedFile::refer_to_latest() {
    references.push_back({{}, records.back().offset, latest(), latest()});
    return static_cast<Ref>(references.size() - 1);
}

StagedEntity& StagedFile::add_record(std::uint32_t offset) {
    return records.emplace_back(StagedEntity{.offset = offset, .first_id = static_cast<std::uint32_t>(ids.size())});
}

void StagedFile::add_id(Ref first, Ref second, std::uint32_t offset, Json value) {
    ids.push_back({first, second, offset, value ? static_cast<std::uint32_t>(values.size()) : none});
    if (value) values.insert(values.end(), value.tokens().begin(), value.tokens().end());
}

std::span<const StagedId> StagedFile::ids_of(std::uint32_t record) const {
    const std::size_t end = record == latest() ? ids.size() : records[record + 1].first_id;
    return std::span{ids}.subspan(records[record].first_id, end - records[record].first_id);
}

Error StagedFile::error(std::uint32_t record, std::uint32_t offset, ErrorCode code, std::string message) const {
    return blame(record, error_at(source.text, offset, code, std::move(message)));
}

Error StagedFile::blame(std::uint32_t record, Error error) const {
    if (record == none) return error;
    const StagedEntity& entity = records[record];
    if (!entity.name.empty()) {
        const std::string parent = entity.parent == none ? "" : std::string{references[entity.parent].path} + '.';
        error.message.insert(0, "entity " + quote(parent + std::string{entity.name}) + ": ");
    } else if (entity.id) {
        error.message.insert(0, "entity #" + std::to_string(*entity.id) + ": ");
    }
    return error;
}

std::optional<std::pair<std::string_view, std::string_view>> split_pair(std::string_view id) {
    if (!id.starts_with('(') || !id.ends_with(')')) return {};
    for (std::size_t i = 1; i < id.size(); i += id[i] == '\\' ? 2 : 1) {
        if (id[i] == ',') return std::pair{id.substr(1, i - 1), id.substr(i + 1, id.size() - i - 2)};
    }
    return {};
}

Result<std::uint64_t> read_label(Json json) {
    const Result<std::int64_t> number = read_integer(json, Type::of(Primitive::u64));
    if (!number) return json.expected("an id, which is a whole number from 0 up");
    return static_cast<std::uint64_t>(*number);
}

std::optional<Primitive> primitive_named(std::string_view name) {
    for (int kind = 0; kind <= static_cast<int>(Primitive::entity); ++kind) {
        if (kind_name(static_cast<TypeKind>(kind)) == name) return static_cast<Primitive>(kind);
    }
    return {};
}

}  // namespace kith::detail::files
