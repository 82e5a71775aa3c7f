// What a file says, as flat lists, before any name in it is looked up.
#include "load/staged_file.hpp"

#include "messages.hpp"

namespace kith::detail::files {
namespace {

std::uint64_t path_hash(std::string_view path) { return std::hash<std::string_view>{}(path) | 1U; }

}  // namespace

Ref StagedFile::find_reference(std::string_view path, std::uint64_t hash) const {
    const Ref* known = by_path_.find_if(hash, [&](Ref ref) { return references[ref].path == path; });
    return known ? *known : none;
}

Ref StagedFile::find_reference(std::string_view path) const { return find_reference(path, path_hash(path)); }

Ref StagedFile::refer(std::string_view path, std::uint32_t offset) {
    const std::uint64_t hash = path_hash(path);
    if (const Ref known = find_reference(path, hash); known != none) return known;
    references.push_back({keep(path), offset, last_record()});
    return by_path_.insert(hash, static_cast<Ref>(references.size() - 1));
}

std::string_view StagedFile::keep(std::string_view text) {
    if (text.empty()) return {};
    char* const copy = static_cast<char*>(kept_.allocate(text.size(), 1));
    return {copy, text.copy(copy, text.size())};
}

Ref StagedFile::refer_to_last_record() {
    references.push_back({.offset = records.back().offset, .first_user = last_record(), .record = last_record()});
    return static_cast<Ref>(references.size() - 1);
}

StagedRecord& StagedFile::add_record(std::uint32_t offset) {
    records.push_back({.offset = offset, .first_id = static_cast<std::uint32_t>(ids.size())});
    return records.back();
}

std::span<const StagedId> StagedFile::ids_of(std::uint32_t record) const {
    const std::size_t end = record == last_record() ? ids.size() : records[record + 1].first_id;
    return {ids.data() + records[record].first_id, ids.data() + end};
}

Error StagedFile::error(std::uint32_t record, std::uint32_t offset, ErrorCode code, std::string message) const {
    return name_record_in(source->error_at(offset, code, std::move(message)), record);
}

Error StagedFile::name_record_in(Error error, std::uint32_t record) const {
    if (record == none) return error;
    const StagedRecord& entity = records[record];
    if (!entity.name.empty()) {
        std::string parent{entity.parent == none ? "" : references[entity.parent].path};
        if (!parent.empty()) parent += '.';
        return prefixed("entity " + quote(parent + std::string{entity.name}) + ": ", std::move(error));
    }
    if (entity.id) return prefixed("entity #" + std::to_string(*entity.id) + ": ", std::move(error));
    return error;
}

std::optional<Primitive> primitive_named(std::string_view name) {
    for (int kind = 0; kind <= static_cast<int>(Primitive::entity); ++kind) {
        if (kind_name(static_cast<TypeKind>(kind)) == name) return static_cast<Primitive>(kind);
    }
    return {};
}

}  // namespace kith::detail::files
