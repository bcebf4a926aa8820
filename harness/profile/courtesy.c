#include "profile/courtesy.h"

#include <errno.h>
#include <pthread.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/array.h"
#include "base/text.h"

static const int WRITE_SIGNALS[] = {SIGPIPE, SIGXFSZ};

void courtesy_begin(struct courtesy *courtesy)
{
    courtesy->saved_errno = errno;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &courtesy->cancel_state);
    feholdexcept(&courtesy->floating_point);
    fesetround(FE_TONEAREST);
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < COUNT_OF(WRITE_SIGNALS); i++)
        sigaddset(&signals, WRITE_SIGNALS[i]);
    pthread_sigmask(SIG_BLOCK, &signals, &courtesy->blocked);
    sigpending(&courtesy->pending);
}

void courtesy_end(const struct courtesy *courtesy)
{
    for (size_t i = 0; i < COUNT_OF(WRITE_SIGNALS); i++) {
        sigset_t ours;
        sigemptyset(&ours);
        sigaddset(&ours, WRITE_SIGNALS[i]);
        if (!sigismember(&courtesy->pending, WRITE_SIGNALS[i]))
            sigtimedwait(&ours, NULL, &(struct timespec){0});
    }
    pthread_sigmask(SIG_SETMASK, &courtesy->blocked, NULL);
    fesetenv(&courtesy->floating_point);
    pthread_setcancelstate(courtesy->cancel_state, NULL);
    errno = courtesy->saved_errno;
}

void say_on_stderr(const char *text)
{
    struct courtesy courtesy;
    courtesy_begin(&courtesy);
    char *printable = text_printable_copy(text);
    if (printable) {
        struct iovec parts[] = {{"libert: ", 8}, {printable, strlen(printable)}, {"\n", 1}};
        (void)!writev(STDERR_FILENO, parts, COUNT_OF(parts));
    }
    free(printable);
    courtesy_end(&courtesy);
}
