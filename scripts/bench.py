#!/usr/bin/env python3
"""Measures vastlife beside its peers, and prints the tables of docs/performance.md.

Needs bgolly and Golly's patterns. lifelib's columns are filled if `import lifelib` works (pip install python-lifelib).
The Python module is installed into an environment of its own, unless VASTLIFE_PYTHON names an interpreter that has it.
Contenders take turns, and each one's best time counts. Populations are compared, and a disagreement ends the run.
"""

import argparse
import importlib.util
import json
import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
GOLLY = Path(os.environ.get("GOLLY_PATTERNS", "/usr/share/golly/Patterns"))
BINARY = os.environ.get("VASTLIFE", str(ROOT / "target/release/vastlife"))
MEMORY_MB = 2000
ROUNDS = int(os.environ.get("ROUNDS", "3"))
# lavapipe's threads often end up on one core during short dispatches. One thread takes that chance out of a ratio.
ONE_THREAD = {"LP_NUM_THREADS": "1"}
# Each is run to a power of two, which is what Golly's HashLife is fast at.
HASHLIFE_JOBS = [
    ("HashLife/metapixel-galaxy.mc.gz", 18),
    ("HashLife/hexadecimal.mc.gz", 18),
    ("HashLife/demonoid-c512-hashlife-friendly.mc.gz", 20),
    ("HashLife/catacryst.mc", 20),
    ("HashLife/unlimited-novelty.mc", 20),
    ("Life/Signal-Circuitry/Turing-Machine-3-state.rle", 24),
    ("Life/Guns/Cordership-gun-p784.rle", 22),
]
TABLE_JOBS = [
    ("WireWorld/primes.mc", "RuleLoader", 22),
    ("Self-Rep/Codd/Goucher-replicator.mc.gz", "RuleLoader", 22),
    ("Self-Rep/Devore/Devore-rep.rle", "RuleLoader", 24),
    ("Self-Rep/JvN/NP-replicator.rle.gz", "JvN", 24),
    ("Self-Rep/JvN/sphinx.mc.gz", "JvN", 24),
]
BOSCO = "R5,C0,M1,S34..58,B34..45,NM"
# Bosco's rule with every limit scaled to the larger neighbourhood.
BOSCO_50 = "R50,C0,M1,S2866..4890,B2866..3794,NM"
# The slowest of each family is among them: a Life-like rule that tells 8 neighbours from 0, and one with B0.
RULES = ["B3/S23", "B36/S23", "B3678/S34678", "B0123478/S01234678", "B2/S34H", "345/2/4"]
RULES += ["B3/S2-i34q", "B2n3/S23-q", "B2-a/S12", "B2ik3-jn4wz5ky6n7e/S1e2cn3qr4ajt5a6k"]
ASYMMETRIC = "MAPAFTHx0W7kQ1mZp4sVd9aYjL2uR8oNcE5iGwK7tBf3hXyMq6DzUv0lPe1SrAnJb4CxTg8WkOd2sHm5YfIa9LpQw"
LIFELIB = """
import sys, time, lifelib
tree = lifelib.load_rules("b3s23").lifetree(n_layers=1, memory=int(sys.argv[1]))
job = tree.load(sys.argv[3])
start = time.perf_counter()
population = job[int(sys.argv[2])].population
print(time.perf_counter() - start, population)
"""
PYTHON = """
import json, sys, time, numpy, vastlife
cells, clock = numpy.load(sys.argv[1]), [time.perf_counter()]
world = vastlife.World.from_array(cells, engine="cpu")
clock.append(time.perf_counter())
again = world.to_array()
clock.append(time.perf_counter())
assert (again == cells).all()
clock.append(time.perf_counter())
world.advance(1000)
clock.append(time.perf_counter())
inward, outward, _, steps = numpy.diff(clock)
print(json.dumps({"in": inward, "out": outward, "steps": steps, "population": world.population}))
"""

