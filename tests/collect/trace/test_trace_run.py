"""The tracer in a program: which CUPTI it takes, when it stands back, and what it leaves."""

import re
import shutil
import signal
import unittest

from driver import BUILD, ROOT, SANITIZED, ert, run, table
from traced import DOUBLES, REPLAY, Script, TraceTest

CLIENT = REPLAY.with_name("other_client.so")
without_old_cupti = unittest.skipIf(
    "libcupti.so.11.8" in run(["/sbin/ldconfig", "-p"]).stdout, "the system has a CUPTI 11.8"
)


def one_kernel(*before):
    return Script(*before, "init").launch("k", 100, 200)


class Loading(TraceTest):
    def cupti(self):
        return self.stored()["processes"][0]["settings"]["cupti"]

    def assert_one_note(self, words):
        self.assertIn("init 0", self.done.stdout)
        self.assertEqual(list(self.rows()), [""])
        self.assertEqual(len(self.notes()), 1, self.notes())
        self.assertIn(words, self.notes()[0])

    def test_the_programs_own_copy_comes_first(self):
        own = DOUBLES / "cupti11.8/libcupti.so.11.8"
        self.assertIn("k", self.profile(one_kernel(f"load {own}")))
        self.assertEqual(self.cupti(), str(own))

    @without_old_cupti
    def test_the_toolkits_copy_that_suits_the_driver(self):
        for release in ("cupti11.8", "cupti13"):
            shutil.copytree(DOUBLES / release, self.folder / "lib64", dirs_exist_ok=True)
        self.profile(one_kernel(), cupti="none", DOUBLE_DRIVER_IS_11=1)
        self.assertEqual(self.cupti(), f"{self.folder}/lib64/libcupti.so.11.8")

    def test_pythons_copy_comes_before_the_systems(self):
        """PyTorch, if imported later, would bind to the one that the tracer has loaded."""
        packages = self.folder / "site-packages"
        shutil.copytree(DOUBLES / "cupti13", packages / "nvidia/cu13/lib")
        extension = shutil.copy(BUILD / "tests/collect/sampling/programs/plugin_a.so", packages)
        self.assertIn("k", self.profile(one_kernel(f"load {extension}")))
        self.assertEqual(self.cupti(), f"{packages}/nvidia/cu13/lib/libcupti.so.13")

    @without_old_cupti
    def test_absent(self):
        self.profile(one_kernel(), cupti="none", DOUBLE_DRIVER_IS_11=1)
        self.assert_one_note("no CUPTI was found")

    def test_too_old_or_refusing(self):
        self.profile(one_kernel(), DOUBLE_IS_OLD=1)
        self.assert_one_note("is not of CUDA 11.8 or later")
        self.profile(one_kernel(), DOUBLE_REFUSES=1)
        self.assert_one_note("CUPTI_ERROR_NOT_SUPPORTED")

    def test_taken_before(self):
        self.profile(one_kernel(f"load {CLIENT}", "client client_subscribe"))
        self.assert_one_note("another profiler")

    def test_an_earlier_profiler_that_never_subscribes_keeps_its_records(self):
        self.run_ert([REPLAY.with_name("recording_program")])
        self.assertIn("client_has_records 1", self.done.stdout)
        self.assert_one_note("takes CUPTI's records itself")

    def test_a_later_profiler_gets_cupti(self):
        bound = one_kernel(f"load {CLIENT}").add("client client_subscribe")
        loaded_later = one_kernel().add(f"load {CLIENT}", "client client_subscribe")
        for script in (bound, loaded_later, one_kernel().add("subscribe_by_name")):
            rows = self.profile(script.launch("unseen", 300, 400))
            self.assertIn("client_subscribe 0", self.done.stdout)
            self.assertEqual(self.kernels(rows), {"k": 1})
            self.assertEqual(len(self.notes()), 1)
            self.assertIn("a profiler of its own", self.notes()[0])

    def test_a_later_profiler_that_never_subscribes_gets_its_records(self):
        script = one_kernel().add(f"load {CLIENT}", "client client_record")
        rows = self.profile(script.launch("theirs", 300, 400).add("client client_has_records"))
        self.assertIn("client_has_records 1", self.done.stdout)
        self.assertEqual(self.kernels(rows), {"k": 1})

    def test_the_users_variables_stay(self):
        self.profile(one_kernel(), CUDA_INJECTION64_PATH="theirs.so")
        self.assert_one_note("CUDA_INJECTION64_PATH names another tool")
        rows = self.profile(one_kernel("push lost"), NVTX_INJECTION64_PATH="theirs.so")
        self.assertEqual(self.kernels(rows), {"k": 1})
        self.assertIn("NVTX_INJECTION64_PATH names another tool", self.notes()[0])

    def test_a_tool_inside_replaces_the_variable(self):
        command = self.command(one_kernel().add("spin 150"))
        self.run_ert(["env", "CUDA_INJECTION64_PATH=theirs.so", *command], flags=[])
        self.assert_one_note("the command replaced CUDA_INJECTION64_PATH")

    def test_no_trace(self):
        self.run_ert(["env"], flags=["--no-trace"])
        self.assertNotRegex(self.done.stdout, "INJECTION64|ERT_TRACE")

    def test_a_program_without_gpu_work_gets_nothing(self):
        for lines in (["push a", "pop"], ["init", "push a", "pop"]):
            self.assertEqual(list(self.profile(Script(*lines))), [""])
            self.assertEqual(self.notes(), [])
        self.run_ert(["true"], flags=[], CUDA_INJECTION64_PATH="theirs.so")
        self.assertEqual(self.notes(), [])


