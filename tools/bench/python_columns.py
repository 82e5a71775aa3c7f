"""Times the reading of a million values as a column, beside two copies by NumPy.

One is of a packed array of those values. The other is of the same field of an array of structs, which has to read the
other fields too, as kith does. It fails if kith takes over twice as long as that one. Run it on an optimised build of
the package, as `pip install .` makes.
"""

import sys
import timeit
from collections.abc import Callable

import numpy as np

import kith

COUNT = 1_000_000
ROUNDS = 20
TARGET = 2.0


def best_times(*works: Callable[[], object]) -> list[float]:
    """In milliseconds. They take turns, so that all meet the same noise, and repeat, so that their data is warm."""
    rounds = [[min(timeit.repeat(work, number=1, repeat=3)) for work in works] for _ in range(ROUNDS)]
    return [1e3 * min(times) for times in zip(*rounds)]


def main() -> int:
    world = kith.World()
    world.define("Mass", kg="f64")
    world.define("Score", points="i32")
    world.define("Position", x="f32", y="f32")
    world.define("Colour", r="f32", g="f32", b="f32")
    values = np.arange(COUNT)
    world.spawn_many(COUNT, Mass={"kg": values}, Score={"points": values}, Position={"x": values}, Colour={"r": values})

    missed = False
    print(f"{'query':30} {'dtype':8} {'ms':>6} {'/ packed copy':>14} {'/ same layout':>14}")
    for text, name, fields in [("Mass", "Mass.kg", 1), ("Mass |> select Mass.kg", "Mass.kg", 1),
                               ("Score", "Score.points", 1), ("Position", "Position.x", 2), ("Colour", "Colour.r", 3)]:
        packed = world.query(text).column(name)
        assert np.array_equal(packed, values)
        spaced = np.stack([packed] * fields, axis=1)[:, 0]
        ours, of_packed, of_spaced = best_times(lambda: world.query(text).column(name), packed.copy, spaced.copy)
        missed |= ours > TARGET * of_spaced
        print(f"{text:30} {packed.dtype!s:8} {ours:6.2f} {ours / of_packed:14.2f} {ours / of_spaced:14.2f}")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
