"""Merges branches with real git, and the driver's lines exactly as the manual gives them.

Usage: git_merge_test.py PATH/TO/kith
"""
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

KITH = Path(sys.argv.pop(1)).resolve()
ROOT = Path(__file__).resolve().parents[2]
SKIPPED = 77


class GitMergeTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.file = self.folder / "fleet.world.json"
        # A hook that runs the tests has GIT_DIR set, which would lead git to the wrong repository.
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        self.environment.update(PATH=f"{KITH.parent}{os.pathsep}{os.environ['PATH']}",
                                GIT_CONFIG_GLOBAL=os.devnull, GIT_CONFIG_NOSYSTEM="1")
        self.run_script("git init -q -b ours; git config user.name Test; git config user.email test@example.invalid")
        self.run_script(f"kith convert '{ROOT}/examples/worlds/fleet.json' {self.file.name}")
        self.run_script("git add .; git commit -qm Base; git branch theirs")

    def run_script(self, script: str, check: bool = True, text: str = "") -> "subprocess.CompletedProcess[str]":
        return subprocess.run(["sh", "-ec", script], cwd=self.folder, env=self.environment, input=text, text=True,
                              capture_output=True, check=check)

    def use_driver(self) -> None:
        blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/changes.md").read_text(), re.DOTALL)
        self.run_script(next(block for block in blocks if "merge.kith.driver" in block))

    def commit_edit(self, branch: str, command: str) -> None:
        self.run_script(f"git checkout -q {branch}; kith shell {self.file.name}; git commit -qam Edit",
                        text=f"{command}\nsave {self.file.name}\n")

    def test_edits_of_one_line_merge_with_the_driver_and_not_without(self) -> None:
        self.commit_edit("theirs", 'set Fleet.Heron Health {"max": 500}\nnew Fleet.Auk')
        self.commit_edit("ours", 'set Fleet.Heron Health {"value": 7}\ndelete Fleet.Kestrel')
        self.assertNotEqual(self.run_script("git merge theirs", check=False).returncode, 0)
        self.run_script("git merge --abort")

        self.use_driver()
        self.run_script("git merge --no-edit theirs")
        merged = self.file.read_text()
        self.assertIn('"Health":{"value":7,"max":500}', merged)
        self.assertIn('"Auk"', merged)
        self.assertNotIn("Kestrel", merged)
        self.run_script(f"kith check {self.file.name}")

    def test_a_conflict_is_named_and_leaves_our_file(self) -> None:
        self.commit_edit("theirs", 'set Fleet.Heron Health {"value": 8}')
        self.commit_edit("ours", 'set Fleet.Heron Health {"value": 7}')
        ours = self.file.read_text()
        self.use_driver()
        outcome = self.run_script("git merge theirs", check=False)
        self.assertNotEqual(outcome.returncode, 0)
        self.assertIn('"Health.value" of "Fleet.Heron" is 7 in ours and 8 in theirs', outcome.stderr)
        self.assertEqual(self.file.read_text(), ours)
        self.assertIn(f"UU {self.file.name}", self.run_script("git status --short").stdout)

    def test_a_file_that_both_branches_added_is_merged(self) -> None:
        for branch, name in (("theirs", "Mars"), ("ours", "Venus")):
            self.run_script(f"git checkout -q {branch}; kith shell; git add .; git commit -qm Add",
                            text=f"new Sol.{name}\nsave sky.world.json\n")
        self.use_driver()
        self.run_script("git merge --no-edit theirs")
        self.assertEqual(self.run_script("kith query sky.world.json '(ChildOf, Sol)' --count").stdout, "2\n")


if __name__ == "__main__":
    if not shutil.which("git"):
        sys.exit(SKIPPED)
    unittest.main()
