"""The causes and savings of a GPU's kernels, copies, regions and idle time."""

import json
import statistics

from documents import region, save_profile
from driver import ROOT, table
from gpu_causes import causes_and_gains
from gpu_documents import (
    MS,
    US,
    GpuTest,
    completed,
    copy,
    counted,
    idle,
    kernel,
    nvtx_range,
    save_gpu,
    traced,
)


def gemm(seconds, tflops, depth=0):
    return counted("gemm", seconds, depth, flops_tensor_bf16=tflops * 1e12 * seconds)


def operator(name, depth=0, **work):
    return region(name, 10 * US, depth, device="gpu0", work_source="declared", **work)


class Kernels(GpuTest):
    def test_each_ceiling(self):
        passes = 0.9 * 10 * MS * 32e12 / 128
        narrow = {"global_instructions": 1e6, "global_transactions": 2e6}
        rows = self.verdicts(
            counted("stream", 10 * MS, dram=0.9),
            counted("strided", 10 * MS, dram=0.2, issue=0.8, **narrow),
            counted("banks", 10 * MS, shared_transactions=passes, shared_instructions=passes / 16),
            counted("tiles", 10 * MS, shared_transactions=passes, shared_instructions=passes / 4),
            counted("fma", 10 * MS, issue=0.95, flops_fp32=0.85 * 10 * MS * 64e12),
            gemm(10 * MS, 600),
        )
        self.assert_verdict(rows["stream"], "memory", "DRAM", 1 * MS, "3.60 TB/s")
        self.assert_verdict(rows["strided"], "issue", "issue", 2 * MS, "2.0 bytes a thread")
        self.assertIn("5.0 times as fast", rows["strided"]["advice"])
        self.assert_verdict(rows["banks"], "memory", "shared", 1 * MS, "16.0 passes")
        self.assertNotIn("conflicts", rows["tiles"]["advice"])
        self.assert_verdict(rows["fma"], "compute", "FP32 FMA", 0.5 * MS)
        self.assert_verdict(rows["gemm"], "compute", "BF16 tensor", 4 * MS)

    def test_the_issue_limit_of_a_result_that_did_not_measure_it(self):
        save_gpu(self.result, measures_issue=False)
        row = self.verdicts(counted("k", 10 * MS, issue=1))["k"]
        self.assert_verdict(row, "issue", "issue", 2 * MS)
        self.assertEqual(row["roof_value"], "1000")

    def test_no_real_kernel_is_promised_less_than_its_instructions_need(self):
        profile = ROOT / "tests/fixtures/ncu/pytorch-profile.json"
        rows = table("verdicts", ROOT / "results/reference/h100-node", profile)
        self.assertIn("issue", [row["bound"] for row in rows])
        for row in rows:
            promised = float(row["seconds"]) - float(row["saving_high_seconds"])
            self.assertGreater(promised, float(row["warp_instructions"]) / (132 * 4 * 2.04e9))

    def test_l2_is_held_to_the_bytes_that_it_gave_the_sms(self):
        def traffic(name, to_sms, **more):
            l2 = {"bytes_l2": 1.05e11, "bytes_l2_to_l1": to_sms, "bytes_l1_to_l2": 0}
            return counted(name, 10 * MS, **l2, **more)

        rows = self.verdicts(
            traffic("plain", 7e10), traffic("multicast", 1.3e11, bytes_bulk=1.3e11)
        )
        self.assert_verdict(rows["plain"], "memory", "L2", 3 * MS)
        self.assertEqual(
            (rows["multicast"]["bound"], rows["multicast"]["caveats"]), ("unexplained", "")
        )

    def test_a_librarys_kernel_gets_advice_for_its_caller(self):
        narrow = {"dram": 0.3, "issue": 0.7, "global_instructions": 1e6, "global_transactions": 2e6}
        strided = (
            "void at::native::elementwise_kernel<128, 4, at::native::FillFunctor<float> >(int)"
        )
        rows = self.verdicts(
            counted("mine", MS, **narrow),
            counted(strided, MS, **narrow),
            kernel("nvjet_tst_256x128_64x4_TNT", MS, grid=4),
        )
        self.assertIn("16-byte vectors", rows["mine"]["advice"])
        self.assertIn("make its tensors contiguous", rows[strided]["advice"])
        self.assertIn("other shapes", rows["nvjet_tst_256x128_64x4_TNT"]["advice"])

    def test_a_report_without_instructions_promises_nothing_for_sure(self):
        plain = {"flags": None, "gpu_seconds": None, "warp_instructions": None}
        rows = [counted("near", MS, dram=0.6, **plain), counted("far", MS, **plain)]
        save_profile(self.profile, rows, settings={"times": "replay"})
        rows = table("verdicts", self.result, self.profile)
        self.assert_verdict(rows[0], "unexplained", "DRAM", 0.9 * MS, "instructions are not known")
        self.assert_verdict(rows[1], "memory", "DRAM", 0.4 * MS)
        self.assertEqual([row["saving_low_seconds"] for row in rows], ["0", "0"])
        self.assertIn("Fix first: near", self.said())

    def test_latency_only_on_evidence(self):
        cycles = {"sm_cycles": 1e9, "sm_active_cycles": 1e9}
        full = {**cycles, "warp_cycles": 48e9}
        rows = self.verdicts(
            counted("unknown", 10 * MS),
            counted("busy warps", 10 * MS, **full, memory_stall_cycles=10e9),
            counted("stalled", 10 * MS, **full, memory_stall_cycles=36e9),
            counted("stalled at the roof", 10 * MS, dram=0.9, **full, memory_stall_cycles=47e9),
            counted("few", 10 * MS, **cycles, warp_cycles=4e9),
            counted("matrix", 10 * MS, **cycles, warp_cycles=4e9, flops_tensor_bf16=1e12),
            counted("tail", 10 * MS, sm_cycles=1e9, sm_active_cycles=0.3e9),
            counted("small at the roof", 10 * MS, dram=0.6, grid=40),
        )
        for name in "unknown", "busy warps", "matrix":
            self.assertEqual(rows[name]["bound"], "unexplained")
            self.assertEqual(rows[name]["own_saving_low_seconds"], "0")
        self.assert_verdict(rows["stalled"], "latency", "memory latency", 9 * MS, "75% of the time")
        self.assertRegex(rows["stalled"]["advice"], "2.00 kB in flight .* takes 20.0 kB")
        self.assert_verdict(rows["few"], "latency", "few warps", 9 * MS, "holds 4.0")
        self.assert_verdict(rows["tail"], "latency", "few blocks", 7 * MS, "30%")
        for name in "stalled at the roof", "small at the roof":
            self.assertEqual(rows[name]["roof"], "DRAM")

    def test_what_times_alone_show(self):
        rows = self.verdicts(
            kernel("tiny", 2 * MS, count=1000),
            kernel("small", 10 * MS, grid=10),
            kernel("thin", 10 * MS, grid=100, block=32),
            kernel("persistent", 10 * MS, grid=100, block=384),
            kernel("ncclDevKernel_AllReduce_Sum_f32_RING_LL", 10 * MS, grid=8),
        )
        self.assert_verdict(rows["tiny"], "launch", "", 2 * MS, "2.00 us")
        self.assert_verdict(rows["small"], "latency", "few blocks", 9 * MS, "90 of 100 SMs")
        self.assert_verdict(rows["thin"], "latency", "few warps", 7.5 * MS, "100 warps for 400")
        self.assertEqual((rows["persistent"]["bound"], rows["persistent"]["advice"]), ("", ""))
        collective = rows["ncclDevKernel_AllReduce_Sum_f32_RING_LL"]
        self.assert_verdict(collective, "communication", "", 10 * MS)

    def test_a_small_grid_is_no_cause_where_streams_overlap(self):
        rows = [kernel(name, 10 * MS, grid=25) for name in "abcd"]
        self.assertEqual(self.verdicts(*rows, busy_seconds=10 * MS)["a"]["bound"], "")

    def test_the_profiles_own_card_decides_what_is_small(self):
        rows = self.verdicts(kernel("k", 10 * MS, grid=16), settings={"gpu0_sms": "16"})
        self.assertEqual(rows["k"]["bound"], "")
        self.save(kernel("k", 10 * MS, grid=4), settings={"gpu0_sms": "16"})
        self.assertIn("leaves 12 of 16 SMs empty", self.said(self.profile))