# The search of bench_script.lua.
SEARCH = """
import golly as g, json, time
cells, rounds, total, start = g.parse("b2o$2o$bo!"), 500, 0, time.perf_counter()
for attempt in range(rounds * 63):
    g.new("")
    g.putcells(cells)
    g.putcells(cells, 5 + attempt % 9, attempt % 7)
    g.run(100)
    total += int(g.getpop())
print(json.dumps({"search": [(time.perf_counter() - start) / rounds / 63, total // rounds]}))
"""

# Seconds, and the population reached.
Timing = tuple[float, int]


def output(*command: object, env: dict[str, str] | None = None) -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, check=True, capture_output=True, text=True, env=os.environ | (env or {})).stdout


def vastlife(line: str, env: dict[str, str] | None = None) -> Any:
    return json.loads(output(BINARY, *line.split(), "--json", env=env))


def with_own_time(command: list[str], env: dict[str, str]) -> tuple[Any, float]:
    """A command's JSON, and the seconds of work of its first thread."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | env) as process:
        result = json.loads(process.stdout.read() if process.stdout else "")
        # Until the process is collected, Linux keeps its first thread's time apart from that of the driver's threads.
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
        ticks = Path(f"/proc/{process.pid}/task/{process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return result, sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def instruction_sets() -> dict[str, dict[str, str]]:
    """The wide vectors that this machine has, each with the environment that picks it."""
    sets = {name: {"VASTLIFE_VECTORS": name} for name in ["avx512", "avx2", "neon"]}
    command = [BINARY, "run", "glider", "-g", "1", "--engine", "cpu"]
    return {name: env for name, env in sets.items() if not subprocess.run(command, capture_output=True, env=os.environ | env).returncode}


def python_with_module() -> str:
    if "VASTLIFE_PYTHON" in os.environ:
        return os.environ["VASTLIFE_PYTHON"]
    folder = ROOT / "target/bench-python"
    output(sys.executable, "-m", "venv", folder)
    output(folder / "bin/pip", "install", ROOT / "bindings/python")
    return str(folder / "bin/python")


def ours(line: str, env: dict[str, str] | None = None) -> Timing:
    result = vastlife(f"run {line}", env)
    return result["seconds"], result["population"]


def whole(line: str, env: dict[str, str] | None = None) -> Timing:
    """The whole process, with loading and compiling."""
    start = time.perf_counter()
    population = vastlife(f"run {line}", env)["population"]
    return time.perf_counter() - start, population


def whole_bgolly(algorithm: str, file: Path, generations: int) -> Timing:
    start, folder = time.perf_counter(), f"{GOLLY.parent}/Rules/"
    said = output("bgolly", "-s", folder, "-a", algorithm, "-M", MEMORY_MB, "-m", generations, "-i", generations, file)
    return time.perf_counter() - start, int(said.split()[-1].replace(",", ""))


def bgolly(algorithm: str, file: Path, generations: int) -> Timing:
    """Its own clock, between its reports of the first and last generation, so loading is left out as ours is."""
    said = output("bgolly", "-a", algorithm, "-b", "-M", MEMORY_MB, "-m", generations, "-i", generations, file)
    reports = re.findall(r"^(\S+) pop ([\d,]+)$", said, re.MULTILINE)
    return float(reports[-1][0]) - float(reports[0][0]), int(reports[-1][1].replace(",", ""))


def lifelib(file: Path, generations: int) -> Timing:
    seconds, population = output(sys.executable, "-c", LIFELIB, MEMORY_MB, generations, file).split()[-2:]
    return float(seconds), int(population)


def race(contenders: dict[str, Callable[[], Timing]]) -> tuple[dict[str, float], int]:
    """Each contender's best time, and the population that they agree on."""
    timings = [(name, *run()) for _ in range(ROUNDS) for name, run in contenders.items()]
    if len({population for _, _, population in timings}) > 1:
        sys.exit(f"the populations differ: {timings}")
    return {name: min(seconds for who, seconds, _ in timings if who == name) for name in contenders}, timings[0][2]


def table(header: str, rows: list[list[str]]) -> None:
    print(f"\n| {header} |\n|{'---|' * (header.count('|') + 1)}")
    print("\n".join(f"| {' | '.join(row)} |" for row in rows), flush=True)


