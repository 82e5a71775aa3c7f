"""No use of the package crashes the interpreter, however it is timed."""

import copy
import gc
import itertools
import random
import re
import signal
import threading
import time
import weakref
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pytest
from conftest import RunPython

import kith

# With a thousand entities that have `N`, it would take hours.
ENDLESS = "N($a), N($b), N($c), N($d), N.n($a) + N.n($b) + N.n($c) + N.n($d) < 0"
TREE = """{"kith": 1, "entities": [{"name": "Tree", "fields": [{"name": "kids", "type": "Tree", "list": true}]},
                                   {"name": "Loop", "alias": {"type": "Loop", "optional": true}}]}"""

Action = Callable[[], object]
Alarm = Callable[[Action], None]


@pytest.fixture
def numbers(world: kith.World) -> kith.World:
    world.spawn_many(1000, {world.define("N", n=int): {"n": np.arange(1000)}})
    return world


@pytest.fixture
def alarm() -> Iterator[Alarm]:
    """Calls a function from a signal handler, soon."""
    def start(function: Action) -> None:
        signal.signal(signal.SIGALRM, lambda *_: function())
        signal.setitimer(signal.ITIMER_REAL, 0.05)

    yield start
    signal.setitimer(signal.ITIMER_REAL, 0)
    signal.signal(signal.SIGALRM, signal.SIG_DFL)


def interrupt() -> None:
    raise KeyboardInterrupt


# ---- What outlives an edit, or its world ----

def test_rows_values_and_columns_are_copies(fleet: kith.World) -> None:
    query = fleet.query("Ship, Health, Orders")
    rows, columns, health = list(query), query.to_columns(), fleet["Fleet.Heron"]["Health"]
    before = [row[1:] for row in rows], copy.deepcopy(columns)
    for path in "Fleet", "Health", "Orders":
        del fleet[path]
    fleet.spawn_many(1000, {fleet.define("Health", text=str): {"text": "other"}})
    assert [row[1:] for row in rows] == before[0] and health == {"value": 35, "max": 80}
    assert all(np.array_equal(columns[name], before[1][name]) for name in columns)
    with pytest.raises(kith.DeadEntityError):
        health["value"] = 1
    with pytest.raises(kith.UnknownNameError):
        list(query)
    assert "Orders" in repr(query)


def test_a_dead_entity_never_names_another(fleet: kith.World) -> None:
    dead = fleet.spawn("Ship")
    dead.destroy()
    assert fleet.spawn("Ship") != dead and not dead.alive and repr(dead) == "<Entity (destroyed)>"
    uses: list[Action] = [
        lambda: dead.path, lambda: dead["Ship"], lambda: "Ship" in dead, lambda: dead.add("Ship"), dead.destroy,
        dead.clone, lambda: fleet.spawn(("DockedTo", dead)), lambda: fleet.graph("Route").reachable(dead),
        lambda: fleet.query("(DockedTo, $at)", at=dead)]
    for use in uses:
        with pytest.raises(kith.DeadEntityError):
            use()


def test_a_world_lives_just_as_long_as_something_needs_it() -> None:
    world = kith.World()
    world.spawn({world.define("N", n=int): [4]})
    world.history()
    transaction = world.transaction().__enter__()
    rows, gone = iter(world.query("N")), weakref.ref(world)
    del world, transaction
    gc.collect()
    assert next(rows).this["N"] == {"n": 4}
    del rows
    assert gone() is None


def test_a_loop_may_edit_the_world(numbers: kith.World) -> None:
    seen = []
    for row in numbers.query("N"):
        seen.append(row["N.n"])
        row.this.destroy()
        numbers.spawn(N=[-1])
    assert seen == list(range(1000))
    numbers.destroy_many(row.this for row in numbers.query("N"))
    assert not numbers.query("N")


def test_an_entity_of_another_world_is_refused(fleet: kith.World) -> None:
    other = copy.deepcopy(fleet)
    stranger, strangers = other["Sol.Mars"], other.query("Planet").entities()
    fleet.define("Aim", at=kith.Entity)
    assert stranger not in fleet
    uses: list[Action] = [
        lambda: fleet[stranger], lambda: fleet.spawn(("DockedTo", stranger)), lambda: fleet.spawn(Aim=[stranger]),
        lambda: fleet.destroy_many(strangers), lambda: fleet.query("Ship, $this == @it", it=stranger),
        lambda: fleet.graph("Route").reachable(stranger), lambda: fleet.spawn_many(5, Aim={"at": strangers})]
    for use in uses:
        with pytest.raises(kith.Error, match="another world"):
            use()