class Running(TraceTest):
    def test_the_exit_takes_in_what_cupti_holds(self):
        script = one_kernel().call("cuLaunchKernel", 1, 2).work("kernel", 0, 0, "1 1 running")
        self.assertEqual(self.kernels(self.profile(script, DOUBLE_HOLDS=1)), {"k": 1})
        self.assertIn("lacks some work", self.notes()[0])

    def test_a_program_that_forks_as_a_data_loader_does(self):
        self.assertEqual(self.kernels(self.profile(one_kernel().add("forks 300"))), {"k": 1})

    def test_a_killed_program_keeps_what_it_had(self):
        rows = self.profile(one_kernel().add("sleep 2500", "kill"), status=-signal.SIGKILL)
        self.assertIn("cut_short", rows["k"]["flags"])
        self.assert_us(rows["GPU busy"], 100)
        self.assertIn("may lack its last second", self.notes()[0])

    def test_the_trace_can_be_read_if_ert_never_collects_it(self):
        self.output = self.folder / "gpu-trace"
        variables = {"ERT_TRACE": self.output, "CUDA_INJECTION64_PATH": BUILD / "lib/ert/trace.so"}
        run(self.command(one_kernel()), env=self.environment(**variables))
        self.assertIn("busy for 100%", ert("show", self.output).stdout)

    @unittest.skipIf(SANITIZED, "ASan holds on to freed memory")
    def test_memory_does_not_grow(self):
        script = Script("init", "steps 1100000", "sleep 1200", "memory", "steps 900000", "memory")
        rows = self.profile(script)
        early_kb, late_kb = map(int, re.findall(r"memory (\d+)", self.done.stdout))
        self.assertLess(late_kb - early_kb, 12_000)
        self.assertEqual(sum(self.kernels(rows).values()), 2_000_000)
        self.assert_us(rows["GPU busy"], 2_000_000 * 60)
        self.assertFalse([path for path in rows if path.endswith("idle: unknown")])
        self.assertEqual(len(self.notes()), 1)
        self.assertIn("too many different ranges", self.notes()[0])

    def test_the_counting_run_is_not_traced(self):
        seen = self.folder / "seen"
        shell = ["sh", "-c", f'echo "[$CUDA_INJECTION64_PATH]" >> {seen}; exec "$@"', "sh"]
        script = one_kernel("region all").add("work 100", "end all")
        rows = self.run_ert([*shell, *self.command(script)], flags=["--count"])
        self.assertEqual(self.kernels(rows), {"all/k": 1})
        self.assertEqual(rows["all/k"]["flags"], "traced")
        self.assertIn(seen.read_text().split()[1:], ([], ["[]"]))

    def test_the_cpus_time_in_the_driver_is_not_to_be_fixed(self):
        script = one_kernel().add("spin 200", "call 9 0 300000000 300000 cuCtxSynchronize")
        self.profile(script, flags=[])
        verdicts = table("verdicts", ROOT / "results/reference/h100-node", self.output)
        rows = {row["name"]: row for row in verdicts}
        for name, seconds in ("[CUDA driver]", 0.1), ("[asleep in the CUDA driver]", 0.2):
            self.assertEqual(rows[name]["category"], "gpu_wait")
            self.assertGreater(float(rows[name]["seconds"]), seconds)
            self.assertEqual(float(rows[name]["saving_high_seconds"]), 0)

    def test_the_tracers_own_time_is_the_drivers(self):
        self.profile(Script("init", "steps 300000"), flags=[])
        rows = [row for row in table("functions", self.output) if row["depth"] == "0"]
        tracers = {row["name"] for row in rows if re.match("trace.so|libcupti", row["module"])}
        self.assertLessEqual(tracers, {"[CUDA driver]"})
        self.assertEqual([row["name"] for row in rows].count("[CUDA driver]"), 1)
