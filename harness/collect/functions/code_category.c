#include "collect/functions/code_category.h"

#include <fnmatch.h>

#include "base/text.h"
#include "protocol/gpu_trace.h"

/* Lists of shell patterns. Python's wheels put a hash into a library's name, as in libgomp-a3.so.
 * Symbols stand in for a library's name where it was linked statically. */
#define PATTERNS(name, ...) static const char *const name[] = {__VA_ARGS__, NULL}

PATTERNS(OPENMP_FILES, "libgomp[-.]*", "libomp[-.]*", "libiomp5[-.]*", "libnvomp[-.]*",
         "libcraymp[-.]*");
PATTERNS(OPENMP_SYMBOLS, "gomp_*", "GOMP_*", "__kmp*", "_Z*__kmp_*", "_Z*kmp_flag*");
PATTERNS(OPENMP_WAITS, "*[bB]arrier*", "*[wW]ait*", "*yield*", "*kmp_flag*", "*_lock_slow",
         "__kmp_x86_pause", "__kmp_hardware_timestamp");
/* These spin too, but mostly hand out work. */
PATTERNS(OPENMP_WORK, "*dispatch*", "*atomic*", "GOMP_loop*", "GOMP_task", "GOMP_taskloop*",
         "gomp_team_start", "__kmp_fork_call", "__kmpc_fork_*");

PATTERNS(BLAS_FILES, "lib*openblas*");
PATTERNS(BLAS_WAITS, "blas_thread_server*", "*exec_blas_async_wait*");
/* They only call kernels, and spin until other threads have packed their panels. */
PATTERNS(BLAS_DRIVERS, "inner_thread*", "inner_advanced_thread*");
PATTERNS(SPIN_SYMBOLS, "sched_yield", "__sched_yield", "pthread_spin_lock");

PATTERNS(MPI_FILES, "libmpi[-._]*", "libmpich*", "libmpifort*", "libmpicxx*", "libopen-pal*",
         "libopen-rte*", "libopen-orte*", "mca_*.so", "libmca_common*", "libpmi*", "libucp[-.]*",
         "libuct[-._]*", "libucs[-.]*", "libucm[-.]*", "libucc[-._]*", "libhcoll*", "libfabric*",
         "lib*-fi.so*", "libpsm*", "libibverbs*", "libmlx[45][-.]*", "libefa[-.]*", "libcxi[-.]*",
         "libxpmem*");
PATTERNS(MPI_SYMBOLS, "MPI_*", "PMPI_*", "MPIR_*", "MPID*_*", "MPIC_*", "ompi_*", "opal_*");

PATTERNS(ALLOCATOR_FILES, "libjemalloc*", "libtcmalloc*", "libmimalloc*", "libtbbmalloc*");
PATTERNS(ALLOCATOR_SYMBOLS, "malloc", "free", "calloc", "realloc", "memalign", "posix_memalign",
         "aligned_alloc", "_int_malloc", "_int_free*", "_int_realloc", "_int_memalign",
         "_mid_memalign*", "malloc_consolidate", "unlink_chunk*", "sysmalloc*", "systrim*",
         "munmap_chunk", "tcache_*", "_Zn[wa]m*", "_Zd[la]Pv*");

PATTERNS(MATH_FILES, "libm[-.]*", "libmvec[-.]*", "libsvml[-.]*", "libimf[-.]*", "libsleef*",
         "libamdlibm*", "libalm[-.]*", "libamath*", "libquadmath*", "libpgmath*", "libnvcpumath*");
PATTERNS(MATH_SYMBOLS, "__ieee754_*", "__svml_*", "__libm_*", "Sleef_*", "__*_fma", "__*_fma4");
/* Also with f or l after them. */
static const char MATH_WORDS[] = "exp exp2 exp10 expm1 log log2 log10 log1p pow cbrt hypot sin cos "
                                 "tan sincos asin acos atan atan2 sinh cosh tanh erf erfc fmod";

PATTERNS(COPY_SYMBOLS, "memcpy", "memmove", "mempcpy", "memset", "bzero", "wmemset", "__memcpy_*",
         "__memmove_*", "__mempcpy_*", "__memset_*", "__wmemset_*", "_intel_fast_mem[cms][poe]*",
         "__intel_*_mem[cms][poe]*");

/* They run within the driver's calls, and not at all in the counting run. */
PATTERNS(TRACER_PATHS, "*/libcupti.so*", "*/ert/" TRACE_MODULE ".so");

PATTERNS(PYTHON_FILES, "python", "python[23]*", "libpython[23]*");
PATTERNS(C_LIBRARY_FILES, "libc.so*", "libc-2.*");

static bool matches(const char *text, const char *const *patterns)
{
    for (; *patterns; patterns++)
        if (fnmatch(*patterns, text, 0) == 0)
            return true;
    return false;
}

const char *module_name(const struct sampled_module *module)
{
    const char *slash = strrchr(module->path, '/');
    return text_intern(slash ? slash + 1 : module->path);
}

bool category_is_wait(enum category category)
{
    return category == CATEGORY_OPENMP_WAIT || category == CATEGORY_MPI ||
           category == CATEGORY_GPU_WAIT;
}

bool module_is_cuda_driver(const struct sampled_module *module)
{
    return text_starts_with(module_name(module), "libcuda.so");
}

bool code_is_openmp_runtime(const struct sampled_module *module, const char *symbol)
{
    return matches(module_name(module), OPENMP_FILES) || matches(symbol, OPENMP_SYMBOLS);
}

