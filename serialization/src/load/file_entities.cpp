// Works out which entity each record and reference means.
#include "load/file_entities.hpp"

#include <algorithm>

#include "load/type_spellings.hpp"

namespace kith::detail::files {
namespace {

constexpr std::string_view builtin_scope = "kith";

std::uint64_t name_key(Index parent, std::string_view name) {
    return hash_combine(std::hash<std::string_view>{}(name), parent);
}

}  // namespace

FileEntities::FileEntities(StagedFile& file, const State& state)
    : file_{file}, state_{state}, first_new_{static_cast<Index>(state.storage().entities.span())} {}

std::uint32_t FileEntities::record_of(Index index) const {
    if (is_new(index)) return new_entity(index).record;
    const std::uint32_t* record = record_of_existing_.find(index);
    return record ? *record : none;
}

std::string FileEntities::name(Index index) const {
    const std::string_view name = own_name(index);
    if (!name.empty()) return std::string{name};
    if (!is_new(index)) return state_.world().path(state_.handle(index));
    return record_of(index) == none ? "#?" : '#' + std::to_string(*file_.records[record_of(index)].id);
}

// A new index that only a path has mentioned is a reference to nothing.
bool FileEntities::exists(Index index) const {
    if (index == 0) return false;
    if (!is_new(index) || file_.leniency.creates_unknown_entities) return true;
    return new_entity(index).record != none || new_entity(index).implied || (earlier && earlier->was_deleted(index));
}

Index FileEntities::find_child(Index parent, std::string_view name) const {
    Index known = 0;
    if (earlier) {
        known = earlier->child(parent, name);
    } else if (!is_new(parent)) {
        known = state_.names().find(parent, name);
    }
    if (known != 0) return known;
    const Index* found = by_name_.find_if(name_key(parent, name), [&](Index index) {
        return new_entity(index).parent == parent && new_entity(index).name == name;
    });
    return found ? *found : 0;
}

Index FileEntities::add(NewEntity entity) {
    const auto index = static_cast<Index>(first_new_ + new_entities_.size());
    new_entities_.push_back(entity);
    if (!entity.name.empty()) by_name_.insert(name_key(entity.parent, entity.name), index);
    return index;
}

// The name must live as long as the load.
Index FileEntities::ensure_child(Index parent, std::string_view name, bool implied) {
    const Index known = find_child(parent, name);
    if (known == 0) return add({name, parent, none, implied});
    if (is_new(known)) new_entities_[known - first_new_].implied |= implied;
    return known;
}

Index FileEntities::find_present(std::string_view path) const {
    const Result<Path> parsed = parse_path(path);
    if (!parsed || parsed->label) return 0;
    if (const Index type = state_.find(*parsed); state_.registration(state_.handle(type))) return type;
    Index index = 0;
    for (const std::string& name : parsed->names) {
        index = find_child(index, name);
        if (index == 0) break;
    }
    return index;
}

// ---- Renames ----

Result<> FileEntities::read_renames(const LoadOptions& options) {
    std::vector<Rename> renames = options.renames;
    for (const FieldRename& rename : options.field_renames) {
        // A constant is also a child of its enum.
        const Index owner = find_present(rename.type);
        const Type* type = owner == 0 ? nullptr : state_.storage().type(owner);
        if (!type || !type->is_enum()) continue;
        Rename& child = renames.emplace_back(Rename{rename.type + '.', rename.type + '.'});
        append_escaped(child.old_path, rename.old_name);
        append_escaped(child.path, rename.name);
    }
    std::vector<Respelling> declared;
    for (const Rename& rename : renames) {
        Result<Path> old_path = parse_path(rename.old_path);
        Result<Path> path = parse_path(rename.path);
        if (!old_path || !path || old_path->label || path->label) {
            return Error{ErrorCode::invalid, "the rename of " + quote(rename.old_path) + " needs two paths of names"};
        }
        // The new path may be another spelling of a C++ type.
        if (state_.find_as_written(*path) == 0 && state_.find(*path) != 0)
            path->names = state_.names_of(state_.find(*path));
        declared.push_back({old_path->names, path->names});
    }
    const Result<std::vector<Respelling>> found = find_respellings(file_, state_, declared);
    KITH_TRY(found);
    declared.insert(declared.end(), found->begin(), found->end());
    for (const auto& [written, present] : declared) renamings_.emplace(written.back(), Renaming{written, present});
    return {};
}

const FileEntities::Renaming* FileEntities::renaming(Index parent, std::string_view name) const {
    for (auto [at, end] = renamings_.equal_range(name); at != end; ++at) {
        const std::span<const std::string> old_names = at->second.old_names;
        const auto above = old_names.first(old_names.size() - 1);
        if (above.empty() ? parent == 0 : parent != 0 && find_saved(above) == parent) return &at->second;
    }
    return nullptr;
}

Index FileEntities::find_saved(std::span<const std::string> names) const {
    Index index = 0;
    for (const std::string& name : names) {
        const Renaming* renamed = renaming(index, name);
        if (renamed) index = 0;
        for (const std::string& present : renamed ? std::span{renamed->names} : std::span{&name, 1}) {
            index = find_child(index, present);
            if (index == 0) return 0;
        }
    }
    return index;
}

// The child that the file calls by this name, after any rename. The name must live as long as the load.
Index FileEntities::saved_child(Index parent, std::string_view name, bool implied) {
    const Renaming* renamed = renaming(parent, name);
    if (!renamed) return ensure_child(parent, name, implied);
    Index index = 0;
    for (const std::string& present : renamed->names) index = ensure_child(index, present, true);
    return index;
}

// ---- Records ----

Result<> FileEntities::identify_records(const LoadOptions& options) {
    of_record_.resize(file_.records.size());
    of_reference_.resize(file_.references.size());
    new_entities_.reserve(file_.records.size());
    KITH_TRY(read_renames(options));
    KITH_TRY(index_ids());
    find_parents_among_pairs();
    // Roots come first: one that has a built-in's name changes what the parents of other records mean.
    for (const bool roots : {true, false}) {
        for (std::uint32_t record = 0; record < file_.records.size(); ++record) {
            const StagedRecord& entity = file_.records[record];
            if (roots == (entity.parent == none || entity.name.empty())) KITH_TRY(identify(record));
        }
    }
    const auto note_instance = [&](std::uint32_t record) {
        if (!instance_records_.find(of_record_[record])) instance_records_.insert(of_record_[record], record);
    };
    for (const StagedInstance& instance : file_.instances) note_instance(instance.record);
    for (const StagedPart& copy : file_.copies) note_instance(copy.record);
    return {};
}

Result<> FileEntities::index_ids() {
    for (std::uint32_t record = 0; record < file_.records.size(); ++record) {
        if (const auto& id = file_.records[record].id) ids_.emplace_back(*id, record);
    }
    std::ranges::sort(ids_);
    const auto first = std::ranges::adjacent_find(ids_, [](auto a, auto b) { return a.first == b.first; });
    if (first == ids_.end()) return {};
    const auto [id, record] = first[1];
    return file_.error(record, file_.records[record].offset, ErrorCode::name_clash,
                       "duplicate id " + std::to_string(id));
}

std::uint32_t FileEntities::record_with_id(std::uint64_t id) const {
    const auto found = std::ranges::lower_bound(ids_, std::pair{id, 0U});
    return found != ids_.end() && found->first == id ? found->second : none;
}

// A record may give its parent as a ChildOf pair, which must be known before its path can be.
void FileEntities::find_parents_among_pairs() {
    const bool hidden = std::ranges::any_of(
        file_.records, [](const StagedRecord& entity) { return entity.parent == none && entity.name == "ChildOf"; });
    for (std::uint32_t record = 0; record < file_.records.size(); ++record) {
        for (const StagedId& id : file_.ids_of(record)) {
            if (id.second == none || file_.records[record].parent != none) continue;
            const std::string_view relation = file_.references[id.first].path;
            if (relation == "kith.ChildOf" || (relation == "ChildOf" && !hidden))
                file_.records[record].parent = id.second;
        }
    }
}

// The record that a path starts from, if it starts with an id, or the one that a reference means without a path.
std::uint32_t FileEntities::record_at_start_of(Ref ref) const {
    if (ref == none || of_reference_[ref] != 0) return none;
    if (!file_.references[ref].path.starts_with('#')) return file_.references[ref].record;
    const Result<Path> path = parse_path(file_.references[ref].path);
    return path && path->label ? record_with_id(*path->label) : none;
}

// A record whose parent is "#7.Hull" can be identified only after record #7, which may wait for another in turn.
// More records waiting than the file has means a cycle.
Result<> FileEntities::identify(std::uint32_t record) {
    if (const StagedRecord& entity = file_.records[record]; entity.name.empty()) {
        const Index known = earlier && entity.id ? earlier->unnamed(*entity.id) : 0;
        return assign_index(record, known != 0 ? known : add({}));
    }
    std::vector<std::uint32_t> waiting;
    while (of_record_[record] == 0) {
        const StagedRecord& entity = file_.records[record];
        if (const std::uint32_t anchor = record_at_start_of(entity.parent); anchor != none && of_record_[anchor] == 0) {
            if (waiting.size() > of_record_.size()) {
                return file_.error(record, entity.offset, ErrorCode::cycle, "it is its own ancestor, in a cycle");
            }
            waiting.push_back(std::exchange(record, anchor));
            continue;
        }
        const Result<Index> parent = resolve(entity.parent);
        KITH_TRY(parent);
        KITH_TRY(assign_index(record, saved_child(*parent, entity.name)));
        if (waiting.empty()) break;
        record = waiting.back();
        waiting.pop_back();
    }
    return {};
}

Result<> FileEntities::assign_index(std::uint32_t record, Index index) {
    if (const std::uint32_t other = record_of(index); other != none) {
        const std::size_t line = file_.error(none, file_.records[other].offset, {}, {}).position.line;
        const std::string rival = line == 0 ? "another entity" : "the record on line " + std::to_string(line);
        return file_.error(record, file_.records[record].offset, ErrorCode::name_clash,
                           "duplicate name: " + rival + " has the same path");
    }
    of_record_[record] = index;
    if (is_new(index)) {
        new_entities_[index - first_new_].record = record;
    } else {
        record_of_existing_.insert(index, record);
    }
    return {};
}

// ---- Instances ----

// The nearest record with "instance" or "part" at or above an entity, or `none`. Each entity is walked past once.
std::uint32_t FileEntities::instance_record_above(Index index) const {
    if (file_.instances.empty()) return none;
    std::vector<Index> walked;
    for (; index != 0 && !instance_records_.find(index); index = parent(index)) {
        instance_records_.insert(index, none);
        walked.push_back(index);
    }
    const std::uint32_t record = index == 0 ? none : *instance_records_.find(index);
    for (const Index below : walked) *instance_records_.find(below) = record;
    return record;
}

// Makes an entity that only a path has mentioned exist, if it is below an instance. Says whether it did.
bool FileEntities::suppose_part(Index index, Ref ref) {
    if (index == 0 || !is_in_instance(index)) return false;
    for (; !exists(index); index = parent(index)) {
        new_entities_[index - first_new_].implied = true;
        supposed_parts_.push_back({index, ref});
    }
    return true;
}

Result<> FileEntities::check_supposed_parts(FunctionRef<bool(Index)> is_part) const {
    for (const auto [index, ref] : supposed_parts_) {
        if (is_part(index)) continue;
        std::string message = "unknown entity " + quoted(index) + " under " + quoted(parent(index)) +
                              ": it has no record, and is no part of the instance";
        const std::uint32_t instance = instance_record_above(index);
        const Reference place =
            ref != none ? file_.references[ref] : Reference{{}, file_.records[instance].offset, instance};
        return file_.error(place.first_user, place.offset, ErrorCode::unknown_name, std::move(message));
    }
    return {};
}

// ---- References ----

// A root of the file hides the built-in of its name, which in turn hides a root of the world.
FileEntities::PathStart FileEntities::start_of(const Path& path) {
    if (path.label) {
        if (const std::uint32_t record = record_with_id(*path.label); record != none) return {of_record_[record]};
        Index& undefined = undefined_ids_[*path.label];
        if (undefined == 0) undefined = add({});
        return {undefined};
    }
    if (path.names.size() > 1) {
        const Index builtin = path.names[0] == builtin_scope ? state_.find_builtin(path.names[1]) : 0;
        return builtin == 0 ? PathStart{} : PathStart{builtin, 2};
    }
    const Index builtin = file_.leniency.qualifies_builtins ? 0 : state_.find_builtin(path.names[0]);
    if (builtin == 0) return {};
    const Index root = find_saved(path.names);
    const bool hidden = root != 0 && record_of(root) != none;
    return hidden ? PathStart{} : PathStart{builtin, 1};
}

// A child that is missing is added, as its record may be yet to come.
Index FileEntities::follow_name(Index parent, std::string_view name) {
    const Index known = renaming(parent, name) ? 0 : find_child(parent, name);
    return known != 0 ? known : saved_child(parent, file_.keep(name));
}

// Most of a tree's paths are a path that was followed before and one more name, and then cost that one step. Gives 0
// for any other. A parent of one name is left to `start_of`, as such a name alone may mean a built-in.
Index FileEntities::follow_from_known_parent(std::string_view text) {
    const std::size_t dot = text.rfind('.');
    if (dot == std::string_view::npos || dot + 1 == text.size() || dot == text.find('.')) return 0;
    if (text.find('\\', dot - 1) != std::string_view::npos) return 0;
    const Index parent = of(file_.find_reference(text.substr(0, dot)));
    return parent == 0 || is_builtin({parent}) ? 0 : follow_name(parent, text.substr(dot + 1));
}

Result<Index> FileEntities::follow_path(std::string_view text) {
    if (const Index index = follow_from_known_parent(text)) return index;
    const Result<Path> path = parse_path(text);
    KITH_TRY(path);
    // People write "(Cargo, Ore)", so a leading space is dropped unless a root's name really has it.
    if (text.starts_with(' ') && find_child(0, path->names[0]) == 0) {
        return follow_path(text.substr(std::min(text.find_first_not_of(' '), text.size())));
    }
    const PathStart start = start_of(*path);
    if (is_builtin({start.index}) && start.names < path->names.size()) {
        return Error{ErrorCode::unknown_name, "unknown entity " + quote(text)};
    }
    Index index = start.index;
    for (const std::string& name : std::span{path->names}.subspan(start.names)) index = follow_name(index, name);
    return index;
}

Result<Index> FileEntities::resolve(Ref ref) {
    if (ref == none || of_reference_[ref] != 0) return of(ref);
    const Reference& reference = file_.references[ref];
    const Result<Index> index = reference.record != none ? of_record_[reference.record] : follow_path(reference.path);
    if (!index) return file_.error(reference.first_user, reference.offset, index.error().code, index.error().message);
    of_reference_[ref] = *index;
    return *index;
}

Result<> FileEntities::resolve_references() {
    for (Ref ref = 0; ref < of_reference_.size(); ++ref) KITH_TRY(resolve(ref));
    for (const StagedType& type : file_.types) {
        for (const Constant& constant : type.spec.constants) {
            if (!type.childless.contains(constant.name)) saved_child(of(type.entity), constant.name, true);
        }
    }
    for (Ref ref = 0; ref < of_reference_.size(); ++ref) {
        if (exists(of(ref)) || suppose_part(of(ref), ref)) continue;
        const Reference& unknown = file_.references[ref];
        return file_.error(unknown.first_user, unknown.offset, ErrorCode::unknown_name, unknown_entity(unknown.path));
    }
    return {};
}

Result<Entity> FileEntities::entity_at(std::string_view path) {
    const Result<Index> index = follow_path(path);
    KITH_TRY(index);
    if (!exists(*index) && !suppose_part(*index, none)) return Error{ErrorCode::unknown_name, unknown_entity(path)};
    return entity_of(*index);
}

Entity FileEntities::entity_of(Index index) {
    if (!is_new(index)) return state_.handle(index);
    ++stand_ins_given_;
    return Entity{index, stand_in};
}

}  // namespace kith::detail::files
