/* workloads NAME [ARGUMENT...]: spends its time in known ways, and fails if it is disturbed. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <threads.h>
#include <unistd.h>

#include "spin.h"

#define CHECK(condition) \
    ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(1)))

DEFINE_SPIN(first)
DEFINE_SPIN(second)
DEFINE_SPIN(third)

static char **arguments;
static volatile sig_atomic_t signals_seen;

static void split(void)
{
    for (int i = 0; i < 3; i++) {
        first(0.075);
        second(0.025);
    }
}

static void *run_second(void *unused)
{
    second(0.1);
    return unused;
}

static int run_third(void *unused)
{
    (void)unused;
    third(0.1);
    return 7;
}

static void threads(void)
{
    pthread_t posix;
    thrd_t c11;
    int result = 0;
    CHECK(pthread_create(&posix, NULL, run_second, NULL) == 0);
    CHECK(thrd_create(&c11, run_third, NULL) == thrd_success);
    first(0.1);
    CHECK(pthread_join(posix, NULL) == 0 && thrd_join(c11, &result) == thrd_success && result == 7);
}

static void *run_briefly(void *unused)
{
    for (double end = thread_seconds() + 1e-4; thread_seconds() < end;)
        for (int i = 0; i < 20000; i++)
            __asm__ volatile("" ::: "memory");
    return unused;
}

static void many_threads(void)
{
    for (long i = strtol(arguments[2], NULL, 10); i > 0; i--) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, run_briefly, NULL) == 0);
        CHECK(pthread_join(thread, NULL) == 0);
    }
}

static void *exec_itself(void *unused)
{
    execl(arguments[0], arguments[0], "after_exec", NULL);
    return unused;
}

/* The child is sampled with its parent's mappings, and then a second thread of it calls exec. */
static void children(void)
{
    pid_t child = fork();
    if (child == 0) {
        pthread_t thread;
        second(0.1);
        CHECK(pthread_create(&thread, NULL, exec_itself, NULL) == 0);
        pause();
    }
    int status = 1;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    first(0.1);
}

static void after_exec(void)
{
    third(0.1);
}

static void sleeps(void)
{
    for (int i = 0; i < 100; i++) {
        first(0.001);
        CHECK(i % 2 ? poll(NULL, 0, 3) == 0 : usleep(3000) == 0);
    }
}

static void system_calls(void)
{
    static char buffer[1 << 16];
    int zeros = open("/dev/zero", O_RDONLY);
    first(0.1);
    for (double end = thread_seconds() + 0.2; thread_seconds() < end;)
        for (int i = 0; i < 20; i++)
            CHECK(read(zeros, buffer, sizeof buffer) == sizeof buffer);
}

__attribute__((noinline)) static void touch_pages(volatile char *memory, size_t size, size_t step)
{
    for (size_t at = 0; at < size; at += step)
        memory[at] = 1;
}

/* Prints how many small pages there were. */
static void page_faults(void)
{
    int advice = arguments[2] ? MADV_HUGEPAGE : MADV_NOHUGEPAGE;
    size_t size = 81 << 20, page = (size_t)sysconf(_SC_PAGESIZE), count = 0;
    first(0.1);
    for (double end = thread_seconds() + 0.2; thread_seconds() < end; count += size / page) {
        char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        CHECK(memory != MAP_FAILED);
        madvise(memory, size, advice);
        touch_pages(memory, size, page);
        munmap(memory, size);
    }
    printf("%zu\n", count);
}

static void *open_and_spin(const char *path, const char *name)
{
    void *library = dlopen(path, RTLD_NOW);
    CHECK(library);
    void (*spin)(double) = (void (*)(double))dlsym(library, name);
    CHECK(spin);
    spin(0.1);
    return library;
}

/* The second lands at the first one's address, and has its path. */
static void replaced_library(void)
{
    dlclose(open_and_spin(arguments[2], "plugin_a"));
    usleep(400000);
    CHECK(rename(arguments[3], arguments[2]) == 0);
    open_and_spin(arguments[2], "plugin_b");
    usleep(400000);
    CHECK(unlink(arguments[2]) == 0);
}

static void generated_code(void)
{
#if defined(__x86_64__)
    static const unsigned char COUNT_DOWN[] = {0xff, 0xcf, 0x75, 0xfc, 0xc3};
#else
    static const unsigned COUNT_DOWN[] = {0x71000400, 0x54ffffe1, 0xd65f03c0};
#endif
    char *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(code != MAP_FAILED);
    memcpy(code, COUNT_DOWN, sizeof COUNT_DOWN);
    __builtin___clear_cache(code, code + sizeof COUNT_DOWN);
    CHECK(mprotect(code, 4096, PROT_READ | PROT_EXEC) == 0);
    for (double end = thread_seconds() + 0.1; thread_seconds() < end;)
        ((void (*)(int))(void *)code)(500000);
}

