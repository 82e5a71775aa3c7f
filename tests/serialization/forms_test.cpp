// Files as people save them load alike, and broken ones get a message that names the cause.
#include "fixtures.hpp"

namespace forms_test {

using namespace kith;
using namespace saved;

namespace {

const std::string types = R"({"name": "T", "fields": [{"name": "n", "type": "i16"}, {"name": "f", "type": "f32"},
    {"name": "two", "type": "u8", "count": 2}, {"name": "words", "type": "string", "list": true},
    {"name": "who", "type": "entity"}, {"name": "e", "type": "E"}, {"name": "m", "type": "u8", "key": "u8"}]},
    {"name": "E", "constants": ["Red", "Green"]}, )";

std::string canonical(const std::string& text) {
    World world;
    load(world, text);
    return save(world);
}

std::string with_value(const std::string& fields) {
    return file_of(types + R"({"name": "a", "components": {"T": {)" + fields + "}}}");
}

template <class Unit>
std::string encoded(std::basic_string_view<Unit> text, bool big_endian) {
    std::string bytes;
    for (const Unit unit : text) {
        for (std::size_t i = 0; i < sizeof(Unit); ++i) {
            bytes += static_cast<char>(unit >> (8 * (big_endian ? sizeof(Unit) - 1 - i : i)));
        }
    }
    return bytes;
}

struct Broken {
    std::string text;
    std::string cause;
};

void check_refusals(const std::vector<Broken>& files) {
    World world;
    for (const auto& [text, cause] : files) CHECK_MENTIONS(refusal(world, text).message, cause);
}

}  // namespace

TEST_CASE("encodings, line ends, comments and key order make no difference") {
    const std::string plain = file_of(R"({"name": "é🚀"})");
    const std::u16string_view utf16 = u"\uFEFF{\"kith\":1,\"entities\":[{\"name\":\"é🚀\"}]}";
    const std::u32string_view utf32 = U"\uFEFF{\"kith\":1,\"entities\":[{\"name\":\"é🚀\"}]}";
    for (const std::string& text :
         {"\xEF\xBB\xBF" + plain, encoded(utf16, false), encoded(utf16, true), encoded(utf16.substr(1), false),
          encoded(utf16.substr(1), true), encoded(utf32, false), encoded(utf32.substr(1), true),
          std::string{"// a\r\n{\"entities\": /* b, */ [{\"name\"/**/:\"\\u00e9\\ud83d\\ude80\"}],\r\n\"kith\": "
                      "1.0//\n} //"}}) {
        CHECK(canonical(text) == canonical(plain));
    }
}

TEST_CASE("the order of an enum's numbered constants makes no difference") {
    CHECK(canonical(file_of(R"({"name": "E", "constants": {"B": 5, "A": 2}})")) ==
          canonical(file_of(R"({"name": "E", "constants": {"A": 2, "B": 5}})")));
}

TEST_CASE("a value may be spelled in any exact way") {
    const std::string plain = canonical(with_value(R"("n": 1500, "f": 0, "words": ["x"], "e": "Green")"));
    CHECK(canonical(with_value(R"("e": 1, "words": "x", "f": 1e-60, "n": 1.5E3)")) == plain);
    CHECK(canonical(with_value(R"("n": 150000e-2, "two": [-0, 0.0], "words": "x", "e": "Green")")) == plain);
    CHECK(canonical(with_value(R"("n": "1500", "f": "0", "words": "x", "e": "Green", "who": null)")) == plain);
}

