"""Builds a world from two CSV files of an imaginary ferry network, and answers questions about it."""

import csv
from pathlib import Path

import kith

FOLDER = Path(__file__).parent


def read_csv(name: str) -> list[dict[str, str]]:
    with open(FOLDER / name, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def build() -> tuple[kith.World, dict[str, kith.Entity]]:
    """The world, and its ports by name. A name may hold a dot, which in a path would need a backslash."""
    world = kith.World()
    world.define("Port", island=str, people=int)
    world.define("Ferry", operator=str, minutes=int, fare=float)

    rows = read_csv("ports.csv")
    names = [row["name"] for row in rows]
    made = world.spawn_many(names, Port=[(row["island"], int(row["people"])) for row in rows])
    ports = dict(zip(names, made))

    rows = read_csv("crossings.csv")
    world.relate_many([ports[row["from"]] for row in rows], "Ferry", [ports[row["to"]] for row in rows],
                      [(row["operator"], int(row["minutes"]), float(row["fare"])) for row in rows])
    return world, ports


def main() -> None:
    world, ports = build()
    ferries = world.graph("Ferry")
    capital, fara = ports["Ardlow"], ports["Fara"]

    print("How many people live on each island?")
    print(world.query("Port |> sum Port.people as people by Port.island as island |> sort people desc"))

    print("\nWhat does each operator run?")
    fares = world.query("Ferry($a, $b) |> count, avg Ferry.fare($a, $b) by Ferry.operator($a, $b)")
    for operator, crossings, fare in sorted(fares):
        print(f"{operator}: {crossings} crossings, at {fare:.2f} on average")

    print("\nHow do I get from Ardlow to Fara?")
    for weight in "minutes", "fare":
        stops = " > ".join(str(port.name) for port in ferries.shortest_path(capital, fara, weight=weight))
        print(f"by {weight} ({ferries.distance(capital, fara, weight=weight):g}): {stops}")

    cut_off = world.query("Port, !Ferry{0,}($capital, $this), Port($capital)", capital=capital)
    print("\nWhich ports can no ferry from Ardlow reach?")
    print(sorted(str(row.this.name) for row in cut_off))

    print("\nAnd if Northern Line stopped sailing?")
    with world.transaction() as trial:
        world.edit("Ferry.operator($this, $to) == @name |> remove (Ferry, $to)", name="Northern Line")
        print(sorted(str(row.this.name) for row in cut_off))
        trial.rollback()


if __name__ == "__main__":
    main()
