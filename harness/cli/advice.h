/* The verdicts on a profile's regions, for people: what is worth fixing, and how sure that is. */
#ifndef ERT_CLI_ADVICE_H
#define ERT_CLI_ADVICE_H

#include "record/region_view.h"

/* Prints to stdout. */
void print_advice(const struct region_view *view);

#endif
