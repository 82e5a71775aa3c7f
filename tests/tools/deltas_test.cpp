// The shell's undo and redo, and `kith diff`, `patch` and `merge`.
#include "tools/run_kith.hpp"

namespace deltas_test {

using namespace kith::test;

namespace {

// The fleet after some commands of the shell.
std::string edited_fleet(const ScratchFolder& folder, const std::string& name, const std::string& commands) {
    std::string file = folder.file(name);
    output_of({"shell", fleet}, commands + "\nsave " + file + '\n');
    return file;
}

}  // namespace

TEST_CASE("each accepted edit of the shell is one step, even if it changed nothing") {
    const ScratchFolder folder;
    const std::string first = edited_fleet(folder, "first.json", "");
    const std::string edits = "delete Sol\nnew Fleet\nrename Fleet Navy\n";
    const std::string last = edited_fleet(folder, "last.json", edits);
    CHECK(read_file(edited_fleet(folder, "undone.json", edits + "undo\nundo\nundo")) == read_file(first));
    CHECK(read_file(edited_fleet(folder, "redone.json", edits + "undo\nundo\nundo\nredo\nredo\nredo")) ==
          read_file(last));

    const Outcome outcome =
        run_kith({"shell", fleet, "--format", "json"}, "undo\nnew A\ndelete Nobody\nundo\nundo\nnew B\nredo\n");
    const std::vector<std::string> replies = lines_of(outcome.out);
    REQUIRE(replies.size() == 7);
    CHECK(replies[0] == R"({"error":"there is nothing to undo"})");
    CHECK(replies[3] == R"({"ok":true})");
    CHECK(replies[4] == replies[0]);
    CHECK(replies[6] == R"({"error":"there is nothing to redo"})");
}

TEST_CASE("an undo says what it took back, and a repeated query sees it") {
    CHECK(output_of({"shell", fleet}, "delete Sol.Mars\nundo\nquery (DockedTo, Sol.Mars) |> count\nredo\n") ==
          "undone: delete Sol.Mars\n" + output_of({"query", fleet, "(DockedTo, Sol.Mars) |> count"}) +
              "redone: delete Sol.Mars\n");
}

TEST_CASE("a load is one step, with the types that it defined") {
    const ScratchFolder folder;
    const std::string empty = folder.file("empty.json");
    const std::string again = folder.file("again.json");
    output_of({"shell"}, "load " + fleet + "\nundo\nsave " + empty + "\nredo\nsave " + again + '\n');
    CHECK(read_file(empty) == output_of({"convert", "-"}, world_of("")));
    CHECK(read_file(again) == output_of({"convert", fleet}));
}

TEST_CASE("diff lists each field that differs, and succeeds either way") {
    const ScratchFolder folder;
    const std::string edited = edited_fleet(folder, "edited.json", "set Fleet.Heron Health {\"value\": 9}\nnew Ark");
    CHECK(output_of({"diff", fleet, edited}) ==
          "entity       what          old  new\n"
          "Fleet.Heron  Health.value  35   9\n"
          "Ark                             exists\n"
          "(2 differences)\n");
    CHECK(output_of({"diff", fleet, fleet}) == "(0 differences)\n");
}

TEST_CASE("patch gives the bytes of the new world, or in reverse of the old, in either format") {
    const ScratchFolder folder;
    const std::string edited = edited_fleet(folder, "edited.json", "delete Sol.Mars\nrename Fleet.Tern Auk");
    const std::string delta = output_of({"diff", fleet, edited, "--format", "json"});
    CHECK(output_of({"patch", fleet, "-", "-"}, delta) == read_file(edited));
    CHECK(output_of({"patch", edited, "-", "-", "--reverse"}, delta) == output_of({"convert", fleet}));

    output_of({"convert", fleet, folder.file("old.kith")});
    output_of({"convert", edited, folder.file("new.kith")});
    CHECK(output_of({"diff", folder.file("old.kith"), folder.file("new.kith"), "--format", "json"}) == delta);
    output_of({"patch", folder.file("old.kith"), "-", folder.file("patched.kith")}, delta);
    CHECK(read_file(folder.file("patched.kith")) == read_file(folder.file("new.kith")));
}

TEST_CASE("patch names the first difference from the delta's old state, and writes nothing") {
    const ScratchFolder folder;
    const std::string edited = edited_fleet(folder, "edited.json", R"(set Fleet.Heron Health {"value": 9})");
    const std::string delta = output_of({"diff", fleet, edited, "--format", "json"});
    const Outcome outcome = run_kith({"patch", edited, "-", folder.file("out.json")}, delta);
    CHECK(outcome.status == 1);
    CHECK(contains(outcome.err, R"("Health.value" of "Fleet.Heron" is 9, not 35)"));
    CHECK_FALSE(std::filesystem::exists(folder.file("out.json")));
    CHECK(contains(run_kith({"patch", fleet, fleet, "-"}).err, "this is no delta"));
}

TEST_CASE("merge lists each conflict, and leaves its output as it was") {
    const ScratchFolder folder;
    const std::string ours = edited_fleet(
        folder, "ours.json", "set Fleet.Heron Health {\"value\": 1}\nadd Fleet.Tern (DockedTo, Sol.Venus)");
    const std::string theirs = edited_fleet(
        folder, "theirs.json", "set Fleet.Heron Health {\"value\": 2}\nadd Fleet.Tern (DockedTo, Sol.Saturn)");
    const std::string before = read_file(ours);
    const Outcome outcome = run_kith({"merge", fleet, ours, theirs, ours});
    CHECK(outcome.status == 1);
    CHECK(
        contains(outcome.err, R"(conflict: "Health.value" of "Fleet.Heron" is 1 in ours and 2 in theirs, and was 35)"));
    CHECK(contains(outcome.err, "the relation is Exclusive"));
    CHECK(contains(outcome.err, "2 conflicts"));
    CHECK(read_file(ours) == before);
}

}  // namespace deltas_test