class Recorded(GpuTest):
    def test_known_faults_on_an_h100(self):
        profile = ROOT / "tests/fixtures/hopper/h100-causes.json"
        rows = table("regions", ROOT / "results/reference/h100-node", profile)
        self.assertEqual([line for line, is_met in causes_and_gains(rows) if not is_met], [])
        advice = {
            row["path"].split("/")[1]: row["advice"] for row in rows if row["kind"] == "kernel"
        }
        self.assertRegex(advice["issue"], r"^its instructions fill 9\d% .* only fewer would help$")
        self.assertIn("31.5 passes", advice["shared"])


class Sustained(GpuTest):
    def test_only_a_long_and_steady_run(self):
        for rows, mode, share in (
            ([gemm(0.5, 720)], "burst", 0.72),
            ([gemm(2, 720)], "sustained", 0.9),
            ([gemm(2, 720), idle("host code", 5)], "burst", 0.72),
            ([gemm(2, 720), idle("host code", 5, first_use_seconds=5)], "sustained", 0.9),
        ):
            with self.subTest(rows=len(rows), mode=mode):
                row = self.verdicts(*rows)["gemm"]
                self.assertEqual((row["roof_mode"], float(row["share_low"])), (mode, share))
                self.assertIn(f"its {mode} roofs", self.said())

    def test_it_may_be_beaten_up_to_the_burst_roof(self):
        for tflops, caveat in (900, "above_sustained"), (1200, "above_roof"):
            row = self.verdicts(gemm(2, tflops))["gemm"]
            self.assertEqual((row["caveats"], row["saving_high_seconds"]), (caveat, "0"))

    def test_replayed_launches_are_bursts(self):
        row = {**gemm(2, 720), "flags": None, "gpu_seconds": None}
        save_profile(self.profile, [row], settings={"times": "replay"})
        self.assertEqual(table("verdicts", self.result, self.profile)[0]["roof_mode"], "burst")


