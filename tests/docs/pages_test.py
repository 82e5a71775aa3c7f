"""The links of the README and the manual resolve, and their `console` blocks show what the program prints.

Usage: pages_test.py PATH/TO/kith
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
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def without_blocks(page: Path) -> str:
    return re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL | re.MULTILINE)


def anchors_of(page: Path) -> set[str]:
    """The anchor of each heading, spelt as GitHub does."""
    headings = re.findall(r"^#+ (.*)", without_blocks(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def local_links_of(page: Path) -> list[str]:
    targets = re.findall(r"\]\(([^)\s]+)\)", without_blocks(page))
    return [target for target in targets if "://" not in target]


def transcripts_of(page: Path) -> list[tuple[str, str]]:
    """Each command with its output. A command follows a `$`, and goes on after an open quote or a final pipe."""
    found = []
    for block in re.findall(r"^```console\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE):
        for entry in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
            command, *lines = entry.splitlines(keepends=True)
            while command.count("'") % 2 or command.endswith("|\n"):
                command += lines.pop(0)
            found.append((command, "".join(lines)))
    return found


class PagesTest(unittest.TestCase):
    def test_each_link_leads_to_a_file_and_a_heading(self) -> None:
        links = [(page, link) for page in PAGES for link in local_links_of(page)]
        self.assertGreater(len(links), 100)
        for page, link in links:
            with self.subTest(page=page.name, link=link):
                path, _, anchor = link.partition("#")
                target = page.parent / path if path else page
                self.assertTrue(target.exists())
                if anchor:
                    self.assertIn(anchor, anchors_of(target))

    def test_each_command_prints_what_its_page_shows(self) -> None:
        transcripts = {page: transcripts_of(page) for page in PAGES}
        self.assertGreater(sum(map(len, transcripts.values())), 20)
        environment = {**os.environ, "PATH": f"{KITH.parent}{os.pathsep}{os.environ['PATH']}"}
        for page, commands in transcripts.items():
            # The commands of a page share a folder, so one may read what an earlier one wrote.
            with tempfile.TemporaryDirectory() as folder:
                shutil.copytree(ROOT / "examples/worlds", folder, dirs_exist_ok=True)
                for command, shown in commands:
                    with self.subTest(page=page.name, command=command):
                        run = subprocess.run(["sh", "-c", command], cwd=folder, env=environment, encoding="utf-8",
                                             stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
                        self.assertEqual(run.stdout, shown)


if __name__ == "__main__":
    unittest.main()
