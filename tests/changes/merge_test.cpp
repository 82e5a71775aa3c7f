// The three-way merge.
#include "changes/support.hpp"

namespace merge_test {

using namespace changes_support;

namespace {

std::string world_with(const std::string& records) {
    return file_of(R"({"name": "Vec", "fields": [{"name": "x", "type": "i32"}, {"name": "y", "type": "i32"}]},
        {"name": "Unit", "fields": [{"name": "at", "type": "Vec"}, {"name": "foe", "type": "entity"}], "tags": ["CanToggle"]},
        {"name": "Dock", "tags": ["Exclusive"]}, {"name": "Likes"})" +
                   (records.empty() ? "" : ',' + records));
}

std::string merge_of(const std::string& base, const std::string& ours, const std::string& theirs) {
    return merged(world_with(base), world_with(ours), world_with(theirs)).text();
}

// Whichever side is ours, the outcome is the same.
void check_merge(const std::string& base, const std::string& one, const std::string& other,
                 const std::string& expected) {
    CHECK(merge_of(base, one, other) == resaved(world_with(expected)));
    CHECK(merge_of(base, other, one) == resaved(world_with(expected)));
}

void check_conflict(const std::string& base, const std::string& ours, const std::string& theirs,
                    const std::string& expected) {
    CHECK(merge_of(base, ours, theirs) == expected + '\n');
    CHECK(merged(world_with(base), world_with(theirs), world_with(ours)).report.conflicts.size() == 1);
}

std::string unit(const std::string& value, const std::string& more = "") {
    return R"({"name": "A", "components": {"Unit": )" + value + '}' + more + '}';
}

// An ordered parent whose children have one letter each.
std::string menu(const std::string& letters) {
    std::string order;
    std::string children;
    for (const char letter : letters) {
        order += std::string{order.empty() ? "" : ","} + "\"M." + letter + '"';
        children += std::string{R"(,{"parent": "M", "name": ")"} + letter + "\"}";
    }
    return R"({"name": "M", "order": {"ChildOf": [)" + order + "]}}" + children;
}

const std::string b = R"(, {"name": "B"})";

}  // namespace

TEST_CASE("edits of different fields of one value merge, however nested, as does the same edit twice") {
    check_merge(unit("{}"), unit(R"({"at": {"x": 1}})"), unit(R"({"at": {"y": 2}})", R"(, "off": ["Unit"])"),
                unit(R"({"at": {"x": 1, "y": 2}})", R"(, "off": ["Unit"])"));
    check_merge("", unit(R"({"foe": "A"})"), unit(R"({"foe": "A"})"), unit(R"({"foe": "A"})"));
}

TEST_CASE("two values for one field conflict") {
    check_conflict(unit("{}"), unit(R"({"at": {"x": 1}})"), unit(R"({"at": {"x": 2, "y": 2}})"),
                   R"("Unit.at.x" of "A" is 1 in ours and 2 in theirs, and was 0)");
    check_conflict("", unit(R"({"at": {"x": 1}})"), unit("{}"),
                   R"("Unit.at.x" of "A" is 1 in ours and 0 in theirs, and was absent)");
}

TEST_CASE("unnamed entities that both sides made under one id are kept apart, with all that refers to them") {
    const auto side = [](const std::string& fan, const std::string& id) {
        return R"({"id": )" + id + R"(}, {"name": "Part", "parent": "#)" + id + R"("}, {"name": ")" + fan +
               R"(", "pairs": {"Likes": ["#)" + id + R"(.Part"]}, "components": {"Unit": {"foe": "#)" + id + R"("}}})";
    };
    const std::string old = R"({"id": 9},)";
    const Merged outcome =
        merged(world_with(R"({"id": 9})"), world_with(old + side("Ann", "3")), world_with(old + side("Bob", "3")));
    CHECK(outcome.text() == resaved(world_with(old + side("Ann", "3") + ',' + side("Bob", "10"))));
    REQUIRE(outcome.report.renumbered.size() == 1);
    CHECK(outcome.report.renumbered[0].old_label == 3);
    CHECK(outcome.report.renumbered[0].label == 10);
    check_merge("", R"({"name": "A"})", R"({"id": 1000516})", R"({"name": "A"}, {"id": 1000516})");
}

