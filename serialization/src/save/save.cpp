// Chooses the entities of a file, and writes it.
#include "kith/serialization/save.hpp"

#include <limits>

#include "binary/binary_writer.hpp"
#include "disk.hpp"
#include "kith/relations/detail/state.hpp"
#include "kith/serialization/binary.hpp"
#include "kith/serialization/load.hpp"
#include "kith/serialization/save_snapshot.hpp"
#include "messages.hpp"
#include "save/entity_paths.hpp"
#include "save/left_out.hpp"
#include "save/record_writer.hpp"
#include "save/save_order.hpp"

namespace kith {

using namespace detail;
using namespace detail::files;

namespace {

class Saver {
public:
    Saver(const ContentsView& world, const SaveOptions& options) : world_{world}, options_{options}, paths_{world} {}

    Result<> write(JsonWriter& out) {
        if (options_.only) KITH_TRY(choose(*options_.only));
        if (options_.instances) find_instances();
        if (options_.only) add_outlines();
        out.open('{');
        out.key("kith");
        out.number(1);
        if (const std::uint32_t version = options_.version.value_or(world_.data_version())) {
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
        if (is_left_out(world_, entity)) return Extent::absent;
        return options_.only ? choices_.get(entity).extent : Extent::whole;
    }

    [[nodiscard]] std::string_view path_if_saved(Index entity, Mention mention) {
        if (mention == Mention::prefab) return paths_.of(entity);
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

    Result<> choose(const std::vector<Entity>& chosen) {
        for (const Entity entity : chosen) {
            if (!world_.alive(entity)) return Error{ErrorCode::dead_entity, "cannot save an entity that is not alive"};
            include(entity.index, Extent::whole);
        }
        return {};
    }

    void find_instances() {
        const auto is_whole = [&](Index entity) { return extent_of(entity) == Extent::whole; };
        const auto can_mention = [&](Index entity) {
            return is_builtin({entity}) || is_whole(entity) || paths_.is_fully_named(entity);
        };
        instances_ =
            instance_records(world_, options_.only ? chosen_in_order() : save_order(world_), {is_whole, can_mention});
    }

    // The chosen entities and their ancestors, parents first.
    [[nodiscard]] std::vector<Index> chosen_in_order() const {
        std::vector<Index> entities;
        IndexSet seen;
        for (const Index chosen : part_) {
            for (Index entity = chosen; entity != 0 && seen.insert(entity); entity = world_.parent(entity))
                entities.push_back(entity);
        }
        return save_order(world_, entities);
    }

    [[nodiscard]] const InstanceRecord* instance_record(Index entity) const {
        const auto found = instances_.find(entity);
        return found == instances_.end() ? nullptr : &found->second;
    }

    // Adds outlines of what the chosen entities refer to. Only the writer knows what that is, so each record is written
    // once for nothing.
    void add_outlines() {
        const auto include_mentioned = [&](Index entity, Mention mention) {
            if (mention == Mention::required || (mention == Mention::optional && paths_.is_fully_named(entity))) {
                include(entity, Extent::outline);
            }
            return path_if_saved(entity, mention);
        };
        JsonWriter discarded;
        RecordWriter records{world_, discarded, include_mentioned, RecordWriter::Purpose::file};
        std::size_t next = 0;
        while (next < part_.size()) {
            const Index entity = part_[next++];
            discarded.clear();
            discarded.open('{');
            // `write_records` reports any fault.
            static_cast<void>(records.write(entity, choices_.get(entity).extent, instance_record(entity)));
        }
    }

    Result<> write_records(JsonWriter& out) {
        const auto path_of = [&](Index entity, Mention mention) { return path_if_saved(entity, mention); };
        RecordWriter records{world_, out, path_of, RecordWriter::Purpose::file};
        out.open('[');
        for (const Index entity : options_.only ? save_order(world_, part_) : save_order(world_)) {
            const Extent extent = extent_of(entity);
            const InstanceRecord* instance = instance_record(entity);
            if (extent == Extent::absent || (instance && instance->says_nothing && !has_id(entity))) continue;
            out.open('{');
            write_identity(out, entity);
            if (const Result<> written = records.write(entity, extent, instance); !written) {
                return prefixed("cannot save " + world_.quoted(entity) + ": ", written.error());
            }
            out.close('}');
        }
        out.close(']');
        return {};
    }

    [[nodiscard]] bool has_id(Index entity) {
        return paths_.goes_by_id(entity) || world_.labels().is_from_file(entity);
    }

    void write_identity(JsonWriter& out, Index entity) {
        if (const std::string_view name = world_.names().of(entity); !name.empty()) {
            out.key("name");
            out.string(name);
        }
        if (has_id(entity)) {
            out.key("id");
            out.number(world_.labels().of(world_.handle(entity)));
        }
    }

    ContentsView world_;
    const SaveOptions& options_;
    EntityPaths paths_;
    // For a partial save: the entities in it, and how much of each.
    std::vector<Index> part_;
    IndexMap<Choice> choices_;
    InstanceRecords instances_;
};

Result<std::string> json_of(const ContentsView& world, const SaveOptions& options) {
    constexpr std::size_t down_to_records = 2;
    JsonWriter out{options.indent ? std::numeric_limits<std::size_t>::max() : down_to_records};
    KITH_TRY(Saver{world, options}.write(out));
    return out.take_text();
}

// A binary file holds a whole world, so a part is first made into one. Its JSON decides what goes with it.
Result<SavedBytes> binary_of(const ContentsView& world, const SaveOptions& options) {
    if (!options.only) {
        Result<FlatArray<char>> bytes = write_binary(world, options.version.value_or(world.data_version()));
        KITH_TRY(bytes);
        return SavedBytes{std::move(*bytes)};
    }
    const Result<std::string> text = json_of(world, {.version = options.version, .only = options.only});
    KITH_TRY(text);
    World part;
    KITH_TRY(from_json(part, *text, {.max_value_bytes = SIZE_MAX}));
    return to_binary(part);
}

template <class Write>
auto read_for_saving(const World& world, Write write, const SaveOptions& options)
    -> decltype(write(state_of(world), options)) {
    KITH_TRY(state_of(world).check_whole());
    const State::Lock lock{state_of(world)};  // Codecs are the user's code.
    return write(state_of(world), options);
}

template <class Write>
auto read_for_saving(const Snapshot& snapshot, Write write, const SaveOptions& options)
    -> decltype(write(ContentsView{snapshot}, options)) {
    if (snapshot.empty()) return Error{ErrorCode::invalid, "the snapshot is empty"};
    return write(ContentsView{snapshot}, options);
}

template <class Text>
Result<> write_to(std::string_view path, const Result<Text>& saved) {
    KITH_TRY(saved);
    return write_file(path, *saved);
}

bool asks_for_binary(std::string_view path) { return path.ends_with(".kith"); }

}  // namespace

Result<std::string> to_json(const World& world, const SaveOptions& options) {
    return read_for_saving(world, json_of, options);
}

Result<std::string> to_json(const Snapshot& snapshot, const SaveOptions& options) {
    return read_for_saving(snapshot, json_of, options);
}

Result<SavedBytes> to_binary(const World& world, const SaveOptions& options) {
    return read_for_saving(world, binary_of, options);
}

Result<SavedBytes> to_binary(const Snapshot& snapshot, const SaveOptions& options) {
    return read_for_saving(snapshot, binary_of, options);
}

Result<> save_json(const World& world, std::string_view path, const SaveOptions& options) {
    return write_to(path, to_json(world, options));
}

Result<> save_json(const Snapshot& snapshot, std::string_view path, const SaveOptions& options) {
    return write_to(path, to_json(snapshot, options));
}

Result<> save_binary(const World& world, std::string_view path, const SaveOptions& options) {
    return write_to(path, to_binary(world, options));
}

Result<> save_binary(const Snapshot& snapshot, std::string_view path, const SaveOptions& options) {
    return write_to(path, to_binary(snapshot, options));
}

Result<> save_file(const World& world, std::string_view path, const SaveOptions& options) {
    return asks_for_binary(path) ? save_binary(world, path, options) : save_json(world, path, options);
}

Result<> save_file(const Snapshot& snapshot, std::string_view path, const SaveOptions& options) {
    return asks_for_binary(path) ? save_binary(snapshot, path, options) : save_json(snapshot, path, options);
}

std::vector<Entity> subtree_of(const World& world, Entity root) {
    std::vector<Entity> entities{root};
    for (std::size_t next = 0; next < entities.size(); ++next) {
        for (const Entity child : world.children(entities[next])) entities.push_back(child);
    }
    return entities;
}

}  // namespace kith
