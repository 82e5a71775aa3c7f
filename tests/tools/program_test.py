"""The kith program as a process: pipes, terminals and signals. usage: program_test.py PATH/TO/kith"""
from __future__ import annotations

import json
import os
import pty
import re
import resource
import select
import shutil
import subprocess
import sys
import tempfile
import termios
import time
import unittest
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parents[2]
FLEET = str(ROOT / "examples/worlds/fleet.json")
KITH = str(Path(sys.argv[1]).resolve())
PATIENCE = 60  # seconds; reached only by a failure
LITTLE_MEMORY = 32 << 20


def cross_product(terms: int) -> str:
    return ", ".join(f"Ship($s{i})" for i in range(terms))


def endless_query() -> str:
    """Its key reads every variable, so the planner cannot skip any of the 10^14 rows, as it can for a count."""
    return cross_product(14) + " |> max " + " + ".join(f"length(name($s{i}))" for i in range(14))


def read_page(name: str) -> str:
    return (ROOT / "docs" / f"{name}.md").read_text(encoding="utf-8")


class Terminal:
    """kith on a pseudo-terminal."""

    def __init__(self, test: unittest.TestCase, *arguments: str, **environment: str) -> None:
        self.pid, self.fd = pty.fork()
        if self.pid == 0:
            os.execve(KITH, [KITH, *arguments], {"TERM": "xterm", **environment})
        self.unread = b""
        test.addCleanup(os.waitpid, self.pid, 0)
        test.addCleanup(os.close, self.fd)

    def type(self, keys: str) -> None:
        os.write(self.fd, keys.encode())

    def expect(self, text: str) -> str:
        """Gives the output up to the end of the text."""
        while text.encode() not in self.unread:
            assert select.select([self.fd], [], [], PATIENCE)[0], f"no {text!r} in {self.unread!r}"
            self.unread += os.read(self.fd, 4096)
        before, found, self.unread = self.unread.partition(text.encode())
        return (before + found).decode()

    def enter(self, keys: str) -> None:
        self.expect("kith> ")
        self.type(keys)

    def has_editor(self, seconds: float = PATIENCE) -> bool:
        """Whether the terminal leaves line mode within that time, which it does only under libedit."""
        self.expect("kith> ")
        deadline = time.monotonic() + seconds
        while termios.tcgetattr(self.fd)[3] & termios.ICANON:
            if time.monotonic() > deadline:
                return False
            time.sleep(0.01)
        return True


