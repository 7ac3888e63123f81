"""NVIDIA's compiler, by proxy: naga's Metal output is C++, which NVRTC compiles as CUDA.

The Vulkan driver has another front end, so its code will differ a little.
"""

import ctypes
import re
import subprocess
import tempfile
from pathlib import Path

from . import Usage

ARCHITECTURE = "sm_90"
PACKAGES = ["nvidia-cuda-nvrtc==13.5.79", "nvidia-cuda-nvdisasm==13.5.76"]
BUILT_INS = {
    "threadgroup_position_in_grid": "blockIdx",
    "thread_index_in_threadgroup": "threadIdx.x",
    "thread_position_in_grid": "metal::uint3(blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y, 0)",
}


def as_cuda(metal: str) -> str:
    """The shader with its entry point's arguments made into those of a CUDA kernel."""
    entry = re.search(r"\[\[max_total_threads_per_threadgroup\((\d+)\)\]\] kernel void main_\(\n(.*?)\n\) \{", metal, re.DOTALL)
    if not entry:
        raise ValueError("the shader has no entry point")
    parameters, prologue = [], []
    for argument in entry[2].split("\n,"):
        declaration, _, attribute = argument.strip().removesuffix("]]").partition(" [[")
        if attribute in BUILT_INS:
            prologue.append(f"{declaration} = {BUILT_INS[attribute]};")
        elif declaration.startswith("threadgroup "):
            prologue.append(f"__shared__ {declaration.replace('&', '')};")
        else:
            # A uniform is passed by value, which puts it in constant memory too.
            parameters.append(declaration.replace("&", "") if declaration.startswith("constant ") else declaration)
    head = f'extern "C" __global__ __launch_bounds__({entry[1]}) void step({", ".join(parameters)}) {{ {" ".join(prologue)}'
    code = metal[: entry.start()] + head + metal[entry.end() :]
    for pattern, replacement in [
        (r"#include .*|using metal::uint;|\b(device|thread|threadgroup) ", ""),
        (r"(?m)^constant (\w+ \w+ =)", r"constexpr \1"),
        (r"\bconstant ", "const "),
        (r"(?<!::)\buint2\b", "metal::uint2"),
        (r"\.(xy|zw)\b", r".\1()"),
    ]:
        code = re.sub(pattern, replacement, code)
    return Path(__file__).with_name("metal_as_cuda.h").read_text() + code


def executed(listing: str, generations: int) -> int:
    """The instructions that an invocation runs in a pass of so many generations, if no branch skips any."""
    code: list[str] = []
    labels: dict[str, int] = {}
    loops: list[list[str]] = []
    for label, instruction in re.findall(r"(?m)^(\.L\w+):|^\s+/\*[0-9a-f]+\*/\s+(.*?) ?;", listing):
        target = re.search(r"\bBRA\b.*`\((\.L\w+)\)", instruction)
        start = labels.get(target[1]) if target else None
        if label:
            labels[label] = len(code)
        elif start == len(code):
            # A branch to itself, and then padding, follow the last exit.
            break
        else:
            code.append(instruction)
            loops += [] if start is None else [code[start:]]
    # A generation has two barriers.
    barriers = [sum("BAR.SYNC" in instruction for instruction in part) for part in [code, *loops]]
    if len(loops) != 1 or barriers[0] != barriers[1] or barriers[0] == 0 or 2 * generations % barriers[0]:
        raise ValueError(f"expected one loop over whole generations, but the shader and its loops have barriers {barriers}")
    return len(code) + (2 * generations // barriers[0] - 1) * len(loops[0])


class Compiler:
    def __init__(self, environment: Path) -> None:
        """`environment` is a virtual environment that has PACKAGES."""
        self.folder = next(environment.glob("lib/*/site-packages/nvidia/cu13"))
        for library in self.folder.glob("lib/libnvrtc-builtins.so*"):
            ctypes.CDLL(str(library))
        self.nvrtc = ctypes.CDLL(str(self.folder / "lib/libnvrtc.so.13"))

    def fetch(self, program: ctypes.c_void_p, what: str) -> bytes:
        size = ctypes.c_size_t()
        getattr(self.nvrtc, f"nvrtcGet{what}Size")(program, ctypes.byref(size))
        buffer = ctypes.create_string_buffer(size.value)
        getattr(self.nvrtc, f"nvrtcGet{what}")(program, buffer)
        return buffer.raw

    def compile(self, metal: str) -> tuple[Usage, str]:
        """What the shader uses, and the listing of its machine code."""
        program = ctypes.c_void_p()
        # A cached result would come with no report of registers.
        options = [f"-arch={ARCHITECTURE}".encode(), b"-default-device", b"--ptxas-options=-v", b"--no-cache", b"-w"]
        self.nvrtc.nvrtcCreateProgram(ctypes.byref(program), as_cuda(metal).encode(), b"step.cu", 0, None, None)
        failed = self.nvrtc.nvrtcCompileProgram(program, len(options), (ctypes.c_char_p * len(options))(*options))
        log, binary = self.fetch(program, "ProgramLog").decode(), self.fetch(program, "CUBIN")
        self.nvrtc.nvrtcDestroyProgram(ctypes.byref(program))
        # An array that the compiler has put on the stack is as slow as a spill, and counts as one.
        report = re.search(r"(\d+) bytes stack frame.*?Used (\d+) registers", log, re.DOTALL)
        if failed or not report:
            raise RuntimeError(f"NVRTC refused the shader:\n{log[:2000]}")
        with tempfile.NamedTemporaryFile(suffix=".cubin") as file:
            Path(file.name).write_bytes(binary)
            listing = subprocess.check_output([self.folder / "bin/nvdisasm", "-c", file.name], text=True)
        return Usage(registers=int(report[2]), spills=int(report[1]) // 4), listing