@pytest.mark.filterwarnings("ignore:nanobind")
def test_objects_that_were_never_made_properly_raise(world: kith.World) -> None:
    nothing: Any = None
    uses: list[Action] = [
        lambda: len(kith.World.__new__(kith.World)), lambda: kith.World.__init__(world), kith.Entity,
        lambda: kith.Entity.__new__(kith.Entity).path, lambda: kith.Transaction.__new__(kith.Transaction).rollback(),
        lambda: kith.diff(world, nothing), lambda: kith.Delta(nothing).to_json(), lambda: kith.Transaction(nothing),
        lambda: world.query(nothing), lambda: world.loads(nothing), lambda: world.save(nothing)]
    for use in uses:
        with pytest.raises((TypeError, AttributeError)):
            use()


@pytest.mark.filterwarnings("ignore:the load dropped", "ignore:nanobind")
@pytest.mark.parametrize("seed", range(3))
def test_any_call_with_any_arguments_returns_or_raises(fleet: kith.World, seed: int) -> None:
    chance = random.Random(seed)
    other = copy.deepcopy(fleet)
    names = [entity.path for entity in fleet] + ["IsA", "ChildOf", "Prefab", "Sparse", "Shared", "Partition", "Cleanup"]
    texts = ["Health, ?Orders", "(Route, $to), Position($to)", "(*, $x)", "Orders |> count by Orders.stance",
             "Ship |> delete", "Health |> set Health.value = Health.max", "Ship |> add (IsA, Sol)", fleet.to_json()]
    plain: list[Any] = [None, -1, 0, 2, 0.5, True, "", "*", "days", "list<u8>", [], {}, {"value": 1}, np.eye(2), other]
    objects: list[Any] = [fleet, fleet.history(), fleet.graph("Route"), kith.diff(fleet, kith.World()), other["Sol"]]

    def argument() -> Any:
        name = chance.choice(names)
        return chance.choice([name, name, (chance.choice(names), name), [name, chance.choice(names)],
                              chance.choice(texts), chance.choice(plain), chance.choice(objects),
                              {name: chance.choice(plain)}])

    refusals = 0
    for _ in range(2000):
        subject = chance.choice([fleet, fleet.get(chance.choice(names)) or fleet, chance.choice(objects)])
        method = chance.choice([name for name in vars(type(subject)) if not re.match("save|load$|_[a-z]|__init", name)])
        try:
            result = getattr(subject, method)
            result = result(*(argument() for _ in range(chance.randrange(4)))) if callable(result) else result
            repr(result)
        except (kith.Error, TypeError, ValueError, AttributeError, LookupError):
            refusals += 1
        else:
            if type(result).__module__.startswith("kith"):
                objects.append(result)
    fleet.validate()
    assert 0 < refusals < 2000 and not kith.diff(fleet, kith.loads(fleet.to_json()))


# ---- Python code inside a call ----

def test_code_inside_a_call_may_read_but_not_edit(numbers: kith.World) -> None:
    holder = numbers.spawn(numbers.define("Many", "list<i64>"))

    class Sneaky:
        def __init__(self, action: Action) -> None:
            self.action = action

        def __index__(self) -> int:
            self.action()
            return 7

        def __iter__(self) -> Iterator[int]:
            yield self.__index__()

    def uses(action: Action) -> list[Action]:
        return [lambda: holder.add(N={"n": Sneaky(action)}), lambda: holder.add(Many=Sneaky(action)),
                lambda: numbers.set_many([holder], "Many", [[Sneaky(action)]]),
                lambda: numbers.query("N.n == @n", n=Sneaky(action))]

    before = numbers.to_json()
    with numbers.transaction() as transaction:
        for edit in holder.destroy, numbers["N"].destroy, transaction.rollback, lambda: numbers.loads(before):
            for use in uses(edit):
                with pytest.raises(kith.LockedError):
                    use()
    assert numbers.to_json() == before
    for use in uses(lambda: numbers.query("N").to_columns()):
        use()
    assert (holder["N"], holder["Many"]) == ({"n": 7}, [7])


def test_a_container_may_change_while_it_is_read(world: kith.World) -> None:
    items: Any

    class Clearing:
        def __index__(self) -> int:
            items.clear()
            return 1

    items = [Clearing(), 10**6, 10**7]
    assert world.spawn({world.define("List", "list<i64>"): items})["List"] == [1]
    items = {"a": Clearing(), "b": 10**6}
    assert world.spawn({world.define("Map", "map<string, i64>"): items})["Map"] == {"a": 1, "b": 10**6}
    items = {"a": Clearing(), "b": 10**6}
    with pytest.raises(KeyError):
        world.spawn({world.define("Struct", a=int, b=int): items})


def test_a_value_nests_only_as_deep_as_a_file_can_hold() -> None:
    world = kith.loads(TREE)

    def tree(levels: int) -> Any:
        value: Any = {"kids": []}
        for _ in range(levels - 1):
            value = {"kids": [value]}
        return value

    world.entity("Deep", Tree=tree(126))
    assert kith.loads(world.to_json())["Deep"]["Tree"] == kith.loads(world.to_binary())["Deep"]["Tree"] == tree(126)
    ring = tree(1)
    ring["kids"].append(ring)
    for values in {"Tree": tree(127)}, {"Tree": tree(50_000)}, {"Tree": ring}, {"Loop": 1}:
        with pytest.raises(kith.LimitError):
            world.spawn(values)


