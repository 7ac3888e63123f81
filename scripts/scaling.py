#!/usr/bin/env python3
"""Measures one grid over MPI ranks on this machine, and prints the tables on split grids in docs/performance.md.

Needs Open MPI's mpirun and GNU time. Contenders take turns, and each one's best time counts. Populations are compared, and
a disagreement ends the run.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench import BINARY, ROOT, ROUNDS, table

AS_ROOT = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}
SOUP = "--seed 1 --engine cpu --threads 1 --json"

# The generations in a round and the rows in a halo, as in src/engine/split/layout.rs.
DEPTH = 48
HALO = 64
# Cell updates a second: the ceiling that kernel_cost.py estimates for Life.
H100 = 38.8e12
# The bytes that the GPU engine holds for a cell of Life.
CELL_BYTES = 0.28


@dataclass(frozen=True)
class Link:
    latency: float
    bytes_a_second: float


@dataclass(frozen=True)
class Job:
    """A soup of Life on a torus."""

    width: int
    height: int
    ranks: int

    def round_seconds(self, speed: float, link: Link, copy_speed: float = float("inf")) -> float:
        """The model. Each rank makes `speed` cell updates a second, and copies `copy_speed` bytes to or from its device."""
        halo_bytes = self.width * HALO / 8
        row = DEPTH * self.width / speed
        core = row * (self.height / self.ranks - 2 * HALO)
        rims = row * 8 * HALO
        travel = link.latency + 2 * halo_bytes / link.bytes_a_second
        return max(core, travel) + rims + 4 * halo_bytes / copy_speed


@dataclass(frozen=True)
class Outcome:
    seconds: float
    population: int
    # Each rank's.
    peak_megabytes: list[float]


def launch(ranks: int, line: str, env: dict[str, str]) -> tuple[subprocess.CompletedProcess[str], list[float]]:
    with tempfile.TemporaryDirectory() as folder:
        timed = 'exec /usr/bin/time --quiet -f %M -o "peak$OMPI_COMM_WORLD_RANK" "$0" "$@"'
        words = ["mpirun", "--oversubscribe", "-n", str(ranks), "sh", "-c", timed, BINARY, "run", *line.split()]
        done = subprocess.run(words, cwd=folder, capture_output=True, text=True, env=os.environ | AS_ROOT | env)
        return done, [int(peak.read_text() or 0) * 1024 / 1e6 for peak in sorted(Path(folder).glob("peak*"))]


def run(ranks: int, line: str, link: Link | None = None) -> Outcome:
    """With --alone, each rank runs the whole job, and the slowest counts."""
    delay = {"VASTLIFE_HALO_DELAY": f"{link.latency},{link.bytes_a_second}"} if link else {}
    done, peaks = launch(ranks, f"{line} {SOUP}", delay)
    if done.returncode:
        sys.exit(f"`{line}` failed on {ranks} ranks: {done.stderr}")
    summaries: list[Any] = [json.loads(summary) for summary in done.stdout.splitlines()]
    return Outcome(max(summary["seconds"] for summary in summaries), summaries[0]["population"], peaks)


def in_turns(*contenders: Callable[[], Outcome]) -> list[Outcome]:
    tries = [[contender() for contender in contenders] for _ in range(ROUNDS)]
    return [min(outcomes, key=lambda outcome: outcome.seconds) for outcomes in zip(*tries, strict=True)]


def agree(*outcomes: Outcome) -> None:
    if len({outcome.population for outcome in outcomes}) > 1:
        sys.exit(f"the populations differ: {outcomes}")


def two_ranks() -> None:
    side = 32768
    generations = 10 * DEPTH
    job = f"--size {side} -g {generations}"
    one, two, apart = in_turns(
        lambda: run(1, job),
        lambda: run(2, job),
        lambda: run(2, f"--size {side}x{side // 2} -g {generations} --alone"),
    )
    agree(one, two)
    rows = []
    for name, outcome in [("one rank", one), ("two ranks", two), ("two tori of half the height, apart", apart)]:
        speed = side * side * generations / outcome.seconds / 1e9
        peaks = ", ".join(f"{peak:.0f}" for peak in outcome.peak_megabytes)
        rows.append([name, f"{speed:.0f}", f"{one.seconds / outcome.seconds / 2:.0%}", peaks])
    table("processes | G | of twice one rank | peak memory of each, MB", rows)


def memory() -> None:
    job = f"--size 65536 -g {DEPTH}"
    ceiling = "--memory 800M"
    refused, _ = launch(1, f"{job} {ceiling} {SOUP}", {})
    if "out of memory" not in refused.stderr:
        sys.exit(f"one rank did not refuse `{job} {ceiling}`: {refused.stderr}")
    two = run(2, f"{job} {ceiling}")
    agree(two, run(1, job))
    print(f"\nOne rank refuses `{job} {ceiling}`. Two run it, and peak at {max(two.peak_megabytes):.0f} MB.")


def check_model(job: Job, link: Link) -> list[str]:
    """The speed comes from as many processes at once, each with a slab's worth of cells and nothing to trade."""
    rounds = 20
    slab = job.height // job.ranks
    length = f"-g {rounds * DEPTH} --no-skip"
    apart, split = in_turns(
        lambda: run(job.ranks, f"--size {job.width}x{slab} {length} --alone"),
        lambda: run(job.ranks, f"--size {job.width}x{job.height} {length}", link),
    )
    expected = job.round_seconds(job.width * slab * rounds * DEPTH / apart.seconds, link)
    measured = split.seconds / rounds
    given = [f"{job.width}×{job.height}", str(job.ranks), f"{link.latency * 1e3:g}", f"{link.bytes_a_second / 1e6:,.0f}"]
    return [*given, f"{expected * 1e3:.1f}", f"{measured * 1e3:.1f}", f"{measured / expected:.2f}"]


