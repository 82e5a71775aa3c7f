// Random edits of a file, reloaded as JSON or binary, against a fresh load and against a naive three-way merge.
#include <map>
#include <optional>
#include <random>

#include "changes/scratch_file.hpp"
#include "reference/scenario.hpp"

namespace reload_reference_test {

using namespace changes_support;

namespace {

constexpr int record_count = 9;
constexpr int nobody = -1;

// Records with an odd number have no name. A record's parent has a lower number.
struct Record {
    bool is_there = false;
    int parent = nobody;
    std::optional<std::array<int, 2>> stats;
    int foe = nobody;
    bool is_off = false;
    bool is_fast = false;
    int dock = nobody;
    int ally = nobody;
    int order = 0;  // none, rising or falling
};

class Draft {
public:
    explicit Draft(std::uint32_t seed) : random_{seed} {}

    int below(int bound) { return static_cast<int>(random_() % static_cast<unsigned>(bound)); }
    const Record& operator[](int number) const { return records_[static_cast<std::size_t>(number)]; }

    void edit() {
        const int number = below(record_count);
        Record& record = records_[static_cast<std::size_t>(number)];
        const int other = below(record_count + 1) - 1;
        switch (below(14)) {
            case 0:
            case 1: record.is_there = below(4) != 0; break;
            case 2: record.parent = other < number ? other : nobody; break;
            case 3: record.stats.reset(); break;
            case 4: record.foe = other; break;
            case 5: record.is_off = !record.is_off; break;
            case 6: record.is_fast = !record.is_fast; break;
            case 7: record.dock = other; break;
            case 8: record.ally = other; break;
            case 9: record.order = below(3); break;
            case 10: layout_ = below(3); break;
            case 11:
                traits_ = below(8);
                storage_ = below(3);
                break;
            default:
                if (!record.stats) record.stats.emplace();
                (*record.stats)[static_cast<std::size_t>(below(2))] = below(4);
        }
    }

    [[nodiscard]] bool has(int number) const {
        return number != nobody && (*this)[number].is_there &&
               ((*this)[number].parent == nobody || has((*this)[number].parent));
    }
    /// What the file calls a record.
    [[nodiscard]] std::string path(int number) const {
        if (number % 2 == 1) return '#' + std::to_string(9000 + number);
        const int parent = (*this)[number].parent;
        return (parent == nobody ? "" : path(parent) + '.') + 'N' + std::to_string(number);
    }

    [[nodiscard]] std::string records() const {
        const std::array<const char*, 3> fields{
            "{'name': 'a', 'type': 'i32'}, {'name': 'b', 'type': 'i32'}",
            "{'name': 'b', 'type': 'i32'}, {'name': 'note', 'type': 'string'}, {'name': 'a', 'type': 'i32'}",
            "{'name': 'a', 'type': 'i32'}, {'name': 'b', 'type': 'i64'}"};
        const std::array<const char*, 3> storages{"'CanToggle'", "'Sparse'", "'Shared'"};
        const auto trait = [&](int bit, const char* name) { return (traits_ & bit) != 0 ? name : ""; };
        std::string text = std::string{"{'name': 'Stats', 'tags': ["} + storages[static_cast<std::size_t>(storage_)] +
                           "], 'fields': [{'name': 'foe', 'type': 'entity'}, " +
                           fields[static_cast<std::size_t>(layout_)] + "]}, {'name': 'Fast'}, " +
                           "{'name': 'Dock', 'fields': [{'name': 'fee', 'type': 'u8'}], 'tags': [" +
                           trait(2, (traits_ & 1) != 0 ? "'Exclusive', 'Partition'" : "'Exclusive'") + "]}, " +
                           "{'name': 'Ally', 'tags': [" + trait(4, "'Symmetric'") + "]}";
        for (int number = 0; number < record_count; ++number) text += has(number) ? ",\n" + record(number) : "";
        return text;
    }

private:
    [[nodiscard]] std::string quoted(int number) const { return has(number) ? '\'' + path(number) + '\'' : ""; }

    [[nodiscard]] std::string record(int number) const {
        const Record& own = (*this)[number];
        std::string text =
            number % 2 == 1 ? "{'id': " + std::to_string(9000 + number) : "{'name': 'N" + std::to_string(number) + '\'';
        if (own.parent != nobody) text += ", 'parent': " + quoted(own.parent);
        if (own.is_fast) text += ", 'tags': ['Fast']";
        text += ", 'pairs': {'Dock': [" + quoted(own.dock) + "], 'Ally': [" + quoted(own.ally) + "]}";
        if (own.stats) {
            const std::string fee =
                has(own.dock) ? "'(Dock," + path(own.dock) + ")': {'fee': " + std::to_string((*own.stats)[0]) + "}, "
                              : "";
            text += ", 'components': {" + fee + "'Stats': {'a': " + std::to_string((*own.stats)[0]) +
                    ", 'b': " + std::to_string((*own.stats)[1]) + (has(own.foe) ? ", 'foe': " : "") + quoted(own.foe) +
                    (own.is_off && storage_ == 0 ? "}}, 'off': ['Stats']" : "}}");
        }
        if (own.order == 0) return text + '}';
        text += ", 'order': {'ChildOf': [" + sources(number, &Record::parent) + "], 'Dock': [" +
                sources(number, &Record::dock) + "], 'Ally': [" + sources(number, &Record::ally) + "]}}";
        return text;
    }