# ---- Signals ----

def test_ctrl_c_cancels_a_query(run_python: RunPython) -> None:
    assert run_python(f"""
        import os, signal, threading, kith
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a job in the background inherits SIG_IGN
        world = kith.World()
        world.spawn_many(1000, world.define("N", n=int))
        query = world.query({ENDLESS!r})
        for use in list, len, bool, repr, kith.Query.to_columns, kith.Query.explain:
            try:  # on a busy machine, the signal may come before `start` returns
                threading.Timer(0.05, os.kill, [os.getpid(), signal.SIGINT]).start()
                use(query)
            except KeyboardInterrupt:
                print(end="cancelled ")
        print(world.edit("N |> delete"))
    """) == "cancelled " * 6 + "1000\n"


def test_an_interrupted_edit_changes_nothing(numbers: kith.World, alarm: Alarm) -> None:
    numbers.define("Many", "list<u8>")
    before = numbers.to_json()
    edits: list[Action] = [
        lambda: numbers.edit(ENDLESS + " |> delete $a"), lambda: numbers.spawn_many(10**8, "N"),
        lambda: numbers.spawn(Many=itertools.repeat(1))]
    for edit in edits:
        with pytest.raises(KeyboardInterrupt):
            alarm(interrupt)
            edit()
    assert numbers.to_json() == before


def test_a_signal_handler_may_read_but_not_edit(numbers: kith.World, alarm: Alarm) -> None:
    counts = []

    def handler() -> None:
        counts.append(len(list(numbers.query("N"))))
        del numbers["N"]

    query = numbers.query(ENDLESS)
    with pytest.raises(kith.LockedError):
        alarm(handler)
        len(query)
    assert counts == [1000]


def test_no_interrupt_leaves_a_transaction_open(world: kith.World, alarm: Alarm) -> None:
    world.define("N", n=int)
    for attempt in range(100):
        with pytest.raises(KeyboardInterrupt):
            alarm(interrupt)
            signal.setitimer(signal.ITIMER_REAL, 0.001 + attempt * 1e-5)
            while True:
                world.spawn(N=[1])
    world.history().commit()  # which an open transaction would refuse
    assert not world.query("N.n != 1")


# ---- Threads ----

def test_threads_take_turns(numbers: kith.World) -> None:
    counter, twin = numbers.entity("Counter", {numbers.define("Count", int): 0}), kith.World()

    def edit() -> None:
        for _ in range(30):
            with numbers.transaction():
                count = counter["Count"]
                numbers.destroy_many(numbers.spawn_many(50, N={"n": -1}))
                time.sleep(0)
                counter["Count"] = count + 1

    def read() -> None:
        for _ in range(30):
            column = numbers.query("N").column("N.n")
            assert column[column >= 0].sum() == 999 * 500

    with ThreadPoolExecutor(7) as pool:
        jobs = [pool.submit(job) for job in (edit, read, edit, read, edit)]
        diffs = [pool.submit(kith.diff, *worlds) for worlds in [(numbers, twin), (twin, numbers)] * 2]
        assert [job.result() for job in jobs] == [None] * 5 and all(diff.result() for diff in diffs)
    assert counter["Count"] == 90
    numbers.validate()


def test_a_wait_for_another_threads_transaction_can_be_interrupted(world: kith.World, alarm: Alarm) -> None:
    is_open, may_end = threading.Event(), threading.Event()

    def hold() -> None:
        with world.transaction() as transaction:
            world.entity("Trial")
            is_open.set()
            may_end.wait()
            transaction.rollback()

    with ThreadPoolExecutor(1) as pool:
        pool.submit(hold)
        is_open.wait()
        assert "Trial" in world
        with pytest.raises(KeyboardInterrupt):
            alarm(interrupt)
            world.entity("Kept")
        may_end.set()
        world.entity("Kept")
    assert "Kept" in world and "Trial" not in world


def test_python_may_end_while_daemon_threads_are_inside_calls(run_python: RunPython) -> None:
    assert run_python(f"""
        import threading, time, kith
        world = kith.World()
        world.spawn_many(1000, world.define("N", n=int))
        query = world.query({ENDLESS!r})
        for use in len, list:  # one runs, and the other waits for its turn
            threading.Thread(target=use, args=[query], daemon=True).start()

        def slow_numbers():
            while True:
                yield time.sleep(0.01) or 1

        other = kith.World()
        values = {{other.define("Many", list[int]): slow_numbers()}}
        threading.Thread(target=other.spawn, args=[values], daemon=True).start()

        class SlowToEnd:
            def __del__(self, sleep=time.sleep):
                sleep(0.3)

        time.slow_to_end = SlowToEnd()
        time.sleep(0.1)
        print("done")
    """) == "done\n"