class Pipes(unittest.TestCase):
    def test_a_closed_pipe_ends_quietly(self) -> None:
        command = [KITH, "query", FLEET, "Ship($a), Ship($b), Ship($c), Ship($d)"]
        # Python ignores SIGPIPE, and so does a child unless it resets that.
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, restore_signals=False) as kith:
            assert kith.stdout and kith.stderr
            kith.stdout.close()
            self.assertNotIn(b"error", kith.stderr.read())

    @unittest.skipUnless(Path("/dev/full").exists(), "needs /dev/full")
    def test_a_full_disk_is_an_error(self) -> None:
        with open("/dev/full", "w") as full:
            done = subprocess.run([KITH, "convert", FLEET], stdout=full, stderr=subprocess.PIPE)
        self.assertEqual((done.returncode, done.stderr), (1, b"error: could not write the output\n"))

    def test_the_shell_answers_each_line_before_the_next_comes(self) -> None:
        command = [KITH, "shell", FLEET, "--format", "json"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as kith:
            assert kith.stdin and kith.stdout
            kith.stdin.write(b"Star\n")
            self.assertTrue(select.select([kith.stdout], [], [], PATIENCE)[0])
            self.assertIn(b'"Sol"', kith.stdout.readline())

    def test_a_long_answer_needs_little_memory(self) -> None:
        wide = ", ".join(f"Ship(${letter * 1000})" for letter in "abcd")
        done = self.run_in_little_memory("query", FLEET, wide, "--format", "json")
        self.assertGreater(len(done.stdout), LITTLE_MEMORY)
        self.assertTrue(done.stdout.endswith(b'],"count":10000}\n'))

    def test_a_query_that_runs_out_of_memory_leaves_the_edits(self) -> None:
        greedy = cross_product(10) + " |> sort $s9, $s0"
        done = self.run_in_little_memory("shell", FLEET, "--format", "json",
                                         script=f"add Sol Ship\n{greedy}\nadd Sol.Mars Ship\nShip\n")
        added, refused, added_later, ships = map(json.loads, done.stdout.splitlines())
        self.assertEqual((added, refused, added_later), ({"ok": True}, {"error": "out of memory"}, {"ok": True}))
        self.assertEqual(ships["count"], 10)

    def run_in_little_memory(self, *arguments: str, script: str = "") -> subprocess.CompletedProcess[bytes]:
        def limit() -> None:
            resource.setrlimit(resource.RLIMIT_DATA, (LITTLE_MEMORY, LITTLE_MEMORY))

        if subprocess.run([KITH, "--version"], preexec_fn=limit, capture_output=True).returncode != 0:
            self.skipTest("a sanitizer needs more memory")
        return subprocess.run([KITH, *arguments], input=script.encode(), preexec_fn=limit, capture_output=True)

    @unittest.skipUnless(shutil.which("dot"), "needs Graphviz")
    def test_names_in_svg_stay_text(self) -> None:
        world = r'{"kith": 1, "entities": [{"name": "R"}, {"name": "<b>\\N\"&lt;", "pairs": {"R": "R"}}]}'
        svg = subprocess.check_output([KITH, "graph", "-", "--format", "svg"], input=world.encode())
        texts = {node.text for node in ElementTree.fromstring(svg).findall(".//{*}text")}
        self.assertEqual(texts, {"R", '<b>\\N"&lt;'})

    def test_svg_without_graphviz_says_what_to_install(self) -> None:
        with tempfile.TemporaryDirectory() as empty:
            done = subprocess.run([KITH, "graph", FLEET, "--format", "svg"], env={"PATH": empty}, capture_output=True)
        self.assertEqual(done.returncode, 1)
        self.assertIn(b"install graphviz", done.stderr)

    def test_the_manual_shows_what_the_program_prints(self) -> None:
        manual = read_page("command-line") + read_page("query-tutorial")
        # A command goes on to the next line while it has an open quote, or ends with a pipe.
        examples = re.findall(r"^\$ ((?:'[^']*'|\|\n|[^'\n])*)\n((?:(?!\$ |```).*\n)*)", manual, re.MULTILINE)
        self.assertGreater(len(examples), 15)
        for command, shown in examples:
            with self.subTest(command):
                done = subprocess.run(["sh", "-c", f'kith() {{ "$0" "$@"; }}; {command}', KITH], encoding="utf-8",
                                      cwd=Path(FLEET).parent, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
                self.assertEqual(done.stdout, shown)

    def test_each_query_in_the_table_for_sql_users_runs(self) -> None:
        queries = re.findall(r"^\| .* \| `([^`]*)`[^|]*\|$", read_page("query-tutorial"), re.MULTILINE)
        self.assertGreater(len(queries), 15)
        for query in queries:
            command = [KITH, "explain", FLEET, query.replace("\\|", "|"), "--param", "least=20"]
            done = subprocess.run(command, capture_output=True)
            self.assertEqual(done.returncode, 0, done.stderr)


class Terminals(unittest.TestCase):
    def test_colour_is_for_terminals_that_want_it(self) -> None:
        self.assertIn("\x1b[", Terminal(self, "query", FLEET, "Star").expect("row)"))
        self.assertNotIn("\x1b[", Terminal(self, "query", FLEET, "Star", NO_COLOR="1").expect("row)"))
        self.assertNotIn(b"\x1b[", subprocess.check_output([KITH, "query", FLEET, "Star"], env={"TERM": "xterm"}))

    def test_a_slow_load_shows_progress(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            slow = Path(folder, "slow.json")
            os.mkfifo(slow)
            terminal = Terminal(self, "check", str(slow))
            terminal.expect("Loading")
            slow.write_bytes(Path(FLEET).read_bytes())
            self.assertIn("A valid world", terminal.expect("entities"))

    def test_ctrl_c_cancels_a_query_and_not_the_shell(self) -> None:
        terminal = Terminal(self, "shell", FLEET)
        terminal.enter(endless_query() + "\n")
        terminal.expect("warning")
        terminal.type("\x03")
        terminal.expect("cancelled")
        terminal.enter("Moon\n")
        self.assertIn("Sol.Earth.Luna", terminal.expect("(3 rows)"))

    @unittest.skipUnless(sys.platform == "linux", "only Linux promises memory that it lacks")
    def test_with_unsaved_edits_a_command_gets_only_the_free_memory(self) -> None:
        terminal = Terminal(self, "shell", FLEET)
        before = resource.prlimit(terminal.pid, resource.RLIMIT_DATA)
        terminal.enter("new Ark\n")
        terminal.enter(endless_query() + "\n")
        terminal.expect("warning")
        self.assertNotEqual(resource.prlimit(terminal.pid, resource.RLIMIT_DATA)[0], resource.RLIM_INFINITY)
        terminal.type("\x03")
        terminal.expect("cancelled")
        self.assertEqual(resource.prlimit(terminal.pid, resource.RLIMIT_DATA), before)

    def test_leaving_with_unsaved_edits_asks_once(self) -> None:
        terminal = Terminal(self, "shell", FLEET)
        terminal.enter("new Ark\n")
        terminal.enter("quit\n")
        terminal.expect("unsaved edits")
        terminal.enter("quit\n")
        ended = os.waitid(os.P_PID, terminal.pid, os.WEXITED | os.WNOWAIT)
        self.assertEqual(ended and ended.si_status, 0)

    def test_tab_completes_and_history_outlives_the_shell(self) -> None:
        with tempfile.TemporaryDirectory() as home:
            first = Terminal(self, "shell", FLEET, HOME=home)
            if not first.has_editor(seconds=5):
                self.skipTest("built without libedit")
            first.type("sh\t Fleet.Bl\t\n")
            first.expect("lying low")
            second = Terminal(self, "shell", FLEET, HOME=home)
            self.assertTrue(second.has_editor())
            second.type("\x1b[A\n")
            second.expect("lying low")


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1] + sys.argv[2:])
