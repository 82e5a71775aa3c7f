"""Entities, their ids and their relationships, and the errors of each."""

import copy
import pickle
from pathlib import Path
from typing import Any

import pytest

import kith


def test_a_world_maps_paths_to_entities(fleet: kith.World) -> None:
    earth = fleet["Sol.Earth"]
    assert (earth.name, earth.path) == ("Earth", "Sol.Earth")
    assert (str(earth), repr(earth)) == ("Sol.Earth", "<Entity Sol.Earth>")
    assert "Sol.Earth" in fleet and earth in fleet and "Sol.Pluto" not in fleet
    assert fleet.get("Sol.Pluto") is None
    assert earth.world is fleet
    assert earth in list(fleet) and len(list(fleet)) == len(fleet)
    with pytest.raises(KeyError, match="^unknown entity 'Sol.Pluto'$"):
        fleet["Sol.Pluto"]
    del fleet["Sol.Earth"]
    assert "Sol.Earth.Luna" not in fleet and earth not in fleet


def test_entities_compare_hash_and_sort(fleet: kith.World) -> None:
    twin = copy.deepcopy(fleet)
    assert {fleet["Sol"]: 1}[fleet.entity("Sol")] == 1
    assert fleet["Sol"] != twin["Sol"] and fleet["Sol"] != fleet["Fleet"]
    assert [planet.name for planet in sorted(fleet["Sol"].children)] == ["Earth", "Jupiter", "Mars", "Saturn", "Venus"]
    assert copy.deepcopy([fleet["Sol"]]) == [fleet["Sol"]]


def test_an_entity_maps_ids_to_values(fleet: kith.World) -> None:
    heron = fleet["Fleet.Heron"]
    assert heron["Health"] == {"value": 35, "max": 80}
    assert heron["Cargo", "Goods.Ore"] == {"tons": 300}
    assert heron["Ship"] is None
    assert ("Cargo", "*") in heron and "Planet" not in heron and "Unheard" not in heron
    assert heron.get("Wealth", 7) == 7
    assert (fleet["OwnedBy"], fleet["Factions.Guild"]) in heron.ids
    del heron["Health"]
    with pytest.raises(KeyError, match="'Fleet.Heron' does not have 'Health'"):
        heron["Health"]
    with pytest.raises(KeyError):
        del heron["Health"]


def test_adding_several_ids_adds_all_or_none(fleet: kith.World) -> None:
    before = fleet.to_json()
    with pytest.raises(kith.TypeMismatchError):
        fleet.entity("Yard.Wren", "Ship", Health={"value": "full"})
    with pytest.raises(kith.UnknownNameError):
        fleet["Fleet.Heron"].remove("Ship", "Unheard")
    assert fleet.to_json() == before
    wren = fleet.spawn("Ship", ("DockedTo", "Sol.Mars"), {("Cargo", "Goods.Ice"): {"tons": 3}}, Health=(1, 2))
    assert wren.name is None and fleet[wren.path] == wren
    assert (wren["Health"], wren["Cargo", "Goods.Ice"]) == ({"value": 1, "max": 2}, {"tons": 3})


def test_relationships_keep_their_traits(fleet: kith.World) -> None:
    heron = fleet["Fleet.Heron"].relate("DockedTo", "Sol.Venus")
    assert heron.targets("DockedTo") == [fleet["Sol.Venus"]] and heron in fleet["Sol.Venus"].sources("DockedTo")
    assert heron.remove(("DockedTo", "*")).target("DockedTo") is None
    with pytest.raises(kith.CycleError):
        fleet["Sol"].parent = "Sol.Earth"
    with pytest.raises(kith.NameClashError):
        heron.name = "Tern"
    heron.name, heron.parent = "v1.2", fleet["Sol"]
    assert heron.path == r"Sol.v1\.2" and fleet["Sol"].child("v1.2") == heron
    heron.parent = None
    assert heron.path == r"v1\.2"
    order = sorted(fleet["Sol"].children, reverse=True)
    fleet["Sol"].set_order(order)
    assert fleet["Sol"].children == order


