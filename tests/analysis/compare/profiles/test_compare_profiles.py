"""ert compare on made-up profiles: the whole run, its parts, and the spread of repeats."""

import csv
import json
import math
import random

from documents import region, save
from driver import ScratchTest, ert
from gpu_documents import idle, kernel, nvtx_range, traced


def function(name, seconds, **fields):
    return region(name, seconds, kind="function", count=None, samples=seconds * 300, **fields)


def one_run(seconds, regions=(), functions=(), command="./app", waited=0, **settings):
    """It took `seconds`, and waited for a CPU beyond that."""
    whole = seconds + waited
    process = {"host": "n1", "command": command, "seconds": whole, "cpu_seconds": seconds}
    settings = {"command_seconds": whole, "exit_status": 0, "allowed_cpus": "0-3", **settings}
    texts = {key: str(value) for key, value in settings.items() if value is not None}
    content = {"processes": [{**process, "settings": texts}], "regions": list(regions)}
    if functions:
        wait = function("[waiting for a CPU]", waited, category="cpu_wait")
        content.update(sampled=[process], functions=[*functions, wait])
    return content


def calls(name, durations):
    mean = sum(durations) / len(durations)
    stddev = math.sqrt(sum((each - mean) ** 2 for each in durations) / (len(durations) - 1))
    return region(name, sum(durations), count=len(durations), stddev_seconds=stddev)


class GateTest(ScratchTest):
    def compare(self, baseline, new, *flags, status):
        """Each side is a run or a list of them. Returns the rows of time by name."""
        self.paths = []
        for name, runs in (("old", baseline), ("new", new)):
            first, *repeats = runs if isinstance(runs, list) else [runs]
            content = {"format": "ert-profile", "version": 1, **first, "repeats": repeats}
            self.paths.append(save(self.folder / f"{name}.json", content))
        done = ert("compare", *self.paths, "--format", "json", *flags, status=status)
        self.status, self.report = done.returncode, json.loads(done.stdout)
        return {row["name"]: row for row in self.report["changes"] if row["kind"] == "time"}

    def verdicts(self, *arguments, status):
        return {
            name: row["verdict"] for name, row in self.compare(*arguments, status=status).items()
        }

    def text(self):
        return " ".join(ert("compare", *self.paths, status=self.status).stdout.split())

    def setup(self):
        return {row["what"]: (row["baseline"], row["value"]) for row in self.report["setup"]}


