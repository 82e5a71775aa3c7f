// Chooses the entities of a file, and writes it.
#include "kith/serialization/save.hpp"

#include <limits>

#include "disk.hpp"
#include "messages.hpp"
#include "save/entity_paths.hpp"
#include "save/record_writer.hpp"
#include "save/save_order.hpp"

namespace kith {

using namespace detail;
using namespace detail::files;

namespace {

class Saver {
public:
    Saver(const State& state, const SaveOptions& options) : state_{state}, options_{options}, paths_{state} {}

    Result<> write(JsonWriter& out) {
        if (options_.only) KITH_TRY(choose(*options_.only));
        out.open('{');
        out.key("kith");
        out.number(1);
        if (const std::uint32_t version = options_.version.value_or(state_.data_version())) {
            out.key("version");
            out.number(version);
        }
        out.key("entities");
        KITH_TRY(write_records(out));
        out.close('}');
        out.end_line();
        return {};
    }

private:
    struct Choice {
        explicit operator bool() const { return extent != Extent::absent; }

        Extent extent;
    };

    [[nodiscard]] Extent extent_of(Index entity) const {
        if (state_.lingers(entity) && has_only_transient_ids(entity)) return Extent::absent;
        return options_.only ? choices_.get(entity).extent : Extent::whole;
    }

    // Such an entity would be saved as destroyed, with nothing left to keep it.
    [[nodiscard]] bool has_only_transient_ids(Index entity) const {
        bool only = true;
        state_.storage().each_id(entity, [&](Index first, Index) {
            only &= first == Destroyed.index || (state_.traits(first) & bit(Transient)) != 0;
        });
        return only;
    }

    [[nodiscard]] std::string_view path_if_saved(Index entity, Mention mention) {
        const Extent extent = extent_of(entity);
        const bool saved =
            mention == Mention::in_order ? extent == Extent::whole : extent != Extent::absent || is_builtin({entity});
        return saved ? paths_.of(entity) : std::string_view{};
    }

    void include(Index entity, Extent extent) {
        if (is_builtin({entity}) || choices_.find(entity)) return;
        choices_.ensure(entity) = {extent};
        part_.push_back(entity);
    }

    // Adds outlines of what the chosen entities refer to. Only the writer knows what that is, so each record is written
    // once for nothing.
    Result<> choose(const std::vector<Entity>& chosen) {
        for (const Entity entity : chosen) {
            if (!state_.alive(entity)) return Error{ErrorCode::dead_entity, "cannot save an entity that is not alive"};
            include(entity.index, Extent::whole);
        }
        const auto include_mentioned = [&](Index entity, Mention mention) {
            if (mention == Mention::required || (mention == Mention::optional && paths_.is_fully_named(entity))) {
                include(entity, Extent::outline);
            }
            return path_if_saved(entity, mention);
        };
        JsonWriter discarded;
        RecordWriter records{state_, discarded, include_mentioned, RecordWriter::Purpose::file};
        std::size_t next = 0;
        while (next < part_.size()) {
            const Index entity = part_[next++];
            discarded.clear();
            discarded.open('{');
            static_cast<void>(
                records.write(entity, choices_.get(entity).extent));  // `write_records` reports any fault.
        }
        return {};
    }

    Result<> write_records(JsonWriter& out) {
        const auto path_of = [&](Index entity, Mention mention) { return path_if_saved(entity, mention); };
        RecordWriter records{state_, out, path_of, RecordWriter::Purpose::file};
        out.open('[');
        for (const Index entity : options_.only ? save_order(state_, part_) : save_order(state_)) {
            const Extent extent = extent_of(entity);
            if (extent == Extent::absent) continue;
            out.open('{');
            write_identity(out, entity);
            if (const Result<> written = records.write(entity, extent); !written) {
                return prefixed("cannot save " + state_.quoted(entity) + ": ", written.error());
            }
            out.close('}');
        }
        out.close(']');
        return {};
    }

    void write_identity(JsonWriter& out, Index entity) {
        if (const std::string_view name = state_.names().of(entity); !name.empty()) {
            out.key("name");
            out.string(name);
        }
        if (paths_.goes_by_id(entity) || state_.labels().is_from_file(entity)) {
            out.key("id");
            out.number(state_.labels().of(state_.handle(entity)));
        }
    }

    const State& state_;
    const SaveOptions& options_;
    EntityPaths paths_;
    // For a partial save: the entities in it, and how much of each.
    std::vector<Index> part_;
    IndexMap<Choice> choices_;
};

}  // namespace

Result<std::string> to_json(const World& world, const SaveOptions& options) {
    KITH_TRY(state_of(world).check_whole());
    constexpr std::size_t down_to_records = 2;
    JsonWriter out{options.indent ? std::numeric_limits<std::size_t>::max() : down_to_records};
    const State::Lock lock{state_of(world)};  // Codecs are the user's code.
    KITH_TRY(Saver{state_of(world), options}.write(out));
    return out.take_text();
}

Result<> save_json(const World& world, std::string_view path, const SaveOptions& options) {
    const Result<std::string> text = to_json(world, options);
    KITH_TRY(text);
    return write_file(path, *text);
}

std::vector<Entity> subtree_of(const World& world, Entity root) {
    std::vector<Entity> entities{root};
    for (std::size_t next = 0; next < entities.size(); ++next) {
        for (const Entity child : world.children(entities[next])) entities.push_back(child);
    }
    return entities;
}

}  // namespace kith
