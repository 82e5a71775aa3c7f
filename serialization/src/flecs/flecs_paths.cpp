// Turns the paths of a file from flecs into references.
#include "flecs/flecs_paths.hpp"

#include "flecs/flecs_text.hpp"
#include "kith/query/detail/spelling.hpp"

namespace kith::detail::files {

Ref FlecsPaths::refer(std::string_view path, std::uint32_t offset) {
    if (!is_flecs_internal(path)) return file_.refer(path_from_flecs(path), offset);
    const std::string_view name = syntax::builtin_name_from_flecs(path);
    return state_.find_builtin(name) == 0 ? none : file_.refer("kith." + std::string{name}, offset);
}

std::string FlecsPaths::path_of(const StagedRecord& record) const {
    if (record.name.empty()) return '#' + std::to_string(record.id.value_or(0));
    std::string path;
    if (record.parent != none) path.append(file_.references[record.parent].path).append(".");
    if (record.name.starts_with('#')) path += '\\';
    for (const char letter : record.name) {
        if (letter == '.' || letter == '\\') path += '\\';
        path += letter;
    }
    return path;
}

Ref FlecsPaths::refer_to_last_record() {
    return file_.refer(path_of(file_.records.back()), file_.records.back().offset);
}

Ref FlecsPaths::refer_to_child(Ref parent, std::string_view name) {
    std::string path = std::string{file_.references[parent].path} + '.';
    append_escaped(path, name);
    return file_.refer(path, file_.references[parent].offset);
}

const std::unordered_set<std::string>& FlecsPaths::record_paths() {
    if (record_paths_.empty()) {
        for (const StagedRecord& record : file_.records) record_paths_.insert(path_of(record));
    }
    return record_paths_;
}

bool FlecsPaths::is_mentioned(std::string_view path) {
    const std::string spelled = path_from_flecs(path);
    return record_paths().contains(spelled) || file_.find_reference(spelled) != none;
}

bool FlecsPaths::is_type_of_world(Ref ref) const {
    const Entity entity = state_.world().lookup(file_.references[ref].path);
    return entity && state_.storage().type(entity.index) != nullptr;
}

}  // namespace kith::detail::files