class Parts(GateTest):
    def test_time_outside_regions(self):
        old, new = (one_run(whole, [region("kernel", 0.2)]) for whole in (0.21, 3.21))
        rows = self.compare(old, new, status=3)
        self.assertEqual(
            [(name, row["part"], row["verdict"]) for name, row in rows.items()],
            [
                ("(whole run)", "run", "slower"),
                ("(outside regions)", "outside", "slower"),
                ("kernel", "region", "same"),
            ],
        )
        self.assertAlmostEqual(rows["(outside regions)"]["value"], 3.01)
        self.assertIn("The largest: (outside regions)", self.text())

    def test_calls_that_differ_by_design_are_no_noise(self):
        cycle = [8**level * 1e-8 for level in range(7)]
        for rounds, factor in ((100, 3), (100, 1.2), (1, 3)):
            sizes = [[scale * 30 * each for each in cycle] * rounds for scale in (1, factor)]
            old, new = (one_run(100, [calls("smooth", durations)]) for durations in sizes)
            self.assertEqual(self.verdicts(old, new, status=3)["smooth"], "slower")

    def test_one_disturbed_call_proves_nothing_and_is_not_called_no_loss(self):
        old = one_run(10, [calls("step", [0.1] * 5)])
        new = one_run(10.5, [calls("step", [0.1] * 4 + [0.7])])
        row = self.compare(old, new, status=4)["step"]
        self.assertEqual((row["verdict"], row["undecided"]), ("cannot_tell", True))
        self.assertEqual((self.report["loss"], self.report["undecided"]), (False, True))
        self.assertNotIn("no loss", self.text().lower())
        self.assertIn("--repeat", self.text())

    def test_programs_meet_whatever_they_are_called(self):
        def build(name, seconds):
            rows = [region(name, seconds, kind="command"), kernel("axpy", seconds / 2, 1)]
            code = [function(f"{name}+0x{len(name)}00", seconds, module=name)]
            return one_run(seconds, rows, code, command=name)

        verdicts = self.verdicts(build("v1", 1), build("second", 2), status=3)
        for name in ("second", "second/axpy", "(replaced functions)"):
            self.assertEqual(verdicts[name], "slower")
        self.compare(build("v1", 1), build("second", 1), status=0)
        self.compare(build("v1", 1), one_run(2, [region("solve", 1)]), status=3)

    def test_a_function_that_loses_what_another_gains(self):
        old = one_run(4, [], [function("a", 1), function("b", 3)])
        new = one_run(4, [], [function("a", 2), function("b", 2)])
        expected = {"(whole run)": "same", "a": "slower", "b": "faster"}
        self.assertEqual(self.verdicts(old, new, status=3), expected)

    def test_inlining_is_not_called_a_loss_and_outlining_passes(self):
        apart = one_run(4, [], [function("a", 1), function("b", 3)])
        inlined = one_run(4, [], [function("a", 4)])
        self.assertIn("inlined", self.compare(apart, inlined, status=4)["a"]["remark"])
        self.compare(inlined, apart, status=0)

    def test_waiting_longer_for_a_faster_partner_is_no_loss(self):
        def build(work):
            return one_run(
                4, [], [function("a", work), function("[MPI]", 4 - work, category="mpi")]
            )

        self.compare(build(3), build(1), status=0)

    def test_a_renamed_region_hides_no_loss(self):
        old = one_run(100, [region("all", 99), region("solve", 1, 1), region("rest", 98, 1)])
        for seconds, status in ((3, 3), (1, 0)):
            rows = [region("all", 98 + seconds), region("new", seconds, 1), region("rest", 98, 1)]
            verdicts = self.verdicts(old, one_run(99 + seconds, rows), status=status)
            self.assertEqual(verdicts.get("all/(replaced regions)"), "slower" if status else None)

    def test_adding_or_removing_a_region_is_no_loss_and_hides_none(self):
        bare = one_run(100, [region("a", 1), region("b", 50)])
        wrapped = [region("main", 99), region("a", 1, 1), region("b", 50, 1)]
        more = one_run(100, [region("a", 1), region("b", 50), region("c", 40)])
        for other in (one_run(100, wrapped), more):
            self.compare(bare, other, status=0)
            self.compare(other, bare, status=0)
        wrapped[1] = region("a", 2, 1)
        row = self.compare(bare, one_run(101, wrapped), status=3)["main/a"]
        self.assertEqual((row["verdict"], row["remark"]), ("slower", "moved"))

    def test_gpu_kernels(self):
        def trace(waits=1, **seconds):
            rows = [region("python", 10, kind="command"), nvtx_range("step", 1)]
            rows += [kernel(name, each, 2) for name, each in seconds.items()]
            rows += [idle("host code", waits, 2), traced("waiting for the GPU", "fence", waits, 2)]
            return one_run(10, [*rows, traced("GPU busy", "busy", sum(seconds.values()), 1)])

        old = trace(gemm=2, add=0.05, tiny=1e-4)
        self.compare(old, trace(waits=3, gemm=2, add=0.05, tiny=1.2e-4), status=0)
        verdicts = self.verdicts(old, trace(gemm=2, add=0.07, tiny=1e-4), status=3)
        self.assertEqual(verdicts["python/step/add"], "slower")
        self.compare(old, trace(gemm=2, fused=0.05), status=0)
        verdicts = self.verdicts(old, trace(gemm=2, fused=0.1), status=3)
        self.assertEqual(verdicts["python/step/(replaced kernels)"], "slower")
        verdicts = self.verdicts(old, trace(gemm=2, add=0.05, tiny=1e-4, more=0.5), status=3)
        self.assertEqual(verdicts["python/GPU busy"], "slower")

    def test_an_operator_that_launches_a_little_more_slowly_is_no_loss(self):
        def build(seconds):
            operator = region("aten::add", seconds, device="gpu0", gpu_seconds=2)
            rows = [operator, kernel("add", 2, 1), traced("GPU busy", "busy", 2)]
            return one_run(10, rows, gpu0_joules=seconds)

        self.compare(build(0.01), build(0.015), status=0)
        self.assertEqual(self.setup(), {})
        self.assertEqual(self.verdicts(build(1), build(1.3), status=3)["aten::add"], "slower")

    def test_the_whole_runs_joules_are_never_those_of_its_end_alone(self):
        def joules(own_seconds, sensor, *rows):
            run = one_run(10, [region("solve", 1, joules=90), *rows])
            sensors = [{"name": "s", "device": sensor, "joules": 100}]
            run["processes"][0] |= {"seconds": own_seconds, "joules": 100, "sensors": sensors}
            self.compare(run, run, status=0)
            found = csv.DictReader(
                ert("compare", *self.paths, "--format", "csv").stdout.split("\n")
            )
            return [r["value"] for r in found if r["name"] == "(whole run)" and r["unit"] == "J"]

        trace = (
            kernel("k", 1, gpu_joules=80),
            traced("before and after", "outside", 9, gpu_joules=700),
        )
        self.assertEqual(joules(9.5, "cpu"), ["100"])
        self.assertEqual(joules(2, "cpu"), [])
        self.assertEqual(joules(2, "gpu0", *trace), ["780"])

    def test_a_new_kernel_in_a_profilers_report(self):
        rows = [region("a", 1, kind="kernel", device="gpu0")]
        more = [*rows, region("b", 1, kind="kernel", device="gpu0")]
        verdicts = self.verdicts({"regions": rows}, {"regions": more}, status=3)
        self.assertEqual(verdicts, {"(all rows)": "slower", "a": "same", "b": "new"})

    def test_a_run_that_broke_off_is_no_gain(self):
        row = self.compare(one_run(9), one_run(1, exit_status=139), status=3)["(whole run)"]
        self.assertEqual(row["verdict"], "failed")
        self.assertIn("status 139", self.text())
        self.compare(one_run(9, exit_status=1), one_run(9, exit_status=1), status=0)
        self.compare(one_run(9), one_run(0.004, exit_status=255), status=3)
        self.assert_refused(["compare", *reversed(self.paths)], "baseline is no measure")

    def test_the_first_lines_tell_a_gain_and_a_large_loss(self):
        self.compare(one_run(3), one_run(2), status=0)
        self.assertIn("The whole run is 1.50 times as fast", self.text())
        self.compare(one_run(1), one_run(16, waited=1), status=3)
        self.assertIn("17.0 times as high", self.text())

    def test_a_released_profile_is_compared_by_what_both_have(self):
        rows = [region("a", 1)]
        old = one_run(1.5, rows, command_seconds=None, exit_status=None, allowed_cpus=None)
        self.compare(old, one_run(1.5, rows, command_seconds=9, OMP_NUM_THREADS=4), status=0)
        self.assertEqual(self.setup(), {})