def kernel(_: Path) -> None:
    rows, speed = [], "cell_updates_per_second"
    for count, env in [("default", {}), ("1", ONE_THREAD)]:
        naive, packed = vastlife("bench --size 4096 --engine gpu --repeat 9", env)
        figures = [f"{naive[speed] / 1e9:.3g}", f"{packed[speed] / 1e9:.3g}", f"{packed[speed] / naive[speed]:.0f}"]
        rows.append([packed["adapter"], count, packed["kernel"], *figures])
    table("adapter | lavapipe's threads | kernel | baseline, G | kernel, G | ratio", rows)


def variants(_: Path) -> None:
    worlds = ["--size 4096", "--size 4099x4093", "--size 40960", "--size 4096 --skip"]
    worlds += [f"--size 4096 --rule {rule}" for rule in ["B3678/S34678", "B1357/S02468", "B2/S34H", "345/2/4", "B2-a/S12"]]
    worlds += ["--size 4096 --rule B2ik3-jn4wz5ky6n7e/S1e2cn3qr4ajt5a6k", "--size 4096 --rule B3/S23:T9+7,9"]
    worlds += [f"--size 4096 --topology {edges}" for edges in ["box", "klein", "cross", "sphere"]]
    best = dict.fromkeys(worlds, 0.0)
    for world in worlds * ROUNDS:
        # Each rule and size is tuned apart, so the trials are cut short: these are close to the default shapes.
        row = vastlife(f"bench --engine gpu --repeat 1 --seconds 1 {world}", ONE_THREAD)[-1]
        best[world] = max(best[world], row["effective_updates_per_second"])
    table("world | G | of the first", [[f"`{w}`", f"{g / 1e9:.0f}", f"{g / best[worlds[0]]:.0%}"] for w, g in best.items()])


def skipping(_: Path) -> None:
    rows = []
    for engine in ["gpu", "cpu"]:
        for job in ["--size 2048 --seed 1 -g 30000", "gosper-gun --size 32768 -g 96"]:
            line = f"{job} --engine {engine}"
            seconds, population = race({"on": partial(ours, line), "off": partial(ours, f"{line} --no-skip")})
            times = [f"{seconds['off']:.3g}", f"{seconds['on']:.3g}", f"{seconds['off'] / seconds['on']:.1f}"]
            rows.append([engine, f"`{job}`", f"{population:,}", *times])
    table("engine | job | population | `--no-skip`, s | skipping, s | gain", rows)


def dense(_: Path) -> None:
    jobs = [("4096x4096", 1200, "--no-skip --threads 1"), ("4096x4096", 1200, "--no-skip --threads 2")]
    jobs += [("4099x4093", 1200, "--no-skip --threads 1"), ("32768x32768", 48, "--no-skip --threads 1")]
    jobs += [("4096x4096", 1200, f"--no-skip --threads 1 --topology {edges}") for edges in ["box", "klein", "sphere"]]
    jobs += [("4096x4096", 480, "--threads 1"), ("16384x16384", 500, "--threads 2")]
    best = dict.fromkeys(jobs, 0.0)
    for job in jobs * 3 * ROUNDS:
        size, generations, options = job
        seconds = ours(f"--size {size} --seed 1 -g {generations} --engine cpu {options}")[0]
        best[job] = max(best[job], math.prod(map(int, size.split("x"))) * generations / seconds)
    rows = [[f"`--size {size} -g {g} {more}`", f"{speed / 1e9:.0f}", f"{speed / best[jobs[0]]:.2f}"] for (size, g, more), speed in best.items()]
    table("job | G | of the first", rows)


def small(_: Path) -> None:
    """What a process takes beyond one that steps Life with the cpu engine."""
    line = "--size 64 --seed 1 -g 100"
    rules = [*RULES, ASYMMETRIC]
    jobs = [f"{line} --engine cpu"] + [f"{line} --rule {rule} --topology {edges}" for rule in rules for edges in ["torus", "box"]]
    best = dict.fromkeys(jobs, math.inf)
    for job in jobs * 10 * ROUNDS:
        best[job] = min(best[job], whole(job)[0])
    extra = [f"{(seconds - best[jobs[0]]) * 1e3:.2f}" for seconds in best.values()][1:]
    table("rule | torus, ms | box, ms", [[f"`{rule}`", *extra[2 * at : 2 * at + 2]] for at, rule in enumerate(rules)])


