"""NVIDIA's tensor cores: wgmma on Hopper, and mma from Volta on. The fastest come first."""

from __future__ import annotations

from dataclasses import replace

from kernels.gpu import matrix
from kernels.gpu.model import BF16, FP8, FP16, FP32, FP64, INT8, INT32, TF32, Format, Kernel

PTX_TYPES = {
    FP64: "f64",
    FP32: "f32",
    TF32: "tf32",
    FP16: "f16",
    BF16: "bf16",
    FP8: "e4m3",
    INT8: "s8",
    INT32: "s32",
}
CONSTRAINTS = {FP64: "d", FP32: "f", INT32: "r"}
ROW_BYTES = 32  # of A and B, in every wgmma
WGMMA_N = 256


def _accumulator(operand: Format) -> Format:
    return {FP64: FP64, INT8: INT32}.get(operand, FP32)


def _vector(first: int, count: int) -> str:
    return "{" + ", ".join(f"%{index}" for index in range(first, first + count)) + "}"


def _bound(constraint: str, variables: list[str]) -> str:
    return ", ".join(f'"{constraint}"({variable})' for variable in variables)


def _mma_emitter(operand: Format, shape: str) -> matrix.Emitter:
    accumulator = _accumulator(operand)
    types = ".".join(PTX_TYPES[part] for part in (accumulator, operand, operand, accumulator))

    def emit(d: list[str], a: list[str], b: list[str]) -> str:
        sums = _vector(0, len(d))
        operands = f"{sums}, {_vector(len(d), len(a))}, {_vector(len(d) + len(a), len(b))}, {sums}"
        outputs = _bound("+" + CONSTRAINTS[accumulator], d)
        inputs = _bound("d" if operand == FP64 else "r", a + b)
        text = f"mma.sync.aligned.{shape}.row.col.{types} {operands};"
        return f'asm volatile("{text}" : {outputs} : {inputs});'

    return emit


