"""Entities and pairs in bulk."""

from collections import namedtuple
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd  # type: ignore[import-untyped]
import pytest

import kith

XS = np.arange(6.0)
GRID = np.stack([XS, -XS], axis=1)
Backwards = namedtuple("Backwards", ["y", "x"])


@pytest.fixture
def typed(world: kith.World) -> kith.World:
    world.define("Position", x="f32", y="f32")
    world.define("Level", "u8")
    world.define("Road", km="i32")
    world.entity("Town")
    return world


@pytest.mark.parametrize("values", [
    {"x": XS, "y": -XS}, {"x": list(range(6)), "y": (-x for x in range(6))}, GRID, np.asfortranarray(GRID),
    {"x": XS.astype(">u2"), "y": np.arange(-5, 1, dtype=np.int8)[::-1]}, pd.DataFrame({"y": -XS, "x": XS}),
    np.rec.fromarrays([XS, -XS], names="x,y"), [{"x": x, "y": -x} for x in XS], pd.Series([(x, -x) for x in XS]),
    list(np.rec.fromarrays([-XS, XS], names="y,x")), list(np.array([(-x, x) for x in XS], [("y", "f4"), ("x", "f4")])),
    [Backwards(-x, x) for x in XS], GRID.astype(np.longdouble),
])
def test_values_come_in_any_usual_shape(typed: kith.World, values: Any) -> None:
    towns = typed.spawn_many(6, "Town", Position=values, Level=7)
    assert [(town["Position"], town["Level"]) for town in towns] == [({"x": x, "y": -x}, 7) for x in XS]
    assert typed.query("Town").entities() == towns


@pytest.mark.parametrize("id, values", [
    ("Level", np.arange(5)), ("Level", np.arange(7)), ("Level", np.zeros((6, 1))), ("Level", np.zeros((6, 2, 2))),
    ("Level", XS / 2), ("Level", XS * 100), ("Level", XS - 1), ("Level", XS * np.nan), ("Level", XS.astype(complex)),
    ("Level", XS.astype(str)), ("Level", XS.astype("S3")), ("Level", np.arange(6).astype("M8[ns]")), ("Level", XS > 2),
    ("Level", np.ma.array(XS, mask=XS > 4)), ("Level", {"x": XS}), ("Level", [1, 2, 3, 4, 5, None]),
    ("Level", object()), ("Position", XS), ("Position", np.zeros((6, 3))), ("Position", GRID.T),
    ("Position", {"z": XS}), ("Position", {"x": GRID}), ("Position", {"x": XS, "y": XS[:3]}), ("Position", {0: XS}),
    ("Town", XS), ("Nothing", XS), ("Level", set(range(6))), ("Position", [{1, 2}] * 6),
    ("Level", pd.array([1, 2, 3, 4, 5, None])),
])
def test_a_wrong_dtype_or_shape_changes_nothing(typed: kith.World, id: str, values: Any) -> None:
    towns = typed.spawn_many(6, "Level", "Position")
    before = typed.to_json()
    with pytest.raises(kith.Error):
        typed.spawn_many(6, {id: values})
    with pytest.raises(kith.Error):
        typed.set_many(towns, id, values)
    assert typed.to_json() == before


@pytest.mark.parametrize("kind, column, first", [
    (int | None, np.array([1, np.nan]), 1), (int | None, pd.Series([1, None]), 1),
    (int | None, pd.array([2**62 + 1, None], dtype="Int64"), 2**62 + 1), (bool | None, pd.array([True, None]), True),
    (float | None, pd.array([0.5, None]), 0.5), (str | None, pd.Series(["a", None]), "a"),
    (str | None, pd.Categorical(["a", None]), "a"), (str | None, pd.Series([np.nan, np.nan]), None),
    (kith.Entity, pd.Series([None, np.nan], dtype=object), None), (kith.Entity, np.full(2, np.nan), None),
])
def test_a_missing_value_is_none_and_a_column_can_be_written_back(world: kith.World, kind: Any, column: Any,
                                                                  first: object) -> None:
    world.define("It", field=kind)
    things = world.spawn_many(2, It={"field": column})
    assert [thing["It"]["field"] for thing in things] == [first, None]
    if kind != float | None:
        world.set_many(things, "It", {"field": world.query("It").column("It.field")})
        assert [thing["It"]["field"] for thing in things] == [first, None]


def test_nan_is_a_number_to_a_field_of_floats(world: kith.World) -> None:
    world.define("It", plain=float, optional=float | None)
    [thing] = world.spawn_many(1, It=pd.DataFrame({"plain": [np.nan], "optional": [np.nan]}))
    assert np.isnan(list(thing["It"].values())).all()