def test_prefabs_clones_and_toggles(world: kith.World) -> None:
    world.define("Armour", float).add(("OnInstantiate", "Inherit"))
    world.entity("Lit", "CanToggle")
    world.entity("Tank", "Prefab", "Lit", Armour=2.5)
    world.entity("Tank.Turret", "Prefab")
    tank = world.spawn(("IsA", "Tank"))
    assert tank["Armour"] == 2.5 and not tank.owns("Armour") and tank.child("Turret")
    assert tank.clone().child("Turret") and not tank.clone(children=False).children
    tank.toggle("Lit", False)
    assert not tank.enabled("Lit") and tank not in world.query("Lit").entities()


@pytest.mark.parametrize("id", [None, 3, b"Ship", ["Ship"], (), ("Ship",), ("Cargo", None), ("a", "b", "c")])
def test_what_is_no_id_is_a_type_error(fleet: kith.World, id: Any) -> None:
    with pytest.raises(kith.TypeMismatchError):
        fleet["Fleet.Heron"].add(id)


@pytest.mark.parametrize("name", ["fleet.json", "fleet.kith", "flotte été.json"])
def test_files_come_back_as_they_were(fleet: kith.World, tmp_path: Path, name: str) -> None:
    fleet.save(tmp_path / name)
    assert kith.load(tmp_path / name).to_json() == kith.load(str(tmp_path / name)).to_json() == fleet.to_json()
    assert (tmp_path / name).read_bytes() == (fleet.to_binary() if name.endswith(".kith") else fleet.to_json().encode())


class Level(kith.World):
    def __init__(self, title: str) -> None:
        super().__init__()
        self.title = title


def test_a_copy_of_a_world_keeps_its_class_and_attributes() -> None:
    level = Level("Harbour")
    level.entity("Crane")
    pickled = [pickle.loads(pickle.dumps(level, protocol)) for protocol in range(pickle.HIGHEST_PROTOCOL + 1)]
    for twin in copy.copy(level), copy.deepcopy(level), *pickled:
        assert (type(twin), twin.title) == (Level, "Harbour")
        del twin["Crane"]
    assert "Crane" in level


def test_what_refers_to_a_world_is_its_own_copy_and_is_not_pickled(fleet: kith.World) -> None:
    query = fleet.query("Ship")
    for reference in fleet["Sol"], query, query.entities(), fleet.graph("Route"), fleet.history():
        assert copy.copy(reference) is reference and copy.deepcopy(reference) is reference
        with pytest.raises(TypeError, match="cannot be pickled"):
            pickle.dumps(reference)


def test_a_warning_of_a_load_points_at_the_users_line(world: kith.World) -> None:
    for load in kith.loads, world.loads:
        with pytest.warns(UserWarning, match="dropped") as warnings:
            load('{"results": [{"name": "It", "components": {"Unreflected": null}}]}')
        assert warnings[0].filename == __file__


def test_worlds_pickle_and_merge(fleet: kith.World, world: kith.World) -> None:
    assert pickle.loads(pickle.dumps(fleet)).to_json() == fleet.to_json()
    world.define("Health", value=int)
    with pytest.warns(UserWarning, match="dropped field Health.max"):
        world.loads(fleet.to_json())
    assert world["Fleet.Heron"]["Health"] == {"value": 35}


def test_errors_have_kiths_message_and_place(fleet: kith.World, tmp_path: Path) -> None:
    with pytest.raises(kith.UnknownNameError, match="did you mean 'Ship'") as unknown:
        fleet.query("Health,\n  Shp")
    copied = pickle.loads(pickle.dumps(unknown.value))
    assert (copied.line, copied.column, str(copied)) == (2, 3, str(unknown.value))
    with pytest.raises(kith.ParseError):
        fleet.query("Ship, (")
    with pytest.raises(kith.ParseError):
        kith.loads('{"kith": 1, "entities": [')
    with pytest.raises(FileNotFoundError, match="absent.json") as missing:
        kith.load(tmp_path / "absent.json")
    assert isinstance(missing.value, kith.FileError)
    for path in tmp_path / "no" / "folder.json", f"{tmp_path}/cut\0short":
        with pytest.raises(kith.FileError):
            fleet.save(path)
    with pytest.raises(kith.ConstraintError, match="built in"):
        fleet["ChildOf"].destroy()
    with pytest.raises(kith.LimitError):
        fleet.query("Ship, " * 20_000 + "Ship")
