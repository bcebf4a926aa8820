#include "cli/resume.h"

#include "base/file.h"
#include "base/shell_words.h"
#include "build_info.h"
#include "cli/cluster/cluster.h"
#include "formats/document.h"
#include "record/result_json.h"
#include "record/result_select.h"

#define PROGRAM "ert"

const char *command_line(int count, char **arguments)
{
    const char *line = PROGRAM;
    for (int i = 0; i < count; i++)
        line = text_format("%s %s", line, shell_word(arguments[i]));
    return line;
}

static bool split_command(struct resumed_run *run)
{
    run->argument_text = strdup(run->result.run.command + strlen(PROGRAM));
    if (!run->argument_text)
        return false;
    for (char *rest = run->argument_text, *word; (word = shell_words_next(&rest));)
        if (!ARRAY_APPEND(&run->arguments, word))
            return false;
    return ARRAY_APPEND(&run->arguments, NULL);
}

static bool can_go_on(const struct result *result, struct error *error)
{
    const struct run_info *run = &result->run;
    if (!text_empty(run->source) || !text_starts_with(run->command, PROGRAM))
        return error_set(error, ERROR_INPUT, "it was converted or refitted, and is not a run");
    if (!text_equal(run->ert_version, ERT_VERSION))
        return error_set(error, ERROR_INPUT, "ert %s began it, and this is ert " ERT_VERSION,
                         run->ert_version);
    return cluster_size() > 1 || !result->devices.count ||
           result_has_host(result, cluster_host()) ||
           error_set(error, ERROR_INPUT, "it was begun on %s, and this is %s",
                     result->devices.items[0].host, cluster_host());
}

bool resume_load(struct resumed_run *run, struct error *error)
{
    const char *folder = run->typed.folder;
    const char *path = text_format("%s/" RESULT_FILE_NAME, folder);
    if (!path_exists(path))
        return error_set(error, ERROR_INPUT,
                         "--resume: %s is not a folder with a " RESULT_FILE_NAME, folder);
    struct document document = document_blank();
    bool ok = document_read(&document, path, NULL, error);
    run->result = document.result;
    document.result = result_blank();
    document_free(&document);
    if (!ok || run->result.run.complete == TRISTATE_YES)
        return ok;
    if (!can_go_on(&run->result, error))
        return error_prefix(error, "cannot resume %s", folder);
    return split_command(run) || error_out_of_memory(error);
}

void resume_continue(const struct resumed_run *run, struct run_request *request)
{
    const struct run_request *typed = &run->typed;
    request->earlier = &run->result;
    request->command = run->result.run.command;
    request->folder = typed->folder;
    request->force = true;
    request->time_limit_seconds = typed->time_limit_seconds;
    request->quiet = typed->quiet;
    if (typed->charts.none || typed->charts.extra_formats)
        request->charts = typed->charts;
}

static bool keep_host(const struct result *earlier, const char *host, struct result *result,
                      struct error *error)
{
    struct result kept;
    bool ok = (result_copy(&kept, earlier) || error_out_of_memory(error)) &&
              result_select(&kept, host, NULL, error) && result_merge(result, &kept, error);
    result_free(&kept);
    result->run.complete = TRISTATE_NO;
    result_note(
        result, host, "", "ranks",
        text_format("%s had no part in the resumed run, and keeps its earlier figures.", host));
    return ok;
}

bool resume_keep_absent_hosts(const struct result *earlier, struct result *result,
                              struct error *error)
{
    ARRAY_EACH (device, &earlier->devices)
        if (!result_has_host(result, device->host) &&
            !keep_host(earlier, device->host, result, error))
            return false;
    return true;
}

void resume_free(struct resumed_run *run)
{
    result_free(&run->result);
    ARRAY_FREE(&run->arguments);
    free(run->argument_text);
}
