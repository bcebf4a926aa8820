"""Counting a few launches and scaling them, on a simulated GPU with a stand-in for ncu."""

import json
import random
import unittest
from concurrent.futures import ThreadPoolExecutor

from driver import BUILD, ROOT, ScratchTest, ert, table

LAUNCHER = BUILD / "tests/collect/launches/programs/launcher"
DOUBLES = BUILD / "tests/doubles"
ROOFS = ROOT / "tests/fixtures/version1/result.json"


def launch(name, microseconds, flops=None, grid=1, argument=0, way="direct"):
    flops = round(1000 * microseconds) if flops is None else flops
    return f"{way} {name} {grid} {argument} {microseconds} {flops}"


def within(name, lines):
    return [f"push {name}", *lines, "pop"]


def flops_of(lines):
    return sum(int(line.split()[5]) for line in lines if len(line.split()) == 6)


@unittest.skipUnless(LAUNCHER.exists(), "needs CUPTI's headers, from --install-deps=all")
class CountingTest(ScratchTest):
    def command(self, *scripts, name="script"):
        paths = [self.folder / f"{name}{number}" for number in range(len(scripts))]
        for path, lines in zip(paths, scripts):
            path.write_text("\n".join(lines) + "\n")
        return [LAUNCHER, *paths]

    def environment(self, **more):
        return {
            "LD_LIBRARY_PATH": DOUBLES / "cupti13",
            "CUDA_HOME": self.folder,
            "ERT_NCU": ROOT / "tests/support/stand_in_ncu.py",
            "STAND_IN_SIMULATES": self.folder / "profiled",
            "STAND_IN_WRAPPERS": DOUBLES / "simulated_driver/ncu_wrappers.so",
            **more,
        }

    def profile(self, command, *flags, out="out", status=0, **variables):
        self.out = self.folder / out
        arguments = ["profile", "--no-sample", "--no-energy", *flags, "-o", self.out, "--"]
        self.done = ert(*arguments, *command, env=self.environment(**variables), status=status)

    def count(self, *scripts, flags=(), **options):
        self.profile(self.command(*scripts), "--gpu-counters", *flags, **options)
        return self.rows(self.out)

    def rows(self, *inputs):
        """By path, in which the command's row is left out, and is itself the empty path."""
        found = table("regions", *inputs)
        top = next((row["path"] + "/" for row in found if row["kind"] == "command"), "")
        return {row["path"][len(top) :]: row for row in found}

    def stored(self):
        (path,) = self.out.glob("profile-*.json")
        return json.loads(path.read_text())

    def settings(self):
        return self.stored()["processes"][0]["settings"]

    def notes(self):
        return [n["text"] for n in self.stored()["notes"] if n["topic"] in ("launches", "failed")]

    def profiled(self):
        """The names of the launches that ncu has counted."""
        files = self.folder.glob("profiled-*")
        return sorted(line.split()[1] for path in files for line in path.read_text().splitlines())

    def assert_flops(self, row, flops, error=0, flags=()):
        self.assertAlmostEqual(float(row["flops"]), flops, delta=error * flops)
        self.assertEqual(row["work_source"], "counted")
        doubts = {"uncertain_work", "runs_differ", "partial_work"} & set(row["flags"].split())
        self.assertEqual(doubts, set(flags))