def processes(*pids, cut=(), count=10, status=None):
    """As libert alone records them. `cut` has those that were killed."""
    settings = {} if status is None else {"exit_status": str(status)}
    ending = "on n1 was killed, crashed, or called _exit or exec"
    return {
        "processes": [
            {"host": "n1", "pid": pid, "seconds": 1, "settings": settings} for pid in pids
        ],
        "notes": [{"topic": "cut_short", "text": f"process {pid} {ending}"} for pid in cut],
        "regions": [region("step", 1, count=count, flags="cut_short" if cut else None)],
    }


class Incomplete(GateTest):
    def assert_fails(self, baseline, new, cause):
        row = self.compare(baseline, new, status=3)["(whole run)"]
        self.assertEqual(row["verdict"], "failed")
        self.assertIn(cause, row["remark"])

    def test_a_killed_program_fails(self):
        self.assert_fails(processes(7), processes(7, cut=[7]), "process 7 on n1 was killed")
        hidden = processes(7, cut=[7], count=2, status=0)
        self.assert_fails(processes(7, status=0), hidden, "process 7")
        self.assert_fails(processes(8, 7, cut=[8]), processes(8, 7, cut=[8, 7], count=2), "ss 7")

    def test_a_killed_worker_is_only_remarked_on(self):
        for baseline, new in (
            (processes(7, 71), processes(71, 7, cut=[71], count=9)),
            (processes(7, 8), processes(7, 8, cut=[7])),
            (processes(7, status=0), processes(7, cut=[7], status=0)),
            (processes(7, cut=[7]), processes(7, cut=[7], count=9)),
        ):
            self.compare(baseline, new, status=0)
            self.assertIn("The new profile is incomplete: process 7", self.text())

    def test_an_incomplete_baseline_is_compared(self):
        for baseline in (processes(7, cut=[7]), one_run(1, [region("step", 1)], planned_runs=3)):
            self.compare(baseline, processes(7), status=0)
            self.assertIn("The baseline is incomplete", self.text())

    def test_missing_runs_fail(self):
        run = one_run(1, planned_runs=3)
        self.assert_fails([run] * 3, [run] * 2, "only 2 of its 3 runs")
        self.compare([one_run(1, planned_runs=2)] * 2, [run] * 3, status=0)
        self.assertEqual(self.setup(), {})

    def job(self, ranks):
        folder = self.folder / f"job-{ranks}"
        folder.mkdir(exist_ok=True)
        for rank in range(ranks):
            content = one_run(1, [region("step", 1)], job_size=3)
            content["processes"][0].update(rank=rank, pid=rank + 1)
            content.update(format="ert-profile", version=1)
            save(folder / f"profile-n1-rank{rank}-{rank + 1}.json", content)
        return folder

    def test_ranks_that_only_the_new_profile_lacks_fail(self):
        for old, new, status in ((3, 2, 3), (2, 1, 3), (1, 1, 0), (1, 2, 0), (2, 3, 0)):
            done = ert("compare", self.job(old), self.job(new), status=status)
            self.assertIn("is incomplete: nothing is recorded", " ".join(done.stdout.split()))


