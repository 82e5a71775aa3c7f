"""The package as version 0.2.0 released it. It can only grow, so this file never changes."""

import errno
import pickle
from pathlib import Path

import numpy as np
import pytest

import kith

# Each exception, and what it can be caught as besides `kith.Error`.
ERRORS: dict[str, tuple[type[Exception], ...]] = {
    "Error": (Exception,), "ParseError": (ValueError,), "UnknownNameError": (KeyError,), "NameClashError": (),
    "DeadEntityError": (), "ConstraintError": (), "CycleError": (kith.ConstraintError,), "LockedError": (),
    "TypeMismatchError": (TypeError, ValueError), "LimitError": (), "FileError": (OSError,),
    "MissingFileError": (kith.FileError, FileNotFoundError),
}
OTHER_NAMES = ["Delta", "Difference", "Entities", "Entity", "Graph", "History", "Query", "Row", "Transaction", "World",
               "diff", "load", "loads"]


@pytest.fixture
def port() -> kith.World:
    world = kith.World()
    world.define("Health", value="i32", max=int)
    world.define("Route", {"km": float})
    world.define("Ship")
    ash, elm, oak = world.spawn_many(["Ash", "Elm", "Oak"], parent=world.entity("Map"))
    world.relate_many(sources=[ash, elm, ash], relation="Route", targets=[elm, oak, oak], values={"km": [1, 2, 9]})
    world.entity("Wren", "Ship", (world.entity("DockedTo", "Exclusive"), ash), Health={"value": 10, "max": 80})
    return world


def test_names_and_errors(port: kith.World, tmp_path: Path) -> None:
    assert {*ERRORS, *OTHER_NAMES} <= set(kith.__all__) and isinstance(kith.__version__, str)
    assert {getattr(kith, name).__module__ for name in (*ERRORS, *OTHER_NAMES)} == {"kith"}
    for name, bases in ERRORS.items():
        assert {kith.Error, *bases} <= set(getattr(kith, name).__mro__)
    with pytest.raises(kith.ParseError) as refusal:
        port.query("Ship,,")
    assert (refusal.value.line, refusal.value.column) == (1, 6)
    with pytest.raises(kith.MissingFileError) as missing:
        kith.load(tmp_path / "absent.json")
    assert missing.value.errno == errno.ENOENT


def test_a_world_maps_paths_to_entities(port: kith.World) -> None:
    assert port["Wren"] == port.get(path="Wren") and "Wren" in port and len(port) == len(list(port))
    assert (port.get("Gull"), port.get("Gull", default=7)) == (None, 7)
    del port["Wren"]
    assert "Wren" not in port and port.spawn("Ship", {"Health": (1, 2)}).name is None
    port.validate()


def test_types(port: kith.World) -> None:
    port.define("Mass", float)
    port.define_enum("Stance", ["Calm", "Wary"])
    port.define_enum(path="Damage", constants={"Fire": 1, "Ice": 4}, flags=True, underlying="u8")
    port.define("All", a=bool, b=str, c=kith.Entity, d=np.uint8, e="f32[2]", f=list[int], g=int | None,
                h=dict[str, int], i="map<u8, list<optional<Stance>>>", j=port["Damage"])
    value = {"a": True, "b": "text", "c": port["Wren"], "d": 255, "e": [1, 2], "f": [3], "g": None, "h": {"k": 4},
             "i": {5: ["Wary", None]}, "j": ["Fire", "Ice"]}
    assert port.spawn(All=value, Mass=2)["All"] == value
    assert port["Route"].definition == {"fields": [{"name": "km", "type": "f64"}]}


def test_an_entity_maps_ids_to_values(port: kith.World) -> None:
    wren, lit = port["Wren"], port.entity("Lit", "CanToggle")
    assert (wren.world, wren.alive, wren.name, wren.path, f"{wren:>5}") == (port, True, "Wren", "Wren", " Wren")
    assert {wren: 1}[port["Wren"]] == 1 and lit < wren
    wren["Health"] = {"max": 90}
    wren["Health"]["value"] += 1
    assert wren["Health"] == {"value": 11, "max": 90} and wren.get(id=lit, default=7) == 7
    assert wren.add(lit) == wren and lit in wren.ids and wren.owns(id=("DockedTo", "*")) and "Ship" in wren
    wren.toggle(id=lit, on=False)
    assert not wren.enabled(id=lit) and lit not in wren.remove(lit)
    del wren["Ship"]
    twin = wren.clone(children=False)
    wren.destroy()
    assert not wren.alive and twin["Health"]["value"] == 11 and "Ship" not in twin


