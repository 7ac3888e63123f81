"""The keyword options that many calls share, and the answer of `World.identify`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Literal, TypedDict


class EngineOptions(TypedDict, total=False):
    """What a world runs on. None of these changes any cell, and None means the default.

    engine: one that is named runs the job or refuses it. "auto", the default, picks the fastest.
    adapter: a GPU, by its index in `adapters()` or part of its name. Several, such as "0,1" or "all", split a bounded grid.
    threads: the most threads to use. The default is all cores.
    memory: the most bytes to use. The default is three quarters of the machine's memory.
    skip: False computes every cell, settled or not.
    kernel: a GPU kernel shape, such as "256x256,k16,r9", in place of the tuned one.
    """

    engine: Literal["auto", "gpu", "cpu", "hashlife", "reference"] | None
    adapter: int | str | None
    threads: int | None
    memory: int | float | None
    skip: bool | None
    kernel: str | None


class NoiseOptions(TypedDict, total=False):
    """Chance, on a bounded grid.

    update: the probability that a cell takes its next state. Otherwise it stays as it is.
    noise: the probability that it is then flipped: a live cell to state 0, and any other to state 1.
    noise_seed: the seed of their coins. The default is a soup's own, and otherwise one is drawn. Board i of a batch has
        this seed plus i.
    """

    update: float | None
    noise: float | None
    noise_seed: int | None


class BatchOptions(NoiseOptions, total=False):
    """What `evolve` takes, with the `NoiseOptions`. Each is as in `Options`."""

    rules: str | PathLike[str] | Sequence[str | PathLike[str]] | None
    topology: Literal["torus", "box", "klein", "cross", "sphere"] | None
    engine: Literal["auto", "gpu", "cpu"] | None
    adapter: int | str | None
    threads: int | None
    memory: int | float | None


class Options(EngineOptions, NoiseOptions, total=False):
    """What a world is, with the `EngineOptions` and `NoiseOptions`. Whatever is not given comes from the source.

    rule: any spelling, such as "B36/S23", "Brian's Brain" or "Life:K64*,64", or the path of a rule file.
    rules: a folder, or several, to look for rule files in.
    size: (width, height) of a bounded grid, or one number for a square. On the plane it is a soup's size.
    topology: how the edges join. A grid with a size is a torus by default.
    symmetry: that of soups, such as "C2", "D8" or "D2_+1".
    alive: the live pixels of an image, "dark" by default or "light"; or the live symbol of a drawing or a table.
    """

    rule: str | PathLike[str] | None
    rules: str | PathLike[str] | Sequence[str | PathLike[str]] | None
    size: int | tuple[int, int] | None
    topology: Literal["torus", "box", "klein", "cross", "sphere", "infinite"] | None
    symmetry: str | None
    alive: str | None


class PictureOptions(TypedDict, total=False):
    """What a picture shows, and how.

    region: the cells to show. The default is a bounded grid, or else all the life.
    scale: pixels a cell, from 1 to 256, or one over a power of two. The default is what fits.
    side: with no scale, about the most pixels on a side of a still picture. The default is 4096.
    theme: the colours. The default is "night".
    """

    region: Sequence[int] | None
    scale: float | None
    side: int | None
    theme: Literal["night", "classic", "paper", "colour-safe"] | None


@dataclass(frozen=True, kw_only=True)
class Identity:
    """What becomes of a world. A field that does not apply to its fate is None.

    fate: "grows" is inferred, and the others are proved.
    generation: when that begins.
    period: that of the cycle, or of the growth.
    displacement: how far a spaceship moves in a period.
    speed: that of a spaceship, or of what makes it grow, such as "c/4 diagonal".
    apgcode, name: the code of a still life, oscillator or spaceship, and what people call it.
    kind: what makes it grow, such as "gun" or "puffer".
    objects: how many of each object it settles into, by apgcode.
    """

    fate: Literal["dies", "still-life", "oscillator", "spaceship", "stabilises", "grows", "undecided"]
    generation: int | None = None
    period: int | None = None
    displacement: tuple[int, int] | None = None
    speed: str | None = None
    apgcode: str | None = None
    name: str | None = None
    kind: str | None = None
    objects: Counter[str] | None = None
