"""Types, and their values as Python's objects."""

import copy
import json
import math
from collections.abc import Callable
from typing import Any, Optional

import numpy as np
import pytest

import kith


@pytest.fixture
def typed(world: kith.World) -> kith.World:
    world.define("Vec", x="f32", y="f32")
    world.define_enum("Stance", ["Calm", "Wary"])
    world.define_enum("Damage", ["Fire", "Ice", "Acid"], flags=True, underlying="u8")
    world.entity("Home")
    return world


@pytest.mark.parametrize("kind, value", [
    ("bool", True), ("i8", -128), ("u8", 255), ("i64", -2**63), ("u64", 2**64 - 1), ("f32", 0.25), ("f32", -math.inf),
    ("f64", 1e-300), ("string", "宇宙船 \0 \"é\""), ("entity", None), ("Stance", "Wary"), ("Damage", ["Fire", "Acid", 64]),
    ("Vec", {"x": 1.0, "y": 2.0}), ("u8[2][3]", [[1, 2], [3, 4], [5, 6]]), ("list<Vec>", [{"x": 1.0, "y": 2.0}]),
    ("optional<i32>", None), ("optional<string>", ""), ("map<string, list<i32>>", {"a": [1], "b": []}),
    ("map<Stance, bool>", {"Wary": True}), ("map<Vec, i32>", [({"x": 0.0, "y": 1.0}, 5)]),
])
def test_a_value_comes_back_exactly_and_through_a_file(typed: kith.World, kind: str, value: object) -> None:
    typed.define("Whole", kind)
    typed.define("Part", field=kind)
    typed.entity("Holder", Whole=value, Part={"field": value})
    for world in typed, kith.loads(typed.to_json()), kith.loads(typed.to_binary()):
        assert repr(world["Holder"]["Whole"]) == repr(world["Holder"]["Part"]["field"]) == repr(value)


@pytest.mark.parametrize("kind, given, value", [
    ("i32", np.uint8(3), 3), ("i32", 4.0, 4), ("f64", np.float32(0.5), 0.5), ("f64", 2**70, 2.0**70),
    ("bool", np.True_, True), ("Vec", np.array([1, 2]), {"x": 1, "y": 2}), ("list<u8>", b"ab", [97, 98]),
    ("list<i32>", range(2), [0, 1]), ("Stance", 1, "Wary"), ("Damage", {"Ice"}, ["Ice"]), ("Damage", "Ice", ["Ice"]),
])
def test_other_objects_are_taken_for_what_they_mean(typed: kith.World, kind: str, given: object, value: object) -> None:
    assert typed.spawn({typed.define("It", kind): given})["It"] == value


@pytest.mark.parametrize("kind, value, message", [
    ("i8", 128, "It.f is of type i8, which cannot hold 128"), ("u64", -1, "cannot hold -1"),
    ("u64", 2**64, "cannot hold"), ("i64", -2**63 - 1, "cannot hold"), ("i32", 1.5, "cannot hold 1.5"),
    ("i32", math.nan, "cannot hold"), ("i32", np.zeros(1), "found numpy.ndarray"),
    ("f32", 1e39, "cannot hold"), ("f64", 10**400, "too large"), ("f64", 1j, "expected a number, but found complex"),
    ("i32", "1", "It.f: expected a number, but found str"), ("i32", None, "found None"), ("bool", 1, "True or False"),
    ("string", b"a", "found bytes"), ("entity", "Nowhere", "unknown entity"), ("entity", 5, "expected an entity"),
    ("Stance", "Warry", "did you mean 'Wary'"), ("Stance", 9, "cannot hold 9"), ("Damage", [["Ice"]], "found list"),
    ("Vec", {"z": 1}, "It.f: no field 'z'"), ("Vec", (1, 2, 3), "exactly 2"), ("Vec", {1: 2}, "name of a field"),
    ("u8[2]", [1], "exactly 2"), ("u8[2]", [1, 2, 3], "exactly 2"), ("list<string>", "ab", "expected a list"),
    ("list<Vec>", [{}, {"y": []}], r"It.f\[1\].y: expected a number"), ("map<i32, i32>", [1], "tuples of a key"),
    ("map<f32, i32>", {1.0: 1, 1.00000001: 2}, "a key twice"), ("optional<i32>", "x", "It.f: expected a number"),
])
def test_a_value_that_does_not_fit_changes_nothing(typed: kith.World, kind: str, value: object, message: str) -> None:
    typed.define("It", before=int, f=kind)
    holder = typed.entity("Holder", "It")
    before = typed.to_json()
    with pytest.raises(kith.Error, match=message):
        holder["It"] = {"before": 1, "f": value}
    assert typed.to_json() == before


