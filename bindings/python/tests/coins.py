"""The coins of noise in NumPy, as docs/batches.md states them."""

import numpy as np


def mix(z):
    z = np.atleast_1d(z).astype(np.uint32)
    z = (z ^ z >> 16) * np.uint32(0x7FEB352D)
    z = (z ^ z >> 15) * np.uint32(0x846CA68B)
    return z ^ z >> 16


def split_mix(seed, index):
    z = (seed + (index + 1) * 0x9E3779B97F4A7C15) % 2**64
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
    return z ^ z >> 31


def heads(probability, seed, coin, generation, shape):
    high, low = divmod(generation % 2**64, 2**32)
    key = split_mix(seed, 32 + coin)
    first, second = (mix(mix(half ^ low) + np.uint32(high)) for half in (key % 2**32, key >> 32))
    y, x = np.indices(shape, np.uint32)
    number = np.zeros(shape, np.int64)
    for place in range(32):
        word = mix((mix(mix(y ^ first) + x // 32) + np.uint32(place * 0x9E3779B9 % 2**32)) ^ mix(y + second))
        number = 2 * number + (word >> x % 32 & 1)
    return number < round(probability * 2**32)
