#include "cli/child.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/array.h"

/* Batch systems warn of a time limit with any of these. */
static const int PASSED_SIGNALS[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGUSR1,
                                     SIGUSR2, SIGALRM, SIGCONT, SIGURG,  SIGXCPU};

static _Noreturn void become_command(const struct child *child, int gate, char *const *command,
                                     const struct sigaction *on_child_end)
{
    /* SIGKILL cannot be passed on, and the command should not outlive it. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    char go = 0;
    if (read(gate, &go, 1) != 1)
        _exit(STATUS_CANNOT_RUN);
    sigaction(SIGCHLD, on_child_end, NULL);
    sigprocmask(SIG_SETMASK, &child->earlier_mask, NULL);
    execvp(command[0], command);
    int code = errno;
    (void)!write(gate, &code, sizeof code);
    _exit(code == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN);
}

bool child_prepare(struct child *child, char *const *command, struct error *error)
{
    *child = (struct child){.program = command[0]};
    sigemptyset(&child->awaited);
    sigaddset(&child->awaited, SIGCHLD);
    for (size_t i = 0; i < COUNT_OF(PASSED_SIGNALS); i++)
        sigaddset(&child->awaited, PASSED_SIGNALS[i]);
    int gates[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, gates) != 0)
        return error_set(error, ERROR_FAILED, "cannot start %s: %s", command[0], strerror(errno));
    struct sigaction on_child_end;
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &on_child_end);
    sigprocmask(SIG_BLOCK, &child->awaited, &child->earlier_mask);
    child->pid = fork();
    int code = errno;
    if (child->pid == 0) {
        close(gates[0]);
        become_command(child, gates[1], command, &on_child_end);
    }
    close(gates[1]);
    child->gate = gates[0];
    return child->pid > 0 ||
           error_set(error, ERROR_FAILED, "cannot start %s: %s", command[0], strerror(code));
}

static double seconds_in(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec * 1e-6;
}

static bool reap(struct child *child, int options)
{
    int status = 0;
    struct rusage usage = {0};
    if (wait4(child->pid, &status, options, &usage) == 0)
        return false;
    child->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    child->status = child->signal ? STATUS_SIGNAL_BASE + child->signal : WEXITSTATUS(status);
    child->cpu_seconds = seconds_in(usage.ru_utime) + seconds_in(usage.ru_stime);
    return true;
}

bool child_release(struct child *child, struct error *error)
{
    int code = 0;
    bool failed = send(child->gate, "", 1, MSG_NOSIGNAL) == 1 &&
                  read(child->gate, &code, sizeof code) == sizeof code;
    close(child->gate);
    if (failed)
        reap(child, 0);
    return !failed || error_set(error, ERROR_INPUT, "cannot run %s: %s", child->program,
                                code == ENOENT ? "no such program" : strerror(code));
}

bool child_wait(struct child *child, double most_seconds)
{
    struct timespec most = {.tv_sec = (time_t)most_seconds};
    most.tv_nsec = (long)((most_seconds - (double)most.tv_sec) * 1e9);
    siginfo_t info;
    int number = sigtimedwait(&child->awaited, &info, &most);
    /* The terminal sends its keys' signals to the child as well. */
    bool from_keyboard = (number == SIGINT || number == SIGQUIT) && info.si_code == SI_KERNEL;
    child->was_interrupted |= from_keyboard;
    if (number > 0 && number != SIGCHLD && !from_keyboard)
        kill(child->pid, number);
    return reap(child, WNOHANG);
}

int child_final_status(const struct child *child)
{
    if (child->was_interrupted && child->signal == SIGINT) {
        fflush(NULL);
        signal(SIGINT, SIG_DFL);
        raise(SIGINT);
        sigprocmask(SIG_SETMASK, &child->earlier_mask, NULL);
    }
    return child->status;
}
