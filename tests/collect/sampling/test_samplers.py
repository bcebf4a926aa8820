"""Both samplers, on programs whose CPU time is known."""

import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import unittest

from driver import BUILD, ERT, ROOT, SANITIZED, ert, needs, run
from profiled import SCENARIOS, ProfileTest

PROGRAMS = BUILD / "tests/collect/sampling/programs"
WORKLOADS = PROGRAMS / "workloads"
TOPICS = ("sampling", "binary")
FORBID_PERF = PROGRAMS / "forbid_perf"


class SamplerTest(ProfileTest):
    sampler = ""

    def sample(self, *command, before=(), env=None, program=ERT, **options):
        """Leaves the stored profile, and its functions by name, in this test."""
        shutil.rmtree(self.profile, ignore_errors=True)
        env = {**self.env, "ERT_SAMPLER": self.sampler, **(env or {})}
        arguments = [*before, program, "profile", "-o", self.profile, "--", *command]
        done = run(arguments, env=env, cwd=self.folder, **options)
        (self.stored,) = self.files()
        self.notes = " ".join(n["text"] for n in self.stored["notes"] if n["topic"] in TOPICS)
        if self.sampler == "perf" and "nothing was sampled" in self.notes:
            self.skipTest("perf cannot sample here")
        self.functions = [row for row in self.stored.get("functions", []) if row["depth"] == 0]
        self.settings = self.stored.get("sampled", [{"settings": {}}])[0]["settings"]
        return done

    def total(self, column, **wanted):
        rows = [r for r in self.functions if all(r.get(k) == v for k, v in wanted.items())]
        return sum(row.get(column) or 0 for row in rows)

    def assert_cpu(self, **expected):
        """The timer's tick may be 10 ms, and a hypervisor may take the CPU away."""
        for name, seconds in expected.items():
            with self.subTest(name):
                self.assert_between(
                    self.total("cpu_seconds", name=name), 0.6 * seconds, seconds + 0.04
                )

    def assert_adds_up(self):
        (process,) = self.stored["sampled"]
        self.assertAlmostEqual(self.total("seconds"), process["seconds"], delta=0.002)


class EitherSampler:
    def test_functions_get_their_shares(self):
        self.sample(WORKLOADS, "split")
        self.assert_cpu(first=0.225, second=0.075)
        self.assert_adds_up()
        self.assertGreater(self.total("samples", name="first", module="workloads"), 5)
        self.assertLess(self.total("cpu_seconds", category="kernel"), 0.05)
        self.assertEqual((self.settings["sampler"], self.notes), (self.sampler, ""))
        self.assert_between(self.settings["sample_hz"], 40, 1200)
        self.assertEqual(int(self.settings["cpu_count"]), len(os.sched_getaffinity(0)))

    def test_threads(self):
        self.sample(WORKLOADS, "threads")
        self.assert_cpu(first=0.1, second=0.1, third=0.1)
        self.assert_adds_up()
        self.assertEqual(self.settings["process_count"], "1")

    def test_children_under_a_shell(self):
        self.sample("sh", "-c", '"$0" children; true', WORKLOADS)
        self.assert_cpu(first=0.1, second=0.1, third=0.1)
        self.assert_adds_up()
        self.assert_between(self.settings["process_count"], 2, 3)
        working = sum(self.total("seconds", name=name) for name in ("first", "second", "third"))
        self.assertGreater(working, 0.2)

    def test_sleeps_are_off_the_cpu_and_not_cut_short(self):
        self.sample(WORKLOADS, "sleeps")
        self.assertGreater(self.total("seconds", category="off_cpu"), 0.28)
        self.assert_adds_up()

    def test_system_calls(self):
        self.sample(WORKLOADS, "system_calls")
        self.assert_cpu(**{"first": 0.1, "[kernel]": 0.2})
        self.assertLess(self.total("cpu_seconds", category="page_faults"), 0.02)

    def test_page_faults(self):
        touched = int(self.sample(WORKLOADS, "page_faults").stdout.split()[0])
        faults = self.total("cpu_seconds", category="page_faults")
        self.assertGreater(faults, max(0.06, self.total("cpu_seconds", category="kernel")))
        self.assert_cpu(first=0.1)
        self.assert_between(self.total("page_faults", name="touch_pages") / touched, 0.7, 1.1)
        self.assert_between(self.stored["regions"][0]["page_faults"] - touched, 0, 3000)
        self.assertGreater(int(self.settings["max_resident_bytes"]), 81 << 20)

    def test_faults_of_huge_pages(self):
        self.sample(WORKLOADS, "page_faults", "huge")
        faults = self.total("cpu_seconds", category="page_faults")
        self.assertGreater(faults, max(0.06, self.total("cpu_seconds", category="kernel")))

    def test_waiting_for_a_cpu(self):
        with subprocess.Popen(["sh", "-c", "while :; do :; done"]) as rival:
            try:
                self.sample(WORKLOADS, "one_cpu", rival.pid)
            finally:
                rival.kill()
        self.assertGreater(self.total("seconds", category="cpu_wait"), 0.05)
        self.assert_cpu(first=0.15)
        self.assert_adds_up()

    def test_yielding_belongs_to_the_wait(self):
        self.sample(WORKLOADS, "short_waits", PROGRAMS / "libmpi.so")
        waiting = self.total("cpu_seconds", category="mpi")
        self.assert_between(waiting, 0.06, 0.35)
        self.assertGreater(waiting, self.total("cpu_seconds", category="openmp_wait"))
        self.assert_between(self.total("seconds", category="mpi") / waiting, 0.8, 1.5)

    def test_a_library_that_is_replaced_and_then_deleted(self):
        paths = [shutil.copy(PROGRAMS / f"plugin_{x}.so", self.folder) for x in "ab"]
        self.sample(WORKLOADS, "replaced_library", *paths)
        self.assert_cpu(plugin_a=0.1, plugin_b=0.1)

    def test_an_overwritten_program_lends_no_names(self):
        script = 'cp "$0" copy; ./copy after_exec; sleep 0.3; cat /bin/sh > copy'
        self.sample("sh", "-c", script, WORKLOADS)
        self.assertGreater(self.total("cpu_seconds", module="copy"), 0.06)
        self.assertEqual(self.total("cpu_seconds", name="third"), 0)
        self.assertRegex(self.notes, "overwritten|replaced")

    def test_generated_code(self):
        self.sample(WORKLOADS, "generated_code")
        self.assert_cpu(**{"[generated code]": 0.1})

    def test_the_programs_own_profiler_and_blocked_signals(self):
        self.sample(WORKLOADS, "own_profiler")
        self.assert_cpu(first=0.2)
        self.sample(WORKLOADS, "blocks_signals")
        self.assert_cpu(first=0.1, second=0.1, third=0.1)

    def test_a_killed_program(self):
        self.sample(WORKLOADS, "killed", status=-signal.SIGKILL)
        self.assert_cpu(first=0.1)

    def test_a_program_with_regions_has_both_trees(self):
        self.sample("sh", "-c", '"$0" after_exec; "$1" tree', WORKLOADS, SCENARIOS)
        self.assert_cpu(third=0.1)
        self.assertIn("solve", self.rows())

    def test_threads_too_short_to_sample_are_not_called_kernel_time(self):
        self.sample(WORKLOADS, "many_threads", 2000)
        user = self.total("cpu_seconds", name="run_briefly")
        self.assertGreater(user + self.total("cpu_seconds", name="[not sampled]"), 0.1)
        self.assert_adds_up()