    [[nodiscard]] std::string sources(int target, int Record::* pair) const {
        std::string list;
        for (int i = 0; i < record_count; ++i) {
            const int source = (*this)[target].order == 1 ? i : record_count - 1 - i;
            const bool is_mirror = pair == &Record::ally && (traits_ & 4) != 0 && (*this)[target].ally == source;
            if (has(source) && ((*this)[source].*pair == target || is_mirror))
                list += (list.empty() ? "" : ", ") + quoted(source);
        }
        return list;
    }

    std::mt19937 random_;
    std::array<Record, record_count> records_;
    int layout_ = 0;
    int traits_ = 0;
    int storage_ = 0;  // toggled, sparse or shared
};

// Writes the draft in either format, and gives what a fresh load of it saves.
std::string publish(Draft& draft, const ScratchFile& file) {
    file.write_records(draft.records());
    World fresh;
    unwrapped(load_file(fresh, file.path));
    if (draft.below(3) == 0) file.write(std::string{unwrapped(to_binary(fresh)).view()});
    return saved(fresh);
}

std::map<std::string, Entity> handles_of(const World& world, const Draft& draft) {
    std::map<std::string, Entity> handles;
    for (int number = 0; number < record_count; ++number) {
        if (draft.has(number)) handles[draft.path(number)] = world.lookup(draft.path(number));
    }
    return handles;
}

// The fields `a` and `b` of each path that has them.
using Fields = std::map<std::string, std::array<int, 2>>;

Fields fields_of(const Draft& draft) {
    Fields fields;
    for (int number = 0; number < record_count; ++number) {
        if (draft.has(number) && draft[number].stats) fields[draft.path(number)] = *draft[number].stats;
    }
    return fields;
}

Fields merge_fields(const Fields& was, const Fields& is, const Fields& game) {
    Fields outcome = is;
    for (auto& [path, values] : outcome) {
        for (std::size_t i = 0; was.contains(path) && i < values.size(); ++i) {
            if (values[i] == was.at(path)[i]) values[i] = game.at(path)[i];
        }
    }
    return outcome;
}

}  // namespace

TEST_CASE("a reload gives what a fresh load does, keeps handles, and can be undone") {
    for (const unsigned seed : reference::seeds(5)) {
        CAPTURE(seed);
        Draft draft{seed};
        for (int i = 0; i < 100; ++i) draft.edit();
        const ScratchFile file;
        std::string expected = publish(draft, file);
        World world;
        LoadedFile level = unwrapped(LoadedFile::open(world, file.path));
        History history{world};
        for (int round = 0; round < 40; ++round) {
            const std::map<std::string, Entity> handles = handles_of(world, draft);
            const std::string before = expected;
            for (int edits = 1 + draft.below(8); edits != 0; --edits) draft.edit();
            expected = publish(draft, file);
            if (draft.below(4) == 0) {
                REQUIRE(message_of(level.reload()) == "");
                REQUIRE((history.commit() && history.undo()));
                REQUIRE(saved(world) == before);
            }
            REQUIRE(message_of(level.reload()) == "");
            REQUIRE(history.commit());
            REQUIRE(message_of(world.validate()) == "");
            REQUIRE(saved(world) == expected);
            for (const auto& [path, handle] : handles_of(world, draft))
                REQUIRE((!handles.contains(path) || handles.at(path) == handle));
        }
        REQUIRE(message_of(level.unload()) == "");
        CHECK(world.stats().entities == 0);
    }
}

TEST_CASE("a reload keeps each field that the game has changed and the file has not") {
    for (const unsigned seed : reference::seeds(5)) {
        CAPTURE(seed);
        Draft draft{seed};
        World world;
        world.entity("Bystander");
        Level level{world, draft.records()};
        Fields game;
        for (int round = 0; round < 40; ++round) {
            const Fields was = fields_of(draft);
            for (int edits = 1 + draft.below(16); edits != 0; --edits) draft.edit();
            publish(draft, level);
            REQUIRE(message_of(level.handle.reload()) == "");
            game = merge_fields(was, fields_of(draft), game);
            const Entity stats = world.lookup("Stats");
            REQUIRE(world.owners(stats).size() == game.size());
            for (auto& [path, values] : game) {
                for (std::size_t i = 0; i < values.size(); ++i) {
                    const Field& field = *world.type(stats)->field(i == 0 ? "a" : "b");
                    const Entity entity = world.lookup(path);
                    REQUIRE(field.type->integer(detail::at_offset(world.get_raw(entity, stats), field.offset)) ==
                            values[i]);
                    if (draft.below(3) != 0) continue;
                    values[i] = draft.below(100);
                    REQUIRE(
                        set_json(world, entity, stats, "{\"" + field.name + "\": " + std::to_string(values[i]) + '}'));
                }
            }
        }
    }
}

}  // namespace reload_reference_test