def _mma(operand: Format, m: int, k: int, condition: str) -> matrix.Instruction:
    """Four lanes share a row, and a fragment's registers step by 8 rows, then along the row."""
    register_bytes = max(4, operand.bits // 8)
    shape = f"m{m}n8k{k}"
    return matrix.Instruction(
        name=f"mma_{operand.name}_{shape}",
        condition=condition,
        operand=operand,
        accumulator=_accumulator(operand),
        shape=(m, 8, k),
        threads=32,
        register="double" if operand == FP64 else "uint32_t",
        register_bytes=register_bytes,
        place_a=lambda r: (
            f"lane / 32 * 16 + lane % 32 / 4 + {r % 2 * 8}",
            f"lane % 4 + {r // 2 * 4}",
        ),
        place_b=lambda r: ("lane / 4", f"lane % 4 + {r * 4}"),
        place_d=lambda r: (
            f"lane / 32 * 16 + lane % 32 / 4 + {r // 2 % 2 * 8}",
            f"lane % 4 * 2 + {r // 4 * 8 + r % 2}",
        ),
        emit=_mma_emitter(operand, shape),
        b_registers=k * operand.bits // 8 // register_bytes // 4,
    )


def _volta_mma() -> matrix.Instruction:
    """A warp does four 8 by 8 products. With one B for all, they stack up to 32 by 8."""
    half = "lane / 16 * 4"
    product = "lane / 4 % 4 * 8"
    return replace(
        _mma(FP16, 8, 4, "NVIDIA_SM >= 70 && NVIDIA_SM <= 75"),
        shape=(32, 8, 4),
        place_a=lambda r: (f"{product} + {half} + lane % 4", str(r)),
        place_b=lambda r: (f"{half} + lane % 4", str(r)),
        place_d=lambda r: (f"{product} + {half} + (lane & 1) + {r & 2}", f"(lane & 2) + {r & 5}"),
        b_registers=2,
    )


def _wgmma_emitter(operand: Format, k: int) -> matrix.Emitter:
    accumulator = _accumulator(operand)
    types = ".".join(PTX_TYPES[part] for part in (accumulator, operand, operand))
    # After "add to D": the signs of A and B, and whether B is transposed, where there is a choice.
    options = {INT8: "", FP16: ", 1, 1, 0", BF16: ", 1, 1, 0"}.get(operand, ", 1, 1")

    def emit(d: list[str], a: list[str], b: list[str]) -> str:
        operands = f"{_vector(0, len(d))}, {_vector(len(d), len(a))}, %{len(d) + len(a)}, 1"
        outputs = _bound("+" + CONSTRAINTS[accumulator], d)
        text = f"wgmma.mma_async.sync.aligned.m64n{WGMMA_N}k{k}.{types} {operands}{options};"
        return f'asm volatile("{text}" : {outputs} : {_bound("r", a)}, {_bound("l", b)});'

    return emit


def _stage_b() -> list[str]:
    """Copy B to shared memory as cores of 8 rows by 16 bytes, and describe it to the hardware."""
    accesses = matrix.B_SLICES * WGMMA_N * 2
    core_bytes = 128
    # In units of 16 bytes: to the next core along k, and to the next along n.
    strides = (core_bytes // 16) << 16 | (2 * core_bytes // 16) << 32
    return [
        f"__shared__ __align__({core_bytes}) uint4 staged[{accesses}];",
        f"const uint4 *rows = (const uint4 *)arguments.data + {matrix.A_SLICES * 64 * 2};",
        f"for (uint32_t i = threadIdx.x; i < {accesses}; i += blockDim.x)",
        "    staged[i / 16 * 16 + i % 2 * 8 + i / 2 % 8] = rows[i];",
        'asm volatile("fence.proxy.async.shared::cta;" ::: "memory");',
        "__syncthreads();",
        "const uint64_t first = (__cvta_generic_to_shared(staged) & 0x3ffff) / 16;",
        *(
            f"const uint64_t b_{s}_0_0 = (first + {s * WGMMA_N * 2}) | {strides:#x}ULL;"
            for s in range(matrix.B_SLICES)
        ),
    ]


def _wgmma(operand: Format) -> Kernel:
    """Four warps, each laid out as for mma, with B in shared memory behind a descriptor."""
    k = ROW_BYTES * 8 // operand.bits
    unit = replace(
        _mma(operand, 16, k, "NVIDIA_WGMMA"),
        name=f"wgmma_{operand.name}",
        shape=(64, WGMMA_N, k),
        threads=128,
        emit=_wgmma_emitter(operand, k),
        b_registers=1,
        tiles=1,
        max_block_threads=256,
    )
    sums = _bound("+" + CONSTRAINTS[unit.accumulator], matrix.names("d", unit.d_registers, 0))
    protocol = matrix.Protocol(
        load_b=_stage_b(),
        before_step=[f'asm volatile("wgmma.fence.sync.aligned;" : {sums} :: "memory");'],
        after_step=[
            'asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");',
            f'asm volatile("wgmma.wait_group.sync.aligned 0;" : {sums} :: "memory");',
        ],
    )
    return matrix.build(unit, protocol)


def kernels() -> list[Kernel]:
    units = [
        replace(_mma(FP64, 16, 16, "NVIDIA_SM >= 90"), tiles=2, max_block_threads=256),
        _mma(FP64, 8, 4, "NVIDIA_SM >= 80"),
        _mma(TF32, 16, 8, "NVIDIA_SM >= 80"),
        _mma(FP16, 16, 16, "NVIDIA_SM >= 80"),
        _mma(FP16, 16, 8, "NVIDIA_SM >= 75"),
        _mma(BF16, 16, 16, "NVIDIA_SM >= 80"),
        _mma(INT8, 16, 32, "NVIDIA_SM >= 80"),
        _mma(INT8, 8, 16, "NVIDIA_SM >= 75"),
    ]
    fp8_cards = "card_sm == 89 || card_sm / 10 == 12"
    fp8 = _mma(
        FP8, 16, 32, f"({fp8_cards.replace('card_sm', 'NVIDIA_SM')}) && NVCC_VERSION >= 1204"
    )
    # On other cards the assembler emulates these, and then computes each product only once.
    native_only = [
        replace(matrix.build(fp8), card_condition=fp8_cards),
        replace(matrix.build(_volta_mma()), card_condition="card_sm <= 75"),
    ]
    return [*map(_wgmma, (TF32, FP16, BF16, FP8, INT8)), *map(matrix.build, units), *native_only]
