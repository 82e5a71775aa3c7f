"""When the benchmark report calls a target met."""

import unittest

from compare import Result
from scores import Score, Target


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


if __name__ == "__main__":
    unittest.main()
