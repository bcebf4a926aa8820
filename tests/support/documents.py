"""Small results and profiles with round numbers, written as ert's JSON."""

import json

PRECISION_NAMES = {"fp64": "FP64", "fp32": "FP32", "bf16": "BF16"}


def roof(**fields):
    return {"host": "n1", "device": "cpu", "scope": "device", "mode": "burst", **fields}


def compute(precision, value, op="fma", isa="avx2", **fields):
    name = (
        f"{PRECISION_NAMES[precision]} {'tensor' if isa == 'tensor' else op.replace('fma', 'FMA')}"
    )
    own = {"kind": "compute", "name": name, "precision": precision, "isa": isa, "op": op}
    return roof(**own, value=value, unit="GFLOP/s", **fields)


def memory(level, value, op="update", **fields):
    return roof(kind="memory", name=level, level=level, op=op, value=value, unit="GB/s", **fields)


def cpu_roofs(**fields):
    """One thread and four. DRAM grows only twofold between them."""
    roofs = []
    for threads, dram in ((1, 20), (4, 40)):
        team = {"threads": threads, **fields}
        roofs += [
            compute("fp64", 50 * threads, per_cycle=15.84, limit_per_cycle=16, **team),
            compute("fp64", 70 * threads, op="fma+add", **team),
            compute("fp32", 100 * threads, **team),
            memory("L1", 200 * threads, op="load", **team),
            memory("L2", 100 * threads, op="load", **team),
            memory("DRAM", dram, **team),
            memory("DRAM", dram * 0.8, op="load", **team),
        ]
    return roofs


def gpu_roofs():
    gpu = {"device": "gpu0"}
    return [
        compute("fp64", 33000, isa="vector", **gpu),
        compute("fp64", 24000, isa="vector", mode="sustained", **gpu),
        compute("fp32", 66000, isa="vector", **gpu),
        compute("fp64", 66000, op="matmul", isa="tensor", **gpu),
        compute("bf16", 900000, op="matmul", isa="tensor", **gpu),
        memory("L1", 33000, op="load", **gpu),
        memory("L2", 9000, op="load", **gpu),
        memory("DRAM", 4600, op="load", **gpu),
    ]


def energy(device="cpu", **terms):
    place = {"host": "n1", "device": device, "covers": "package"}
    return [
        {
            **place,
            "term": term,
            "value": value,
            "low": value * 0.9,
            "high": value * 1.1,
            "unit": "W" if term == "constant" else "pJ",
        }
        for term, value in terms.items()
    ]


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content))
    return path


def save_result(path, roofs, **lists):
    places = dict.fromkeys((row["host"], row["device"]) for row in roofs)
    devices = [
        {"host": host, "device": device, "model": f"Model {device[:3]}", "units": 4}
        for host, device in places
    ]
    content = {"format": "ert-result", "version": 1, "devices": devices, "roofs": roofs, **lists}
    return save(path, content)


def region(name, seconds, depth=0, **fields):
    usual = {"kind": "region", "device": "cpu", "threads": 1, "count": 1}
    return {"depth": depth, "name": name, "seconds": seconds, **usual, **fields}


def save_profile(path, regions, **process):
    processes = [{"host": "n1", "pid": 1, "command": "./app", **process}]
    content = {"format": "ert-profile", "version": 1, "processes": processes, "regions": regions}
    return save(path, content)
