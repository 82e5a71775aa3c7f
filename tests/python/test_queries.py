"""Queries as rows, as columns and as tables; and edits by query."""

import random
from typing import Any

import numpy as np
import pandas as pd  # type: ignore[import-untyped]
import pytest

import kith

HURT = "Ship, (DockedTo, $at), Health.value < @low"


def test_rows_read_by_name_by_place_and_as_tuples(fleet: kith.World) -> None:
    [row] = fleet.query(HURT, low=50, at="Sol.Mars", this="Fleet.Heron")
    ship, port = row
    assert (ship, port) == (row.this, row.at) == (row[0], row["at"]) == (fleet["Fleet.Heron"], fleet["Sol.Mars"])
    assert dict(row) == {"this": ship, "at": port} and "at" in row and len(row) == 2
    assert repr(row) == "Row(this=<Entity Fleet.Heron>, at=<Entity Sol.Mars>)"
    assert row in set(fleet.query(HURT, low=50))
    with pytest.raises(KeyError, match=r"no column 'port'; the query has \['this', 'at'\]"):
        row["port"]
    assert not hasattr(fleet.query("Ship |> count").first(), "this")


def test_rows_compare_and_sort_as_tuples(fleet: kith.World) -> None:
    counts = fleet.query("Ship, (OwnedBy, $f) |> count by $f |> select result as ships, name($f) as owner")
    assert sorted(counts) == [(2, "Corsairs"), (3, "Guild"), (3, "Union")]
    assert (3, "Guild") in set(counts) and max(counts) >= (3, "Union") and min(counts) != [2, "Corsairs"]


def test_a_query_answers_for_the_world_as_it_is(fleet: kith.World) -> None:
    wrecks = fleet.query("Ship, Health.value == 0")
    assert (len(wrecks), bool(wrecks), wrecks.first(), list(wrecks)) == (0, False, None, [])
    assert fleet.edit("(OwnedBy, $f), Health.value < @low |> set Health.value = 0", low=50, f="Factions.Guild") == 1
    assert (len(wrecks), bool(wrecks), list(wrecks.entities())) == (1, True, [fleet["Fleet.Heron"]])
    assert "Ship" in wrecks.explain()
    assert len(list(fleet.query("Ship(Fleet.Heron)"))) == 1
    assert any("cross" in warning or "every" in warning for warning in fleet.query("Ship($a), Moon($b)").warnings)


def test_parameters_take_pythons_values(fleet: kith.World) -> None:
    text = "Ship, Orders.stance == @stance, (OwnedBy, $f), $f == @owner, Health.value > @text"
    rows = fleet.query(text, stance="Wary", owner=fleet["Factions.Guild"], text=np.float32(0.5))
    assert [row.this.name for row in rows] == ["Heron", "Tern"]
    cases: list[tuple[dict[str, Any], str]] = [
        ({}, "@low has no value"), ({"low": 1, "lwo": 2}, "lwo"), ({"low": [1]}, "but found list"),
        ({"low": "x"}, "@low")]
    for arguments, message in cases:
        with pytest.raises(kith.Error, match=message):
            fleet.query(HURT, **arguments)


def test_an_edit_by_query_is_whole_and_only_edit_runs_it(fleet: kith.World) -> None:
    before = fleet.to_json()
    with pytest.raises(kith.Error, match="cannot edit"):
        fleet.query("Ship |> delete")
    with pytest.raises(kith.TypeMismatchError, match="cannot hold"):
        fleet.edit("Ship |> set Health.value = Health.value / 2")
    assert fleet.to_json() == before


def test_columns_are_ready_for_pandas(fleet: kith.World) -> None:
    frame = pd.DataFrame(fleet.query("Ship, (OwnedBy, $f) |> count by $f").to_columns()).set_index("f")
    assert frame["count"].dtype == np.int64
    assert frame["count"].to_dict() == {
        faction.path: len(faction.sources("OwnedBy")) for faction in fleet["Factions"].children}
    assert list(pd.DataFrame(fleet.query("Ship, (OwnedBy, $f) |> count by $f"))) == ["f", "count"]


def test_a_component_that_is_one_value_has_the_column_that_queries_name(world: kith.World) -> None:
    world.spawn_many(3, {world.define("Mass", float): [1, 2, 3]})
    assert world.query("Mass, Mass.value > 1").column("Mass.value").tolist() == [2, 3]


def test_terms_give_the_columns_that_select_would(fleet: kith.World) -> None:
    query = fleet.query("Orders, (Cargo, $good), (OwnedBy, $f), ?Wealth($f)")
    assert query.columns == ["this", "good", "f", "Orders.stance", "Orders.note", "Cargo.tons($this, $good)",
                             "Wealth.gold($f)"]
    keys = ", ".join(name if "." in name else "$" + name for name in query.columns)
    selected = fleet.query(f"{query.text} |> select {keys} |> offset 0")  # a last stage would only pick columns
    assert sorted(map(tuple, query)) == sorted(map(tuple, selected))
    for ours, theirs in zip(query.to_columns().values(), selected.to_columns().values(), strict=True):
        assert ours.dtype == theirs.dtype
    assert list(query.to_columns("f", "good")) == ["f", "good"]
    assert fleet.query("Position, Ship").column("Position.x").dtype == np.float32


@pytest.mark.parametrize("keys", ["Health.max as a, $this as b, Health.max", "Health.max, Health.max + 1", "$this, @n",
                                  "Health.value |> limit 2", '" |> select Health.max" as text', "Wealth.gold"])
