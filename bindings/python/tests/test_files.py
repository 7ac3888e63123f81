"""Files and pictures, beside those of NumPy and Pillow."""

import base64
import io
import re
import struct
import zlib

import numpy as np
import pytest
from PIL import Image
from plain import noise, same, step

from vastlife import InputError, World

SHAPE = (35, 43)


@pytest.mark.parametrize("dtype", ["u1", "i1", "<u2", ">i2", "<i4", ">u4", "<i8", ">u8", "<f4", ">f8"])
@pytest.mark.parametrize("order", ["C", "F"])
def test_numpys_files_are_read(tmp_path, dtype, order):
    cells = noise(SHAPE, 128)
    np.save(tmp_path / "a.npy", cells.astype(dtype, order=order))
    same(World.open(tmp_path / "a.npy", rule="//128").to_array(), cells)


def test_numpys_other_ways_of_saving_are_read(tmp_path):
    cells = noise(SHAPE)
    np.save(tmp_path / "bool.npy", cells > 0)
    np.savez_compressed(tmp_path / "a.npz", cells=cells)
    np.savetxt(tmp_path / "a.txt", cells, header="a soup")
    np.savetxt(tmp_path / "a.csv.gz", cells, delimiter=",", fmt="%d")
    (tmp_path / "printed").write_text(np.array2string(cells, threshold=cells.size, max_line_width=999))
    with open(tmp_path / "version3", "wb") as file:
        np.lib.format.write_array(file, cells, version=(3, 0))
    for path in tmp_path.iterdir():
        same(World.open(path, topology="torus").to_array(), cells)


def test_numpy_and_pillow_read_what_is_written(tmp_path):
    cells, bits = noise(SHAPE, 256), noise(SHAPE)
    for name, separator in [("a.csv", ","), ("a.tsv", "\t"), ("a.dat.gz", None)]:
        World.from_array(cells, rule="//256").save(tmp_path / name)
        same(np.loadtxt(tmp_path / name, np.uint8, delimiter=separator), cells)
    World.from_array(cells, rule="//256").save(tmp_path / "a.npy")
    np.save(theirs := io.BytesIO(), cells)
    assert (tmp_path / "a.npy").read_bytes() == theirs.getvalue()
    World.from_array(bits).save(tmp_path / "a.pbm")
    same(np.uint8(~np.array(Image.open(tmp_path / "a.pbm"))), bits)


@pytest.mark.parametrize("mode, kind", [*((mode, "png") for mode in "1 L LA P RGB RGBA I;16".split()), ("1", "ppm")])
def test_pillows_images_are_read(mode, kind):
    cells, file = noise(SHAPE), io.BytesIO()
    grey = np.where(cells, 0, 65535).astype(np.uint16)
    (Image.fromarray(grey) if mode == "I;16" else Image.fromarray(np.uint8(grey)).convert(mode)).save(file, kind)
    same(World.parse(file.getvalue()).to_array(), cells)
    same(World.parse(file.getvalue(), alive="light").to_array(), 1 - cells)


def test_an_interlaced_png_is_read():
    def chunk(name, data):
        return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))

    cells = noise(SHAPE)
    passes = [(0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2), (0, 1, 1, 2)]
    rows = b"".join(b"\0" + np.packbits(1 - row).tobytes() for x, y, dx, dy in passes for row in cells[y::dy, x::dx])
    header = struct.pack(">IIBBBBB", SHAPE[1], SHAPE[0], 1, 0, 0, 0, 1)
    image = b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")
    same(np.uint8(~np.array(Image.open(io.BytesIO(image)))), cells)
    same(World.parse(image).to_array(), cells)


def test_pictures_show_the_cells(tmp_path):
    cells = noise(SHAPE)
    world, look = World.from_array(cells), {"scale": 2, "theme": "paper"}
    pixels = world.to_image(**look)
    same(pixels, np.kron(255 - 255 * cells, np.ones((2, 2)))[..., None].repeat(3, axis=2))
    world.save_png(tmp_path / "a.png", **look)
    assert (tmp_path / "a.png").read_bytes() == world.to_png(**look)
    same(np.array(Image.open(tmp_path / "a.png")), pixels)
    assert world.to_image(region=(-21, -17, -6, -10), scale=1 / 4).shape == (2, 4, 3)
    with pytest.raises(InputError, match="power of two"):
        world.to_png(scale=0.3)

    world.save_gif(tmp_path / "a.gif", 6, every=3, scale=1, theme="paper")
    film = Image.open(tmp_path / "a.gif")
    film.seek(2)
    same(np.array(film.convert("L")), 255 - 255 * step(cells, 6))
    assert (film.n_frames, world.generation) == (3, 0)


def test_a_notebook_is_given_a_picture_and_a_caption():
    world = World.soup(1, size=(3000, 1000))
    page = world._repr_html_()
    assert base64.b64decode(re.search(r'base64,([^"]+)"', page)[1]) == world._repr_png_()
    assert 256 < Image.open(io.BytesIO(world._repr_png_())).width <= 512
    caption = f"B3/S23:T3000,1000, generation 0, population {world.population}"
    assert f"<figcaption>{caption}</figcaption>" in page and repr(world) == f"<vastlife.World {caption}>"
    assert World()._repr_png_().startswith(b"\x89PNG")


def test_a_rule_file_is_found_by_its_path_or_its_folder(tmp_path):
    table = "@RULE Swap\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:none\n1,0,0,0,0,2\n2,0,0,0,0,1\n"
    (tmp_path / "Swap.rule").write_text(table)
    for options in [{"rule": tmp_path / "Swap.rule"}, {"rule": "Swap", "rules": [tmp_path]}]:
        world = World.from_array([[1, 0, 2]], topology="box", **options)
        world.advance()
        same(World.from_bytes(world.to_bytes()).to_array(), [[2, 0, 1]])
