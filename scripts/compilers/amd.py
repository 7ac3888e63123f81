"""AMD's compiler in Mesa's RADV driver, which gives a device that compiles pipelines and runs nothing."""

import ctypes
import os
import platform
import struct

from . import Usage

FAMILY = "navi21"
DEBIAN_PACKAGES = ["mesa-vulkan-drivers", "libvulkan1"]

# From the Vulkan specification: structure types, descriptor types and flags.
APPLICATION, INSTANCE, QUEUE, DEVICE, SHADER, STAGE, PIPELINE, LAYOUT, SET_LAYOUT = 0, 1, 2, 3, 16, 18, 29, 30, 32
STATISTICS_FEATURE, EXECUTABLE, STATISTIC = 1000269000, 1000269003, 1000269004
SAMPLED_IMAGE, STORAGE_IMAGE, UNIFORM_BUFFER, STORAGE_BUFFER = 2, 3, 6, 7
# By the names that `vastlife shaders` gives its bindings.
KINDS = {"Uniform": UNIFORM_BUFFER, "Read": STORAGE_BUFFER, "Write": STORAGE_BUFFER, "Texture": SAMPLED_IMAGE, "Target": STORAGE_IMAGE}
COMPUTE_STAGE, CAPTURE_STATISTICS, VERSION_1_1 = 0x20, 0x40, 1 << 22 | 1 << 12
# VkPipelineExecutableStatisticKHR: type, next, name, description, format and value.
STATISTIC_FIELDS = struct.Struct("IP256s256sIQ")


class Compiler:
    def __init__(self) -> None:
        driver = f"/usr/share/vulkan/icd.d/radeon_icd.{platform.machine()}.json"
        os.environ.update(RADV_FORCE_FAMILY=FAMILY, VK_ICD_FILENAMES=driver, VK_DRIVER_FILES=driver, RADV_DEBUG="nocache")
        self.vulkan = ctypes.CDLL("libvulkan.so.1")
        self.kept: list[ctypes.Array[ctypes.c_char]] = []
        application = self.pack("IPPIPII", APPLICATION, 0, 0, 0, 0, 0, VERSION_1_1)
        instance = self.create("Instance", self.pack("IPIPIPIP", INSTANCE, 0, 0, application, 0, 0, 0, 0), 0)
        adapter = self.create("", instance, self.pack("I", 1), name="vkEnumeratePhysicalDevices")
        queue = self.pack("IPIIIP", QUEUE, 0, 0, 0, 1, self.pack("f", 1.0))
        extensions = self.pack("P", self.pack("64s", b"VK_KHR_pipeline_executable_properties"))
        # wgpu turns on robust buffer access, which is the first of the 55 features.
        features, statistics = self.pack("55I", 1, *[0] * 54), self.pack("IPI", STATISTICS_FEATURE, 0, 1)
        device = self.pack("IPIIPIPIPP", DEVICE, statistics, 0, 1, queue, 0, 0, 1, extensions, features)
        self.device = self.create("Device", adapter, device, 0)
        self.vulkan.vkGetDeviceProcAddr.restype = ctypes.c_void_p
        address = self.vulkan.vkGetDeviceProcAddr(ctypes.c_void_p(self.device), b"vkGetPipelineExecutableStatisticsKHR")
        self.statistics = ctypes.CFUNCTYPE(ctypes.c_int, *[ctypes.c_void_p] * 4)(address)

    def pack(self, fields: str, *values: object) -> int:
        """The address of a C structure, which lives as long as the compiler does."""
        self.kept.append(buffer := ctypes.create_string_buffer(struct.pack(fields, *values)))
        return ctypes.addressof(buffer)

    def create(self, what: str, *arguments: int, name: str = "") -> int:
        """Calls a function that returns a handle through its last argument."""
        handle, name = ctypes.c_uint64(), name or f"vkCreate{what}"
        result = getattr(self.vulkan, name)(*map(ctypes.c_void_p, arguments), ctypes.byref(handle))
        if result < 0:
            raise RuntimeError(f"{name} failed with {result} on RADV")
        return handle.value

    def set_layout(self, kinds: list[int]) -> int:
        fields = [field for binding, kind in enumerate(kinds) for field in (binding, kind, 1, COMPUTE_STAGE, 0)]
        layout = self.pack("IPIIP", SET_LAYOUT, 0, 0, len(kinds), self.pack("IIIIP" * len(kinds), *fields))
        return self.create("DescriptorSetLayout", self.device, layout, 0)

    def compile(self, spirv: list[int], banks: int, bindings: list[str]) -> Usage:
        """The vector registers of a step shader, and its spills of any kind. With no banks, it has no atlas."""
        groups = [[STORAGE_BUFFER] * 2 + [SAMPLED_IMAGE, STORAGE_IMAGE] * banks] if banks else []
        groups.append([KINDS[binding.split("(")[0]] for binding in bindings])
        sets = self.pack("Q" * len(groups), *map(self.set_layout, groups))
        layout = self.create("PipelineLayout", self.device, self.pack("IPIIPIP", LAYOUT, 0, 0, len(groups), sets, 0, 0), 0)
        code = self.pack("IPINP", SHADER, 0, 0, 4 * len(spirv), self.pack(f"{len(spirv)}I", *spirv))
        stage = [STAGE, 0, 0, COMPUTE_STAGE, self.create("ShaderModule", self.device, code, 0), self.pack("8s", b"main"), 0]
        description = self.pack("IPI0P IPIIQPP QQi", PIPELINE, 0, CAPTURE_STATISTICS, *stage, layout, 0, 0)
        pipeline = self.create("ComputePipelines", self.device, 0, 1, description, 0)
        count = ctypes.c_uint32(64)
        found = ctypes.create_string_buffer(STATISTIC_FIELDS.pack(STATISTIC, 0, b"", b"", 0, 0) * count.value)
        self.statistics(self.device, self.pack("IPQI", EXECUTABLE, 0, pipeline, 0), ctypes.byref(count), found)
        rows = STATISTIC_FIELDS.iter_unpack(found.raw[: STATISTIC_FIELDS.size * count.value])
        value = {name.split(b"\0")[0].decode(): number for _, _, name, _, _, number in rows}
        # Scratch memory is counted for a wave of 64, and holds any array that was left out of registers.
        spills = max(value["Spilled VGPRs"] + value["Spilled SGPRs"], value["Scratch size"] // 256)
        return Usage(registers=value["VGPRs"], spills=spills)
