/* How commands read their operands: warnings on stderr, and a progress bar on a terminal. */
#ifndef ERT_CLI_READING_H
#define ERT_CLI_READING_H

#include "formats/document.h"

/* `metrics` holds the words of --metrics, or is NULL. */
struct read_options reading_options(const char *metrics);

/* Whether the paths are the files of one profile's processes, as a shell's DIR/profile-* gives. */
bool are_files_of_one_profile(char *const *paths, size_t count);

/* If the document has one plain profile and one from a GPU profiler, joins them by path. Where
 * they have nothing in common it warns, and leaves them apart. */
bool join_gpu_profiles(struct document *document, struct error *error);

#endif