class Copies(GpuTest):
    def test_each_direction_has_its_roof(self):
        rows = self.verdicts(
            copy("copy host to device", 25 * MS, 1e8),
            copy("copy device to pageable host", 100 * MS, 1e8),
            copy("copy device to device", 0.625 * MS, 1e8),
            copy("memset", 0.3125 * MS, 1e8),
            copy("copy device to host", 2 * MS, 4, count=1000),
            copy("copy GPU to GPU", 10 * MS, 1e8),
        )
        self.assert_verdict(rows["copy host to device"], "memory", "host_to_device", 5 * MS)
        pageable = rows["copy device to pageable host"]
        self.assert_verdict(pageable, "memory", "device_to_host", 75 * MS, "pin it")
        self.assert_verdict(rows["copy device to device"], "memory", "DRAM", 0.125 * MS)
        self.assert_verdict(rows["memset"], "memory", "DRAM", 0.0625 * MS)
        self.assert_verdict(rows["copy device to host"], "launch", "", 2 * MS - 0.1 * US, "gather")
        self.assertEqual(rows["copy GPU to GPU"]["bound"], "")
        self.assertEqual(next(iter(rows)), "copy device to pageable host")


class Idle(GpuTest):
    def test_causes(self):
        rows = self.verdicts(
            nvtx_range("eager"),
            kernel("a", MS, 1),
            idle("host code", MS, 1),
            idle("queued", 0.1 * MS, 1),
            nvtx_range("waits"),
            kernel("b", MS, 1),
            idle("host code", MS, 1),
            idle("synchronisation", MS, 1),
            idle("host code", 100 * MS),
            idle("queued", 100 * MS),
            idle("unknown", MS),
        )
        self.assert_verdict(rows["eager/idle: host code"], "launch", "", MS, "10.0 us")
        self.assert_verdict(rows["eager/idle: queued"], "launch", "", 0.1 * MS)
        self.assert_verdict(rows["waits/idle: host code"], "idle", "", MS, "wait less often")
        self.assert_verdict(rows["idle: host code"], "idle", "", 100 * MS, "1.00 ms at a time")
        self.assert_verdict(rows["idle: queued"], "idle", "", 0, "an event")
        self.assertEqual(rows["idle: unknown"]["bound"], "")
        self.assertEqual(rows["waits"]["bound"], "idle")

    def test_a_slow_loader_is_not_blamed_on_waits(self):
        def advice(host_seconds, *others):
            loader = nvtx_range("data", 1), idle("host code", host_seconds, 2), idle("copy", MS, 2)
            rows = self.verdicts(nvtx_range("step"), *loader, kernel("k", 0.5, 1), *others)
            self.assertAlmostEqual(float(rows["step"]["saving_high_seconds"]), host_seconds + MS)
            return rows["step/data/idle: host code"]["advice"]

        waits = traced("waiting for the GPU", "fence", 0.5, count=100, device="cpu")
        self.assertIn("wait less often", advice(0.3, waits))
        self.assertIn("the host's own code", advice(0.3))
        self.assertIn("the host's own code", advice(7, waits))
        self.assertIn("its idle time, mostly in data, which could save up to 7.00 s", self.said())

    def test_a_few_uneven_gaps_do_not_recur(self):
        def gaps(*lengths):
            spread = {"max_seconds": max(lengths), "stddev_seconds": statistics.stdev(lengths)}
            row = idle("host code", sum(lengths), count=len(lengths), **spread)
            return float(self.verdicts(kernel("k", MS), row)[row["name"]]["saving_high_seconds"])

        self.assertEqual(gaps(5, 1.3, 0.7, *[MS] * 70), 0)
        self.assertAlmostEqual(gaps(1, 1.1, 0.9), 3)
        self.assertAlmostEqual(gaps(5, *[0.02] * 50), 1, places=1)
        self.assertAlmostEqual(gaps(5, *[20 * US] * 10**4), 0.2, places=2)

    def test_start_up_promises_nothing(self):
        one_long = {"max_seconds": 0.99, "stddev_seconds": 0.099}
        rows = self.verdicts(
            kernel("k", MS),
            idle("loading", 1),
            idle("allocation", 1, first_use_seconds=0.9),
            idle("host code", 1, **one_long),
        )
        self.assert_verdict(rows["idle: loading"], "idle", "start-up", 0)
        self.assert_verdict(rows["idle: allocation"], "idle", "", 0.1, "start-up is left out")
        self.assert_verdict(rows["idle: host code"], "idle", "start-up", 0)

    def test_a_graph_that_is_updated_in_each_step_is_no_start_up(self):
        rows = self.verdicts(kernel("k", MS), idle("loading", 1, count=3000, first_use_seconds=0.1))
        self.assert_verdict(rows["idle: loading"], "idle", "", 0.9, "keep what is ready")