def host(folder: Path) -> None:
    """Blocks fill a small torus and sleep, and one oscillator stays awake, so lavapipe takes passes as fast as a card."""
    field = folder / "field.rle"
    passes = 100_000
    rows = ["2o30b" * 16 + "$" + "2o30b" * 16 + ("15$10b10o16$" if row == 0 else "31$") for row in range(4)]
    field.write_text("x = 512, y = 128, rule = B3/S23:T512,128\n" + "".join(rows).removesuffix("31$") + "!\n")

    def seconds(count: int) -> float:
        line = f"run {field} -g {2 * count} --engine gpu --kernel 128x32,k2,u2,w1 --json"
        return with_own_time([BINARY, *line.split()], ONE_THREAD)[1]

    short, long = (min(seconds(count) for _ in range(ROUNDS)) for count in [passes, 3 * passes])
    table("the host's µs a pass", [[f"{(long - short) / (2 * passes) * 1e6:.1f}"]])


def rules(_: Path) -> None:
    sets, line = instruction_sets(), "--size 4096 --seed 1 -g 600 --no-skip --engine cpu --threads 1"
    best = {(rule, name): 0.0 for rule in RULES for name in sets}
    for rule, name in list(best) * ROUNDS:
        best[rule, name] = max(best[rule, name], 4096**2 * 600 / ours(f"{line} --rule {rule}", sets[name])[0])
    rows = [[f"`{rule}`", *(f"{best[rule, n] / 1e9:.1f} | {best[rule, n] / best[RULES[0], n]:.0%}" for n in sets)] for rule in RULES]
    table(" | ".join(["rule", *(f"{name}, G | of Life" for name in sets)]), rows)


def plane(folder: Path) -> None:
    soup, sets, rows = folder / "soup.rle", instruction_sets(), []
    for rule, generations in [("B3/S23", 1000), ("B3/S23", 20000), ("B36/S23", 1000)]:
        vastlife(f"run --rule {rule} --size 2048 --topology infinite --seed 1 -g 0 --out {soup}")
        runs = {name: partial(whole, f"{soup} -g {generations} --engine cpu --threads 1", env) for name, env in sets.items()}
        seconds, population = race({"golly": partial(whole_bgolly, "QuickLife", soup, generations), **runs})
        times = [f"{seconds[name]:.3g} | {seconds['golly'] / seconds[name]:.1f}" for name in sets]
        rows.append([f"`{rule}`", f"{generations:,}", f"{population:,}", f"{seconds['golly']:.3g}", *times])
    table(" | ".join(["rule | generations | population | QuickLife, s", *(f"{n}, s | QuickLife ÷ {n}" for n in sets)]), rows)


def threads(folder: Path) -> None:
    soup, rows = folder / "soup.rle", []
    vastlife(f"run --size 2048 --topology infinite --seed 1 -g 0 --out {soup}")
    for generations in [1000, 20000]:
        options = {"one": "--engine cpu --threads 1", "two": "--engine cpu --threads 2", "auto": "--threads 2"}
        runs = {name: partial(ours, f"{soup} -g {generations} {more}") for name, more in options.items()}
        seconds, _ = race(dict(runs))
        ratios = [seconds["one"] / seconds["two"], seconds["auto"] / seconds["two"]]
        rows.append([f"{generations:,}", *(f"{value:.3g}" for value in [*seconds.values(), *ratios])])
    table("generations | 1 thread, s | 2 threads, s | auto, s | 1 ÷ 2 threads | auto ÷ best", rows)