class Perf(EitherSampler, SamplerTest):
    sampler = "perf"

    def test_a_handler_for_every_signal_changes_nothing(self):
        self.sample(WORKLOADS, "handles_every_signal")
        self.assert_cpu(first=0.1, second=0.1)

    def test_lost_records_are_told_of_and_not_called_kernel_time(self):
        """The kernel keeps quiet about them if the program never returns to that CPU."""
        cpus = sorted(os.sched_getaffinity(0))
        for last_cpu in {cpus[0], cpus[-1]}:
            self.sample(WORKLOADS, "stops_ert", PROGRAMS / "plugin_a.so", cpus[0], last_cpu)
            self.assertIn("some records were lost", self.notes)
            self.assert_cpu(plugin_a=0.1)
            self.assertGreater(self.total("cpu_seconds", name="[not sampled]"), 0.1)
            self.assert_adds_up()

    @unittest.skipIf(SANITIZED, "ASan must be the first library")
    def test_no_records_are_lost_while_a_library_is_opened(self):
        slow = {"LD_PRELOAD": PROGRAMS / "slow_files.so"}
        command = ["env", "-u", "LD_PRELOAD", WORKLOADS, "maps_after_plugin"]
        self.sample(*command, PROGRAMS / "plugin_a.so", env=slow)
        self.assertNotIn("lost", self.notes)
        self.assertGreater(self.total("cpu_seconds", name="first"), 0.5)

    @needs("unshare")
    def test_in_a_container_with_a_clock_of_its_own(self):
        apart = ["unshare", "--map-root-user", "--fork", "--time", "--monotonic", 1000]
        if run([*apart, "true"], status=None).returncode:
            self.skipTest("cannot make a time namespace")
        self.sample(WORKLOADS, "after_exec", before=apart)
        self.assert_cpu(third=0.1)
        self.assertGreater(self.total("seconds", name="third"), 0.06)

    @needs("setpriv")
    def test_as_an_ordinary_user_with_no_locked_memory_of_its_own(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_MEMLOCK, (0, 0))

        nobody = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
        before = nobody if os.getuid() == 0 and not run([*nobody, "true"], None).returncode else []
        self.folder.chmod(0o777)
        program = shutil.copy(ERT, self.folder)
        command = [shutil.copy(WORKLOADS, self.folder), "threads"]
        self.sample(*command, before=before, program=program, preexec_fn=limit)
        self.assert_cpu(first=0.1, second=0.1, third=0.1)


