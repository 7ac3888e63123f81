#!/usr/bin/env python3
"""Shows how soon vastlife stops after a signal and after --seconds, on small inputs that describe huge worlds.

Each job is stopped at several moments, so that reading, seeding, tuning, stepping, analysis, drawing and saving are all
hit. The table has the longest wait. Exits 1 if that passes a second, or if a temporary file is left.
"""

import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BINARY = os.environ.get("VASTLIFE", str(ROOT / "target/release/vastlife"))
MOMENTS = [(0.2, signal.SIGINT), (1.0, signal.SIGTERM), (2.5, signal.SIGHUP)]
JOBS = [
    "identify line.rle",
    "identify blocks.mc",
    "identify --size 60000 --seed 1",
    "identify --size 8192 --symmetry D8 --seed 1",
    "census line.rle",
    "census blocks.mc",
    "census --size 8192 --soups 100",
    "census --soups 1e9 --checkpoint job --out census.json",
    "verify --size 20000 --engine cpu",
    "verify line.rle -g 1e6 --engine cpu",
    "run --size 60000 --seed 1 -g 1e6",
    "run --size 8192 --seed 1 -g 1e9 --checkpoint job --out a.rle --stats a.csv",
    "run --size 8192 --seed 1 -g 1e9 --engine gpu --checkpoint job",
    "run --size 4096 --topology infinite --seed 1 -g 1e9 --engine hashlife --out a.mc",
    "run --size 4096 --seed 1 --until-stable --checkpoint job",
    "run --size 4096 --seed 1 -g 1e5 --scale 1 --out a.gif",
    "run blocks.mc -g 1e6 --engine reference",
    "run solid.rle -g 0 --out a.cells.gz",
    "run --size 30000 --seed 1 -g 0 --out a.mc",
    "run --size 16384 --seed 1 -g 0 --scale 1 --out a.png",
    "bench --size 8192 --tune",
]


def write_inputs(folder: Path) -> None:
    (folder / "line.rle").write_text("1000000o!")
    (folder / "solid.rle").write_text("100000o$" * 100_000)
    levels = "".join(f"{level}{f' {level - 3}' * 4}\n" for level in range(4, 15))
    (folder / "blocks.mc").write_text(f"[M2]\n$$..**$..**$\n{levels}")


def wait_after(line: str, moment: float, stop: signal.Signals | None) -> float:
    """How long a job went on after `moment`, at which it got a signal, or else its time ended."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_inputs(folder)
        words = [BINARY, *line.split(), *([] if stop else ["--seconds", str(moment)])]
        start, quiet = time.perf_counter(), subprocess.DEVNULL
        job = subprocess.Popen(words, cwd=folder, stdout=quiet, stderr=quiet, env=os.environ | {"VASTLIFE_HOME": name})
        try:
            job.wait(moment)
        except subprocess.TimeoutExpired:
            if stop:
                job.send_signal(stop)
        code = job.wait()
        waited = max(0.0, time.perf_counter() - start - moment)
        if code not in (0, 2, 130) or any(folder.glob(".vastlife-*")):
            sys.exit(f"`{line}` ended with {code}, and left {[file.name for file in folder.iterdir()]}")
        return waited


def main() -> None:
    if "VASTLIFE" not in os.environ:
        subprocess.run(["cargo", "build", "--release"], cwd=ROOT, check=True)
    print("| job | after a signal, s | after `--seconds`, s |\n|---|--:|--:|")
    longest = 0.0
    for line in JOBS:
        waits = [max(wait_after(line, moment, stop) for moment, stop in MOMENTS)]
        # In `bench`, --seconds limits only the tuning trial.
        if not line.startswith("bench"):
            waits.append(max(wait_after(line, moment, None) for moment, _ in MOMENTS))
        print(f"| `{line}` | {' | '.join(f'{wait:.2f}' for wait in waits)} |", flush=True)
        longest = max(longest, *waits)
    sys.exit(longest > 1)


if __name__ == "__main__":
    main()
