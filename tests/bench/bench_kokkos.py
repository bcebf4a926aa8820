"""The connector adds at most 200 ns to a kernel on Kokkos's Serial back end, and gives the watts
of GPU kernels in a varying mix within 10% of what each draws alone.

With --simulated the second part runs against a simulated GPU and sensor.
"""

import json
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "support"))

import bench_region_energy as region_energy
from driver import BUILD, run
from sensors import doubles

TARGET_NS = 200
CONNECTOR = BUILD / "lib/libert_kokkos.so"
LOADED = {"KOKKOS_TOOLS_LIBS": CONNECTOR, "KOKKOS_PROFILE_LIBRARY": CONNECTOR}


def overhead(folder):
    program = BUILD / "tests/bench/kokkos_cost"
    if not program.exists():
        print("cost per kernel: skipped, as this build has no Kokkos")
        return True
    bare_ns = float(run([program]).stdout)
    print(f"a kernel with no tool: {bare_ns:.0f} ns")
    ldms = {**doubles("ldms-4.5"), "ERT_LDMS": 1, "LDMS_DOUBLE_LOG": "/dev/null"}
    met = True
    for what, env, has_target in [
        ("the connector", {}, True),
        ("with a simulated energy sensor", doubles("nvml"), True),
        ("with a line per launch", {"ERT_KOKKOS_LAUNCHES": folder / "launches.txt"}, False),
        ("with LDMS (a test double)", ldms, False),
    ]:
        added_ns = float(run([program], env={**LOADED, "ERT_PROFILE": folder, **env}).stdout)
        added_ns -= bare_ns
        print(f"{what}: {added_ns:+.0f} ns" + f" (target {TARGET_NS})" * has_target)
        met &= added_ns <= TARGET_NS or not has_target
    return met


def gpu_energy(folder, suffix):
    program = BUILD / f"tests/bench/kokkos_gpu_mix{suffix}"
    command = [program, region_energy.MIXED_SECONDS]
    env = {**LOADED, "ERT_PROFILE": folder}
    mixed = run(command, status=None, env=env) if program.exists() else None
    reference = [BUILD / f"tests/bench/gpu_energy{suffix}", 0, region_energy.ALONE_SECONDS]
    alone = run(reference, status=None) if mixed else None
    if not mixed or region_energy.NO_GPU in (mixed.returncode, alone.returncode):
        print("joules per GPU kernel: skipped, as there is no GPU with an NVML energy counter")
        return True
    print(mixed.stderr + alone.stderr, end="")
    if mixed.returncode or alone.returncode:
        return False
    profile = json.loads(next(folder.glob("profile-*.json")).read_text())
    watts = {name: float(value) for name, value in map(str.split, alone.stdout.splitlines())}
    return region_energy.report(profile, watts)


def main(*options):
    suffix = "_simulated" if "--simulated" in options else ""
    with tempfile.TemporaryDirectory() as name:
        met = [overhead(Path(name)), gpu_energy(Path(name, "gpu"), suffix)]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