def test_an_entity_in_a_field_is_an_entity_until_it_dies(typed: kith.World) -> None:
    typed.define("Links", to=kith.Entity, costs=dict[kith.Entity, int])
    holder = typed.spawn(Links={"to": "Home", "costs": {typed["Home"]: 3}})
    assert holder["Links"] == {"to": typed["Home"], "costs": {typed["Home"]: 3}}
    del typed["Home"]
    assert holder["Links"]["to"] is None


def test_python_and_numpy_types_define_fields(typed: kith.World) -> None:
    ours = typed.define("Ours", a=list[float], b=Optional[str], c=int | None, d=np.uint16, e=typed["Vec"], path=bool)
    spelt = {"a": "list<f64>", "b": "optional<string>", "c": "optional<i64>", "d": "u16", "e": "Vec", "path": "bool"}
    assert ours.definition == typed.define("Spelt", spelt).definition
    assert typed.define("Tag").definition is None


@pytest.mark.parametrize("kind", ["float", "list<", "map<i32>", "u8[0]", "u8[-1]", "u8[]", "u8[" + "9" * 30 + "]", "",
                                  "list<" * 1000 + "u8" + ">" * 1000, "Home", complex, np.float16, set[int], 5])
def test_a_bad_type_is_refused(typed: kith.World, kind: object) -> None:
    with pytest.raises(kith.Error):
        typed.define("It", field=kind)
    assert "It" not in typed


def test_a_bad_definition_is_refused(typed: kith.World) -> None:
    attempts: list[Callable[[], object]] = [
        lambda: typed.define("Vec", z=int), lambda: typed.define("It", int, x=int),
        lambda: typed.define_enum("It", ["A", "A"]), lambda: typed.define_enum("It", {"A": 256}, underlying="u8"),
        lambda: typed.define_enum("It", {"A": 2**70}), lambda: typed.define_enum("It", ["A"], underlying=float),
        lambda: typed.spawn(Home={"x": 1})]
    for attempt in attempts:
        with pytest.raises(kith.Error):
            attempt()


def test_a_change_inside_a_value_is_written_back(typed: kith.World) -> None:
    typed.define("Trip", legs="list<Vec>", notes="map<string, string>", days=int)
    holder = typed.spawn("Trip")
    early = holder["Trip"]
    holder["Trip"]["days"] += 2
    holder["Trip"]["legs"] += [(1, 2)]
    holder["Trip"]["legs"][0]["y"] = 5
    early["legs"].append({"x": 3})
    early["notes"].update(a="b", c="d")
    assert early["notes"].pop("a") == "b"
    assert holder["Trip"] == {"legs": [{"x": 1, "y": 5}, {"x": 3, "y": 0}], "notes": {"c": "d"}, "days": 2}
    assert early["legs"] == holder["Trip"]["legs"]


def test_a_refused_change_leaves_the_copy_and_the_world(fleet: kith.World) -> None:
    heron = fleet["Fleet.Heron"]
    health: dict[str, Any] = heron["Health"]
    with pytest.raises(TypeError):
        health["value"] = "full"
    with pytest.raises(TypeError, match="cannot lose a field"):
        del health["value"]
    for plain in dict(health), health.copy(), copy.deepcopy(health), json.loads(json.dumps(health)):
        plain["value"] = 0
    assert health == heron["Health"] == {"value": 35, "max": 80}
