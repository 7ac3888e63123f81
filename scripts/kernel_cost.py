#!/usr/bin/env python3
"""Compiles the step shaders that real GPUs are given with NVIDIA's and AMD's compilers, and prints what they cost.

It needs no card, and installs the compilers itself. These are counts, not timings. An instruction count is of all the
sm_90 instructions in a pass, in every lane of every warp, for each useful 32-cell word and generation. Registers and
spills are the larger of those of the shader that skips and the one that does not.
"""

import argparse
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from compilers import Usage, amd, nvidia

ROOT = Path(__file__).resolve().parent.parent
BINARY = os.environ.get("VASTLIFE", str(ROOT / "target/release/vastlife"))
SIZES = [4096, 65536]
RULES = [
    "B3/S23",
    "B36/S23",
    "B3678/S34678",
    "B2/S34H",
    "B2-a/S12",
    "B2ik3-jn4wz5ky6n7e/S1e2cn3qr4ajt5a6k",
    "MAPAFTHx0W7kQ1mZp4sVd9aYjL2uR8oNcE5iGwK7tBf3hXyMq6DzUv0lPe1SrAnJb4CxTg8WkOd2sHm5YfIa9LpQw",
    "345/2/4",
    "345/2/25",
    "345/2/256",
]
# Marks, tables and ranges, whose kernels are only checked for spills. The tables are circuits, and then lookups.
FAMILIES = [
    "LifeHistory",
    "WireWorld",
    "Langtons-Ant",
    "LifeSuper",
    "Nobili32",
    "R5,C0,M1,S34..58,B34..45,NM",
    "R50,C0,M1,S2866..4890,B2866..3794,NM",
    "R500,C0,M1,S288000..490000,B288000..380000,NM",
    "R10,C256,M1,S90..150,B80..130,NC",
    "R3,C2,S1,3,5-9,12,14,B6,8,10-11,15,NB",
    "R2,C2,S9-15,B11-16,NL",
    "R8,C2,S2300-3300,B2500-3000,NG",
]
# The other default shaders, which are only checked for spills: the kind of GPU, and the grid.
OTHERS = {
    "torus": ("discrete", "--size 4096"),
    "no skipping": ("discrete", "--size 65536 --no-skip"),
    "integrated": ("integrated", "--size 16384"),
    "plane": ("discrete", "--size 4096 --topology infinite"),
    "box": ("discrete", "--size 16384 --topology box"),
    "sphere": ("discrete", "--size 16384 --topology sphere"),
    "boards": ("discrete", "--size 4096 --boards"),
}
WARP = 32
# An H100 has 132 multiprocessors of 64 integer lanes, at 1.98 GHz.
H100_INSTRUCTIONS = 132 * 64 * 1.98e9


class Cost(NamedTuple):
    rule: str
    size: int
    kernel: str
    invocations: int
    on_nvidia: Usage
    on_amd: Usage
    instructions_per_word: float


def shaders(target: str, rule: str, options: str) -> Any:
    return json.loads(subprocess.check_output([BINARY, "shaders", target, "--rule", rule, "--seed", "1", *options.split()]))


def worst(usages: list[Usage]) -> Usage:
    return Usage(max(usage.registers for usage in usages), max(usage.spills for usage in usages))


