#!/usr/bin/env python3
"""Plots the density that Life ends at against the density that it starts from, with the soups shared out by Dask.

It starts a cluster on this machine, or with --scheduler joins one whose workers have vastlife installed.
"""

import argparse
from pathlib import Path

import numpy as np
from dask.distributed import Client, LocalCluster
from matplotlib.figure import Figure
from numpy.typing import NDArray

from vastlife import World


def final_density(density: float, seed: int, rule: str, side: int, generations: int) -> float:
    # Dask keeps the cores busy, so each world takes only one.
    world = World.soup(seed, density, rule=rule, size=side, threads=1)
    world.advance(generations)
    return world.density


def sweep(
    client: Client, densities: NDArray[np.float64], soups: int, rule: str, side: int, generations: int
) -> NDArray[np.float64]:
    """The final densities, with a row for each initial one and a column for each seed."""
    jobs = [
        [client.submit(final_density, density, seed, rule, side, generations) for seed in range(soups)]
        for density in densities
    ]
    return np.array(client.gather(jobs))


def plot(densities: NDArray[np.float64], finals: NDArray[np.float64], title: str, path: Path) -> None:
    figure = Figure(figsize=(7, 4), dpi=110, layout="constrained")
    axes = figure.subplots()
    axes.fill_between(densities, finals.min(axis=1), finals.max(axis=1), alpha=0.25, label="lowest to highest")
    axes.plot(densities, finals.mean(axis=1), marker=".", label=f"mean of {finals.shape[1]} soups")
    axes.set(title=title, xlabel="initial density", ylabel="final density", xlim=(0, 1))
    axes.legend()
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--rule", default="B3/S23", help="the rule")
    parser.add_argument("--side", type=int, default=512, help="cells along each side of the torus")
    parser.add_argument("--generations", type=int, default=10_000, help="how long each soup runs")
    parser.add_argument("--points", type=int, default=41, help="initial densities, from 0 to 1")
    parser.add_argument("--soups", type=int, default=8, help="soups at each density")
    parser.add_argument("--workers", type=int, help="processes on this machine, if not one for each core")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="a running Dask scheduler")
    parser.add_argument("--out", type=Path, default=Path("density.png"), help="the plot")
    args = parser.parse_args()

    densities = np.linspace(0, 1, args.points)
    cluster = args.scheduler or LocalCluster(n_workers=args.workers, threads_per_worker=1, dashboard_address=None)
    with Client(cluster) as client:
        finals = sweep(client, densities, args.soups, args.rule, args.side, args.generations)
    if isinstance(cluster, LocalCluster):
        cluster.close()
    print("initial,final")
    for density, final in zip(densities, finals.mean(axis=1), strict=True):
        print(f"{density:.6g},{final:.6g}")
    title = f"{args.rule} on a {args.side}×{args.side} torus, after {args.generations:,} generations"
    plot(densities, finals, title, args.out)


if __name__ == "__main__":
    main()
