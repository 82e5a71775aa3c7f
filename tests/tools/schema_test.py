"""docs/world.schema.json accepts the shapes that the loader does, and no others. usage: schema_test.py PATH/TO/kith"""
from __future__ import annotations

import importlib
import itertools
import json
import re
import subprocess
import sys
import unittest
from pathlib import Path
from typing import Any, Iterator

ROOT = Path(__file__).resolve().parents[2]
KITH = sys.argv[1]
SKIPPED = 77  # CTest's SKIP_RETURN_CODE

try:
    jsonschema = importlib.import_module("jsonschema")
except ImportError:
    print("the schema was not tested: this Python lacks the package jsonschema")
    sys.exit(SKIPPED)

SCHEMA = json.loads((ROOT / "docs/world.schema.json").read_text(encoding="utf-8"))
VALIDATOR = jsonschema.Draft202012Validator(SCHEMA)
ABSENT = object()


def convert(text: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([KITH, "convert", "-"], input=text, capture_output=True, encoding="utf-8", check=False)


def world_of(record: Any) -> dict[str, Any]:
    """A file with this record, and with the entities that the records below refer to."""
    others = [{"name": "R", "tags": ["CanToggle"]}, {"name": "kid", "pairs": {"R": ["R"]}}]
    return {"kith": 1, "entities": [record, *others]}


def combinations(**choices: list[Any]) -> Iterator[dict[str, Any]]:
    """Every object that has one of the choices for each key, or lacks the key."""
    for values in itertools.product(*([ABSENT, *options] for options in choices.values())):
        yield {key: value for key, value in zip(choices, values) if value is not ABSENT}


class SchemaTest(unittest.TestCase):
    def check_agreement(self, worlds: list[Any]) -> None:
        verdicts = set()
        for world in worlds:
            loaded = convert(json.dumps(world))
            verdicts.add(loaded.returncode)
            with self.subTest(world=world):
                self.assertEqual(VALIDATOR.is_valid(world), loaded.returncode == 0, loaded.stderr)
        self.assertEqual(verdicts, {0, 1})

    def test_the_schema_is_one(self) -> None:
        jsonschema.Draft202012Validator.check_schema(SCHEMA)

    def test_sample_worlds_and_their_saves_are_valid(self) -> None:
        files = [*(ROOT / "examples/worlds").glob("*.json"), *(ROOT / "tests/serialization/data").glob("*.json")]
        self.assertTrue(files)
        for file in files:
            with self.subTest(file=file.name):
                text = file.read_text(encoding="utf-8")
                VALIDATOR.validate(json.loads(convert(text).stdout))
                if not file.name.startswith("flecs"):
                    VALIDATOR.validate(json.loads(re.sub(r"^\s*//.*", "", text, flags=re.MULTILINE)))

    def test_the_header(self) -> None:
        headers = combinations(kith=[1, 2], entities=[[], {}], version=[3, -1, None])
        extras = [{"kith": 1, "entities": [], key: "x"} for key in ("$schema", "comment")]
        self.check_agreement([*headers, *extras])

    def test_modifiers_of_a_type(self) -> None:
        modifiers = list(combinations(count=[2, None], list=[True, False], optional=[True], key=["u8"]))
        modifiers += [{"count": 0}, {"count": 65537}, {"list": 1}, {"key": 1}, {"size": 1}, {"name": "x"}, {"name": ""}]
        self.check_agreement([world_of({"name": "T", "fields": [{"name": "f", "type": "u8", **m}]}) for m in modifiers])
        self.check_agreement([world_of({"name": "T", "alias": {"type": "u8", **m}}) for m in modifiers])

    def test_kinds_of_type(self) -> None:
        kinds = list(combinations(fields=[[{"name": "f", "type": "u8"}], None], constants=[["A"], None], alias=["u8"]))
        kinds += combinations(constants=[{"A": 1}], flags=[False], underlying=["u8", "f32"], childless=["A"])
        self.check_agreement([world_of({"name": "T", **kind}) for kind in kinds])

    def test_each_key_of_a_record(self) -> None:
        self.check_agreement([world_of(identity) for identity in combinations(name=["a", "", None], id=[7, -1, None])])
        members: dict[str, list[Any]] = {
            "parent": ["R", ["R"]],
            "tags": ["R", ["R"], [1], {}],
            "pairs": [{"R": "R"}, {"R": ["R"]}, {"R": 1}, {"R": None}, ["R"]],
            "components": [{"R": {}}, ["R"]],
            "off": [[], [1]],
            "order": [{"R": []}, {"R": [1]}, []],
            "instance": ["R", ["R"], 1],
            "without": [[], [1]],
            "without_parts": [[], [""], [-1], {}],
            "part": [-1, [1]],
            "fields": [{"name": "f", "type": "u8"}, [{"name": "f"}], [{"type": "u8"}], ["f"]],
            "constants": ["A", ["A", "A"], [""], {"A": 1.5}],
            "colour": ["red"],
        }
        self.assertLessEqual(set(members) - {"colour"}, set(SCHEMA["$defs"]["entity"]["properties"]))
        self.check_agreement(
            [world_of({"name": "a", key: value}) for key, values in members.items() for value in [*values, None]])


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