def hashlife(folder: Path) -> None:
    rows, gains = [], []
    for name, power in HASHLIFE_JOBS:
        # One copy at generation 0 for all, in a format that all read.
        file, generations = folder / "job.mc", 2**power
        vastlife(f"run {GOLLY / name} -g 0 --out {file}")
        file.write_text(re.sub(r"^#[^R].*\n", "", file.read_text(), flags=re.MULTILINE))
        line = f"{file} -g {generations} --memory {MEMORY_MB}M"
        runs = {"golly": partial(bgolly, "HashLife", file, generations), "ours": partial(ours, f"{line} --engine hashlife")}
        runs["auto"] = partial(ours, line)
        if importlib.util.find_spec("lifelib"):
            runs["lifelib"] = partial(lifelib, file, generations)
        seconds, population = race(dict(runs))
        gains.append(seconds["golly"] / seconds["ours"])
        times = [f"{seconds[who]:.3g}" if who in seconds else "" for who in ["golly", "lifelib", "ours", "auto"]]
        rows.append([Path(name).name.split(".")[0], f"2^{power}", f"{population:,}", *times, f"{gains[-1]:.1f}"])
    table("pattern | generations | population | Golly, s | lifelib, s | hashlife, s | auto, s | Golly ÷ hashlife", rows)
    print(f"\nThe geometric mean of the last column is {math.prod(gains) ** (1 / len(gains)):.1f}.")


def tables(_: Path) -> None:
    rows, gains = [], []
    for name, algorithm, power in TABLE_JOBS:
        file, generations = GOLLY / name, 2**power
        line = f"{file} -g {generations} --memory {MEMORY_MB}M --engine hashlife"
        seconds, population = race({"golly": partial(whole_bgolly, algorithm, file, generations), "ours": partial(whole, line)})
        gains.append(seconds["golly"] / seconds["ours"])
        rows.append([file.name.split(".")[0], f"2^{power}", f"{population:,}", *(f"{s:.3g}" for s in seconds.values()), f"{gains[-1]:.1f}"])
    table("pattern | generations | population | Golly, s | hashlife, s | Golly ÷ hashlife", rows)
    print(f"\nThe geometric mean of the last column is {math.prod(gains) ** (1 / len(gains)):.2f}.")


def soups(folder: Path) -> None:
    soup, rows = folder / "soup.rle", []
    jobs = [("WireWorld", grid, "RuleLoader", 256) for grid in ["--size 1024", "--size 1024 --topology infinite"]]
    jobs.append((BOSCO, "--size 2048", "Larger than Life", 1000))
    for rule, grid, algorithm, generations in jobs:
        vastlife(f"run --rule {rule} {grid} --seed 1 -g 0 --out {soup}")
        runs = {engine: partial(whole, f"{soup} -g {generations} --engine {engine}") for engine in ["cpu --threads 1", "gpu"]}
        seconds, population = race({"golly": partial(whole_bgolly, algorithm, soup, generations), **runs})
        figures = [*seconds.values(), *(seconds["golly"] / seconds[engine] for engine in runs)]
        rows.append([f"`{rule}`", f"`{grid} -g {generations}`", f"{population:,}", *(f"{value:.3g}" for value in figures)])
    table("rule | soup | population | Golly, s | 1 thread, s | gpu, s | Golly ÷ 1 thread | Golly ÷ gpu", rows)


def ranges(_: Path) -> None:
    rows = []
    for engine in ["cpu --threads 1", "gpu"]:
        line, best = f"--size 2048 --seed 1 -g 200 --no-skip --engine {engine}", {BOSCO: math.inf, BOSCO_50: math.inf}
        for rule in list(best) * ROUNDS:
            best[rule] = min(best[rule], ours(f"{line} --rule {rule}")[0])
        rows.append([f"`{engine}`", *(f"{2048**2 * 200 / s / 1e9:.2f}" for s in best.values()), f"{best[BOSCO] / best[BOSCO_50]:.0%}"])
    table("engine | range 5, G | range 50, G | range 50 ÷ range 5", rows)