class Regions(GpuTest):
    def test_a_cause_of_some_kernels_saves_no_more_than_they_can(self):
        parts = kernel("narrow", 6 * MS, 1, grid=50), kernel("wide", 4 * MS, 1)
        rows = self.verdicts(operator("norm", flops=0, bytes=4e9), *parts)
        self.assert_verdict(rows["norm"], "latency", "few blocks", 3 * MS)

    def test_declared_work_on_two_gpus_gets_the_true_reason(self):
        parts = kernel("k", 10 * MS, 1), kernel("k", 10 * MS, 1, device="gpu1")
        rows = self.verdicts(operator("solve", flops=0, bytes=4e9), *parts)
        self.assertEqual(rows["solve"]["reason"], "its work ran on several devices")

    def test_declared_work_goes_by_its_kernels_time(self):
        rows = self.verdicts(
            operator("block", flops_bf16=1e12, bytes=3.3e10),
            operator("mm", 1, flops_bf16=1e12, bytes=1e9),
            kernel("nvjet_sm90_tst_256x128_64x4_1x2_h_bz_coopA_TNT", 10 * MS, 2),
            operator("add", 1, flops=0, bytes=3.2e10),
            kernel("add", 10 * MS, 2, grid=40),
            idle("host code", MS, 2),
        )
        # At 100 TFLOP/s it would seem near the vector unit's roof.
        self.assert_verdict(rows["block/mm"], "unexplained", "BF16 tensor", 9 * MS, "instructions")
        self.assertEqual(rows["block/mm"]["gflops"], "100000")
        self.assert_verdict(rows["block/add"], "memory", "DRAM", 2 * MS)
        self.assertEqual(rows["block/add/add"]["saving_high_seconds"], "")
        self.assertAlmostEqual(float(rows["block"]["saving_high_seconds"]), 12 * MS)
        self.assertEqual(rows["block"]["own_saving_high_seconds"], "")
        self.assertNotIn("above_roof", "".join(row["caveats"] for row in rows.values()))

    def test_flat_rows_keep_the_gpus_time(self):
        rows = []
        for name, seconds in ("first", 10 * MS), ("second", 15 * MS):
            rows += [
                operator(name, bytes=3.6e10, flops=1e9),
                operator("add", 1, bytes=3.6e10, flops=1e9),
            ]
            rows += [kernel("k", seconds, 2)]
        self.save(*rows)
        flat = table("verdicts", self.result, self.profile, "--flat")
        row = next(row for row in flat if row["name"] == "add")
        self.assert_verdict(row, "memory", "DRAM", 7 * MS)
        self.assertEqual((row["achieved"], row["gflops"]), ("2880", "80"))

    def test_fp32_on_the_matrix_units(self):
        name = "sm90_xmma_fprop_implicit_gemm_f32f32_tf32f32_f32_tilesize128x128x32_execute_kernel"
        rows = self.verdicts(
            operator("by name", flops_fp32=5e11, bytes=1e6),
            kernel(name, 10 * MS, 1),
            operator("by rate", flops_fp32=4e12, bytes=1e6),
            kernel("k", 10 * MS, 1),
        )
        self.assertEqual(rows["by name"]["roof"], "TF32 tensor")
        self.assert_verdict(rows["by rate"], "compute", "TF32 tensor", 2 * MS)

    def test_its_kernels_grid_explains_a_region(self):
        rows = self.verdicts(operator("sum", flops=0, bytes=4e9), kernel("k", 10 * MS, 1, grid=4))
        self.assert_verdict(rows["sum"], "latency", "few blocks", 9 * MS, "4 blocks")

    def test_unknown_flops_promise_nothing_for_a_product(self):
        rows = self.verdicts(operator("conv", bytes=4e9), kernel("my_gemm", 10 * MS, 1))
        self.assert_verdict(rows["conv"], "unexplained", "DRAM", 0)

    def test_counted_kernels_beat_the_declaration(self):
        rows = self.verdicts(operator("norm", bytes=4e9), counted("k", 10 * MS, 1, issue=0.8))
        self.assertEqual(
            (rows["norm"]["bound"], rows["norm"]["own_saving_high_seconds"]), ("issue", "")
        )
        self.assertAlmostEqual(float(rows["norm"]["saving_high_seconds"]), 2 * MS)

    def test_a_sum_of_partly_counted_kernels_is_no_declaration(self):
        known = counted("known", 10 * MS, 1, issue=0.8, flags="traced uncertain_work")
        work = {key: known[key] for key in ("bytes_dram", "warp_instructions", "work_source")}
        rows = self.verdicts(region("step", 1, **work), known, kernel("other", 30 * MS, 1))
        self.assertEqual((rows["step"]["bound"], rows["step"]["own_saving_high_seconds"]), ("", ""))
        self.assert_verdict(rows["step/known"], "issue", "issue", 2 * MS)
        self.assertEqual(rows["step/known"]["caveats"], "uncertain_work")

    def test_the_hosts_own_work_keeps_its_verdict(self):
        self.result = ROOT / "results/reference/h100-node"
        host = region("solve", 1, flops_fp64=1e9, bytes=5e9, work_source="declared")
        save_profile(self.profile, [host])
        alone = table("verdicts", self.result, self.profile)[0]
        row = self.verdicts(host, kernel("k", MS, 1))["solve"]
        for column in "bound", "roof", "achieved", "own_saving_high_seconds":
            self.assertEqual(row[column], alone[column])

    def test_a_range_lists_the_causes_inside_it(self):
        rows = self.verdicts(
            nvtx_range("step"), gemm(30 * MS, 900, 1), counted("add", 10 * MS, 1, dram=0.9)
        )
        self.assertEqual((rows["step"]["bound"], rows["step"]["roof"]), ("compute", "BF16 tensor"))
        self.assertIn("75% BF16 tensor, 25% DRAM", rows["step"]["advice"])
        self.assertAlmostEqual(float(rows["step"]["saving_high_seconds"]), 4 * MS)

    def test_estimates_name_only_a_near_roof_and_promise_nothing(self):
        for share, bound in (0.9, "memory"), (0.6, "unexplained"):
            activity = {"activity_seconds": 0.5, "activity_dram_bytes": share * 2e12}
            activity.update(activity_dram=share, activity_clock_ghz=2.5, activity_sm=1)
            activity.update(bytes_dram=share * 2e12, work_source="estimated")
            rows = self.verdicts(kernel("k", 0.5), traced("GPU busy", "busy", 0.5, **activity))
            row = rows["GPU busy"]
            self.assertEqual((row["bound"], row["saving_high_seconds"]), (bound, ""))
            self.assertAlmostEqual(float(row["share_low"]), share)

    def test_ranks_on_their_own_cards_and_on_one(self):
        rows = [counted("k", 10 * MS, issue=0.8), copy("copy host to device", 25 * MS, 1e8)]
        rows = completed([*rows, kernel("small", MS, grid=2), idle("allocation", MS)])
        for buses, causes in ("01", ("latency", "idle")), ("00", ("", "")):
            for rank, bus in enumerate(buses):
                process = {"rank": rank, "settings": {"gpu0_pci_address": f"0000:0{bus}:00.0"}}
                save_profile(self.folder / f"p/profile-{rank}.json", rows, **process)
            found = {row["name"]: row for row in table("verdicts", self.result, self.folder / "p")}
            self.assert_verdict(found["k"], "issue", "issue", 2 * MS)
            self.assert_verdict(found["copy host to device"], "memory", "host_to_device", 5 * MS)
            self.assertEqual((found["small"]["bound"], found["idle: allocation"]["bound"]), causes)

    def test_nothing_of_a_verdict_is_stored(self):
        self.save(counted("void f<float>(float*)", MS))
        stored = json.loads(self.shown(self.profile, "--format", "json"))
        self.assertEqual(stored["regions"][0]["name"], "void f<float>(float*)")
        self.assertNotIn("short_name", stored["regions"][0])
