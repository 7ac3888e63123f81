#!/usr/bin/env python3
"""Holds `auto` to the faster of `cpu` and `hashlife` on each of Golly's patterns, as whole processes.

A pattern is run for the power of two of generations that the faster engine takes at least SECONDS for. Where `auto`
seems slow, all are timed again in turn, and each one's best counts. The table has the patterns on which it is slowest.
"""

import argparse
import json
import math
import re
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from bench import BINARY, GOLLY, ROUNDS, table

ENGINES = ["hashlife", "cpu"]
FURTHEST = 60
SUSPECT = 1.25
LONGEST = 10.0
SHOWN = 8


def run(file: Path, engine: str, power: int, limit: float) -> tuple[float, Any]:
    """The seconds that it took, or infinity if it was refused or cut short, and what it says of its end."""
    command = [BINARY, "run", str(file), "-g", str(2**power), "--engine", engine, "--seconds", f"{limit:.3f}", "--json"]
    start = time.perf_counter()
    process = subprocess.run(command, capture_output=True, text=True)
    seconds = time.perf_counter() - start if process.returncode == 0 else math.inf
    if stopped := re.search(r"stopped at generation (\d+)", process.stderr):
        return seconds, {"generation": int(stopped[1])}
    return seconds, json.loads(process.stdout) if process.stdout else None


def first_power(file: Path, seconds: float) -> tuple[int, list[str]] | None:
    """A power that no engine gets to in time, and the engines, the furthest first. None if the pattern has no such."""
    start = run(file, "auto", 0, LONGEST)[1]
    reached = {}
    for engine in ENGINES if start else []:
        taken, summary = run(file, engine, FURTHEST, seconds)
        if taken < math.inf:
            return None
        if summary:
            reached[engine] = summary["generation"] - start["generation"] + 1
    return (max(reached.values()).bit_length(), sorted(reached, key=lambda engine: -reached[engine])) if reached else None


def best_of(file: Path, engines: list[str], power: int) -> tuple[float, str, Any]:
    best: tuple[float, str, Any] = (math.inf, "", None)
    for engine in engines:
        seconds, summary = run(file, engine, power, min(LONGEST, best[0]))
        if seconds < best[0]:
            best = (seconds, engine, summary["population"])
    return best


def measure(file: Path, least: float) -> tuple[float, list[str]] | None:
    found = first_power(file, least)
    if not found:
        return None
    power, engines = found
    best, engine, population = best_of(file, engines, power)
    while best < least and power < FURTHEST:
        power += 1
        best, engine, population = best_of(file, engines, power)
    if not least <= best <= LONGEST:
        return None
    auto, ended_on = math.inf, ""
    for turn in range(ROUNDS):
        if turn:
            best = min(best, run(file, engine, power, LONGEST)[0])
        seconds, summary = run(file, "auto", power, 10 * best)
        if seconds < math.inf and summary["population"] != population:
            sys.exit(f"{file}: the populations differ")
        if seconds < auto:
            auto, ended_on = seconds, summary["engine"]
        if auto < SUSPECT * best:
            break
    return auto / best, [file.name, f"2^{power}", engine, f"{best:.2f}", ended_on, f"{auto:.2f}", f"{auto / best:.2f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE", help="default: all of Golly's patterns")
    parser.add_argument("--seconds", type=float, default=0.2)
    options = parser.parse_args()
    files = options.files or sorted(file for file in GOLLY.rglob("*.*") if file.suffix != ".lua")
    results = []
    for file in files:
        if result := measure(file, options.seconds):
            results.append(result)
            print(file, *result[1][1:], file=sys.stderr, flush=True)
    results.sort(reverse=True)
    table("pattern | generations | best engine | its time, s | auto ended on | auto, s | auto ÷ best", [row for _, row in results[:SHOWN]])
    ratios = [ratio for ratio, _ in results]
    print(f"\n{len(ratios)} of {len(files)} files were timed. The median of auto ÷ best is {statistics.median(ratios):.2f}.")


if __name__ == "__main__":
    main()
