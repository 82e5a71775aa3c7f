// Chooses the entities of a file, and writes it.
#include "kith/serialization/save.hpp"

#include <limits>

#include "disk.hpp"
#include "save/record_writer.hpp"
#include "save/save_order.hpp"

namespace kith {

using namespace detail;
using namespace detail::files;

namespace {

enum class Share : std::uint8_t { nothing, outline, whole };

class Saver {
public:
    Saver(const State& state, const SaveOptions& options)
        : state_{state}, options_{options}, order_{state}, shares_(state.storage().entities.span()) {}

    Result<std::string> run() {
        if (options_.only) KITH_TRY(choose(*options_.only));
        for (const Index entity : order_.entities()) {
            if (!options_.only) shares_[entity] = Share::whole;
            if (lingers_for_transients_only(entity)) shares_[entity] = Share::nothing;
        }
        JsonWriter out{options_.indent ? std::numeric_limits<std::size_t>::max() : 2};
        out.open('{');
        out.key("kith");
        out.number(1);
        if (const std::uint32_t version = options_.version.value_or(state_.data_version)) {
            out.key("version");
            out.number(version);
        }
        out.key("entities");
        KITH_TRY(write_entities(out));
        out.close('}');
        out.end_line();
        return out.text();
    }

private:
    [[nodiscard]] bool is_included(Index entity, Need need) const {
        if (need == Need::incidental) return shares_[entity] == Share::whole;
        return shares_[entity] != Share::nothing || is_builtin({entity});
    }

    [[nodiscard]] bool lingers_for_transients_only(Index entity) const {
        if (!state_.lingers(entity)) return false;
        bool only = true;
        state_.storage().each_id(entity, [&](Index first, Index) {
            only &= first == Destroyed.index || (state_.traits(first) & bit(Transient)) != 0;
        });
        return only;
    }

    // Finds the outlines by a trial run of the writer, which alone knows what a record refers to.
    Result<> choose(const std::vector<Entity>& chosen) {
        std::vector<Index> pending;
        for (const Entity entity : chosen) {
            if (!state_.alive(entity)) return Error{ErrorCode::dead_entity, "cannot save an entity that is not alive"};
            if (is_builtin(entity)) continue;
            if (std::exchange(shares_[entity.index], Share::whole) != Share::whole) pending.push_back(entity.index);
        }
        const auto take_in = [&](Index entity, Need need) {
            const bool taken = need == Need::essential || (need == Need::wanted && order_.is_fully_named(entity));
            if (taken && !is_included(entity, need)) shares_[pending.emplace_back(entity)] = Share::outline;
            return taken || is_included(entity, need) ? order_.reference(entity) : std::string_view{};
        };
        JsonWriter trial;
        RecordWriter records{state_, trial, take_in, RecordWriter::Purpose::file};
        while (!pending.empty()) {
            const Index entity = pending.back();
            pending.pop_back();
            trial = JsonWriter{};
            trial.open('{');
            static_cast<void>(records.write(entity, shares_[entity] == Share::outline));  // The real run reports.
        }
        return {};
    }

    Result<> write_entities(JsonWriter& out) {
        const auto reference = [&](Index entity, Need need) {
            return is_included(entity, need) ? order_.reference(entity) : std::string_view{};
        };
        RecordWriter records{state_, out, reference, RecordWriter::Purpose::file};
        out.open('[');
        for (const Index entity : order_.entities()) {
            if (shares_[entity] == Share::nothing) continue;
            out.open('{');
            write_identity(out, entity);
            if (const Result<> written = records.write(entity, shares_[entity] == Share::outline); !written) {
                return Error{written.error().code,
                             "cannot save " + state_.quoted(entity) + ": " + written.error().message};
            }
            out.close('}');
        }
        out.close(']');
        return {};
    }

    void write_identity(JsonWriter& out, Index entity) const {
        if (const std::string_view name = state_.names().of(entity); !name.empty()) {
            out.key("name");
            out.string(name);
        }
        if (order_.goes_by_id(entity) || state_.labels().is_from_file(entity)) {
            out.key("id");
            out.number(state_.labels().of(state_.handle(entity)));
        }
    }

    const State& state_;
    const SaveOptions& options_;
    SaveOrder order_;
    std::vector<Share> shares_;  // by index
};

}  // namespace

Result<std::string> to_json(const World& world, const SaveOptions& options) {
    const State::Lock lock{state_of(world)};  // Codecs are the user's code.
    return Saver{state_of(world), options}.run();
}

Result<> save_json(const World& world, std::string_view path, const SaveOptions& options) {
    const Result<std::string> text = to_json(world, options);
    KITH_TRY(text);
    return replace_file(path, *text);
}

std::vector<Entity> subtree_of(const World& world, Entity root) {
    std::vector<Entity> entities{root};
    for (std::size_t next = 0; next < entities.size(); ++next) {
        for (const Entity child : world.children(entities[next])) entities.push_back(child);
    }
    return entities;
}

}  // namespace kith
