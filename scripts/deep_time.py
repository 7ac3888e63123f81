#!/usr/bin/env python3
"""Measures HashLife on the largest machines, on tapes of ships and on self-copying loops, beside Golly.

All times are of whole processes, under `auto`. FOLDER must hold 0hd-demonoid-p438852.mc.gz and gemini.mc.gz, which are
in the LifeWiki's collection. See bench.py for the rest of the method.
"""

import argparse
import json
import os
import random
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path

from bench import BINARY, GOLLY, Timing, race, table, vastlife, whole_bgolly

CORES = 16
# A phase of the glider that goes south-east, and of the lightweight spaceship that goes east.
GLIDER = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)]
LWSS = [(0, 0), (3, 0), (4, 1), (0, 2), (4, 2), (1, 3), (2, 3), (3, 3), (4, 3)]
SHIPS_A_TAPE = 2000


def write_tapes(file: Path, rule: str, is_diagonal: bool, lanes: int, gap: int) -> Path:
    """Ships at random distances, on lanes that go opposite ways in turn."""
    dice = random.Random(1)
    lines = ["#Life 1.06"]
    for lane in range(lanes):
        way = 1 - lane % 2 * 2
        distance = 0
        for _ in range(SHIPS_A_TAPE):
            distance += dice.randrange(20, 60)
            x, y = (distance + lane * gap, distance) if is_diagonal else (distance, lane * gap)
            lines += [f"{x + way * u} {y + way * v}" for u, v in (GLIDER if is_diagonal else LWSS)]
    file.with_suffix(".lif").write_text("\n".join(lines) + "\n")
    vastlife(f"run {file.with_suffix('.lif')} --rule {rule} -g 0 --out {file}")
    return file


def with_peak(line: str, peaks: list[float]) -> Timing:
    """Adds the process's peak memory to `peaks`, in MB."""
    start = time.perf_counter()
    with subprocess.Popen([BINARY, "run", *line.split(), "--json"], stdout=subprocess.PIPE) as process:
        result = json.loads(process.stdout.read() if process.stdout else "")
        peaks.append(os.wait4(process.pid, 0)[2].ru_maxrss / 1000)
    return time.perf_counter() - start, result["population"]


def measure(name: str, file: Path, algorithm: str, power: int) -> list[str]:
    line = f"{file} -g {2**power}"
    peaks: list[float] = []
    seconds, population = race(
        {
            "golly": partial(whole_bgolly, algorithm, file, 2**power),
            "one": partial(with_peak, f"{line} --threads 1", peaks),
            "two": partial(with_peak, f"{line} --threads 2", []),
        }
    )
    work = vastlife(f"bench {line} --engine hashlife --threads 1 --repeat 1")[0]
    # By Brent's bound, the cores take at most their share of the work, and then the longest chain.
    gain = work["squares"] / ((work["squares"] - work["longest_chain"]) / CORES + work["longest_chain"])
    ratios = [seconds["golly"] / seconds["one"], seconds["one"] / seconds["two"]]
    figures = [f"{value:.3g}" for value in [*seconds.values(), *ratios]]
    counts = [f"{work['squares']:,}", f"{work['longest_chain']:,}", f"{gain:.1f}"]
    return [name, f"2^{power}", f"{population:,}", *figures, f"{max(peaks):.0f}", *counts]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    machines = parser.parse_args().folder
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        jobs = [
            ("0hd Demonoid", machines / "0hd-demonoid-p438852.mc.gz", "HashLife", 18),
            ("Gemini", machines / "gemini.mc.gz", "HashLife", 17),
            ("4 tapes of gliders", write_tapes(folder / "a.mc", "B3/S23", True, 4, 16), "HashLife", 14),
            ("2 of gliders, in HighLife", write_tapes(folder / "b.mc", "B36/S23", True, 2, 256), "HashLife", 15),
            ("2 of lightweight ships", write_tapes(folder / "c.mc", "B3/S23", False, 2, 14), "HashLife", 14),
            ("Langton's loops", GOLLY / "Loops/Langtons-Loops.rle", "RuleLoader", 13),
            ("SDSR loop", GOLLY / "Loops/SDSR-Loop.rle", "RuleLoader", 13),
            ("Evoloop", GOLLY / "Loops/Evoloop.rle", "RuleLoader", 13),
        ]
        header = "pattern | generations | population | Golly, s | 1 thread, s | 2 threads, s | Golly ÷ 1 thread | 1 ÷ 2 threads"
        table(f"{header} | 1 thread, MB | squares | longest chain | gain on {CORES} cores", [measure(*job) for job in jobs])


if __name__ == "__main__":
    main()
