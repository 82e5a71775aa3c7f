"""What the tests of the Python package share. `tools/dev python` runs them on the installed package."""

import os
import subprocess
import sys
import textwrap
from collections.abc import Callable
from pathlib import Path

import pytest

import kith

ROOT = Path(__file__).resolve().parents[2]
FLEET = ROOT / "examples" / "worlds" / "fleet.json"

RunPython = Callable[[str], str]


@pytest.fixture
def fleet() -> kith.World:
    return kith.load(FLEET)


@pytest.fixture
def world() -> kith.World:
    return kith.World()


@pytest.fixture
def run_python(tmp_path: Path) -> RunPython:
    """Runs a program in an interpreter of its own, beside a copy of fleet.json, and gives what it prints."""
    (tmp_path / "fleet.json").write_bytes(FLEET.read_bytes())

    def run(program: str) -> str:
        done = subprocess.run([sys.executable, "-X", "dev", "-c", textwrap.dedent(program)], cwd=tmp_path, timeout=40,
                              capture_output=True, text=True, env={**os.environ, "OPENBLAS_NUM_THREADS": "1"})
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    return run
