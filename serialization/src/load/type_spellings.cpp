#include "load/type_spellings.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "messages.hpp"

namespace kith::detail::files {
namespace {

std::string text_of(std::span<const std::string> names) {
    std::string text;
    for (const std::string& name : names) {
        if (!text.empty()) text += '.';
        append_escaped(text, name);
    }
    return text;
}

class SpellingSearch {
public:
    SpellingSearch(StagedFile& file, const State& state) : file_{file}, state_{state} {}

    Result<std::vector<Respelling>> run(std::span<const Respelling> renamed) {
        for (std::uint32_t record = 0; record < file_.records.size(); ++record) consider_record(record);
        for (const Reference& reference : file_.references) consider_reference(reference.path);
        for (const Respelling& rename : renamed) {
            mentions_.erase(rename.written);
            taken_.insert(state_.find_as_written({{}, rename.present}));
        }
        for (const Likeness level : {Likeness::exact, Likeness::same, Likeness::likely, Likeness::possible}) {
            for (auto& [written, mention] : mentions_) KITH_TRY(settle(written, mention, level));
        }
        return std::move(found_);
    }

private:
    // A path of the file that the world lacks, and the types that it may mean.
    struct Mention {
        std::vector<TypeMatch> matches;
        std::uint32_t record = none;
    };

    [[nodiscard]] bool may_be_type(std::string_view above, std::string_view name) const {
        if (name.empty() || above.starts_with('#')) return false;
        return !state_.types_named_like(above.empty() ? name : above.substr(0, above.find('.')), name).empty();
    }

    void consider_record(std::uint32_t record) {
        const StagedRecord& entity = file_.records[record];
        const std::string_view above = entity.parent == none ? "" : file_.references[entity.parent].path;
        if (!may_be_type(above, entity.name)) return;
        Result<Path> path = entity.parent == none ? Path{} : parse_path(above);
        if (!path) return;
        path->names.emplace_back(entity.name);
        consider(*path, record);
    }

    // A file that was written by hand may name a type, or a constant of one, and have no record of it.
    void consider_reference(std::string_view text) {
        for (int step = 0; step < 2 && !text.empty() && !text.starts_with('#'); ++step) {
            const std::size_t dot = text.rfind('.');
            const std::string_view above = text.substr(0, dot == std::string_view::npos ? 0 : dot);
            if (may_be_type(above, text.substr(dot + 1))) {
                if (const Result<Path> path = parse_path(text)) consider(*path, none);
            }
            text = above;
        }
    }

    void consider(const Path& path, std::uint32_t record) {
        if (const Index present = state_.find_as_written(path)) {
            if (record != none) taken_.insert(present);
        } else if (!mentions_.contains(path.names)) {
            std::vector<TypeMatch> matches = state_.types_spelt(path.names);
            if (!matches.empty()) mentions_.emplace(path.names, Mention{std::move(matches), record});
        }
    }

    // Whether the file defines the path as a type, or has it as a tag, a component or a relation.
    bool is_used_as_type(const TypePath& written, std::uint32_t record) {
        if (used_.empty()) {
            used_.resize(file_.references.size());
            for (const StagedId& id : file_.ids) used_[id.first] = true;
            for (const StagedType& type : file_.types) defining_.insert(file_.references[type.entity].record);
        }
        const Ref ref = file_.find_reference(text_of(written));
        return (ref != none && used_[ref]) || (record != none && defining_.contains(record));
    }

    Result<> settle(const TypePath& written, Mention& mention, Likeness level) {
        const bool is_sure = level >= Likeness::same;
        std::vector<Index> types;
        for (const TypeMatch& match : mention.matches) {
            const bool is_free = !taken_.contains(match.entity) || (is_sure && mention.record == none);
            if (match.likeness == level && is_free) types.push_back(match.entity);
        }
        if (types.empty() || (level == Likeness::possible && !is_used_as_type(written, mention.record))) return {};
        mention.matches.clear();
        if (types.size() > 1) return is_sure ? ambiguity(written, mention.record, types) : Result<>{};
        if (mention.record != none) taken_.insert(types[0]);
        found_.push_back({written, state_.names_of(types[0])});
        if (!is_sure) {
            file_.guessed.push_back(quote(text_of(written)) + " was taken for the C++ type " + state_.quoted(types[0]));
        }
        return {};
    }

    [[nodiscard]] Result<> ambiguity(const TypePath& written, std::uint32_t record,
                                     std::span<const Index> types) const {
        return file_.error(record, record == none ? 0 : file_.records[record].offset, ErrorCode::name_clash,
                           quote(text_of(written)) + " could be the C++ type " + state_.quoted(types[0]) + " or " +
                               state_.quoted(types[1]) + ": say which in LoadOptions::renames");
    }

    StagedFile& file_;
    const State& state_;
    std::map<TypePath, Mention> mentions_;
    std::set<Index> taken_;             // the world's entities that have a record
    std::vector<bool> used_;            // by reference; filled when first needed
    std::set<std::uint32_t> defining_;  // the records that define a type; likewise
    std::vector<Respelling> found_;
};

}  // namespace

Result<std::vector<Respelling>> find_respellings(StagedFile& file, const State& state,
                                                 std::span<const Respelling> renamed) {
    if (!state.has_native_types()) return std::vector<Respelling>{};
    return SpellingSearch{file, state}.run(renamed);
}

}  // namespace kith::detail::files
