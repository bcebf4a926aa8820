"""The timer library, and the programs that the samplers are tested on."""

from __future__ import annotations

from typing import Sequence

from buildsys.project import Project

PROGRAMS = "tests/collect/sampling/programs"


def configure(project: Project) -> None:
    project.preloaded_library("timer", "libert/sampling")
    loop = project.compile("tests/bench/interruptions.c")
    project.bench_needs.append(project.link("tests/bench/interruptions", [loop]))
    plain = ["-fno-sanitize=all"]  # a sanitizer's own time would spoil the known shares

    def build(output: str, source: str, flags: Sequence[str] = (), variant: str = "") -> None:
        compiled = project.compile(f"{PROGRAMS}/{source}.c", [*plain, *flags], variant)
        shared = ["-shared"] if output.endswith(".so") else []
        path = project.link(f"{PROGRAMS}/{output}", [compiled], ["-ldl", *plain, *shared])
        project.test_needs.append(path)

    build("workloads", "workloads")
    build("forbid_perf", "forbid_perf")
    build("slow_files.so", "slow_files")
    build("libmpi.so", "yielding_mpi")
    for name in ("plugin_a", "plugin_b"):
        build(f"{name}.so", "plugin", [f"-DNAME={name}"], f".{name}")