def test_pairs_and_children(port: kith.World) -> None:
    wren, top, ash, elm, oak = (port[path] for path in ("Wren", "Map", "Map.Ash", "Map.Elm", "Map.Oak"))
    assert wren.relate(relation="Route", target=oak, value={"km": 4})["Route", oak] == {"km": 4}
    assert wren.target(relation="DockedTo") == ash and wren.targets(relation="Route") == [oak]
    oak.set_order(sources=[wren, elm, ash], relation="Route")
    assert oak.sources(relation="Route") == [wren, elm, ash]
    wren.parent, wren.name = top, "Gull"
    top.set_order([oak, wren, elm, ash])
    assert top.children == [oak, wren, elm, ash] and top.child(name="Gull") == wren and wren.parent == top


def test_many_entities(port: kith.World) -> None:
    ships = port.spawn_many(3, "Ship", Health={"value": np.arange(3)})
    assert isinstance(ships, kith.Entities) and ships == kith.Entities(world=port, entities=list(ships))
    assert len(ships) == 3 and list(ships[1:]) == [ships[1], ships[2]] == ships[np.array([False, True, True])]
    port.set_many(entities=ships, id="Health", values={"max": 5})
    assert ships[2]["Health"] == {"value": 2, "max": 5}
    port.destroy_many(entities=ships)
    assert ships.paths == [None] * 3


def test_queries(port: kith.World) -> None:
    text = "Health, (DockedTo, $at), Health.value < @low"
    query = port.query(text, low=50, at="Map.Ash")
    assert isinstance(query, kith.Query) and query and (len(query), query.text, query.warnings) == (1, text, [])
    assert query.columns == list(query.to_columns()) == ["this", "at", "Health.value", "Health.max"]
    assert query.to_columns("at")["at"].tolist() == ["Map.Ash"] and query.column(name="Health.value").dtype == np.int32
    assert query.entities() == [port["Wren"]] and query.entities(name="at") == [port["Map.Ash"]]
    assert "Health" in query.explain() and "Wren" in repr(query) and "<table>" in query._repr_html_()
    [row] = query
    assert isinstance(row, kith.Row) and row == query.first() == (row.this, row.at, row[2], row["Health.max"])
    assert list(row.keys()) == query.columns and "at" in row and len(row) == 4 and row[2:] == (10, 80)
    assert port.edit("Health |> set Health.value = @full", full=80) == 1 and query.first() is None


def test_graphs(port: kith.World) -> None:
    ash, elm, oak = (port[path] for path in ("Map.Ash", "Map.Elm", "Map.Oak"))
    routes = port.graph(relation="Route")
    assert isinstance(routes, kith.Graph) and sorted(routes.reachable(start=ash)) == [elm, oak]
    assert routes.breadth_first(start=elm) == routes.depth_first(start=elm) == [(elm, 0), (oak, 1)]
    assert routes.shortest_path(start=ash, end=oak, weight="km") == routes.topological_order() == [ash, elm, oak]
    assert (routes.distance(start=ash, end=oak, weight="km"), routes.distance(ash, oak)) == (3, 1)
    assert routes.roll_up(start=ash, field="km") == {elm: 1, oak: 11}
    assert (routes.strongly_connected_components(), routes.cycles()) == ([[oak], [elm], [ash]], [])
    assert port.graph("Route", reverse=True).lowest_common_ancestor(elm, oak) == elm


def test_transactions_and_undo(port: kith.World) -> None:
    with port.transaction() as transaction:
        del port["Wren"]
        transaction.rollback()
    assert isinstance(transaction, kith.Transaction) and "Wren" in port
    with port.history(max_steps=5, max_bytes=1 << 20) as history:
        with history.step(name="Sink"):
            del port["Wren"]
        history.commit(name="Wait")
        history.undo(steps=2)
        assert isinstance(history, kith.History) and "Wren" in port
        history.redo(steps=1)
        assert (history.undo_steps, history.redo_steps) == (["Sink"], ["Wait"])
    port.history().close()


def test_files_and_deltas(port: kith.World, tmp_path: Path) -> None:
    port.save(path=tmp_path / "port.json", indent=True)
    merged = kith.World()
    merged.load(path=tmp_path / "port.json")
    merged.loads(data=port.to_json(indent=True))
    twins = merged, kith.load(path=tmp_path / "port.json"), pickle.loads(pickle.dumps(port))
    assert not any(kith.diff(port, twin) for twin in twins)

    edited = kith.loads(data=port.to_binary())
    edited["Wren"]["Health"]["value"] = 9
    delta = kith.diff(before=port, after=edited)
    assert list(delta) == [kith.Difference(path="Wren", subject="Health.value", before="10", after="9")]
    assert len(delta) == 1 and not delta.then(delta.inverted()) and "<table>" in delta._repr_html_()
    kith.Delta.from_json(text=delta.to_json()).apply(world=port)
    assert port["Wren"]["Health"]["value"] == 9
