"""Graph algorithms, transactions, undo and diff."""

import copy
import pickle
from collections.abc import Iterable

import pytest

import kith


def names(entities: Iterable[kith.Entity]) -> str:
    return " ".join(str(entity.name) for entity in entities)


def test_paths_and_walks(fleet: kith.World) -> None:
    routes = fleet.graph("Route")
    assert names(routes.shortest_path("Sol.Earth", "Sol.Saturn.Titan")) == "Earth Titan"
    assert names(routes.shortest_path("Sol.Earth", "Sol.Saturn.Titan", weight="days")) == "Earth Luna Mars Europa Titan"
    assert routes.distance("Sol.Earth", "Sol.Saturn.Titan", weight="days") == 3 + 190 + 600 + 900
    assert (routes.shortest_path("Sol.Earth", "Sol"), routes.distance("Sol.Earth", "Sol")) == ([], None)
    assert sorted(names(sorted(cycle)) for cycle in routes.cycles()) == ["Earth Luna Mars Venus", "Europa Titan"]
    with pytest.raises(kith.CycleError):
        routes.topological_order()
    with pytest.raises(kith.Error, match="weeks"):
        routes.shortest_path("Sol.Earth", "Sol.Mars", weight="weeks")

    below = fleet.graph("ChildOf", reverse=True)
    assert names(entity for entity, _ in below.depth_first("Sol")[:4]) == "Sol Venus Earth Luna"
    assert [depth for _, depth in below.breadth_first("Sol")] == [0] + [1] * 5 + [2] * 3
    assert fleet.graph("ChildOf").lowest_common_ancestor("Sol.Earth.Luna", "Sol.Mars") == fleet["Sol"]


def test_a_bill_of_materials(world: kith.World) -> None:
    world.define("Needs", count=int)
    cart, wheel, bolt = world.spawn_many(["Cart", "Wheel", "Bolt"])
    world.relate_many([cart, cart, wheel], "Needs", [wheel, bolt, bolt], {"count": [4, 2, 5]})
    parts = world.graph("Needs")
    assert parts.roll_up(cart, "count") == {wheel: 4, bolt: 22}
    assert parts.topological_order() == [cart, wheel, bolt] and parts.reachable(wheel) == [bolt]
    assert parts.strongly_connected_components() == [[bolt], [wheel], [cart]]


def test_a_transaction_is_taken_back_if_its_block_raises(fleet: kith.World) -> None:
    heron = fleet["Fleet.Heron"]
    with fleet.transaction():
        heron["Health"]["value"] = 1
        with pytest.raises(ZeroDivisionError), fleet.transaction():
            heron.destroy()
            made = fleet.define("Fuel", tons=int)
            raise ZeroDivisionError
        with fleet.transaction() as trial:
            heron["Health"]["value"] = 2
            trial.rollback()
    assert heron["Health"]["value"] == 1 and not made.alive


def test_transactions_that_end_out_of_turn_are_both_taken_back(world: kith.World) -> None:
    outer, inner = world.transaction().__enter__(), world.transaction().__enter__()
    world.entity("Made")
    with pytest.raises(kith.Error, match="open already"):
        inner.__enter__()
    for transaction in outer, inner:
        with pytest.raises(kith.Error, match="both were taken back"):
            transaction.__exit__(None, None, None)
    assert "Made" not in world
    world.history().commit()  # which an open transaction would refuse


def test_undo_brings_back_the_same_entities(fleet: kith.World) -> None:
    first, heron = fleet.to_json(), fleet["Fleet.Heron"]
    with fleet.history() as history:
        with history.step("Scrap"):
            del fleet["Fleet"]
        fleet.spawn_many(3, {fleet.define("Fuel", tons=int): {"tons": [1, 2, 3]}})
        history.commit("Refuel")
        last = fleet.to_json()
        with pytest.raises(KeyError), history.step("Failed"):
            del fleet["Sol"], fleet["Sol"]
        assert history.undo_steps == ["Refuel", "Scrap"]
        history.undo(2)
        assert fleet.to_json() == first and heron["Health"]["value"] == 35
        assert fleet.history().redo_steps == ["Scrap", "Refuel"]
        for steps in 1, -1, 10**30:
            with pytest.raises(kith.Error):
                history.undo(steps)
        with pytest.raises(kith.Error, match="transaction"), fleet.transaction():
            history.redo()
        history.redo(2)
        assert fleet.to_json() == last
    with pytest.raises(kith.Error, match="closed"):
        history.undo()


def test_a_history_keeps_to_its_limit(world: kith.World) -> None:
    history = world.history(max_steps=2)
    for name in "abc":
        history.commit(name)
    assert history.undo_steps == world.history().undo_steps == world.history(max_steps=2).undo_steps == ["c", "b"]
    for limits in {"max_steps": 3}, {"max_bytes": 1000}:
        with pytest.raises(kith.Error, match="other limits"):
            world.history(**limits)
    history.close()
    for name in "abc":
        world.history().commit(name)
    assert world.history().undo_steps == ["c", "b", "a"]


def test_a_delta_lists_applies_and_outlives_its_worlds(fleet: kith.World) -> None:
    edited = copy.deepcopy(fleet)
    assert not kith.diff(fleet, edited) and not kith.diff(fleet, fleet)
    edited["Fleet.Heron"]["Health"]["value"] = 9
    delta = kith.diff(copy.deepcopy(fleet), edited)
    del edited
    assert list(delta) == [kith.Difference("Fleet.Heron", "Health.value", "35", "9")]
    assert "<td>Health.value</td>" in delta._repr_html_() and "Health.value  35" in repr(delta)
    assert not delta.then(delta.inverted())
    assert list(pickle.loads(pickle.dumps(delta))) == list(copy.deepcopy(delta)) == list(delta)
    kith.Delta.from_json(delta.to_json()).apply(fleet)
    assert fleet["Fleet.Heron"]["Health"]["value"] == 9
    with pytest.raises(kith.Error, match="is 9, not 35"):
        delta.apply(fleet)