TEST_CASE("a new reference to what the other side deleted conflicts") {
    check_conflict(unit("{}") + b, unit("{}"), unit(R"({"foe": "B"})") + b,
                   R"("Unit.foe" of "A" refers to "B" in theirs, and ours deleted that)");
    check_conflict(unit("{}") + b, unit("{}", R"(, "pairs": {"Likes": ["B"]})") + b, unit("{}"),
                   R"m(ours added "(Likes,B)" of "A", and theirs deleted "B")m");
    check_conflict(unit("{}"), "", unit("{}") + R"(, {"name": "C", "parent": "A"})",
                   R"m(theirs added "(ChildOf,A)" of "A.C", and ours deleted "A")m");
}

TEST_CASE("an edit of what the other side took away conflicts, but old references to it go quietly") {
    check_conflict(unit("{}"), unit(R"({"at": {"x": 1}})"), "",
                   R"(ours changed "Unit" of "A", and theirs deleted "A")");
    check_conflict(unit("{}"), unit(R"({"at": {"x": 1}})"), R"({"name": "A"})",
                   R"(ours changed "Unit" of "A", and theirs removed it)");
    const std::string likes = R"(, "pairs": {"Likes": ["B"]})";
    const std::string base = unit(R"({"foe": "B"})", likes) + b;
    check_merge(base, unit("{}"), unit(R"({"foe": "B", "at": {"x": 1}})", likes) + b, unit(R"({"at": {"x": 1}})"));
    check_merge(base, unit("{}"), unit(R"({"foe": "A"})") + b, unit(R"({"foe": "A"})"));
    check_merge(base, unit("{}"), R"({"name": "B"})", "");
}

TEST_CASE("a result that breaks a trait conflicts") {
    const auto docked = [](const std::string& at) {
        return R"({"name": "A", "pairs": {"Dock": [")" + at + R"("]}})" + b;
    };
    check_conflict(
        R"({"name": "A"})" + b, docked("A"), docked("B"),
        R"m("A" cannot have "(Dock,B)": the relation is Exclusive, and there would be two targets, "A" and "B")m");
    check_conflict(R"({"id": 1}, {"id": 2})", R"({"id": 1, "parent": "#2"}, {"id": 2})",
                   R"({"id": 1}, {"id": 2, "parent": "#1"})",
                   R"("ChildOf" is Acyclic, but there would be a cycle: "#2" -> "#1" -> "#2")");
}

TEST_CASE("orders merge unless both sides move the same sources differently") {
    CHECK(merge_of(menu("abc"), menu("abcx"), menu("abcy")) == resaved(world_with(menu("abcxy"))));
    CHECK(merge_of(menu("abc"), menu("cabx"), menu("aybcz")) == resaved(world_with(menu("caybxz"))));
    check_merge(menu("abc"), menu("ab"), menu("abcd"), menu("abd"));
    check_merge(menu("abc"), menu("cba"), menu("ac"), menu("ca"));
    check_conflict(menu("abc"), menu("bac"), menu("acb"),
                   R"(ours and theirs give the sources of "M" in "ChildOf" different orders)");
}

TEST_CASE("one side may change a type while the other edits its values") {
    const auto world = [](const std::string& fields, const std::string& of_a, const std::string& more = "") {
        std::string list;
        for (const char name : fields)
            list += std::string{list.empty() ? "" : ","} + R"({"type": "i32", "name": ")" + name + "\"}";
        return R"({"name": "T", "fields": [)" + list + R"(]}, {"name": "A", "components": {"T": )" + of_a + "}}" + more;
    };
    const std::string added = R"(, {"name": "C", "components": {"T": {"x": 7}}})";
    check_merge(world("x", "{}"), world("xy", R"({"y": 2})"), world("x", R"({"x": 1})", added),
                world("xy", R"({"x": 1, "y": 2})", added));
    check_conflict(world("xy", "{}"), world("x", "{}"), world("xy", R"({"y": 1})"),
                   R"("T.y" of "A" is absent in ours and 1 in theirs, and was 0)");
    check_conflict(world("x", "{}"), world("xy", "{}"), world("xz", "{}"),
                   R"(ours and theirs define the type "T" differently)");
}

}  // namespace merge_test
