"""A random world, as a kith file and as SQL tables. An entity is its path in both."""
from __future__ import annotations

import sqlite3
from random import Random
from typing import Any

STANCES = ["Aggressive", "Passive", "Wary"]  # by name and by value they have the same order
LABELS = ["", "iron", "Old Iron", "zephyr", "étoile", "宇宙船"]
FACTIONS = ["Guild", "Union", "corsairs"]
PLACES = ["Sol", "Sol.Earth", "Sol.Mars", "Vega"]
GOODS = ["Ice", "Ore"]
SQUAD = 10  # a ship likes only those of its squad, which bounds the paths

LAYOUTS = {
    "Health": {"value": "i32", "max": "u8"},
    "Position": {"x": "f32", "y": "f64"},
    "Orders": {"stance": "Stance", "label": "string", "armed": "bool", "accuracy": "i16"},
    "Wealth": {"gold": "i64"},
    "Cargo": {"tons": "i32"},
}

# Each id is stored in one of these ways, none of which may change an answer.
STORAGE: dict[str, list[list[str]]] = {
    "Health": [[], ["Sparse"], ["CanToggle"]],
    "Position": [[], ["Sparse"]],
    "Orders": [[], ["Shared"]],
    "OwnedBy": [["Exclusive"], ["Exclusive", "Partition"]],
    "DockedTo": [["Exclusive"], ["Exclusive", "Partition"]],
}

SCHEMA = f"""
create table Name(e primary key, name);
create table Ship(e primary key);
create table Health(e primary key, value, max);
create table Position(e primary key, x, y);
create table Orders(e primary key, stance, label, armed, accuracy);
create table Wealth(e primary key, gold);
create table OwnedBy(s, t, primary key(s, t));
create table DockedTo(s, t, primary key(s, t));
create table Likes(s, t, primary key(s, t));
create table Cargo(s, t, tons, primary key(s, t));
create table Hops(s, t, n, primary key(s, t));
create view FewestHops as
    with recursive Walk(s, t, n) as (
        select s, t, 1 from Likes
        union select Walk.s, Likes.t, n + 1 from Walk join Likes on Likes.s = Walk.t where n < {SQUAD})
    select s, t, min(n) from Walk group by s, t;
"""


class World:
    def __init__(self, random: Random, squads: int) -> None:
        self.random = random
        self.database = sqlite3.connect(":memory:")
        self.database.executescript(SCHEMA)
        self.records: dict[str, dict[str, Any]] = {}
        self.ships = [f"Fleet.s{number}" for number in range(squads * SQUAD)]
        self.declare_ids()
        for faction in FACTIONS[1:]:
            self.set(faction, "Wealth", random.randint(-20, 90))
        for place in PLACES[1:]:
            self.set(place, "Position", self.coordinate(), self.coordinate())
        for number in random.sample(range(len(self.ships)), len(self.ships)):
            self.make_ship(number)
        self.database.execute("insert into Hops select * from FewestHops")

    def file(self) -> dict[str, Any]:
        return {"kith": 1, "entities": list(self.records.values())}

    def declare_ids(self) -> None:
        for path in [*LAYOUTS, "Stance", "Ship", "OwnedBy", "DockedTo", "Likes", "Fleet", "Design",
                     *FACTIONS, *PLACES, *GOODS]:
            self.create(path)
        self.records["Stance"]["constants"] = STANCES
        for name, layout in LAYOUTS.items():
            self.records[name]["fields"] = [{"name": field, "type": kind} for field, kind in layout.items()]
        self.records["Orders"]["fields"][-1]["optional"] = True
        for name, ways in STORAGE.items():
            self.records[name]["tags"] = self.random.choice(ways)
        self.records["Health"]["pairs"] = {"OnInstantiate": ["Inherit"]}
        self.records["Design"]["tags"] = ["Prefab"]
        self.set("Design", "Health", 7, 30)

    def make_ship(self, number: int) -> None:
        random, ship = self.random, self.ships[number]
        self.create(ship)
        self.records[ship]["tags"] = ["Ship"]
        self.insert("Ship", ship)
        if random.random() < 0.7:
            self.set(ship, "Health", random.randint(-5, 20), random.choice([0, 20, 30, 200]))
        elif random.random() < 0.5:
            self.records[ship]["pairs"]["IsA"] = ["Design"]
            self.insert("Health", ship, 7, 30)
        if random.random() < 0.8:
            self.set(ship, "Position", self.coordinate(), self.coordinate())
        if random.random() < 0.8:
            self.set(ship, "Orders", random.choice(STANCES), random.choice(LABELS), random.random() < 0.5,
                     random.choice([None, None, 0, 5, 50]))
        for relation, targets in [("OwnedBy", FACTIONS), ("DockedTo", PLACES)]:
            self.relate(ship, relation, random.sample(targets, int(random.random() < 0.8)))
        squad = self.ships[number - number % SQUAD:][:SQUAD]
        self.relate(ship, "Likes", random.sample(squad, random.choice([0, 1, 1, 2, 2])))
        for good in random.sample(GOODS, random.randint(0, 2)):
            tons = random.randint(0, 12)
            self.records[ship]["components"][f"(Cargo,{good})"] = {"tons": tons}
            self.insert("Cargo", ship, good, tons)

    def coordinate(self) -> float:
        """A quarter, so that it is exact as an f32, and so is a sum in any order."""
        return self.random.randint(-20, 20) / 4

    def create(self, path: str) -> None:
        parent, _, name = path.rpartition(".")
        self.records[path] = {"name": name, "pairs": {}, "components": {}, **({"parent": parent} if parent else {})}
        self.insert("Name", path, name)

    def set(self, path: str, component: str, *values: Any) -> None:
        self.records[path]["components"][component] = dict(zip(LAYOUTS[component], values))
        self.insert(component, path, *values)

    def relate(self, source: str, relation: str, targets: list[str]) -> None:
        for target in targets:
            self.records[source]["pairs"].setdefault(relation, []).append(target)
            self.insert(relation, source, target)

    def insert(self, table: str, *values: Any) -> None:
        self.database.execute(f"insert into {table} values ({', '.join('?' * len(values))})", values)