TEST_CASE("a parent or a pair may be spelled in more than one way") {
    const std::string others = R"(, {"name": "p", "id": 3}, {"name": "R"})";
    const std::string plain = canonical(file_of(R"({"name": "a", "parent": "p", "pairs": {"R": ["p"]}})" + others));
    CHECK(canonical(file_of(R"({"name": "a", "pairs": {"ChildOf": "#3", "R": ["p", "#3"]}})" + others)) == plain);
    CHECK(canonical(file_of(R"x({"name": "a", "parent": "#3", "tags": "(R, p)", "id": null})x" + others)) == plain);
}

TEST_CASE("an error gives the line, the column in characters, the entity and the field") {
    World world;
    const Error error =
        refusal(world, file_of(types + "{\"name\": \"Sol\"},\r\n" +
                               R"({"name": "é", "parent": "Sol", "components": {"T": {"two": [1, 256]}}})"));
    CHECK(error.position.line == 5);
    CHECK(error.position.column == 64);
    CHECK(error.message == R"(entity "Sol.é": T.two[1]: 256 does not fit u8)");
}

TEST_CASE("text that is not a world file is refused with its cause") {
    check_refusals({{"", "empty"},
                    {" \n", "empty"},
                    {"[1, 2]", "not a world file"},
                    {R"({"name": "package", "results": 3})", "not a world file"},
                    {R"({"results": [1]})", "not a world"},
                    {R"({"results": [{"name": "oak", "height": 3}]})", R"(unknown key "height")"},
                    {R"({"page": 1, "results": [{"name": "oak"}]})", R"(unknown key "page")"},
                    {R"({"kith": 1})", R"(needs "entities")"},
                    {R"({"kith": 1, "entites": []})", R"(did you mean "entities")"},
                    {R"({"entities": [{"future": 1}], "kith": 2})", "format version 2"},
                    {R"({"kith": 1, "entities": [], "entities": []})", R"(duplicate key "entities")"},
                    {file_of(R"({"name": "a"},)"), "trailing comma"},
                    {file_of(R"({"name": "a",})"), "trailing comma"},
                    {file_of("{'name': 1}"), "double quotes"},
                    {file_of("{“name”: 1}"), "straight double quotes"},
                    {file_of("\xC2\xA0{}"), "no-break space"},
                    {file_of("{\"name\": \"caf\xE9\"}"), "not UTF-8"},
                    {file_of("") + file_of(""), "more text"},
                    {file_of("") + '\0' + 'x', "zero byte"},
                    {R"({"kith": 1, "entities": [{"na)", "cut short"},
                    {"\xFF\xFE{", "UTF-16"},
                    {encoded(std::u16string_view{u"{\"a\xD83D\": 1}"}, false), "UTF-16"},
                    {std::string(100'000, '['), "nests deeper"}});
}

TEST_CASE("a fault of syntax is placed, and says what was expected") {
    struct Fault {
        std::string text;
        std::size_t column;
        std::string cause;
    };
    World world;
    for (const Fault& fault : std::vector<Fault>{{R"({"a": 1 "b": 2})", 9, "expected ',' or '}'"},
                                                 {R"({"a" 1})", 6, "expected ':'"},
                                                 {R"({"a": })", 7, "expected a value"},
                                                 {R"({a: 1})", 2, "a key in double quotes"},
                                                 {R"({"a": [1 2]})", 10, "expected ',' or ']'"},
                                                 {R"({"a": [,1]})", 9, "expected a value or ']'"},
                                                 {R"({"a": True})", 7, "expected a value"},
                                                 {R"({"a": 1e999})", 7, "too large"},
                                                 {R"({"a": "C:\maps"})", 11, "for a backslash"},
                                                 {"{\"a\": \"x\ny\"}", 9, "closing quote"},
                                                 {"{\"a\": \"x\ty\"}", 9, "control character"},
                                                 {R"({"a": 1 /* open)", 16, "cut short"}}) {
        const Error error = refusal(world, fault.text);
        CHECK_MENTIONS(error.message, fault.cause);
        CHECK_MESSAGE(error.position.column == fault.column, fault.text);
    }
}

TEST_CASE("a duplicate is found among many keys") {
    std::string keys;
    for (int i = 0; i < 20; ++i) keys += R"("k)" + std::to_string(i) + R"(": 1, )";
    check_refusals({{'{' + keys + R"("k17": 2})", R"(duplicate key "k17")"},
                    {file_of(R"({"name": "a", "pairs": {"a": "a", "a": "a"}})"), "duplicate key"}});
}

TEST_CASE("a broken record is refused with its cause") {
    check_refusals({
        {file_of("{}"), R"(needs a "name" or an "id")"},
        {file_of(R"({"name": ""})"), "not empty"},
        {file_of(R"({"id": -1})"), "whole number"},
        {file_of(R"({"name": "a", "tag": []})"), R"(did you mean "tags")"},
        {file_of(R"({"name": "a", "name": "b"})"), R"(duplicate key "name")"},
        {file_of(R"({"name": "a"}, {"name": "a"})"), "duplicate name"},
        {file_of(R"({"id": 1}, {"id": 1})"), "duplicate id"},
        {file_of(R"({"name": "a", "tags": ["Shp"]})"), R"(unknown entity "Shp")"},
        {file_of(R"({"name": "a", "parent": "#9"})"), R"(unknown entity "#9")"},
        {file_of(R"({"name": "a", "parent": "a"})"), R"(unknown entity "a")"},
        {file_of(R"({"name": "a", "id": 1, "parent": "#1"})"), "cycle"},
        {file_of(R"({"id": 1, "parent": "#2"}, {"id": 2, "parent": "#1"})"), "cycle"},
        {file_of(R"({"name": "a", "parent": "IsA"})"), "built-in"},
        {file_of(R"({"name": "a", "tags": "ChildOf"})"), "needs a target"},
        {file_of(R"({"name": "a", "pairs": {"OnDelete": "a"}})"), "policy"},
        {file_of(R"({"name": "a", "tags": ["Symmetric", "Acyclic"]})"), "cannot be Acyclic"},
        {file_of(R"({"name": "a", "tags": "Final"}, {"name": "b", "pairs": {"IsA": "a"}})"), "Final"},
        {file_of(R"({"name": "R", "tags": "Exclusive"}, {"name": "a", "pairs": {"R": ["a", "R"]}})"), "is Exclusive"},
        {file_of(R"({"name": "R", "tags": ["Exclusive", "Symmetric"]}, {"id": 1, "pairs": {"R": "R"}},
                    {"id": 2, "pairs": {"R": "R"}})"),
         "is Exclusive"},
        {file_of(R"({"name": "a", "components": {"a": {"x": 1}}})"), R"(no "fields")"},
        {file_of(R"({"name": "a", "tags": "a", "off": "a"})"), "CanToggle"},
        {file_of(R"({"name": "a", "order": {"ChildOf": "a"}})"), "does not have that pair"},
        {file_of(R"({"id": 1, "tags": "Destroyed"})"), "Cleanup"},
    });
}

TEST_CASE("a broken value is refused with its cause") {
    check_refusals({{with_value(R"("n": 1.5)"), "T.n: expected a whole number"},
                    {with_value(R"("n": 32768)"), "does not fit i16"},
                    {with_value(R"("n": 1e300)"), "does not fit i16"},
                    {with_value(R"("n": true)"), "found true"},
                    {with_value(R"("f": 1e39)"), "does not fit f32"},
                    {with_value(R"("f": null)"), "expected a number"},
                    {with_value(R"("f": NaN)"), "as strings"},
                    {with_value(R"("two": [1])"), "expected 2 elements"},
                    {with_value(R"("who": "b")"), R"(T.who: unknown entity "b")"},
                    {with_value(R"("e": "Gren")"), R"(did you mean "Green")"},
                    {with_value(R"("word": [])"), R"(did you mean "words")"},
                    {with_value(R"("m": [[1, 1], [1.0, 2]])"), "a key twice"}});
}

TEST_CASE("a type that cannot be, or is past a limit, is refused") {
    const auto type = [](const std::string& field) {
        return R"({"name": "T", "fields": [{"name": "a", )" + field + "}]}";
    };
    std::string empties = "{}";
    for (int i = 0; i < 1000; ++i) empties += ",{}";
    check_refusals({
        {file_of(type(R"("type": "T")")), "contains itself"},
        {file_of(type(R"("type": "U", "count": 2)") + R"(, {"name": "U", "alias": "T"})"), "contains itself"},
        {file_of(type(R"("type": "float")")), R"(unknown entity "float")"},
        {file_of(type(R"("type": "IsA")")), "not a type"},
        {file_of(type(R"("type": "u8", "count": 4000000000)")), "limit"},
        {file_of(type(R"("type": "u8", "count": 2, "list": true)")), "give one of"},
        {file_of(R"({"name": "L", "alias": {"type": "L", "list": true}, "components": {"L": 1}})"), "nests too deeply"},
        {file_of(R"({"name": "E", "constants": ["A", "A"]})"), "two constants"},
    });
    World world;
    const std::string bomb =
        file_of(type(R"("type": "u64", "count": 65536)") +
                R"(, {"name": "L", "alias": {"type": "T", "list": true}, "components": {"L": [)" + empties + "]}}");
    CHECK(refusal(world, bomb, {.max_value_bytes = 1 << 20}).code == ErrorCode::limit);
}

}  // namespace forms_test
