"""When the benchmark report calls a target met."""

import unittest

from compare import Result
from scores import Score, Target
from tables import headline_table, losses


def misses(times: dict[str, float], peak_mb: float = 1, only_peer: str = "", kith_checksum: int = 7) -> list[str]:
    target = Target("get", "kith", over_peer=0.5, over_plain=2, peak_mb=10, only_peer=only_peer)
    results = {library: Result(library, ns, peak_mb, [7]) for library, ns in times.items()}
    results["kith"].checksums = [kith_checksum]
    return Score(target, results, scale=1).misses()


class Targets(unittest.TestCase):
    def test_the_best_peer_decides(self) -> None:
        self.assertEqual(misses({"kith": 5, "plain": 1, "flecs": 10}), [])
        self.assertEqual(misses({"kith": 5, "plain": 1, "flecs": 10, "entt": 9}), ["time"])

    def test_plain_arrays_decide_without_a_peer(self) -> None:
        self.assertEqual(misses({"kith": 2, "plain": 1}), [])
        self.assertEqual(misses({"kith": 3, "plain": 1}), ["time"])

    def test_only_the_named_peer_counts(self) -> None:
        self.assertEqual(misses({"kith": 5, "flecs": 10, "entt": 1}, only_peer="flecs"), [])

    def test_another_storage_of_kith_is_no_peer(self) -> None:
        self.assertEqual(misses({"kith": 5, "kith-sparse": 1, "flecs": 10}), [])

    def test_speed_does_not_excuse_memory_or_a_wrong_answer(self) -> None:
        self.assertEqual(misses({"kith": 1, "flecs": 10}, peak_mb=11, kith_checksum=8), ["checksum", "memory"])


def score(workload: str, times: dict[str, float | None]) -> Score:
    target = Target(workload, "kith", over_peer=0.5, over_plain=None, peak_mb=None, only_peer="")
    return Score(target, {library: Result(library, ns, 1, [7]) for library, ns in times.items()}, scale=1)


class Headlines(unittest.TestCase):
    def test_a_row_names_only_the_peers_that_finished(self) -> None:
        times: dict[str, float | None] = {"kith": 1, "plain": 1, "flecs": 9, "flecs-nofrag": 8, "gaia": 4, "entt": None}
        self.assertIn("| 4.0× faster | gaia-ecs, flecs |", headline_table([score("join", times)]))

    def test_a_miss_is_marked(self) -> None:
        self.assertIn("| 1.5× faster (target missed) |", headline_table([score("join", {"kith": 2, "flecs": 3})]))

    def test_every_loss_is_listed_worst_first(self) -> None:
        scores = [score("has", {"kith": 2, "entt": 1}), score("get", {"kith": 1, "entt": 2}),
                  score("join", {"kith": 3, "flecs": 1})]
        self.assertIn("slower on 2: `join` (3.0× flecs's time), `has` (2.0× EnTT's time).", losses(scores))


if __name__ == "__main__":
    unittest.main()
