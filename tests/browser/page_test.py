"""The inspector's page in headless Chromium: on a game whose values change every frame, and on `kith serve`.

usage: page_test.py FOLDER OF kith AND kith_test_game [FOLDER FOR SCREENSHOTS [TEST]...]
"""
from __future__ import annotations

import json
import signal
import subprocess
import sys
import tempfile
import unittest
import urllib.request
from pathlib import Path
from typing import Any

from driver import CONTROL, DIRECT, DOWN, ENTER, ESCAPE, LEFT, RELEASE, RIGHT, TAB, UP, Browser, stop, until

FLEET = Path(__file__).resolve().parents[2] / "examples/worlds/fleet.json"
PROGRAMS = Path(sys.argv[1])
MARKUP = "<img src=x onerror=alert`1`>"
AGE = '#entity [aria-label="Age.frames"]'
browser: Browser


def setUpModule() -> None:
    global browser
    browser = Browser(Path(sys.argv[2]) if len(sys.argv) > 2 else None)


def labelled(label: str) -> str:
    return f'#entity [aria-label="{label}"]'


def row_of(path: str) -> str:
    return f'#tree a[title="{path}"]'


def requests_for(route: str) -> list[str]:
    script = "return performance.getEntriesByType('resource').map(({ name }) => name)"
    return [name for name in browser.script(script) if f"/api/{route}" in name]


