#include "formats/ncu_program.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/array.h"
#include "base/file.h"
#include "base/text.h"

static bool is_program(const char *path)
{
    return access(path, X_OK) == 0 && !path_is_folder(path);
}

static const char *find_on_path(const char *name)
{
    for (const char *at = text_or(getenv("PATH"), ""); *(at += strspn(at, ":"));) {
        int length = (int)strcspn(at, ":");
        const char *path = text_format("%.*s/%s", length, at, name);
        if (is_program(path))
            return path;
        at += length;
    }
    return NULL;
}

const char *ncu_find(struct error *error)
{
    const char *named = getenv("ERT_NCU");
    if (!text_empty(named)) {
        const char *path = strchr(named, '/') ? text_intern(named) : find_on_path(named);
        if (path && is_program(path))
            return path;
        error_record(error, ERROR_FAILED, "ERT_NCU is %s, which is not a program", named);
        return NULL;
    }
    const char *found = find_on_path("ncu");
    const char *homes[] = {getenv("CUDA_HOME"), getenv("CUDA_PATH"), "/usr/local/cuda"};
    for (size_t i = 0; !found && i < COUNT_OF(homes); i++) {
        const char *path = text_format("%s/bin/ncu", text_or(homes[i], ""));
        found = !text_empty(homes[i]) && is_program(path) ? path : NULL;
    }
    if (!found)
        error_record(error, ERROR_FAILED,
                     "Nsight Compute's ncu was not found; put it on PATH, or name it in ERT_NCU");
    return found;
}

/* For the caller to free; the texts are shared with `environ`. */
static const char **environment_in_c_locale(void)
{
    size_t count = 0;
    while (environ[count])
        count++;
    const char **copy = calloc(count + 2, sizeof *copy), **end = copy;
    for (size_t i = 0; copy && i < count; i++)
        if (!text_starts_with(environ[i], "LC_ALL="))
            *end++ = environ[i];
    if (copy)
        *end = "LC_ALL=C";
    return copy;
}

/* Returns 0 or an error number. */
static int spawn_into(int output, const char *const *arguments, pid_t *pid)
{
    posix_spawn_file_actions_t actions;
    const char **environment = environment_in_c_locale();
    if (!environment || posix_spawn_file_actions_init(&actions) != 0) {
        free((void *)environment);
        return ENOMEM;
    }
    int fault = ENOMEM;
    if (posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO) == 0 &&
        posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO) == 0 &&
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0) == 0)
        fault = posix_spawn(pid, arguments[0], &actions, NULL, (char *const *)arguments,
                            (char *const *)environment);
    posix_spawn_file_actions_destroy(&actions);
    free((void *)environment);
    return fault;
}

bool ncu_start(struct ncu_child *child, const char *const *arguments, struct error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_set(error, ERROR_FAILED, "cannot make a pipe: %s", strerror(errno));
    child->output = fdopen(ends[0], "r");
    int fault = child->output ? spawn_into(ends[1], arguments, &child->pid) : ENOMEM;
    close(ends[1]);
    if (!fault)
        return true;
    if (child->output)
        fclose(child->output);
    else
        close(ends[0]);
    return error_set(error, ERROR_FAILED, "cannot run %s: %s", arguments[0], strerror(fault));
}

int ncu_wait(struct ncu_child *child)
{
    fclose(child->output);
    int status = 0;
    while (waitpid(child->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

void ncu_messages_take(const char *line, size_t length, void *messages)
{
    static const char ERROR_MARK[] = "==ERROR== ", STATUS_TEXT[] = "returned an error code (";
    struct ncu_messages *seen = messages;
    char text[sizeof seen->first_error];
    if (length < 2 || !memchr(line, '=', 2))
        return;
    snprintf(text, sizeof text, "%.*s", (int)(length < sizeof text ? length : sizeof text), line);
    seen->profiled_nothing |= strstr(text, "No kernels were profiled") != NULL;
    if (!text_starts_with(text, ERROR_MARK))
        return;
    seen->lacks_permission |= strstr(text, "ERR_NVGPUCTRPERM") != NULL;
    seen->counters_are_busy |= strstr(text, "resource was unavailable") != NULL;
    const char *status = strstr(text, STATUS_TEXT);
    if (status)
        seen->application_status = (int)strtol(status + strlen(STATUS_TEXT), NULL, 10);
    text[strcspn(text, "\r\n")] = '\0';
    if (!*seen->first_error)
        snprintf(seen->first_error, sizeof seen->first_error, "%s", text + strlen(ERROR_MARK));
}

const char *ncu_messages_explain(const struct ncu_messages *messages)
{
    if (messages->lacks_permission)
        return "the driver gives GPU counters only to administrators (ERR_NVGPUCTRPERM): run as "
               "root, with --cap-add=SYS_ADMIN in a container, or ask for the nvidia module's "
               "option NVreg_RestrictProfilingToAdminUsers=0";
    if (messages->counters_are_busy)
        return "another tool holds the GPU's counters: end it, or pause DCGM with "
               "`dcgmi profile --pause`";
    if (*messages->first_error)
        return text_format("ncu reported: %s", messages->first_error);
    return messages->profiled_nothing ? "ncu profiled no kernels" : NULL;
}
