"""Verdicts and joules where ranks or GPUs do not all do the same."""

import json
import statistics

from documents import region, save_profile
from driver import ROOT, table
from gpu_documents import GpuTest, completed, counted, idle, kernel, nvtx_range, traced

TRAINING = ROOT / "results/reference/h200-training"
SECOND_GPU = {"device": "gpu1"}


def stream(seconds, depth=0):
    """Its warps mostly wait for loads, as they do at the roof too."""
    cycles = {"sm_cycles": 1e9, "sm_active_cycles": 1e9, "warp_cycles": 4e10}
    return counted("stream", seconds, depth, dram=0.95, memory_stall_cycles=3.4e10, **cycles)


def host_gaps(gaps):
    spread = {"min_seconds": min(gaps), "max_seconds": max(gaps)}
    spread["stddev_seconds"] = statistics.stdev(gaps)
    return idle("host code", sum(gaps), count=len(gaps), **spread)


class Ranks(GpuTest):
    def ranks(self, *each):
        for rank, rows in enumerate(each):
            path = self.folder / f"p/profile-{rank}.json"
            save_profile(path, completed(rows), rank=rank, host=f"n{rank + 1}")
        return {row["name"]: row for row in table("verdicts", self.result, self.folder / "p")}

    def test_the_slowest_rank_is_not_blamed_for_having_more_work(self):
        rows = self.ranks(*([nvtx_range("step"), stream(s, 1)] for s in (0.8, 0.3, 0.3, 0.3)))
        self.assert_verdict(rows["stream"], "memory", "DRAM", 0.04, "1.9 times the mean")
        self.assertAlmostEqual(float(rows["stream"]["achieved"]), 3800)
        self.assertEqual(rows["step"]["roof"], "DRAM")

    def test_work_that_only_some_ranks_counted_does_not_pass_for_all(self):
        for counting_rank in range(3):
            each = [[nvtx_range("step"), kernel("stream", 0.8, 1)] for _ in range(3)]
            each[counting_rank][1] = stream(0.8, 1)
            rows = self.ranks(*each)
            self.assert_verdict(rows["stream"], "memory", "DRAM", 0.04)
            self.assertAlmostEqual(float(rows["stream"]["bytes_dram"]) / 4e12, 3 * 0.8 * 0.95)
            self.assertIn("uncertain_work", rows["stream"]["flags"])
            self.assertIn("partial_work", rows["step"]["flags"])

    def test_a_region_that_one_rank_has_on_its_cpu_is_one_row(self):
        for devices in ("cpu", "gpu0"), ("gpu0", "cpu"):
            rows = self.ranks(*([region("step", 1, device=d), stream(0.8, 1)] for d in devices))
            self.assertEqual((rows["step"]["ranks"], rows["stream"]["ranks"]), ("2", "2"))
            self.assert_verdict(rows["stream"], "memory", "DRAM", 0.04)

    def test_both_tables_give_one_ranks_rate(self):
        solve = {"device": "gpu0", "flops": 2e9, "flops_fp32": 2e9, "work_source": "declared"}
        self.ranks(*([region("solve", 1, **solve), kernel("k", 0.01, 1)] for _ in range(2)))
        lines = [line for line in self.shown(self.folder / "p").splitlines() if "  solve " in line]
        self.assertEqual([" 200" in line for line in lines], [True, True])

    def test_one_ranks_checkpoint_is_no_repeated_idle_time(self):
        short = [5e-6] * 100
        each = [[stream(0.8), host_gaps([*short, last])] for last in (2, 5e-6, 5e-6, 5e-6)]
        self.assertEqual(float(self.ranks(*each)["idle: host code"]["own_saving_high_seconds"]), 0)


class TwoGpus(GpuTest):
    def busy(self, first, second):
        return traced("GPU busy", "busy", first), traced("GPU busy", "busy", second, **SECOND_GPU)

    def test_an_idle_gpu_does_not_cool_a_busy_one(self):
        flops = dict.fromkeys(("flops", "flops_tensor", "flops_tensor_bf16"), 8e14 * 1.5)
        work = counted("gemm", 1.5, **flops), counted("set-up", 1e-4, **SECOND_GPU)
        self.assertEqual(
            self.verdicts(*work, *self.busy(1.5, 1e-4))["gemm"]["roof_mode"], "sustained"
        )

    def test_streams_of_one_gpu_do_not_fill_another(self):
        work = kernel("tiny", 1, grid=4), kernel("a", 1, **SECOND_GPU), kernel("b", 1, **SECOND_GPU)
        self.assertEqual(self.verdicts(*work, *self.busy(1, 1))["tiny"]["roof"], "few blocks")


class Joules(GpuTest):
    def parts(self, *replacements):
        """Of a recorded training run, with a rank for each set of replaced texts."""
        (recording,) = TRAINING.glob("profile-*.json")
        for rank, replaced in enumerate(replacements):
            text = recording.read_text()
            for old, new in replaced.items():
                text = text.replace(old, new)
            profile = json.loads(text)
            profile["processes"][0] |= {"rank": rank, "host": f"n{rank}"}
            for row in profile["regions"]:
                row["name"] += f" of stage {rank}" if row["kind"] == "region" else ""
            (self.folder / "p").mkdir(exist_ok=True)
            (self.folder / f"p/profile-{rank}.json").write_text(json.dumps(profile))
        rows = table("energy_parts", TRAINING / "result.json", self.folder / "p")
        return {row["part"]: float(row["joules"]) for row in rows}

    def test_the_stages_of_a_pipeline_have_all_their_joules(self):
        alone = self.parts({})
        both = self.parts({}, {"gpu0": "gpu1"})
        self.assertEqual(list(both), list(alone))
        for part, joules in alone.items():
            self.assertAlmostEqual(both[part] / joules, 2, places=3)

    def test_another_cards_model_splits_nothing(self):
        self.assertNotIn("work", self.parts({}))
        parts = self.parts({"NVIDIA H200": "NVIDIA A10"})
        self.assertEqual(set(parts), {"work", "idle", "outside"})
