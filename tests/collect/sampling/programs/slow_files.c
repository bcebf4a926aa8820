/* Preloaded into ert: a file system that takes long to open one library. */
#include <fcntl.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
__attribute__((visibility("default"))) int open(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    int mode = flags & O_CREAT ? va_arg(rest, int) : 0;
    va_end(rest);
    if (strstr(path, "plugin_a.so"))
        sleep(2);
    return openat(AT_FDCWD, path, flags, mode);
}