def auto(folder: Path) -> None:
    """Whole processes, since looking at the world is part of these jobs."""

    jobs = {
        "gosper-gun -g 1e6 --stats a.csv": ["hashlife"],
        "puffer-train -g 1e5 --stats a.csv --every 100": ["cpu", "hashlife"],
        "acorn -g 1e5 --stats a.csv --every 10": ["cpu", "hashlife"],
        "gosper-gun -g 1e5 --every 1000 --out a.gif": ["cpu", "hashlife"],
        "--size 1024 --topology infinite --seed 1 -g 5000 --stats a.csv --every 10": ["cpu", "hashlife"],
    }
    rows = []
    for job, engines in jobs.items():
        line = job.replace(" a.", f" {folder}/a.")
        seconds, _ = race({engine: partial(whole, f"{line} --engine {engine}") for engine in ["auto", *engines]})
        times = [f"{seconds[engine]:.3g}" if engine in seconds else "" for engine in ["cpu", "hashlife", "auto"]]
        rows.append([f"`{job}`", *times, f"{seconds['auto'] / min(seconds[engine] for engine in engines):.2f}"])
    table("job | cpu, s | hashlife, s | auto, s | auto ÷ best", rows)


def counted(line: str, soups: int, env: dict[str, str]) -> tuple[float, float, dict[str, int]]:
    """A census's soups a second, the seconds of work that its own thread spent on each, and its objects."""
    start = time.perf_counter()
    result, own = with_own_time([BINARY, *f"census --soups {soups} --seed 1 --threads 1 --json {line}".split()], env)
    return soups / (time.perf_counter() - start), own / soups, result["objects"]


def census(_: Path) -> None:
    sets = instruction_sets()
    rows = []
    for rule, soups in [("B3/S23", 30_000), ("B2n3/S23-q", 30_000), ("B36/S23", 1000)]:
        best = dict.fromkeys(sets, 0.0)
        for name in list(sets) * ROUNDS:
            best[name] = max(best[name], counted(f"--engine cpu --rule {rule}", soups, sets[name])[0])
        rows.append([f"`{rule}`", f"{soups:,}", *(f"{pace:,.0f}" for pace in best.values())])
    table(" | ".join(["rule | soups", *(f"{name}, a second" for name in sets)]), rows)
    objects = counted("--engine cpu", 100_000, {})[2]
    commonest = sorted(objects.items(), key=lambda item: -item[1])[:9]
    print("\n" + ", ".join(f"{code} {count / sum(objects.values()):.2%}" for code, count in commonest))


def gpu_census(_: Path) -> None:
    soups = 131_072
    pace, own, objects = counted("--engine gpu", soups, {})
    if objects != counted("--engine cpu", soups, {})[2]:
        sys.exit("the engines' counts differ")
    table("soups | soups a second | the host's µs a soup", [[f"{soups:,}", f"{pace:,.0f}", f"{own * 1e6:,.0f}"]])


def python(folder: Path) -> None:
    soup, interpreter, calls = folder / "soup.npy", python_with_module(), []
    vastlife(f"run --size 8192 --seed 1 -g 0 --out {soup}")

    def from_python() -> Timing:
        calls.append(json.loads(output(interpreter, "-c", PYTHON, soup)))
        return calls[-1]["steps"], calls[-1]["population"]

    seconds, population = race({"python": from_python, "command": partial(ours, f"{soup} --topology torus -g 1000 --engine cpu")})
    inward, outward = (min(result[part] for result in calls) for part in ["in", "out"])
    figures = [inward, outward, *seconds.values(), seconds["python"] / seconds["command"]]
    header = "array in, s | array out, s | Python, s | command, s | Python ÷ command | population"
    table(header, [[*(f"{value:.3g}" for value in figures), f"{population:,}"]])


def batches(folder: Path) -> None:
    print(output(python_with_module(), ROOT / "bindings/python/examples/beside_numpy.py"))
    start = time.perf_counter()
    output(BINARY, "sweep", "--rule", "all", "-g", 256, "--out", folder / "rules.csv", "--plot", ROOT / "docs/rules.png")
    print(f"A sweep of all Life-like rules takes {time.perf_counter() - start:.1f} s.")