def test_a_last_select_gives_what_any_other_does(fleet: kith.World, keys: str) -> None:
    text, arguments = "Health |> sort Health.value, $this |> select " + keys, {"n": 1} if "@" in keys else {}
    assert list(fleet.query(text, **arguments)) == list(fleet.query(text + " |> offset 0", **arguments))


@pytest.mark.parametrize("trait", [None, "Sparse", "Shared", "CanToggle", ("OnInstantiate", "Inherit")])
@pytest.mark.parametrize("terms", ["Cell", "Thing, ?Cell", "Cell, Cell.b > 50", "Cell, (ChildOf, $p)", "[none] Cell"])
def test_columns_agree_with_each_entity_in_any_storage(world: kith.World, trait: Any, terms: str) -> None:
    chance = random.Random(7)
    world.define("Cell", a="u8", b="i16", c="f32", d="f64", e="string", f="optional<i32>")
    if trait:
        world["Cell"].add(trait)
    world.entity("Base", "Prefab", Cell={"b": 99, "e": "base"})
    extras: list[Any] = [world.entity("Odd"), ("IsA", "Base"), ("ChildOf", world.entity("Home"))]
    world.entity("Thing")
    for number in range(100):
        thing = world.spawn("Thing", *chance.sample(extras, chance.randrange(3)))
        if chance.random() < 0.7:
            thing["Cell"] = (number, number, number / 4, -number, str(number), chance.choice([None, number]))
            if trait == "CanToggle":
                thing.toggle("Cell", chance.random() < 0.7)

    def value_of(entity: kith.Entity, field: str) -> Any:
        is_absent = "Cell" not in entity or (entity.owns("Cell") and not entity.enabled("Cell"))
        return None if is_absent else entity["Cell"][field]

    query = world.query(terms)
    entities = query.entities()
    assert len(entities) == len(query) > 0
    for field in "abcdef":
        expected = [value_of(entity, field) for entity in entities]
        assert [row[f"Cell.{field}"] for row in query] == expected
        assert [None if pd.isna(value) else value for value in query.column(f"Cell.{field}")] == expected
        picked = world.query(f"{terms} |> select $this, Cell.{field}")
        assert dict(map(tuple, picked)) == dict(zip(entities, expected))


@pytest.mark.parametrize("dtype", ["uint8", "int16", "float32", "int64"])
@pytest.mark.parametrize("width", [1, 2, 3])
def test_a_long_column_is_copied_whole_at_any_stride(world: kith.World, dtype: str, width: int) -> None:
    values = np.random.default_rng(1).integers(0, 100, (4103, width)).astype(dtype)
    world.spawn_many(len(values), {world.define("Wide", dict.fromkeys("abc"[:width], values.dtype)): values})
    columns = list(world.query("Wide").to_columns().values())[1:]
    assert np.array_equal(np.stack(columns, axis=1), values) and columns[-1].dtype == dtype


def test_reading_values_changes_no_answer(world: kith.World) -> None:
    world.define("Leg", km=int).add("Transitive")
    world.entity("A").relate("Leg", world.entity("B").relate("Leg", world.entity("C"), {"km": 2}), {"km": 1})
    assert sorted((row.to.name, row["Leg.km(A, $to)"]) for row in world.query("Leg(A, $to)")) == [("B", 1), ("C", None)]
    world.define("Hull", size=int)
    world.define("Shield", power=float).add(("IsA", "Hull"))
    world.entity("X", Hull=[3])
    world.entity("Y", Shield=[0.5])
    assert {row.this.name: row["Hull.size"] for row in world.query("Hull")} == {"X": 3, "Y": None}
    assert len(list(world.query("Hull || Ordered"))) == 2


def test_a_column_loses_no_digit_to_a_missing_value(world: kith.World) -> None:
    world.define("Big", small="optional<i64>", large="optional<u64>", flag="optional<bool>", path="list<u8>")
    world.spawn(Big=(5, 2**64 - 1, True, [1, 2]))
    world.spawn(Big=(None, None, None, [3, 4]))
    columns = world.query("Big").to_columns()
    assert np.array_equal(columns["Big.small"], [5, np.nan], equal_nan=True)
    assert columns["Big.large"].tolist() == [2**64 - 1, None] and columns["Big.flag"].tolist() == [True, None]
    assert columns["Big.path"].shape == (2,)
    assert world.query("Big |> select coalesce(Big.large, -1) as n").column("n").tolist() == [2**64 - 1, -1]
    assert world.query("Big |> select coalesce(Big.small, 0.5) as n").column("n").tolist() == [5, 0.5]
    with pytest.raises(kith.TypeMismatchError):
        world.query("Big, ?(ChildOf, $p)").entities("p")


def test_a_table_shows_the_first_rows_and_keeps_text_as_text(world: kith.World) -> None:
    world.define("Note", {"<i>": str})
    world.entity("<script>", Note=["a & b\n\x1b"])
    query = world.query("Note")
    assert repr(query) == "this      Note.<i>\n<script>  a & b\\n\\x1b\n(1 row)"
    assert "<th>Note.&lt;i&gt;</th>" in query._repr_html_()
    assert "<tr><td>&lt;script&gt;</td><td>a &amp; b\\n\\x1b</td></tr>" in query._repr_html_()
    world.spawn_many(1233, "Note")
    assert query._repr_html_().count("<tr>") == 21 and "the first 20 of 1,234 rows" in query._repr_html_()
