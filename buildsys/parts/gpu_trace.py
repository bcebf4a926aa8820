"""The library that traces CUDA programs, and the doubles of CUPTI that it is tested against."""

from __future__ import annotations

from buildsys.packages import PYTHON_TOOLS, Package
from buildsys.parts.libert import LAYERS, bench_nvcc, link_with_libert
from buildsys.project import Project, files

# For their headers: of the oldest release that is supported, and of the newest.
PACKAGES = [
    Package(pip="nvidia-cuda-cupti-cu11==11.8.87 nvidia-cuda-runtime-cu11==11.8.89"),
    Package(pip="nvidia-cuda-cupti==13.0.85 nvidia-cuda-runtime==13.0.96"),
    Package(pip="nvidia-cuda-crt==13.0.88 nvidia-nvtx==13.5.76"),
]

LAUNCHES = "libert/trace/launches"
PROGRAMS = "tests/collect/trace/programs"
# For each of CUPTI's files, the wheels' folders that have its headers.
RELEASES = {"11.8": ["cuda_cupti", "cuda_runtime", "cu13"], "13": ["cu13"]}


def add_library(project: Project) -> None:
    objects = [project.compile(source) for source in files("libert/trace/*.c", f"{LAUNCHES}/*.c")]
    archives = [archive for layer in LAYERS for archive in project.layer(layer)]
    flags = ["-Wl,--version-script=libert/trace/exports.map", "-Wl,-z,nodelete,-z,now"]
    flags += [] if project.options.sanitize else ["-Wl,--no-undefined"]
    project.module("trace", [*objects, *archives], [*flags, *project.libs("jansson")])


def add_selector(project: Project) -> None:
    """It is preloaded, and so never sanitized."""
    plain = ["-fno-sanitize=all"]
    sources = [*files("libert/trace/selector/*.c"), f"{LAUNCHES}/identity.c"]
    sources += ["libert/trace/redirect.c", "libert/preload/address_sanitizer.c"]
    objects = [project.compile(source, plain, ".selector") for source in sources]
    project.module("launch_selector", objects, [*plain, "-Wl,-z,now,--no-undefined", "-ldl"])


def header_flags(folders: list[str]) -> list[str]:
    """Empty if one is missing."""
    wheels = f"{PYTHON_TOOLS}/lib/python*/site-packages/nvidia"
    found = [files(f"{wheels}/{folder}/include") for folder in folders]
    return [f"-isystem{paths[0]}" for paths in found] if all(found) else []


def add_doubles(project: Project) -> None:
    if project.toolchain.is_cross or not all(map(header_flags, RELEASES.values())):
        return
    exported = ["-fvisibility=default", "-Wno-missing-prototypes"]

    def library(folder: str, name: str, source: str, flags: list[str]) -> str:
        compiled = project.compile(f"{PROGRAMS}/{source}.c", [*exported, *flags], f".{folder}")
        path = f"tests/doubles/{folder}/{name}"
        return project.link(path, [compiled], ["-ldl"], ["-shared", f"-Wl,-soname,{name}"])

    for release, folders in RELEASES.items():
        name, flags = f"libcupti.so.{release}", header_flags(folders)
        project.test_needs.append(library(f"cupti{release}", name, "cupti_double", flags))
    newest = header_flags(RELEASES["13"])
    driver = library("cuda_driver", "libcuda.so.1", "driver_double", newest)
    replay = project.compile(f"{PROGRAMS}/replay.c", ["-Iinclude", *newest])
    libs = ["-ldl", "-Wl,-rpath,$ORIGIN/../../../doubles/cuda_driver"]
    project.test_needs.append(
        link_with_libert(project, f"{PROGRAMS}/replay", [replay, driver], libs)
    )
    # A profiler of the program's own, which is bound to CUPTI before CUDA starts.
    client = project.compile(f"{PROGRAMS}/other_client.c", [*exported, *newest])
    cupti = f"{project.build_dir}/tests/doubles/cupti13/libcupti.so.13"
    flags = ["-shared", "-Wl,-z,now,-z,relro"]
    project.test_needs.append(
        project.link(f"{PROGRAMS}/other_client.so", [client, cupti], [], flags)
    )
    objects = [
        project.compile(f"{PROGRAMS}/recording_program.c", newest),
        project.compile(f"{PROGRAMS}/other_client.c", ["-DNEVER_SUBSCRIBES", *newest], ".records"),
    ]
    project.test_needs.append(
        project.link(f"{PROGRAMS}/recording_program", [*objects, cupti, driver], libs)
    )


def add_simulated_gpu(project: Project) -> None:
    """A driver that takes launches, and a program that makes them."""
    newest = header_flags(RELEASES["13"])
    if project.toolchain.is_cross or not all(map(header_flags, RELEASES.values())):
        return
    folder, plain = "tests/collect/launches/programs", "-fno-sanitize=all"
    flags = ["-fvisibility=default", "-Wno-missing-prototypes", plain, *newest]
    driver = project.link(
        "tests/doubles/simulated_driver/libcuda.so.1",
        [project.compile(f"{folder}/simulated_driver.c", flags)],
        ["-ldl"],
        ["-shared", plain, "-Wl,-soname,libcuda.so.1,-Bsymbolic"],
    )
    wrappers = project.compile(f"{folder}/ncu_wrappers.c", flags)
    linking = ["-shared", plain, "-Wl,--no-as-needed,-rpath,$ORIGIN"]
    path = "tests/doubles/simulated_driver/ncu_wrappers.so"
    project.test_needs.append(project.link(path, [wrappers, driver], ["-ldl"], linking))
    launcher = project.compile(f"{folder}/launcher.c", ["-Iinclude", *newest])
    libs = ["-ldl", "-Wl,-rpath,$ORIGIN/../../../doubles/simulated_driver"]
    project.test_needs.append(
        link_with_libert(project, f"{folder}/launcher", [launcher, driver], libs)
    )


def add_benchmark(project: Project) -> None:
    nvcc = bench_nvcc(project)
    for name in ("graphs_and_streams", "look_alike_launches", "gpu_causes") if nvcc else ():
        source, program = f"tests/bench/{name}.cu", f"{project.build_dir}/tests/bench/{name}"
        project.run([program], [source], [*nvcc, source, "-ldl", "-o", program])
        project.bench_needs.append(program)


def configure(project: Project) -> None:
    add_library(project)
    add_selector(project)
    add_doubles(project)
    add_simulated_gpu(project)
    add_benchmark(project)