def scripts(folder: Path) -> None:
    """Needs Golly's window and xvfb-run."""
    lua, log = ROOT / "scripts/bench_script.lua", folder / "log.json"
    (folder / "search.py").write_text(SEARCH)

    def logged(rounds: int, *command: object) -> Any:
        output(*command, lua, env={"LOG": str(log), "ROUNDS": str(rounds), "HOME": str(folder)})
        return json.loads(log.read_text())

    contenders: dict[str, Callable[[], Any]] = {
        "Golly": partial(logged, 5, "xvfb-run", "-a", shutil.which("golly") or "/usr/games/golly"),
        "Lua": partial(logged, 500, BINARY, "script"),
        "Python": lambda: json.loads(output(BINARY, "script", folder / "search.py")),
    }
    runs = [(name, run()) for _ in range(ROUNDS) for name, run in contenders.items()]
    rows = []
    for job, unit in [("setcell", 1e3), ("getcell", 1e3), ("search", 1e6)]:
        if len({results[job][1] for _, results in runs if job in results}) != 1:
            sys.exit(f"the populations differ in {job}")
        times = [[results[job][0] for own, results in runs if own == name and job in results] for name in contenders]
        rows.append([job, *(f"{min(seconds) * unit:.3g}" if seconds else "" for seconds in times)])
    table("a million calls in ms, or a try in µs | Golly's Lua | Lua | Python", rows)


def frames(_: Path) -> None:
    small, large = (vastlife(f"bench --frames --size {side}") for side in [2048, 32768])
    pairs = [(a["engine"], a["seconds_per_frame"], b["seconds_per_frame"]) for a, b in zip(small, large, strict=True)]
    table("engine | 2048², ms | 32768², ms | ratio", [[e, f"{a * 1e3:.1f}", f"{b * 1e3:.1f}", f"{b / a:.2f}"] for e, a, b in pairs])


def benched(file: Path, engine: str, generations: int, in_browser: bool) -> Timing:
    if in_browser:
        rows = json.loads(output("node", ROOT / "bindings/web/tests/time.js", file, engine, generations))
    else:
        # A page has 1 GiB, and one thread.
        line = f"bench {file} -g {generations} --engine {engine} --repeat 1 --memory 1G --threads 1"
        rows = vastlife(line, {"VASTLIFE_VECTORS": "avx2"})
    return rows[0]["seconds"], rows[0]["population"]


def browser(folder: Path) -> None:
    """Needs what tests/web.sh installs and builds."""
    jobs = [("a 4096² torus", "--size 4096 --seed 1", "cpu", 11)]
    jobs += [(Path(name).name.split(".")[0], str(GOLLY / name), "hashlife", power) for name, power in HASHLIFE_JOBS]
    rows, shares = [], []
    for name, source, engine, power in jobs:
        file, generations = folder / "job.mc", 2**power
        vastlife(f"run {source} -g 0 --out {file}")
        run = partial(benched, file, engine, generations)
        seconds, population = race({"native": partial(run, False), "browser": partial(run, True)})
        shares.append(seconds["native"] / seconds["browser"])
        rows.append([name, engine, f"2^{power}", f"{population:,}", *(f"{s:.3g}" for s in seconds.values()), f"{shares[-1]:.2f}"])
    table("world | engine | generations | population | native AVX2, s | browser, s | native ÷ browser", rows)
    print(f"\nFor hashlife, the geometric mean of the last column is {math.prod(shares[1:]) ** (1 / len(shares[1:])):.2f}.")


def sweep(_: Path) -> None:
    side = os.environ.get("LARGEST_SIDE", "16384")
    print(f"\n{output(BINARY, 'bench', '--sweep', side, '--repeat', ROUNDS, '--plot', ROOT / 'docs/speed.png')}")


def main() -> None:
    every = [kernel, variants, skipping, host, dense, rules, plane, threads, hashlife, tables, soups, ranges, small, auto]
    every += [census, gpu_census, python, batches, scripts, frames, browser, sweep]
    parts = {part.__name__: part for part in every}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(parts)} (default: all)")
    chosen = parser.parse_args().parts or list(parts)
    if unknown := set(chosen) - set(parts):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    if "VASTLIFE" not in os.environ:
        subprocess.run(["cargo", "build", "--release"], cwd=ROOT, check=True)
    for name in chosen:
        print(f"\n## {name}")
        with tempfile.TemporaryDirectory() as folder:
            parts[name](Path(folder))


if __name__ == "__main__":
    main()
