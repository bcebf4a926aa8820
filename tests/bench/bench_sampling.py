"""Sampling slows a kernel by under 1%: bench_sampling.py [RESULT_OF_A_GPU_RUN]"""

import json
import statistics
import sys
import tempfile
from pathlib import Path

from driver import BUILD, ert, run
from sensors import SensorTree

TARGET = 0.01
SAME_JOB = [
    "device",
    "kernel",
    "precision",
    "op",
    "threads",
    "streams",
    "level",
    "working_set_bytes",
]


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


def on_the_gpu(result):
    """Burst points run with no sampler. Sustained ones also pay for the gaps between launches."""
    rates = {"burst": {}, "sustained": {}}
    for point in json.loads((result / "result.json").read_text())["points"]:
        if point["device"] != "cpu" and point.get("median_seconds") and not point.get("throttled"):
            work = point["flops"] + point["bytes"]
            if work:
                job = (*map(point.get, SAME_JOB), round(point["flops"] / work, 4))
                rates[point["mode"]][job] = work / point["median_seconds"]
    both = rates["burst"].keys() & rates["sustained"].keys()
    if not both:
        print("GPU: no unthrottled point ran both in a burst and sustained")
        return []
    slowdown = statistics.median(rates["burst"][job] / rates["sustained"][job] - 1 for job in both)
    return [report(f"GPU, sustained against burst, median of {len(both)} points", slowdown)]


def main(result=None):
    with tempfile.TemporaryDirectory() as name:
        met = on_the_cpu(Path(name))
        gpu_run = Path(result or Path(name, "gpu"))
        if result or not ert("--gpu", "-o", gpu_run, status=None).returncode:
            met += on_the_gpu(gpu_run)
        else:
            print("GPU: none that runs here")
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
