/* The short account of a result that a run ends with, and that `ert show` prints. */
#ifndef ERT_CLI_SUMMARY_H
#define ERT_CLI_SUMMARY_H

#include "record/result.h"

/* Prints to stdout. */
void print_summary(const struct result *result);

/* Says how to see the tables that the summary leaves out, for a result stored at `path`. */
void print_summary_hint(const struct result *result, const char *path);

#endif