class Compilers:
    def __init__(self) -> None:
        environment = ROOT / "target/kernel-cost"
        install: list[list[Any]] = [
            [ROOT / "scripts/install.sh", "python3-venv", *amd.DEBIAN_PACKAGES],
            [sys.executable, "-m", "venv", environment],
            [environment / "bin/pip", "install", "--quiet", "--disable-pip-version-check", *nvidia.PACKAGES],
        ]
        for command in install + ([] if "VASTLIFE" in os.environ else [["cargo", "build", "--release", "--locked"]]):
            subprocess.run(command, cwd=ROOT, stdout=sys.stderr, check=True)
        self.nvidia, self.amd = nvidia.Compiler(environment), amd.Compiler()

    def on_nvidia(self, given: Any) -> tuple[Usage, str]:
        """The most that any of a pass's kernels uses, and the listing of the first."""
        compiled = [self.nvidia.compile(shader["metal"]) for shader in given["stepping"] + given["watching"]]
        return worst([usage for usage, _ in compiled]), compiled[0][1]

    def on_amd(self, given: Any) -> Usage:
        kernels = given["stepping"] + given["watching"]
        return worst([self.amd.compile(shader["spirv"], given["banks"], shader["bindings"]) for shader in kernels])

    def torus(self, rule: str, size: int, options: str) -> Cost:
        given, amds = (shaders(target, rule, f"--size {size} {options}") for target in ["nvidia", "discrete"])
        usage, listing = self.on_nvidia(given)
        lanes = given["workgroups"] * -(-given["workgroup"] // WARP) * WARP
        per_word = lanes * nvidia.executed(listing, given["generations"]) / (size * size / 32 * given["generations"])
        invocations = given["workgroups"] * given["workgroup"]
        return Cost(rule, size, given["kernel"], invocations, usage, self.on_amd(amds), round(per_word, 2))

    def other(self, rule: str, target: str, grid: str) -> str:
        if re.match(r"R\d", rule) and "sphere" in grid:
            return ""
        # NVIDIA's integrated GPUs get the shapes of its cards.
        usages = [self.on_nvidia(shaders("nvidia", rule, grid))[0]]
        usages.append(self.on_amd(shaders(target, rule, grid)))
        return f"{usages[0].registers}, {usages[1].registers}; {worst(usages).spills}"


def table(header: list[str], rows: list[list[str]]) -> None:
    print("\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows]), flush=True)


def short(rule: str) -> str:
    return f"`{rule}`" if len(rule) <= 14 else f"`{rule[:12]}…`"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--json", action="store_true", help="print the first table as a JSON list")
    parser.add_argument("--rule", action="append", help="a rule to measure, in place of the usual ones")
    parser.add_argument("--size", action="append", type=int, help="a torus's side, in place of the usual ones")
    parser.add_argument("--kernel", help="a block shape, such as 256x512,k16,r9,fused, in place of the default")
    parser.add_argument("--no-skip", action="store_true", help="the shapes for runs that compute every cell, as bench's do")
    parser.add_argument("--families", action="store_true", help="check only the kernels for marks, tables and ranges")
    arguments = parser.parse_args()
    options = (f"--kernel {arguments.kernel}" if arguments.kernel else "") + " --no-skip" * arguments.no_skip
    compilers, sizes = Compilers(), arguments.size or SIZES
    rules = [] if arguments.families else arguments.rule or RULES
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        jobs = [pool.submit(compilers.torus, rule, size, options) for rule in rules for size in sizes]
        costs = [job.result() for job in jobs]
        if arguments.json:
            fields = ["rule", "size", "invocations", "registers", "spills", "instructions_per_word"]
            values = [
                (c.rule, c.size, c.invocations, c.on_nvidia.registers, worst([c.on_nvidia, c.on_amd]).spills, c.instructions_per_word)
                for c in costs
            ]
            print(json.dumps([dict(zip(fields, row, strict=True)) for row in values], indent=1))
            return
        both = f"{nvidia.ARCHITECTURE}, {amd.FAMILY}"
        header = ["rule", "side", "kernel", "invocations", f"registers: {both}", "spills", "instructions a word", "H100 ceiling, T"]
        rows = [
            [short(c.rule), str(c.size), c.kernel, f"{c.invocations:,}", f"{c.on_nvidia.registers}, {c.on_amd.registers}"]
            + [f"{c.on_nvidia.spills}, {c.on_amd.spills}", f"{c.instructions_per_word:.1f}"]
            + [f"{32 * H100_INSTRUCTIONS / c.instructions_per_word / 1e12:.1f}"]
            for c in costs
        ]
        if rows:
            table(header, rows)
        if not options:
            rules = arguments.rule or rules + FAMILIES
            print(f"\nThe other default shapes: registers on {both}; spills.\n")
            cells = [[pool.submit(compilers.other, rule, *other) for other in OTHERS.values()] for rule in rules]
            table(["rule", *OTHERS], [[short(rule), *(cell.result() for cell in row)] for rule, row in zip(rules, cells, strict=True)])


if __name__ == "__main__":
    main()
