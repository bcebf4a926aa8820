"""Writes the CPU kernels and their table: python3 -m kernels.cpu.generate MACHINE FOLDER"""

from __future__ import annotations

import argparse
from pathlib import Path
from types import ModuleType

from kernels.cpu import aarch64, portable, x86_64
from kernels.cpu.builder import Builder
from kernels.cpu.isa import CLOCK_CHAIN_CYCLES, OFFSETS, Slot
from kernels.cpu.templates import kernels_of

ARCHITECTURES: dict[str, ModuleType] = {"x86_64": x86_64, "aarch64": aarch64}
OUTPUTS = ["cpu_kernels.s", "cpu_portable.c", "cpu_table.c"]
HELPER_TYPES = {
    "cpu_clock_chain": ("void", "uint64_t"),
    "cpu_scalable_vector_bytes": ("uint64_t", "void"),
}


def native_kernels(machine: str) -> list[Builder]:
    isas = ARCHITECTURES[machine].ISAS if machine in ARCHITECTURES else []
    return [kernel for describe in isas for kernel in kernels_of(describe)]


def helpers_of(machine: str) -> dict[str, list[str]]:
    return dict(ARCHITECTURES[machine].ISAS[0].helpers()) if machine in ARCHITECTURES else {}


def code_of(kernels: list[Builder]) -> list[str]:
    return [line for kernel in kernels for line in kernel.isa.lines]


def assembly(machine: str, kernels: list[Builder]) -> list[str]:
    lines = [".text", *(ARCHITECTURES[machine].PREAMBLE if machine in ARCHITECTURES else [])]
    for name, body in helpers_of(machine).items():
        symbol = f"helper_{name}"
        lines += [".p2align 6", f".globl {symbol}", f".hidden {symbol}", f"{symbol}:", *body, "ret"]
    return [*lines, *code_of(kernels), '.section .note.GNU-stack, "", %progbits']


def table(machine: str, kernels: list[Builder]) -> list[str]:
    agreed = [f"offsetof(struct cpu_arguments, {name}) == {at}" for name, at in OFFSETS.items()]
    agreed = agreed if machine in ARCHITECTURES else []
    agreed += [f"SLOT_{slot.name} == {slot.value}" for slot in Slot]
    agreed += [f"CLOCK_CHAIN_CYCLES == {CLOCK_CHAIN_CYCLES}"]
    lines = ['#include "kernels/cpu/kernel.h"']
    lines += [f'_Static_assert({fact}, "isa.py disagrees with kernel.h");' for fact in agreed]
    for name, (result, parameter) in HELPER_TYPES.items():
        target = f"helper_{name}" if name in helpers_of(machine) else "NULL"
        lines += [f"{result} helper_{name}({parameter});"]
        lines += [f"{result} (*const {name})({parameter}) = {target};"]
    lines += [f"void {kernel.symbol}(const struct cpu_arguments *);" for kernel in kernels]
    lines += ["const struct cpu_kernel CPU_KERNELS[] = {"]
    for kernel in kernels:
        lines += [
            f"{{{', '.join(f'.{name} = {value}' for name, value in kernel.fields.items())}}},"
        ]
    return [*lines, "};", f"const size_t CPU_KERNEL_COUNT = {len(kernels)};"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("machine")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--portable-fma", action="store_true", help="C's fma() is fast there")
    parser.add_argument("--omit", nargs="*", default=[], help="features that do not assemble")
    options = parser.parse_args()
    native = [
        kernel
        for kernel in native_kernels(options.machine)
        if not set(kernel.needs.split()) & set(options.omit)
    ]
    in_c = list(kernels_of(portable.PortableFma if options.portable_fma else portable.Portable))
    contents = [
        assembly(options.machine, native),
        portable.PREAMBLE + code_of(in_c),
        table(options.machine, in_c + native),
    ]
    options.folder.mkdir(parents=True, exist_ok=True)
    for name, lines in zip(OUTPUTS, contents):
        (options.folder / name).write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
