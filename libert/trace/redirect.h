/* Sends other modules' calls of a library's functions to replacements, however they find them. */
#ifndef ERT_LIBERT_TRACE_REDIRECT_H
#define ERT_LIBERT_TRACE_REDIRECT_H

#include <stdbool.h>
#include <stddef.h>

struct replaced_function {
    const char *symbol;
    void *replacement;
    void *original; /* what dlsym() gave, which under ncu is a wrapper */
    void *own;      /* the library's own definition */
};

/* `library` is from dlopen(). Under ncu that gives its wrappers in place of the driver, which
 * cuBLAS and cuDNN find all the same; so `file_start`, unless NULL, names the true library's file.
 * Fills in `original` and `own`, which stay NULL for what it lacks. Does nothing without
 * /proc/self/mem. */
void redirect_functions(void *library, const char *file_start, struct replaced_function *functions,
                        size_t count);

bool executable_imports(const char *symbol);

#endif