static bool calls(struct binary *binary, const struct binary_function *function, const char *symbol)
{
    struct address_list callees = {0};
    binary_callees(binary, function, &callees);
    bool found = false;
    struct binary_function callee;
    ARRAY_EACH (address, &callees)
        found |= binary_function_at(binary, *address, &callee) && text_equal(callee.symbol, symbol);
    ARRAY_FREE(&callees);
    return found;
}

/* The hint that a spinning thread gives its core: pause, or yield. On AArch64 libgomp gives none,
 * but a function that spins also has the futex call that follows. libomp's loop spends a third of
 * its time in a function that only reads the clock. */
static bool spins(struct binary *binary, const struct binary_function *function)
{
    static const uint8_t PAUSE[] = {0xf3, 0x90};
    static const uint8_t RDTSC[] = {0x0f, 0x31};
    enum { MAX_CLOCK_READER_BYTES = 32 };
    static const uint8_t YIELD[] = {0x3f, 0x20, 0x03, 0xd5};
    size_t available;
    const uint8_t *code = binary_bytes(binary, function->parts[0].start, &available);
    size_t length = function->parts[0].end - function->parts[0].start;
    if (!code || length > available)
        return false;
    if (binary_machine(binary) == CODE_X86_64)
        return memmem(code, length, PAUSE, sizeof PAUSE) ||
               (length <= MAX_CLOCK_READER_BYTES && memmem(code, length, RDTSC, sizeof RDTSC));
    return memmem(code, length, YIELD, sizeof YIELD) || calls(binary, function, "syscall@plt");
}

static bool is_spin_wait(const struct sampled_module *module,
                         const struct binary_function *function, const char *symbol)
{
    if (matches(symbol, SPIN_SYMBOLS) || matches(symbol, BLAS_WAITS))
        return true;
    if (!function->part_count)
        return false;
    if (matches(module_name(module), BLAS_FILES))
        return *symbol ? matches(symbol, BLAS_DRIVERS)
                       : calls(module->binary, function, "sched_yield@plt");
    return code_is_openmp_runtime(module, symbol) &&
           (matches(symbol, OPENMP_WAITS) ||
            (!matches(symbol, OPENMP_WORK) && spins(module->binary, function)));
}

static bool is_near(uint64_t a, uint64_t b)
{
    enum { ALLOCATOR_CODE_BYTES = 32 << 10 };
    return (a > b ? a - b : b - a) < ALLOCATOR_CODE_BYTES;
}

static bool list_has(const struct address_list *list, uint64_t address)
{
    ARRAY_EACH (item, list)
        if (*item == address)
            return true;
    return false;
}

/* In a stripped C library, malloc's helpers are the nameless functions near it that it reaches. */
static bool is_allocator_helper(struct binary *binary, uint64_t entry)
{
    static const char *const CALLERS[] = {"malloc", "free", "realloc", "memalign"};
    struct address_list reached = {0};
    struct address_list callees = {0};
    struct binary_function function;
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(CALLERS); i++)
        ok = binary_function_named(binary, CALLERS[i], &function) &&
             is_near(function.parts[0].start, entry) &&
             ARRAY_APPEND(&reached, function.parts[0].start);
    for (size_t i = 0; ok && i < reached.count; i++) {
        callees.count = 0;
        ok = binary_function_at(binary, reached.items[i], &function) &&
             binary_callees(binary, &function, &callees);
        ARRAY_EACH (callee, &callees)
            if (is_near(*callee, reached.items[0]) && !list_has(&reached, *callee) &&
                binary_function_at(binary, *callee, &function) && !*function.symbol)
                ok = ok && ARRAY_APPEND(&reached, *callee);
    }
    bool found = ok && list_has(&reached, entry);
    ARRAY_FREE(&reached);
    ARRAY_FREE(&callees);
    return found;
}

static bool is_math_symbol(const char *symbol)
{
    const char *variant = text_starts_with(symbol, "_ZGV") ? strchr(symbol + 4, '_') : NULL;
    const char *name = variant ? variant + 1 : symbol;
    size_t length = strlen(name);
    return length && (words_contain(MATH_WORDS, name) ||
                      (strchr("fl", name[length - 1]) &&
                       words_contain(MATH_WORDS, text_intern_span(name, length - 1))) ||
                      matches(symbol, MATH_SYMBOLS));
}

enum category code_category(const struct sampled_module *module, uint64_t address)
{
    struct binary_function function = {.symbol = ""};
    if (module->binary)
        binary_function_at(module->binary, address, &function);
    /* A stub of the PLT counts as the function that it leads to. */
    const char *symbol = text_intern_span(function.symbol, strcspn(function.symbol, "@"));
    const char *file = module_name(module);
    if (matches(file, MPI_FILES) || matches(symbol, MPI_SYMBOLS))
        return CATEGORY_MPI;
    if (module_is_cuda_driver(module) || matches(module->path, TRACER_PATHS))
        return CATEGORY_GPU_WAIT;
    if (is_spin_wait(module, &function, symbol))
        return CATEGORY_OPENMP_WAIT;
    if (matches(symbol, COPY_SYMBOLS))
        return CATEGORY_COPY;
    if (matches(file, ALLOCATOR_FILES) || matches(symbol, ALLOCATOR_SYMBOLS) ||
        (function.part_count && !*symbol && matches(file, C_LIBRARY_FILES) &&
         is_allocator_helper(module->binary, function.parts[0].start)))
        return CATEGORY_ALLOCATOR;
    if (matches(file, MATH_FILES) || is_math_symbol(symbol))
        return CATEGORY_MATH;
    return matches(file, PYTHON_FILES) ? CATEGORY_INTERPRETER : CATEGORY_NONE;
}