class Page(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        browser.set_screen()

    def tearDown(self) -> None:
        browser.call("/url", {"url": "about:blank"})
        faults = [entry for entry in browser.call("/se/log", {"type": "browser"}) if entry["source"] != "network"]
        self.assertEqual(faults, [])

    def start(self, program: str, *arguments: str) -> str:
        """Gives the address that the program prints."""
        self.program = subprocess.Popen([PROGRAMS / program, *arguments],
                                        stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        self.addCleanup(stop, self.program, signal.SIGKILL)
        assert self.program.stdout
        url = str(self.program.stdout.readline().strip())
        self.address, _, self.token = url.partition("#token=")
        return url

    def visit(self, url: str) -> None:
        browser.call("/url", {"url": url})
        browser.script("performance.setResourceTimingBufferSize(100000)")
        browser.expect("#status", "entities")

    def ask(self, route: str, body: str) -> Any:
        """Asks the program itself, as another tab might."""
        headers = {"Authorization": f"Bearer {self.token}"}
        with DIRECT.open(urllib.request.Request(f"{self.address}api/{route}", body.encode(), headers)) as response:
            return json.load(response)

    def expect_rows(self, query: str, count: int = 1) -> None:
        until(lambda: self.ask("query", query)["count"], lambda found: found == count, f"{count} rows of {query}")

    def choose(self, path: str) -> None:
        browser.script("location.hash = new URLSearchParams({ ...Object.fromEntries("
                       "new URLSearchParams(location.hash.slice(1))), entity: arguments[0] })", path)
        self.expect_entity(path)

    def expect_entity(self, path: str) -> None:
        browser.expect_value("#entity h2", path, "title")

    def answer(self, title: str, text: str) -> None:
        browser.expect("dialog[open] h2", title)
        browser.enter("#answer", text)


class OnGame(Page):
    def play(self, crowd: int | None = None) -> None:
        self.visit(self.start("kith_test_game", "0", *([str(crowd)] if crowd else [])))


class Liveness(OnGame):
    def test_only_what_has_changed_changes(self) -> None:
        self.play()
        browser.enter("#query", "Ship, Age")
        browser.expect("#results", "8 rows")
        self.choose("Fleet.Kestrel")
        browser.element(row_of("Fleet.Kestrel"))
        browser.element(row_of("Ship"))
        browser.script("""window.moves = 0;
            const observer = new MutationObserver((found) => { moves += found.length; });
            for (const pane of document.querySelectorAll("#tree, #results table, #entity")) {
                observer.observe(pane, { childList: true, subtree: true });
            }""")
        browser.see_change("#results td.number")
        browser.see_change(AGE, "value")
        self.assertEqual(browser.script("return moves"), 0)

    def test_no_click_is_lost(self) -> None:
        self.play()
        browser.enter("#query", "Ship, Age, (DockedTo, $port) |> sort $this")
        ships = ["Fleet.Albatross", "Fleet.Heron", "Fleet.Kestrel", "Fleet.Osprey", "Fleet.Tern"]
        for ship in ships * 2:
            browser.press(f'#results a[title="{ship}"]')
            replies = len(requests_for("table"))
            if ship == ships[0]:
                until(lambda: len(requests_for("table")) > replies)  # new values arrive while the button is down
            browser.release()
            self.expect_entity(ship)

    def test_focus_typing_selection_and_scroll_survive(self) -> None:
        self.play()
        browser.set_screen(height=420)
        browser.enter("#query", "Ship, Age")
        self.choose("Fleet.Kestrel")
        browser.element(row_of("Fleet.Kestrel"))
        browser.retype(labelled("Orders.note"), "half typed" + LEFT + LEFT)
        browser.element(row_of("Ship"))
        panes = ["#entity", "#tree", "#results .scrolls"]
        for pane in panes:
            browser.element(pane)
            browser.script("document.querySelector(arguments[0]).scrollTop = 40", pane)
        browser.see_change(AGE, "value")
        browser.see_change("#results td.number")
        self.assertEqual([browser.read(pane, "scrollTop") for pane in panes], [40, 40, 40])
        browser.expect_focus(labelled("Orders.note"))
        self.assertEqual([browser.read(":focus", member) for member in ("value", "selectionStart")], ["half typed", 8])
        browser.keys(":focus", ESCAPE)
        browser.expect_value(":focus", "hold the line")

        browser.script("getSelection().selectAllChildren(document.querySelector('#results a[title$=Heron]'))")
        browser.see_change("#results td.number")
        self.assertEqual(browser.script("return String(getSelection())"), "Fleet.Heron")
        age = browser.script("""const cell = document.querySelector("#results tr:last-child td.number");
            getSelection().selectAllChildren(cell);
            return cell.textContent""")
        browser.see_change("#results td.number")
        self.assertEqual(browser.script("return String(getSelection())"), age)
        self.choose("Fleet.Tern")
        browser.expect_value("#entity", 0, "scrollTop")

    def test_the_keyboard_keeps_its_place(self) -> None:
        self.play(crowd=60)
        browser.keys('#tree [aria-label="Children of Sol"]', ENTER)
        browser.element(row_of("Sol.Earth"))
        browser.expect_focus('[aria-label="Children of Sol"]')
        browser.keys(":focus", DOWN + RIGHT)
        browser.element(row_of("Sol.Earth.Luna"))
        browser.keys(":focus", DOWN + ENTER)
        self.expect_entity("Sol.Earth.Luna")
        browser.expect_focus(row_of("Sol.Earth.Luna"))
        browser.keys('#entity .targets a[title="Sol.Earth"]', ENTER)
        self.expect_entity("Sol.Earth")
        browser.expect_focus("#entity")
        browser.call("/back", {})
        self.expect_entity("Sol.Earth.Luna")

        browser.enter("#query", "(ChildOf, Crowd) |> sort $this")
        browser.keys("#next", ENTER)
        self.assertIn("Crowd.n00059", browser.expect("#results", "51–60 of 60 rows"))
        browser.expect_focus("#next")
        browser.keys('#results a[title="Crowd.n00055"]', ENTER)
        self.expect_entity("Crowd.n00055")
        browser.expect_focus('#results a[title="Crowd.n00055"]')

    def test_a_stopped_program_is_reported_and_the_page_recovers(self) -> None:
        self.play()
        self.choose("Fleet.Kestrel")
        self.program.send_signal(signal.SIGSTOP)
        browser.expect("#banner", "not answering")
        self.assertIn("Orders", browser.expect("#entity", "Kestrel"))
        browser.enter("#edit", "new Ghost")
        browser.expect("#notice", "nothing was changed")
        browser.photograph("stopped")
        self.program.send_signal(signal.SIGCONT)
        browser.expect_none("#banner p")
        browser.see_change(AGE, "value")
        self.expect_rows('$this ~= "Ghost"', 0)

    def test_after_a_restart_the_page_is_read_only_until_it_has_the_new_token(self) -> None:
        self.play()
        self.choose("Fleet.Kestrel")
        stop(self.program, signal.SIGKILL)
        browser.expect("#banner", "not answering")
        url = self.start("kith_test_game", self.address.rstrip("/").rpartition(":")[2])
        browser.expect("#banner", "restarted")
        browser.expect("#status", "read-only")
        browser.expect_none("#entity .value")
        self.visit(url)
        browser.enter(labelled("Hull.max"), "7")
        self.expect_rows("Hull.max(Fleet.Kestrel) == 7")
        self.assertNotIn("token", browser.call("/url"))

    def test_live_can_be_switched_off(self) -> None:
        self.play()
        self.choose("Fleet.Kestrel")
        browser.click("#live")
        browser.click("#refresh")
        pulses = len(requests_for("world"))
        until(lambda: len(requests_for("world")) > pulses + 1)
        asked = len(requests_for("entity"))
        until(lambda: len(requests_for("world")) > pulses + 2)
        self.assertEqual(len(requests_for("entity")), asked)
        self.ask("edit", "new Ark")
        browser.click("#live")
        browser.element(row_of("Ark"))


class Editing(OnGame):
    def test_each_type_of_value_is_edited_in_place(self) -> None:
        self.play()
        self.choose("Fleet.Kestrel")
        browser.enter(labelled("Hull.max"), "250" + UP)
        browser.expect("#notice", "Set Hull.max to 251")
        browser.retype(labelled("Orders.note"), MARKUP + TAB)
        browser.click(labelled("Orders.cloaked"))
        browser.click(labelled("Orders.stance") + " :last-child")
        browser.click(labelled("Choose Orders.target"))
        self.answer("Orders.target", "swan")
        browser.element('#entity .reference a[title="Fleet.Black Swan"]')
        browser.enter(labelled("(Cargo, Ore).tons"), "41")
        self.expect_rows(f'Hull.max == 251, Orders.note == "{MARKUP}", Orders.cloaked == true, '
                         "Orders.stance == aggressive, Orders.target == Fleet.`Black Swan`, "
                         "Cargo.tons($this, Goods.Ore) == 41")

        browser.click(labelled("Add to Orders.stops"))
        browser.enter(labelled("Orders.stops.2"), "12")
        browser.click(labelled("Remove Orders.stops.1"))
        browser.expect_none(labelled("Orders.stops.2"))
        browser.expect_value(labelled("Orders.stops.1"), "12")

        browser.enter(labelled("Hull.max"), "much")
        browser.expect("#notice", "max")
        browser.element(labelled("Hull.max") + "[aria-invalid]")
        browser.keys(":focus", TAB)
        browser.expect_value(labelled("Hull.max"), "251")

    def test_wide_integers_optionals_maps_and_variants(self) -> None:
        self.play()
        self.choose("Fleet.Tern")
        browser.expect_value(labelled("Ledger.serial"), str(2**64 - 1))
        browser.keys(labelled("Ledger.serial"), DOWN + ENTER)
        self.expect_rows(f"Ledger.serial == {2**64 - 2}")
        browser.click(labelled("Has Ledger.fuel"))
        browser.enter(labelled("Ledger.fuel"), ".5")
        self.expect_rows("Ledger.fuel == 0.5")
        browser.click(labelled("Add to Ledger.stock"))
        self.answer("New key", "ice")
        browser.enter(labelled("Ledger.stock.ice"), "9")
        browser.click(labelled("Add to Ledger.cabins"))
        browser.expect_value(labelled("Ledger.cabins.1.0"), "1")
        browser.click(labelled("Ledger.berth") + " :last-child")
        browser.enter('#entity input:not(.number)[aria-label^="Ledger.berth."]', "north")
        browser.expect("#notice", "north")
        ledger = self.ask("query", "Ledger")["rows"][0]["fields"][0]["value"]
        self.assertEqual((ledger["stock"], list(ledger["berth"].values())), ({"ice": 9, "ore": 4}, [None, "north"]))
        browser.photograph("containers")

    def test_buttons_add_remove_relate_rename_move_and_clone(self) -> None:
        self.play()
        browser.click("#new-entity")
        self.answer("New entity", "Red Kite")
        self.expect_entity("Red Kite")
        browser.click("#add-id")
        browser.expect("#choices", "Hull")
        browser.photograph("picker")
        self.answer("Add a component", "elite")
        browser.click(labelled("Elite is on"))
        self.expect_rows("toggle|Elite, !Elite")
        browser.click(labelled("Remove Elite from Red Kite"))
        self.expect_rows("toggle|Elite", 0)
        browser.click("#relate")
        self.answer("Relate Red Kite by", "docked")
        self.answer("DockedTo", "mars")
        browser.element('#entity .targets a[title="Sol.Mars"]')
        browser.click("#rename")
        self.answer("Rename", "Kite `Mk.2`")
        self.expect_entity("Kite `Mk\\.2`")
        browser.click("#move")
        self.answer("Move", "fleet")
        self.expect_entity("Fleet.Kite `Mk\\.2`")
        browser.click("#clone")
        self.expect_entity("Fleet.Kite `Mk\\.2`2")
        browser.expect("#tree li:has([aria-current])", "Kite `Mk.2`2")
        browser.click("#new-child")
        self.answer("New child", "Gun")
        browser.expect("#entity h2", "Gun")
        self.expect_rows('$this ~= "Kite", (DockedTo, Sol.Mars), (ChildOf, Fleet)', 2)

    def test_a_deletion_is_counted_confirmed_and_undone(self) -> None:
        self.play()
        self.choose("Sol")
        browser.enter("#edit", "delete Sol")
        self.assertRegex(browser.expect("dialog", "Delete 6 entities"), r"(?s)Sol.Earth.Luna.*lose 8 pairs")
        browser.photograph("delete")
        browser.click("#cancel")
        browser.expect_value("#edit", "delete Sol")
        self.assertEqual(requests_for("edit"), [])
        browser.click("#delete")
        browser.click("dialog[open] #confirm")
        browser.expect("#notice", "6 entities deleted")
        browser.expect("#entity", "has been deleted")
        browser.expect_none(row_of("Sol"))
        browser.click("#notice .accent")
        browser.expect_none("#entity .gone")
        self.expect_rows("(DockedTo, *)", 8)

    def test_undo_takes_back_the_edit_and_not_the_game(self) -> None:
        self.play()
        self.choose("Fleet.Kestrel")
        browser.enter(labelled("Hull.max"), "1")
        browser.enter(labelled("Orders.note"), "flee")
        browser.expect("#notice", "flee")
        browser.see_change(AGE, "value")
        age = browser.read(AGE, "value")
        browser.keys(":focus", CONTROL + "z" + RELEASE)
        browser.expect_value(labelled("Orders.note"), "hold the line")
        self.expect_rows(f"Age.frames(Fleet.Kestrel) >= {age}, Hull.max(Fleet.Kestrel) == 1")
        browser.click("#redo:not([aria-disabled])")
        browser.expect_value(labelled("Orders.note"), "flee")
        browser.click("#history-tab")
        self.assertRegex(browser.expect("#history-pane", "flee"), r"(?s)Orders.note.*Hull.max to 1.*Before the first")
        browser.photograph("history")
        browser.click("#history-pane li:last-child button")
        browser.expect_value(labelled("Hull.max"), "100")
        browser.element("#undo[aria-disabled]")

    def test_a_step_that_cannot_be_undone_can_be_skipped(self) -> None:
        self.play()
        for command in ("new Ark", "add Fleet.Heron Doomed"):
            self.ask("edit", command)
        self.expect_rows("Doomed", 0)  # the game deletes it
        browser.click("#undo:not([aria-disabled])")
        browser.expect("#notice", "Skip this step")
        browser.click("#notice .accent")
        browser.expect("#notice", "skipped")
        browser.click("#undo")
        browser.expect("#notice", "Undone: new Ark")

    def test_what_the_game_has_changed_is_overwritten_only_on_purpose(self) -> None:
        self.play()
        self.choose("Fleet.Kestrel")
        browser.enter(AGE, "-1000000")
        browser.expect("#notice", "-1000000")
        self.expect_rows("Age.frames < 0, Age.frames > -1000000")
        browser.click("#notice .accent")
        browser.expect("#notice", "Overwrite")
        self.expect_rows("Age.frames < 0")
        browser.click("#notice .accent + .accent")
        self.expect_rows("Age.frames < 0", 0)

        browser.retype(labelled("Orders.stops.1"), "21")
        self.ask("edit", "set Fleet.Kestrel Orders {stops: [1, 2, 3]}")
        browser.element(labelled("Orders.stops.2"))
        browser.keys(":focus", ENTER)
        browser.expect("#notice", "changed while you typed")
        browser.expect_value(labelled("Orders.stops.1"), "2")

    def test_commands_are_taken_as_the_page_prints_and_spare_what_is_typed_next(self) -> None:
        self.play()
        # The reply is held back in the page, so that the edit is slow however quick the program is.
        browser.script("""const real = fetch, held = new Promise((resolve) => { window.letGo = resolve; });
            window.fetch = async (url, options) => {
                if (url.startsWith("api/edit")) await held;
                return real(url, options);
            }""")
        browser.enter("#edit", "set Fleet.Black Swan Hull {value: 77}")
        browser.keys("#edit", "add Sol 123")
        browser.script("letGo()")
        browser.expect("#notice", "{value: 77}")
        self.expect_rows("Hull.value(Fleet.`Black Swan`) == 77")
        self.assertEqual(browser.read("#edit", "value"), "add Sol 123")

    def test_inherited_values_and_overrides(self) -> None:
        self.play()
        self.choose("Fleet.Kestrel")
        self.assertRegex(browser.expect("#entity .inherited", "Armour"), r"from\s+Frigate")
        browser.click(labelled("Revert Hull.value"))
        browser.expect_value(labelled("Hull.value"), "100")
        browser.enter(labelled("Armour.rear"), "11")
        browser.element('.overridden [aria-label="Armour.rear"]')
        browser.expect_focus(labelled("Armour.rear"))
        self.expect_rows("Armour.rear(Prefabs.Frigate) == 10")
        browser.click(labelled("Revert Armour"))
        browser.expect("#entity .inherited", "Armour")
        self.ask("edit", "delete Fleet.Kestrel.Turret")
        browser.click(labelled("Restore Turret"))
        browser.element('#entity .sources a[title="Fleet.Kestrel.Turret"]')
        self.choose("Prefabs.Frigate")
        browser.enter(labelled("Hull.max"), "500")
        browser.expect("#notice", "8 instances")
        self.expect_rows("Hull.max == 500", 8)

    def test_an_edit_by_query_shows_its_rows_first(self) -> None:
        self.play()
        browser.enter("#query", "Ship, Hull.value < @least |> set Hull.value = Hull.max")
        browser.enter("#parameters input", "50")
        browser.expect("#results", "would change 3 rows")
        browser.photograph("edit")
        self.expect_rows("Ship, Hull.value < 50", 3)
        browser.click("#apply")
        browser.expect("dialog", "Edit 3 rows?")
        browser.click("#confirm")
        browser.expect("#notice", "3 rows edited")
        browser.expect("#results", "would change 0 rows")


class Finding(OnGame):
    def test_search_finds_prefabs_and_disabled_entities_and_the_tree_follows(self) -> None:
        self.play()
        self.assertRegex(browser.expect("#tree", "Hull"), r"(?is)entities.*Fleet.*Sol.*types.*Armour.*Ship")
        browser.retype("#search", "moth")
        self.assertIn("disabled", browser.expect("#found", "Fleet.Mothball"))
        browser.enter("#search", "FRIG")
        self.expect_entity("Prefabs.Frigate")
        browser.keys("#search", ESCAPE)
        browser.expect("#tree [aria-current]", "prefab")

    def test_a_great_many_children_and_a_very_deep_path(self) -> None:
        self.play(crowd=50_000)
        browser.click("#live")
        browser.click('#tree [aria-label="Children of Crowd"]')
        self.assertRegex(browser.expect("#tree", "49,800 more"), r"n00000\s+n00001\s+n00002")
        browser.script("performance.clearResourceTimings()")
        browser.click("#tree .more")
        browser.expect("#tree", "49,600 more")
        self.assertEqual([name.rpartition("offset=")[2] for name in requests_for("children?path=Crowd")], ["200"])
        self.choose("Crowd.n43210")
        until(lambda: browser.is_in_view(row_of("Crowd.n43210")))
        browser.expect("#tree", "43,200 earlier")

        self.choose("Crowd")
        browser.expect("#entity .more", "49,900 more")
        browser.click("#entity .more")
        browser.expect("#results", "1–50 of 50,000 rows")

        deepest = ".".join(["Abyss", *(f"fathom_{depth}" for depth in range(1, 1001))])
        browser.script("location.hash = 'entity=' + arguments[0]", deepest)
        browser.expect("#entity h2", "fathom_1000")
        browser.expect("#tree [aria-current]", "fathom_1000")
        browser.photograph("deep")

    def test_a_type_shows_who_has_it(self) -> None:
        self.play()
        self.choose("Planet")
        self.assertRegex(browser.expect("#entity .holders", "Sol.Mars"), r"(?i)on 4 entities")
        self.choose("DockedTo")
        self.assertRegex(browser.expect("#entity .pairs", "Fleet.Tern"), r"(?i)8 pairs")

    def test_each_suggested_query_runs(self) -> None:
        self.play()
        for place, found in enumerate(["Fleet", "Ship", "DockedTo"], 1):
            browser.click(f"#results .empty a:nth-child({place})")
            browser.expect("#results table", found)
            browser.call("/back", {})

    def test_completion_sorting_explain_and_csv(self) -> None:
        self.play()
        browser.retype("#query", "Ship, Hul")
        browser.expect("#suggestions", "Hull")
        browser.keys("#query", TAB + ", Hull.")
        browser.expect("#suggestions", "value")
        browser.photograph("completion")
        browser.keys("#query", DOWN + DOWN + ENTER + " < 60" + ENTER)
        browser.expect_value("#query", "Ship, Hull, Hull.value < 60")
        browser.click('[title="Sort by Hull.value"]')
        browser.expect("#results tbody tr", "Fleet.Tern")
        browser.click('[title="Sort by Hull.value"]')
        browser.expect("#results tbody tr", "Fleet.Shrike")

        browser.devtools("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(self.folder))
        browser.click("#csv")
        file = self.folder / "query.csv"
        lines = until(lambda: file.exists() and file.read_text().splitlines())
        self.assertEqual(lines[:2], ["this,Hull.value,Hull.max", "Fleet.Shrike,58,100"])
        browser.click("#explain")
        browser.expect("#results .plan", "Estimated")
        browser.photograph("explain")

    def test_a_slow_query_clears_the_old_rows_and_runs_once(self) -> None:
        self.play(crowd=2000)
        browser.enter("#query", "Ship")
        browser.expect("#results", "8 rows")
        self.program.send_signal(signal.SIGSTOP)
        browser.enter("#query", "ChildOf($a, Crowd), ChildOf($b, Crowd), ChildOf($c, Crowd), $a != $c")
        self.assertNotIn("Fleet", browser.expect("#results", "Running"))
        self.program.send_signal(signal.SIGCONT)
        browser.expect("#results", "budget")
        browser.script("performance.clearResourceTimings()")
        browser.click(row_of("Sol"))
        self.choose("Fleet.Tern")
        browser.see_change(AGE, "value")
        self.assertEqual(requests_for("table"), [])


class Monitors(OnGame):
    def test_systems_are_charted_paused_and_stepped(self) -> None:
        self.play()
        self.choose("Fleet.Kestrel")
        browser.click("#systems-tab")
        self.assertRegex(browser.expect("#systems-pane", "patrol"), r"(?s)age.*orbit")
        browser.see_change("#systems-pane .stack", "innerHTML", times=8)
        browser.photograph("systems")
        browser.click("#pause")
        browser.expect("#status", "Paused")
        age = self.ask("query", "Age(Fleet.Kestrel)")["rows"][0]["fields"][0]["value"]["frames"]
        browser.click("#step:not([aria-disabled])")
        browser.expect_value(AGE, str(age + 1))
        browser.click('[aria-label="Run age once"]')
        browser.expect_value(AGE, str(age + 2))
        browser.click("#pause")
        browser.see_change(AGE, "value")

    def test_memory_is_shown_by_component_and_relation(self) -> None:
        self.play()
        browser.click("#memory-tab")
        shown = browser.expect("#memory-pane", "reserved")
        self.assertRegex(shown, r"(?s)Component.*Position\s+8\s.*Relation.*DockedTo\s+8\s")
        browser.photograph("memory")


class Looks(OnGame):
    def test_all_is_in_view_wide_and_narrow_light_and_dark(self) -> None:
        self.play()
        browser.enter("#query", "Ship, Hull, Position, (DockedTo, $port) |> sort $this")
        browser.click('#results a[title="Fleet.Kestrel"]')
        browser.element(row_of("Fleet.Kestrel"))
        for width, shape in ((1360, "wide"), (480, "narrow")):
            for scheme in ("light", "dark"):
                browser.set_screen(width, scheme=scheme)
                until(lambda: all(map(browser.is_in_view, ["#entity h2", "#results td", "#query", "#edit", "#live"])))
                self.assertEqual(browser.read("html", "scrollWidth"), width)
                browser.photograph(f"{shape}-{scheme}")
        browser.click("#tree-tab")
        browser.click(row_of("Sol"))
        self.expect_entity("Sol")
        self.assertTrue(browser.is_in_view("#entity h2"))

    def test_a_long_name_hides_no_column(self) -> None:
        self.play()
        self.ask("edit", "rename Fleet.Tern " + "Tern" * 150)
        browser.enter("#query", "Ledger, Hull |> select $this, Hull.max")
        browser.click("#results tbody a")
        browser.expect("#entity h2", "TernTern")
        self.assertTrue(all(map(browser.is_in_view, ["#results td.number", "#delete"])))


class OnFile(Page):
    def serve(self, *options: str, entities: list[Any] | None = None) -> None:
        file = self.folder / "world.json"
        file.write_text(json.dumps({"kith": 1, "entities": entities}) if entities else FLEET.read_text())
        self.visit(self.start("kith", "serve", str(file), "--port", "0", *options))

    def test_a_row_leads_to_its_entity_and_on_to_a_neighbour(self) -> None:
        self.serve()
        browser.enter("#query", "Ship, Health, (DockedTo, $planet), Planet($planet) |> sort Health.value")
        self.assertRegex(browser.expect("#results", "5 rows"), r"Fleet.Osprey\s.*\s18\s+120")
        browser.click('#results a[title="Sol.Earth"]')
        shown = browser.expect("#entity", "Fleet.Kestrel")
        self.assertRegex(shown, r"(?is)Position.*points at.*Factions\.Union.*pointed at by.*DockedTo")
        browser.photograph("read-only")
        browser.click('#entity svg a[href$="Kestrel"]')
        browser.expect("#entity", "home guard")
        self.assertEqual(browser.count("#edit-form:not([hidden]), #entity input, #delete, #systems-tab"), 0)

    def test_a_broken_file_is_reported_until_it_is_mended(self) -> None:
        self.serve("--watch")
        (self.folder / "world.json").write_text("{")
        browser.expect("#banner", "did not reload")
        (self.folder / "world.json").write_text(FLEET.read_text())
        browser.expect_none("#banner p")

    def test_an_error_is_shown_at_its_place(self) -> None:
        self.serve()
        browser.enter("#query", "Ship, Helth")
        self.assertIn("Ship, Helth\n      ^", browser.expect("#results", "did you mean 'Health'"))

    def test_a_query_asks_for_its_parameters_and_shows_its_columns(self) -> None:
        self.serve()
        browser.enter("#query", "let Hurt = Health.value < @least; "
                                "Hurt, (OwnedBy, $owner) |> count as ships, min Health.value by $owner")
        browser.expect("#results", "@least")
        browser.enter("#parameters input", "40")
        self.assertRegex(browser.expect("#results", "2 rows"), r"(?s)owner\s+ships.*Factions.Union\s+1\s+18")

    def test_names_and_values_stay_text_and_exact(self) -> None:
        fields = [{"name": "text", "type": "string"}, {"name": "big", "type": "u64"}, {"name": "marks", "type": "Mark"}]
        values = {"Note": {"text": MARKUP, "big": 2**64 - 1, "marks": ["Read"]}}
        self.serve("--edit", entities=[{"name": "Mark", "constants": {"Read": 1, "Kept": 2}, "flags": True},
                                       {"name": "Note", "fields": fields},
                                       {"name": MARKUP, "components": values, "pairs": {MARKUP: "Note"}}])
        browser.enter("#query", "Note")
        self.assertEqual(browser.expect("#results", "18446744073709551615").count(MARKUP), 2)
        browser.click("#results tbody a")
        browser.expect("#entity", MARKUP)
        browser.expect("#tree", MARKUP)
        browser.click(labelled("Note.marks Kept"))
        browser.expect("#results", '["Read","Kept"]')
        browser.click("#delete")
        browser.expect("dialog", MARKUP)
        self.assertEqual(browser.count("img"), 0)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1] + sys.argv[3:])