static void count_signal(int number)
{
    (void)number;
    signals_seen++;
}

static void own_profiler(void)
{
    signal(SIGPROF, count_signal);
    struct itimerval every = {{0, 20000}, {0, 20000}};
    CHECK(setitimer(ITIMER_PROF, &every, NULL) == 0);
    first(0.2);
    CHECK(signals_seen >= 1 && signals_seen <= 20);
}

static void blocks_signals(void)
{
    sigset_t all, now;
    sigfillset(&all);
    for (int number = 1; number < SIGRTMIN; number++)
        signal(number, SIG_DFL);
    CHECK(sigprocmask(SIG_BLOCK, &all, NULL) == 0);
    threads();
    CHECK(sigprocmask(SIG_BLOCK, NULL, &now) == 0 && sigismember(&now, SIGURG));
    CHECK(sigtimedwait(&all, NULL, &(struct timespec){0}) < 0 && errno == EAGAIN);
}

static void handles_every_signal(void)
{
    second(0.1);
    for (int number = 1; number <= SIGSYS; number++) {
        struct sigaction old, action = {.sa_handler = count_signal};
        if (sigaction(number, &action, &old) == 0)
            CHECK(old.sa_handler == SIG_DFL || old.sa_handler == SIG_IGN);
    }
    first(0.1);
    raise(SIGURG);
    CHECK(signals_seen == 1);
}

static void killed(void)
{
    first(0.1);
    raise(SIGKILL);
}

static void one_cpu(void)
{
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    CPU_SET(sched_getcpu(), &cpus);
    CHECK(sched_setaffinity(0, sizeof cpus, &cpus) == 0);
    pid_t rival = (pid_t)strtol(arguments[2], NULL, 10);
    CHECK(sched_setaffinity(rival, sizeof cpus, &cpus) == 0);
    first(0.15);
}

static void move_to_cpu(const char *number)
{
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    CPU_SET(strtoul(number, NULL, 10), &cpus);
    CHECK(sched_setaffinity(0, sizeof cpus, &cpus) == 0);
}

/* While ert is stopped, its buffers fill. */
static void stops_ert(void)
{
    move_to_cpu(arguments[3]);
    CHECK(kill(getppid(), SIGSTOP) == 0);
    for (int i = 0; i < 20000; i++)
        CHECK(munmap(mmap(NULL, 4096, PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 4096) == 0);
    second(0.15);
    void *library = dlopen(arguments[2], RTLD_NOW);
    move_to_cpu(arguments[4]);
    CHECK(library && kill(getppid(), SIGCONT) == 0);
    usleep(300000);
    open_and_spin(arguments[2], "plugin_a");
    usleep(400000);
}

/* Twice as many records as a ring holds come in the second after the library's first sample. */
static void maps_after_plugin(void)
{
    open_and_spin(arguments[2], "plugin_a");
    for (int i = 0; i < 6000; i++) {
        CHECK(munmap(mmap(NULL, 4096, PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 4096) == 0);
        first(0.0002);
    }
}

/* Its waits are too short to have a sample at each end. */
static void short_waits(void)
{
    void *library = dlopen(arguments[2], RTLD_NOW);
    CHECK(library);
    void (*wait_for)(double) = (void (*)(double))dlsym(library, "MPI_Wait");
    for (int i = 0; i < 400; i++) {
        wait_for(0.0006);
        first(0.0002);
    }
}

#define WORKLOAD(name) \
    { \
#name, name \
    }

int main(int count, char **given)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } WORKLOADS[] = {WORKLOAD(split),          WORKLOAD(threads),
                     WORKLOAD(many_threads),   WORKLOAD(children),
                     WORKLOAD(after_exec),     WORKLOAD(sleeps),
                     WORKLOAD(system_calls),   WORKLOAD(page_faults),
                     WORKLOAD(generated_code), WORKLOAD(replaced_library),
                     WORKLOAD(own_profiler),   WORKLOAD(handles_every_signal),
                     WORKLOAD(blocks_signals), WORKLOAD(killed),
                     WORKLOAD(one_cpu),        WORKLOAD(stops_ert),
                     WORKLOAD(short_waits),    WORKLOAD(maps_after_plugin)};
    arguments = given;
    for (size_t i = 0; count > 1 && i < sizeof WORKLOADS / sizeof *WORKLOADS; i++) {
        if (strcmp(WORKLOADS[i].name, given[1]) == 0) {
            WORKLOADS[i].run();
            return 0;
        }
    }
    return 2;
}