class Timer(EitherSampler, SamplerTest):
    sampler = "timer"

    def test_a_program_that_wants_the_signal_gets_it(self):
        self.sample(WORKLOADS, "handles_every_signal")
        self.assert_cpu(**{"second": 0.1, "[not sampled]": 0.1})
        self.assertIn("SIGURG", self.notes)

    def test_a_program_without_the_library_is_not_taken_for_asleep(self):
        self.sample("env", "-u", "LD_PRELOAD", WORKLOADS, "split")
        self.assert_cpu(**{"[not sampled]": 0.3})
        self.assertGreater(self.total("seconds", name="[not sampled]"), 0.2)
        self.assertIn("LD_PRELOAD", self.notes)

    def test_the_users_own_preload_stays_first(self):
        if SANITIZED:
            self.skipTest("ASan refuses a preloaded library")
        mine = PROGRAMS / "plugin_a.so"
        done = self.sample("sh", "-c", 'echo "$LD_PRELOAD"', env={"LD_PRELOAD": mine})
        self.assertEqual(done.stdout.split()[0], f"{mine}:{BUILD.resolve()}/lib/ert/timer.so")

    def test_a_buffer_from_another_node_is_left_alone(self):
        file = self.folder / "file"
        file.write_bytes(bytes(1 << 21))
        env = {"LD_PRELOAD": BUILD / "lib/ert/timer.so"}
        env["ERT_SAMPLE_BUFFER"] = f"ert-samples-1 /proc/{os.getpid()}/fd/"
        with file.open("r+b") as stream:
            env["ERT_SAMPLE_BUFFER"] += str(stream.fileno())
            run([WORKLOADS, "after_exec"], env=env)
        self.assertEqual(file.read_bytes().strip(b"\0"), b"")

    @needs("aarch64-linux-gnu-gcc", "qemu-aarch64")
    def test_on_aarch64_under_emulation(self):
        compiler = ["aarch64-linux-gnu-gcc", "-O1", "-D_GNU_SOURCE", "-pthread"]
        library, program = self.folder / "timer.so", self.folder / "workloads"
        sources = [*ROOT.glob("libert/sampling/*.c"), *ROOT.glob("libert/preload/*.c")]
        flags = ["-shared", "-fPIC", "-fvisibility=hidden", f"-I{ROOT}", f"-I{ROOT}/harness"]
        run([*compiler, *flags, *sources, "-o", library, "-ldl"])
        source = ROOT / "tests/collect/sampling/programs/workloads.c"
        run([*compiler, source, "-o", program, "-ldl"])
        qemu = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", "-E", f"LD_PRELOAD={library}"]
        self.sample("env", "-u", "LD_PRELOAD", *qemu, program, "threads")
        self.assert_cpu(first=0.1, second=0.1, third=0.1)

    def test_python_and_its_subprocesses(self):
        script = "import subprocess, sys; subprocess.run(sys.argv[1:], check=True)"
        self.sample(sys.executable, "-c", script, WORKLOADS, "after_exec")
        self.assert_cpu(third=0.1)


class Choice(SamplerTest):
    def test_where_perf_is_forbidden_the_timer_is_used(self):
        for action in ("refuse", "kill", "rings"):
            self.sample(WORKLOADS, "after_exec", before=[FORBID_PERF, action])
            self.assertEqual(self.settings["sampler"], "timer")
            self.assertRegex(self.notes, "a timer took the samples, since .*perf_event")
            self.assert_cpu(third=0.1)

    def test_without_any_sampler_there_is_an_ordinary_profile(self):
        before, env = [FORBID_PERF, "refuse"], {"ERT_SAMPLER": "perf"}
        self.sample("sh", "-c", "exit 5", before=before, env=env, status=5)
        self.assertIn("nothing was sampled", self.notes)
        self.assertEqual((list(self.rows()), self.functions), (["sh"], []))

    def test_no_sample(self):
        ert("profile", "--no-sample", "-o", self.profile, "true", env=self.env)
        self.assertEqual([sorted({"functions"} & set(file)) for file in self.files()], [[]])

    def test_a_wrong_name_is_refused(self):
        self.assert_refused(["profile", "true"], "perf or timer", env={"ERT_SAMPLER": "pref"})

    def test_ranks_are_merged(self):
        for rank in range(2):
            job = {"SLURM_JOB_ID": 1, "SLURM_STEP_ID": 0, "SLURM_STEP_NUM_TASKS": 2}
            env = {**self.env, **job, "SLURM_PROCID": rank}
            ert("profile", "-o", self.profile, WORKLOADS, "after_exec", env=env)
        merged = json.loads(ert("show", self.profile, "--format", "json").stdout)
        self.functions = [row for row in merged["functions"] if row["depth"] == 0]
        self.assertEqual(self.total("ranks", name="third"), 2)
        self.assert_cpu(third=0.2)
