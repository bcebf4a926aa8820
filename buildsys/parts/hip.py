"""The module for AMD GPUs."""

from __future__ import annotations

import argparse

from buildsys import gpu
from buildsys.packages import Package
from buildsys.project import Project
from buildsys.toolchain import ConfigureError

ADDS = "rooflines of AMD GPUs"
FEATURES = {"hip": ADDS}
PACKAGES = [Package("hipcc libamdhip64-dev")]

# AMD has nothing like PTX: a card runs only code built for it.
DEFAULT_TARGETS = ["gfx90a", "gfx942"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--hipcc", metavar="PATH", help="the HIP compiler")
    parser.add_argument("--hip-arch", metavar="LIST", help="such as gfx90a,gfx942")


def complaint(hipcc: str, target: str) -> str:
    return gpu.complaint([hipcc, f"--offload-arch={target}", "-c"], "#include <hip/hip_runtime.h>")


def choose_targets(hipcc: str, asked: str | None) -> list[str]:
    if asked is None:
        return [target for target in DEFAULT_TARGETS if not complaint(hipcc, target)]
    targets = gpu.split_architectures("--hip-arch", asked, r"gfx[\w:+-]+", "gfx90a,gfx942")
    for target in targets:
        if why := complaint(hipcc, target):
            raise ConfigureError(f"--hip-arch: {hipcc} cannot build for {target}: {why}")
    return targets


def configure(project: Project) -> None:
    if not project.wants_native("hip", ADDS, project.options.hipcc):
        return
    hipcc = gpu.find_compiler(project.options.hipcc, "hipcc", ["ROCM_PATH"], "/opt/rocm")
    if not hipcc:
        project.lacks("hip", "no hipcc; name it with --hipcc", ADDS)
        return
    targets = choose_targets(hipcc, project.options.hip_arch)
    if not targets:
        project.lacks("hip", f"{hipcc} cannot compile: {complaint(hipcc, 'gfx90a')}", ADDS)
        return
    command = [hipcc, "-Wall", *(["-Werror"] if project.options.werror else [])]
    shared = ["-shared", "-fPIC", "-fvisibility=hidden"]
    shared += [f"--offload-arch={target}" for target in targets]
    project.ship(gpu.build(project, "lib/ert/hip.so", [*command, *shared]), "lib/ert")
    project.report("hip", f"for {' '.join(targets)}")

    # Compilers that predate gfx942 know its prototype, which has the same instructions.
    if "gfx942" not in targets and not complaint(hipcc, "gfx940"):
        prototype = [*command, "--offload-arch=gfx940", "--genco"]
        project.test_needs.append(gpu.build(project, "tests/gpu/gfx940.co", prototype))