def model() -> None:
    links = [Link(0, 1e10), Link(0.02, 1e10), Link(0.1, 1e10), Link(0, 2e7), Link(0, 2e6), Link(0.1, 2e6)]
    rows = [check_model(Job(16384, 16384, 2), link) for link in links]
    rows += [check_model(Job(65536, 4096, 2), link) for link in [Link(0, 1e10), Link(0, 5e6)]]
    for ranks in [3, 4]:
        rows += [check_model(Job(16384, 12288, ranks), link) for link in [Link(0, 1e10), Link(0.2, 1e10)]]
    table("torus | ranks | latency, ms | bandwidth, MB/s | model, ms | measured, ms | measured ÷ model", rows)


def estimates() -> None:
    rows = []
    for name, job in [("10¹²", Job(10**6, 10**6, 8)), ("10¹³", Job(3_162_278, 3_162_278, 64))]:
        for link in [Link(0.005, 1.25e9), Link(0.005, 0.125e9)]:
            cells = job.width * job.height
            seconds = job.round_seconds(H100, link, copy_speed=5e9)
            speed = cells * DEPTH / seconds
            given = [name, str(job.ranks), f"{cells * CELL_BYTES / job.ranks / 1e9:.0f}", f"{link.bytes_a_second / 1e9:g}"]
            paces = [f"{value:,.0f}" for value in (seconds * 1e3, DEPTH / seconds, speed / 1e12)]
            rows.append([*given, *paces, f"{speed / H100 / job.ranks:.0%}"])
    table("cells | cards | GB a card | link, GB/s | a round, ms | generations a second | T | of the cards' speed", rows)


PARTS = {"ranks": two_ranks, "memory": memory, "model": model, "estimates": estimates}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; all by default")
    names = parser.parse_args().parts or list(PARTS)
    if unknown := set(names) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    if "VASTLIFE" not in os.environ:
        subprocess.run(["cargo", "build", "--release", "--features", "mpi"], cwd=ROOT, check=True)
    for name in names:
        PARTS[name]()


if __name__ == "__main__":
    main()
