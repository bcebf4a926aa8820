"""Watching the energy sensors slows a kernel by under 1%."""

import json
import statistics
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from driver import BUILD, run
from sensors import SensorTree

TARGET = 0.01
GPU_TURNS, GPU_SECONDS = 3, 3


def report(what, slowdown):
    print(f"{what}: {slowdown:+.2%} (target: under {TARGET:.0%})")
    return slowdown < TARGET


def on_the_cpu(folder):
    program = [BUILD / "tests/bench/sampling_cost"]
    done, kind = run(program, status=None), "real"
    if done.returncode:
        tree = SensorTree(folder / "sys")
        for socket in range(2):
            tree.zone(f"intel-rapl:{socket}", f"package-{socket}", 200)
            tree.zone(f"intel-rapl:{socket}:0", "dram", 20)
        with tree:
            done, kind = run(program, env=tree.env), "simulated"
    slowdown, share, covers = done.stdout.strip().split(" ", 2)
    print(f"The sampler shares a CPU with a loop, and reads {kind} sensors: {covers}")
    return [report("  its share of the CPU", float(share)), report("  slowdown", float(slowdown))]


def kernel_seconds(folder, sampling):
    """Each kernel's mean time in one fixed mix, from launch to end; None without a GPU."""
    program = BUILD / "tests/bench/gpu_energy"
    env = {"ERT_PROFILE": folder, "ERT_ENERGY": int(sampling)}
    if not program.exists() or run([program, GPU_SECONDS, 0], status=None, env=env).returncode:
        return None
    regions = json.loads(next(folder.glob("profile-*.json")).read_text())["regions"]
    return {region["name"]: region["mean_seconds"] for region in regions if region["depth"] == 1}


def on_the_gpu(folder):
    ratios = defaultdict(list)
    for turn in range(GPU_TURNS):
        without, watched = (kernel_seconds(folder / f"{turn}-{on}", on) for on in (False, True))
        if not without:
            print("GPU: none that runs here")
            return []
        for name, seconds in without.items():
            ratios[name].append(watched[name] / seconds)
    print("GPU kernels of 1 ms, with the sampler against without, in turns")
    return [report(f"  {name}", statistics.median(seen) - 1) for name, seen in ratios.items()]


def main():
    with tempfile.TemporaryDirectory() as name:
        met = on_the_cpu(Path(name)) + on_the_gpu(Path(name))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