class Repeats(GateTest):
    def runs(self, *seconds, **settings):
        return [one_run(each, [], [function("a", each)], **settings) for each in seconds]

    def test_the_spread_decides(self):
        steady = self.runs(1, 1.002, 0.999, 1.001, 1)
        row = self.compare(steady, self.runs(1.07, 1.071, 1.069, 1.07, 1.08), status=3)["a"]
        self.assertEqual((row["baseline"], row["value"], self.report["runs"]), (1, 1.07, 5))
        self.compare(self.runs(1, 1.2, 0.8, 1.1, 0.9), self.runs(1.1, 1.3, 0.9, 1.2, 1), status=0)
        self.compare(self.runs(1, 2, 0.5, 1.5, 0.7), self.runs(1.3, 2.6, 0.6, 2, 1), status=4)
        self.compare(self.runs(1), self.runs(2, 2.1), status=3)

    def test_a_run_whose_samples_missed_a_function_raises_no_doubt(self):
        def runs(*shares):
            return [one_run(1, [], [function("a", 1 - s), function("b", s)]) for s in shares]

        missed, usual = runs(0.38, 0.25, 0.02, 0.27, 0.31), runs(0.25, 0.27, 0.24, 0.24, 0.43)
        self.compare(missed, usual, status=0)
        self.compare(missed, runs(0.55, 0.57, 0.54, 0.54, 0.6), status=4)

    def test_a_cold_first_run_does_not_count(self):
        old = self.runs(5, 1, 1.01, 1, 0.99)
        self.compare(old, self.runs(5, 1.2, 1.21, 1.2, 1.19), status=3)
        self.compare(self.runs(1, 1, 1, 1, 1), old, status=0)

    def test_many_rows_raise_few_false_alarms_and_hide_no_large_row(self):
        generator = random.Random(1)

        def runs(loss=1):
            def draw(seconds):
                return seconds * generator.lognormvariate(0, 0.05)

            small = [[region(f"r{i}", draw(0.01)) for i in range(300)] for _ in range(5)]
            return [one_run(100, [region("large", draw(5) * loss), *rows]) for rows in small]

        statuses = []
        for _ in range(10):
            self.compare(runs(), runs(), status=None)
            statuses.append(self.status)
        self.assertGreaterEqual(statuses.count(0), 9)
        self.assertEqual(self.verdicts(runs(), runs(1.4), status=3)["large"], "slower")

    def on_cpus(self, slowness, work=1, sensitivity=1, **settings):
        return [
            self.runs(work * each**sensitivity, probe_speed=1e9 / each, **settings)[0]
            for each in slowness
        ]

    def test_slower_cpus_are_allowed_for_as_far_as_the_program_feels_them(self):
        fast, slow = (1, 1.2, 1.1, 1.3, 1.05), (1.3, 1.5, 1.4, 1.6, 1.35)
        row = self.compare(self.on_cpus(fast), self.on_cpus(slow), status=0)["(whole run)"]
        self.assertAlmostEqual(row["adjusted_ratio"], 1, delta=0.01)
        self.assertIn("the CPUs themselves were 27% slower", self.text())
        self.compare(self.on_cpus(slow), self.on_cpus(fast, work=1.2), status=3)
        self.compare(self.on_cpus(fast, 1, 0), self.on_cpus(slow, 1.2, 0), status=3)

    def test_a_steady_change_of_speed_may_hide_a_loss(self):
        self.compare(self.on_cpus([1] * 5), self.on_cpus([1.3] * 5), status=4)

    def test_waiting_is_allowed_for_unless_the_set_up_may_be_its_cause(self):
        old = self.runs(1, 1, 1)
        self.compare(old, self.runs(1, 1, 1, waited=1), status=0)
        self.assertIn("the new run for 50%", self.text())
        self.compare(old, self.runs(1, 1, 1, waited=1, allowed_cpus="0"), status=3)
        self.assertEqual(self.setup(), {"allowed_cpus": ("0-3", "0")})
        self.compare(self.runs(1, 1, 1, waited=1), self.runs(1.5, 1.5, 1.5), status=3)

    def started(self, seconds, starts):
        runs = self.runs(*seconds)
        for run, start in zip(runs, starts):
            run["processes"][0]["start_epoch_seconds"] = start
        return runs

    def test_runs_that_took_turns_are_compared_in_pairs(self):
        drift = (1, 1.5, 0.8, 1.3, 2)
        old, slower = self.started(drift, (0, 3, 4, 7, 8)), [1.2 * each for each in drift]
        row = self.compare(old, self.started(slower, (1, 2, 5, 6, 9)), status=3)["(whole run)"]
        self.assertAlmostEqual(row["adjusted_ratio"], 1.2)
        self.assertIn("compared in pairs", self.text())
        self.compare(old, self.started([3, *drift[1:]], (1, 2, 5, 6, 9)), status=0)
        self.compare(old, self.started(slower, range(10, 15)), status=4)
        self.assertNotIn("pairs", self.text())

    def test_pairs_raise_few_false_alarms(self):
        generator = random.Random(1)

        def runs(first):
            seconds = [generator.lognormvariate(0, 0.05) for _ in range(5)]
            return self.started(seconds, range(first, 10, 2))

        losses = 0
        for _ in range(200):
            self.compare(runs(0), runs(1), status=None)
            losses += self.status != 0
        self.assertLessEqual(losses, 10)

    def test_a_damaged_list_of_runs_is_refused(self):
        for repeats, cause in (([1], "should be an object"), ([{}] * 100, "limit of 100")):
            content = {"format": "ert-profile", "version": 1, "repeats": repeats}
            self.assert_refused(["show", save(self.folder / "bad.json", content)], cause)