class Scaling(CountingTest):
    def test_a_few_launches_give_the_work_of_all(self):
        forward = [launch("_Z4gemmv", 200, way="runtime"), launch("add", 20, way="library")]
        backward = [launch("gradient", 300, way="helper")]
        step = within("forward", forward) + within("backward", backward)
        rows = self.count(step * 50, flags=["--metrics", "launch__registers_per_thread"])
        self.assertLessEqual(len(self.profiled()), 4)
        self.assert_flops(rows["forward/gemm()"], 50 * 200000)
        self.assert_flops(rows["backward/gradient"], 50 * 300000)
        self.assert_flops(rows["forward"], 50 * flops_of(forward))
        self.assert_flops(rows[""], 50 * flops_of(step))
        gemm = rows["forward/gemm()"]
        self.assertEqual((gemm["count"], gemm["bytes_dram"]), ("50", "100000"))
        self.assertAlmostEqual(float(gemm["seconds"]), 50 * 200e-6)
        self.assertEqual(gemm["launch__registers_per_thread"], "40")
        self.assertEqual(self.settings()["counted_launches"], str(len(self.profiled())))
        self.assertEqual(self.notes(), [])
        self.assertEqual(self.done.stdout.count("launching"), 1)
        kinds = sorted(path.suffix for path in self.out.iterdir())
        self.assertEqual(kinds, [".json", ".log", ".ncu-rep"])

    def test_repeats_are_traced_and_counted_once(self):
        rows = self.count([launch("add", 20)] * 9, flags=["--repeat", "3"])
        self.assert_flops(rows["add"], 9 * 20000)
        self.assertEqual((rows["add"]["count"], rows["add"]["runs"]), ("9", "3"))
        self.assertEqual(self.settings()["counted_launches"], str(len(self.profiled())))
        self.assertEqual(self.done.stdout.count("launching"), 3)

    def test_launches_that_look_alike_are_told_apart(self):
        jitter = random.Random(1).uniform
        phases = {
            "time": [launch("a", (100 if i % 4 else 400) * jitter(0.99, 1.01), 1 if i % 4 else 9)
                     for i in range(80)],
            "argument": [launch("b", 100, 100 + 900 * (i % 2), argument=i % 2) for i in range(80)],
            "grid": [launch("c", 100, 1000 * (i % 3), grid=1 + i % 3) for i in range(81)],
            "position": [launch("d", 10), launch("e", 300, 5), launch("e", 300, 7000)] * 40,
            "one": [launch("f", 200, 11)] * 40,
            "other": [launch("f", 200, 9000)] * 40,
        }  # fmt: skip
        rows = self.count([line for name, lines in phases.items() for line in within(name, lines)])
        for name, lines in phases.items():
            with self.subTest(name):
                self.assert_flops(rows[name], flops_of(lines))
        self.assertLess(len(self.profiled()), 25)

    def test_work_that_varies_smoothly_is_within_two_percent(self):
        phases = {
            "data": [launch("sweep", 20 + i * i / 500) for i in range(1000)],
            "grids": [launch("factor", 1500 - i, grid=1500 - i) for i in range(1000)],
        }
        rows = self.count([line for name, lines in phases.items() for line in within(name, lines)])
        self.assertAlmostEqual(float(rows["data"]["flops"]) / flops_of(phases["data"]), 1, 2)
        self.assert_flops(rows["grids"], flops_of(phases["grids"]), 0.01, ["uncertain_work"])
        self.assertLessEqual(len(self.profiled()), 62)

    def test_a_slow_launch_of_the_same_work_is_not_scaled_by_time(self):
        slow = [launch("k", 5000 if i < 3 else 100, 1000) for i in range(100)]
        rows = self.count(slow, [launch("k", 100, 1000)] * 100)
        self.assert_flops(rows["k"], 100 * 1000)

    def test_graphs_and_streams(self):
        nodes = [launch("node", 300), launch("node", 100), launch("last", 50)]
        streams = [launch("beside", 100 + 100 * (i % 2), way="stream") for i in range(60)]
        graph = ["capture", *nodes, "captured", *within("graph", ["graph"] * 30)]
        rows = self.count([*graph, launch("node", 700), *within("streams", streams)])
        self.assert_flops(rows["graph/node"], 30 * 400000)
        self.assert_flops(rows["graph/last"], 30 * 50000)
        self.assert_flops(rows["node"], 700000)
        self.assert_flops(rows["streams/beside"], flops_of(streams))
        self.assertEqual(self.profiled().count("last"), 1)

    def test_communication_is_never_replayed(self):
        nccl = launch("ncclDevKernel_AllReduce_Sum_f32_RING_LL", 100)
        graph = ["capture", launch("node", 10), nccl, "captured", "graph"]
        rows = self.count(within("step", [launch("gemm", 900), nccl] * 5) + graph)
        self.assertEqual(set(self.profiled()), {"gemm"})
        self.assert_flops(rows["step"], 5 * 900000, flags=["partial_work"])
        self.assertEqual(rows["node"]["flops"], "")
        (note,) = self.notes()
        self.assertIn("kernels that communicate, and the graphs that hold them", note)

    def test_a_small_kernel_whose_time_falls_in_steps_as_its_grid_shrinks(self):
        grids = range(1056, 60, -5)
        small = [launch("small", 2 + 6.3 * -(-grid // 132), 1000 * grid, grid) for grid in grids]
        rows = self.count([*[launch("large", 12500)] * 200, *small])
        self.assertAlmostEqual(float(rows["small"]["flops"]) / flops_of(small), 1, delta=0.01)
        self.assertGreater(self.profiled().count("small"), 20)

    def test_a_region_takes_counted_work_in_place_of_declared(self):
        rows = self.count(["profile", *["region solve", launch("k", 50), "end solve"] * 20])
        self.assert_flops(rows["solve"], 20 * 50000)
        self.assertEqual((rows["solve"]["count"], rows["solve"]["bytes"]), ("20", ""))
        self.assertLess(len(self.profiled()), 3)

    def test_a_region_that_says_that_it_is_on_a_gpu_gets_its_work_too(self):
        inner = ["region solve", "on_gpu", launch("k", 50), "end solve"]
        rows = self.count(["region step", *inner, "end step"] * 20)
        self.assertEqual(rows["step/solve"]["device"], "gpu0")
        for path in ("step/solve/k", "step/solve", "step"):
            self.assert_flops(rows[path], 20 * 50000)

    def test_each_process_has_its_own_launches_counted(self):
        small = self.command([launch("k", 100, 10)] * 7, name="small")
        large = self.command([launch("k", 100, 1000)] * 9, name="large")
        script = '"$0" "$1"; RANK=1 "$0" "$2" & RANK=0 "$0" "$1"; "$0" "$2"; wait'
        self.profile(["sh", "-c", script, LAUNCHER, small[1], large[1]], "--gpu-counters")
        self.assert_flops(self.rows(self.out)["k"], 2 * (70 + 9000))

    def test_repeated_runs_are_counted_once(self):
        rows = self.count([launch("k", 100)] * 10, flags=["--repeat", "2"])
        self.assert_flops(rows["k"], 10**6)
        self.assertEqual((rows["k"]["runs"], self.done.stderr.count("under ncu")), ("2", 1))

    def test_ranks(self):
        self.out, jobs = self.folder / "out", []
        scripts = [[launch("k", 100, 10)] * 5, [launch("k", 100, 11)] * 5, ["exit 0"]]
        for rank, script in enumerate(scripts):
            command = self.command(script, name=f"rank{rank}")
            place = {"SLURM_PROCID": rank, "SLURM_STEP_NUM_TASKS": 3, "SLURM_NTASKS": 3}
            place.update(SLURM_JOB_ID=7, SLURM_STEP_ID=0)
            arguments = ["profile", "--gpu-counters", "--no-sample", "-o", self.out, *command]
            jobs.append((arguments, self.environment(**place)))
        with ThreadPoolExecutor(len(jobs)) as pool:
            list(pool.map(lambda job: ert(*job[0], env=job[1]), jobs))
        row = self.rows(self.out)["k"]
        self.assert_flops(row, 5 * 21)
        self.assertEqual((row["ranks"], len(list(self.out.glob("profile-*")))), ("2", 3))
        self.assertEqual([path for path in self.out.iterdir() if path.is_dir()], [])


class DifferentRuns(CountingTest):
    STEADY = [launch("steady", 100)] * 10

    def test_other_numbers_of_launches_are_flagged(self):
        rows = self.count(
            self.STEADY + [launch("k", 100)] * 10 + [launch("late", 100)],
            self.STEADY + [launch("k", 100)] * 30,
        )
        self.assert_flops(rows["steady"], 10**6)
        self.assert_flops(rows["k"], 10**6, flags=["runs_differ"])
        self.assertEqual((rows["late"]["flops"], rows["late"]["flags"]), ("", "traced runs_differ"))
        (note,) = self.notes()
        self.assertIn("it made 40 launches, not 21", note)

    def test_launches_that_did_other_work_give_none(self):
        cases = {
            "longer": launch("k", 200),
            "shorter": launch("k", 20),
            "argument": launch("k", 120, argument=12),
            "grid": launch("k", 100, grid=2),
        }
        for name, other in cases.items():
            with self.subTest(name):
                first = self.STEADY + [launch("k", 100)] * 10
                rows = self.count(first, self.STEADY + [other] * 10, out=name)
                self.assertEqual(
                    (rows["k"]["flops"], rows["k"]["flags"]), ("", "traced runs_differ")
                )
                self.assert_flops(rows[""], 10**6, flags=["partial_work", "runs_differ"])
                self.assertIn("did other work", self.notes()[0])

    def test_a_time_that_the_clock_could_explain_is_only_flagged(self):
        rows = self.count([launch("k", 200, 5)] * 10, [launch("k", 100, 5)] * 10)
        self.assert_flops(rows["k"], 50, flags=["runs_differ"])
        self.assertIn("or the clock", self.notes()[0])

    def test_a_kernel_that_ncu_leaves_out_takes_no_other_kernels_work(self):
        rows = self.count([launch("odd", 10), *self.STEADY], STAND_IN_SKIPS="odd")
        self.assertEqual(rows["odd"]["flops"], "")
        self.assert_flops(rows["steady"], 10**6)
        self.assertIn("ncu gave no figures", self.notes()[0])

    def test_the_first_runs_status_and_profile_are_kept(self):
        rows = self.count([*self.STEADY, "exit 7"], status=7)
        self.assert_flops(rows["steady"], 10**6)
        self.assertEqual(self.notes(), [])
        rows = self.count(self.STEADY, ["exit 3"], out="failing", status=1)
        self.assertEqual((rows["steady"]["count"], rows["steady"]["flops"]), ("10", ""))
        self.assertIn("nothing was counted: the second run failed with status 3", self.done.stderr)


class EveryLaunch(CountingTest):
    SCRIPT = [launch("k", 100)] * 6

    def assert_all_counted(self, launches=6):
        self.assertEqual(self.settings()["times"], "replay")
        self.assertEqual(self.rows(self.out)["k"]["flops"], str(launches * 100000))
        self.assertEqual([path for path in self.out.iterdir() if path.is_dir()], [])

    def test_flags_that_ask_for_one_run(self):
        for flags in (["--every-launch"], ["--no-trace"], ["--kernels", "k"], ["--launches", "9"]):
            with self.subTest(flags[0]):
                self.count(self.SCRIPT, flags=flags, out=flags[0])
                self.assert_all_counted()
                self.assertNotIn("twice", self.done.stderr)

    def test_input_from_a_pipe_is_read_once(self):
        self.out = self.folder / "out"
        arguments = ["profile", "--gpu-counters", "-o", self.out, LAUNCHER, "/dev/stdin"]
        done = ert(*arguments, env=self.environment(), input="\n".join(self.SCRIPT))
        self.assertIn("runs once", done.stderr)
        self.assert_all_counted()

    def test_where_nothing_is_traced_or_selected(self):
        self.count(self.SCRIPT, out="untraced", DOUBLE_REFUSES=1)
        self.assert_all_counted()
        self.assertIn("none could be traced", self.done.stderr)
        self.count(self.SCRIPT, out="deaf", STAND_IN_IS_DEAF=1)
        self.assert_all_counted()
        self.assertIn("none could be selected", self.done.stderr)


class Joining(CountingTest):
    def script(self, steps=10, microseconds=100, grid=1):
        return ["region step", launch("k", microseconds, grid=grid), "end step"] * steps

    def test_a_plain_profile_may_share_the_folder_and_takes_the_work(self):
        self.profile(self.command(self.script(microseconds=110)))
        self.count(self.script())
        rows = table("regions", self.out)
        (kernel,) = [row for row in rows if row["kind"] == "kernel"]
        self.assertAlmostEqual(float(kernel["seconds"]), 10 * 110e-6)
        self.assert_flops(kernel, 10**6)
        self.assert_flops(rows[0], 10**6)
        self.count(self.script(), status=2)
        self.count(self.script(), flags=["--force"])
        self.assertEqual(len(list(self.out.glob("profile-*.json"))), 2)

    def test_a_plain_profile_without_a_trace_gains_the_kernels(self):
        self.profile(self.command(self.script()), "--no-trace", out="timed")
        self.count(self.script())
        rows = self.rows(self.folder / "timed", self.out)
        self.assert_flops(rows["step"], 10**6)
        self.assert_flops(rows["step/k"], 10**6)

    def test_every_launch_joins_as_it_does_without_a_trace(self):
        command = self.command([launch("k", 100)] * 10)
        self.profile(command, "--gpu-counters", "--every-launch", out="all")
        for flags in ([], ["--no-trace"]):
            self.profile(command, "--force", *flags)
            rows = self.rows(self.out, self.folder / "all")
            self.assertEqual(list(rows), ["", "k"])
            self.assert_flops(rows[""], 10**6)
            self.assertIn("replay_time", rows["k"]["flags"])

    def test_runs_that_differ_stay_apart(self):
        self.count(self.script(), out="scaled")
        self.count(self.script(), out="all", flags=["--every-launch"])
        cases = {
            "steps": (self.script(steps=20), "20 and 10 "),
            "grid": (self.script(grid=2), "grids|threads"),
            "time": (self.script(microseconds=400), "4.00 ms and 1.00 ms"),
        }
        for name, (script, evidence) in cases.items():
            self.profile(self.command(script), out=name)
            for counted in ("scaled", "all"):
                with self.subTest(name, counted=counted):
                    done = ert("show", self.out, self.folder / counted)
                    self.assertRegex(done.stderr, f"not joined: .*different work.*({evidence})")
        ert("show", "--join", self.out, self.folder / "all", status=2)

    def test_other_arguments_need_the_users_word(self):
        self.profile(self.command(self.script(), name="other"), out="timed")
        self.count(self.script())
        done = ert("show", self.folder / "timed", self.out)
        self.assertIn("not joined: the commands differ", done.stderr)
        self.assert_flops(self.rows("--join", self.folder / "timed", self.out)["step"], 10**6)


class Analyze(CountingTest):
    def analyze(self, out, *flags, **variables):
        self.out = self.folder / out
        arguments = ["analyze", "--roofs", ROOFS, "--no-energy", *flags, "-o", self.out, "--"]
        command = self.command([launch("k", 100)] * 10)
        ert(*arguments, *command, env=self.environment(**variables))
        return self.rows(self.out)["k"]

    def test_kernels_are_counted_where_that_is_permitted(self):
        self.assert_flops(self.analyze("permitted"), 10**6)
        self.assertEqual(self.notes(), [])
        self.assertEqual(self.analyze("once", "--no-count")["flops"], "")

    def test_otherwise_there_is_one_note(self):
        cases = {
            "ERR_NVGPUCTRPERM": {"STAND_IN_FAULT": "permission"},
            "ERT_NCU is": {"ERT_NCU": self.folder / "absent"},
        }
        for number, (cause, variables) in enumerate(cases.items()):
            with self.subTest(cause):
                self.assertEqual(self.analyze(str(number), **variables)["flops"], "")
                (note,) = self.notes()
                self.assertIn(cause, note)
