"""What `kith serve` does with files: saves, backups and --watch. usage: serve_test.py PATH/TO/kith"""
from __future__ import annotations

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import unittest
import urllib.error
import urllib.request
from pathlib import Path
from typing import Any

FLEET = Path(__file__).resolve().parents[2] / "examples/worlds/fleet.json"
KITH = str(Path(sys.argv[1]).resolve())
PATIENCE = 60  # seconds; reached only by a failure
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Serve(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.world = self.folder / "fleet.json"
        shutil.copy(FLEET, self.world)

    def start(self, *options: str) -> None:
        command = [KITH, "serve", "fleet.json", "--port", "0", "--seconds", str(PATIENCE), *options]
        self.server = subprocess.Popen(command, cwd=self.folder, text=True,
                                       stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        self.addCleanup(self.server.communicate)
        self.addCleanup(self.server.kill)
        assert self.server.stdout
        self.address, _, self.token = self.server.stdout.readline().strip().partition("#token=")

    def stop(self, how: int = signal.SIGINT) -> int:
        self.server.send_signal(how)
        return self.server.wait(PATIENCE)

    def expect_message(self, text: str) -> None:
        assert self.server.stderr
        self.assertTrue(any(text in line for line in self.server.stderr), f"it ended without saying {text!r}")

    def ask(self, route: str, body: str) -> Any:
        headers = {"Authorization": f"Bearer {self.token}"}
        try:
            with DIRECT.open(urllib.request.Request(f"{self.address}api/{route}", body.encode(), headers)) as response:
                return json.load(response)
        except urllib.error.HTTPError as error:
            return json.load(error)

    def count_in(self, file: str, query: str) -> int:
        return int(subprocess.check_output([KITH, "query", file, query, "--count"], cwd=self.folder))

    def rewrite_world(self, text: str) -> None:
        """As an editor would, in one step."""
        draft = self.folder / "draft"
        draft.write_text(text)
        draft.replace(self.world)

    def test_each_run_keeps_the_work_of_the_one_before(self) -> None:
        runs = [("First", None), ("Second", "edited.1.json"), (None, "edited.2.json"), ("Third", "edited.2.json")]
        for run, backup in runs:
            self.start("--edit", "--save", "edited.json")
            if backup:
                self.expect_message(backup)
            if run:
                self.ask("edit", f"new {run}")
            self.assertEqual(self.stop(), 0)
        for file, run in (("edited.1.json", "First"), ("edited.2.json", "Second"), ("edited.json", "Third")):
            self.assertEqual(self.count_in(file, f'$this ~= "{run}"'), 1)

    def test_the_world_itself_needs_a_backup_only_if_another_program_changes_it(self) -> None:
        self.start("--edit", "--save", "./fleet.json")
        self.ask("edit", "delete Fleet.Tern")
        self.assertEqual(self.count_in("fleet.json", "Ship"), 7)
        self.assertEqual(list(self.folder.iterdir()), [self.world])
        self.rewrite_world(FLEET.read_text())
        os.utime(self.world, (1, 1))  # the clock may be too coarse to tell it from the save
        self.ask("edit", "delete Fleet.Heron")
        self.expect_message("fleet.1.json")
        self.assertEqual([self.count_in(file, "Ship") for file in ("fleet.1.json", "fleet.json")], [8, 6])

    def test_a_folder_is_refused(self) -> None:
        self.start("--edit", "--save", ".")
        self.expect_message("it is a folder")
        self.assertEqual(self.server.wait(PATIENCE), 1)

    def test_a_failed_save_is_tried_again_on_exit(self) -> None:
        saves = self.folder / "saves"
        saves.mkdir()
        self.start("--edit", "--save", "saves/edited.json")
        saves.rmdir()
        self.assertIn("the edit was made, but", self.ask("edit", "delete Fleet.Tern")["error"])
        self.expect_message("not saved")
        saves.mkdir()
        self.assertEqual(self.stop(signal.SIGTERM), 0)
        self.assertEqual(self.count_in("saves/edited.json", "Ship"), 7)

    def test_watch_follows_the_file_and_outlasts_a_broken_one(self) -> None:
        self.start("--watch", "--edit")
        self.ask("edit", "delete Fleet.Tern")
        self.rewrite_world("{")
        self.expect_message("fleet.json: ")
        self.rewrite_world(FLEET.read_text().replace("8900", "123456"))
        self.expect_message("Reloaded")
        self.assertEqual(self.ask("query", "Ship")["count"], 7)
        self.assertEqual(self.ask("edit", "undo"), {"ok": True})
        self.assertEqual(self.ask("query", "Ship, Wealth.gold(Factions.Guild) == 123456")["count"], 8)

    def test_one_file_can_be_both_watched_and_saved(self) -> None:
        self.rewrite_world(json.dumps({"kith": 1, "entities": [{"name": "Rock"}, {"id": 7, "tags": ["Rock"]}]}))
        self.start("--watch", "--edit", "--save", "fleet.json")
        self.ask("edit", "clone #7")
        saved = json.loads(self.world.read_text())
        saved["entities"].append({"name": "Boulder", "tags": ["Rock"]})

        # A file that somebody is halfway through editing is not replaced.
        self.rewrite_world("{")
        self.expect_message("fleet.json: ")
        self.assertIn("the edit was made, but", self.ask("edit", "new Ark")["error"])
        self.assertEqual(self.world.read_text(), "{")

        self.rewrite_world(json.dumps(saved))
        self.expect_message("Reloaded")
        self.assertEqual(self.ask("query", "Rock")["count"], 3)
        self.assertEqual([self.count_in("fleet.json", query) for query in ("Rock", '$this ~= "Ark"')], [3, 1])


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