def test_a_large_whole_number_of_any_class_stays_exact(world: kith.World) -> None:
    large = 2**62 + 1
    world.define("N", int)
    assert [thing["N"] for thing in world.spawn_many(2, N=[Decimal(large), Fraction(-large)])] == [large, -large]
    wide = np.array([large], dtype=np.longdouble)
    assert world.spawn_many(1, N=wide)[0]["N"] == int(wide[0])


def test_an_error_names_the_row_and_the_field(typed: kith.World) -> None:
    with pytest.raises(ValueError, match="^row 2: Road.km is of type i32, which cannot hold 0.5"):
        typed.spawn_many(3, Road={"km": np.array([1, 2, 0.5])})


@pytest.mark.parametrize("count", [-1, 2**40, 10**30, "names", ["a", "a"], [1], 1.5, None])
def test_a_bad_count_or_name_makes_nothing(typed: kith.World, count: Any) -> None:
    before = len(typed)
    with pytest.raises((kith.Error, TypeError)):
        typed.spawn_many(count)
    assert len(typed) == before


def test_names_parents_and_prefabs(typed: kith.World) -> None:
    typed.entity("Village", "Prefab", "Town", Position=(1, 2))
    towns = typed.spawn_many(np.array(["Ash", "St. Ives"]), ("IsA", "Village"), parent=typed.entity("Map"),
                             Position={"x": [8, 9]})
    assert towns.paths == ["Map.Ash", r"Map.St\. Ives"] and repr(towns[:1]) == "<Entities [Map.Ash]>"
    assert [town["Position"] for town in towns] == [{"x": 8, "y": 2}, {"x": 9, "y": 2}]
    assert len(typed.spawn_many(0, Position=np.zeros((0, 2)))) == 0
    assert typed.spawn_many(1, "Level", "Level", Level=[4])[0]["Level"] == 4
    typed.validate()


def test_fields_of_every_kind(typed: kith.World) -> None:
    typed.define_enum("Size", ["Small", "Large"])
    typed.define("Info", label=str, size="Size", twin=kith.Entity, at="Position", rgb="u8[3]", open=bool,
                 rank="optional<u8>")
    towns = typed.spawn_many(2)
    typed.set_many(towns, "Info", {"label": np.array(["a", "b"]), "size": ["Large", 0], "twin": towns[::-1], "at.y": 2,
                                   "rgb": np.eye(2, 3), "open": np.array([True, False]), "rank": np.array([3, 4])})
    assert towns[0]["Info"] == {"label": "a", "size": "Large", "twin": towns[1], "at": {"x": 0, "y": 2},
                                "rgb": [1, 0, 0], "open": True, "rank": 3}
    assert typed.query("Info").column("Info.twin").tolist() == towns[::-1].paths


def test_pairs_come_from_arrays_of_indexes(typed: kith.World) -> None:
    towns = typed.spawn_many(["A", "B", "C"])
    edges = np.array([[0, 1], [1, 2], [0, 2]])
    typed.relate_many(towns[edges[:, 0]], "Road", towns[edges[:, 1]], {"km": np.array([1, 2, 9])})
    typed.relate_many("C", "Road", ["A", "B"])
    assert {(row.this.name, row.to.name): row[2] for row in typed.query("(Road, $to)")} == {
        ("A", "B"): 1, ("B", "C"): 2, ("A", "C"): 9, ("C", "A"): 0, ("C", "B"): 0}
    typed.relate_many(towns[np.array([False, True, True])], "ChildOf", towns[0])
    assert towns.paths == ["A", "A.B", "A.C"]


def test_pairs_are_made_all_or_none(typed: kith.World) -> None:
    towns = typed.spawn_many(3)
    before = typed.to_json()
    with pytest.raises(kith.CycleError):
        typed.relate_many(towns, "ChildOf", towns[[1, 2, 0]])
    with pytest.raises(kith.TypeMismatchError):
        typed.relate_many(towns, "Road", towns[:2])
    with pytest.raises(kith.TypeMismatchError):
        typed.relate_many(towns, "Road", np.arange(3))
    with pytest.raises(IndexError):
        towns[np.zeros((2, 2), dtype=int)]
    assert typed.to_json() == before
    typed.destroy_many(towns[:2])
    assert [town.alive for town in towns] == [False, False, True]
    with pytest.raises(kith.DeadEntityError):
        typed.relate_many(towns[2:], "Road", towns[:1], {"km": [1]})
