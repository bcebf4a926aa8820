#include "libert/trace/cupti_library.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <link.h>

#include "base/array.h"
#include "base/text.h"

struct cupti_library cupti;

/* Newest first, each with the oldest driver that it works with. */
static const struct release {
    const char *file;
    int driver_version;
} RELEASES[] = {{"libcupti.so.13", 13000}, {"libcupti.so.12", 12000}, {"libcupti.so.11.8", 0}};

struct search {
    const char *pattern, *found;
};

static int match_module(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    struct search *search = context;
    if (fnmatch(search->pattern, module->dlpi_name, FNM_EXTMATCH) == 0)
        search->found = text_intern(module->dlpi_name);
    return search->found != NULL;
}

/* Of the first library in this process that matches, or NULL. */
static const char *loaded_path(const char *pattern)
{
    struct search search = {pattern, NULL};
    dl_iterate_phdr(match_module, &search);
    return search.found;
}

static int driver_version(void)
{
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
    int (*get_version)(int *) = driver ? dlsym(driver, "cuDriverGetVersion") : NULL;
    int version = 0;
    return get_version && get_version(&version) == 0 ? version : RELEASES->driver_version;
}

/* Each is empty, for the library path, or ends in a slash. */
struct cupti_folders {
    const char *items[8];
    size_t count;
};

/* As toolkits and Python's wheels lay it out, from the folder of the CUDA runtime. */
static void add_near(struct cupti_folders *folders, const char *runtime_folder)
{
    static const char *const PLACES[] = {"", "../../cuda_cupti/lib/", "../extras/CUPTI/lib64/",
                                         "../../../extras/CUPTI/lib64/"};
    for (size_t i = 0; i < COUNT_OF(PLACES); i++)
        folders->items[folders->count++] = text_format("%s/%s", runtime_folder, PLACES[i]);
}

/* Python's copy comes first. A framework that is imported later binds to whichever has its file's
 * name, and fails if that is an older release. */
static struct cupti_folders program_folders(void)
{
    struct cupti_folders folders = {0};
    const char *extension = loaded_path("*/@(site|dist)-packages/*");
    if (extension) {
        const char *start =
            text_intern_span(extension, (size_t)(strstr(extension, "-packages/") - extension));
        folders.items[folders.count++] = text_format("%s-packages/nvidia/cu13/lib/", start);
        folders.items[folders.count++] = text_format("%s-packages/nvidia/cuda_cupti/lib/", start);
    }
    const char *runtime = loaded_path("*/libcudart*([!/])");
    if (runtime)
        add_near(&folders, text_intern_span(runtime, (size_t)(strrchr(runtime, '/') - runtime)));
    return folders;
}

static struct cupti_folders system_folders(void)
{
    struct cupti_folders folders = {{""}, 1};
    const char *toolkit =
        text_or(getenv("CUDA_HOME"), text_or(getenv("CUDA_PATH"), "/usr/local/cuda"));
    add_near(&folders, text_format("%s/lib64", toolkit));
    return folders;
}

/* A CUPTI that is older than the program's runtime may not report its launches. */
static bool open_newest(struct cupti_folders folders, int driver)
{
    for (size_t i = 0; i < COUNT_OF(RELEASES); i++)
        for (size_t k = 0; !cupti.handle && k < folders.count; k++)
            if (driver >= RELEASES[i].driver_version)
                cupti.handle =
                    dlopen(text_format("%s%s", folders.items[k], RELEASES[i].file), RTLD_LAZY);
    return cupti.handle;
}

static bool open_library(void)
{
    const char *own = loaded_path("*/libcupti*([!/])");
    if (own) {
        cupti.handle = dlopen(own, RTLD_LAZY | RTLD_NOLOAD);
        return cupti.handle;
    }
    int driver = driver_version();
    return open_newest(program_folders(), driver) || open_newest(system_folders(), driver);
}

static bool find_functions(void)
{
#define CUPTI_ENTRY(member, symbol, ...) {symbol, (void **)&cupti.member},
    static const struct {
        const char *symbol;
        void **address;
    } FUNCTIONS[] = {EACH_CUPTI_FUNCTION(CUPTI_ENTRY)};
    for (size_t i = 0; i < COUNT_OF(FUNCTIONS); i++) {
        *FUNCTIONS[i].address = dlsym(cupti.handle, FUNCTIONS[i].symbol);
        if (!*FUNCTIONS[i].address)
            return false;
    }
    return true;
}

bool cupti_load(struct error *error)
{
    if (!open_library())
        return error_set(error, ERROR_FAILED,
                         "no CUPTI was found for this driver; add the folder of libcupti.so, from "
                         "the CUDA toolkit, to LD_LIBRARY_PATH");
    struct link_map *module = NULL;
    cupti.path = dlinfo(cupti.handle, RTLD_DI_LINKMAP, (void *)&module) == 0
                     ? text_intern(module->l_name)
                     : "CUPTI";
    return (find_functions() && cupti.get_version(&cupti.version) == STATUS_OK &&
            cupti.version >= OLDEST_CUPTI_VERSION) ||
           error_set(error, ERROR_FAILED, "%s is not of CUDA 11.8 or later", cupti.path);
}

bool cupti_check(int status, struct error *error)
{
    if (status == STATUS_OK)
        return true;
    if (status == STATUS_HAS_SUBSCRIBER)
        return error_set(error, ERROR_FAILED, "another profiler or a debugger has CUPTI");
    const char *text = NULL;
    cupti.get_result_string(status, &text);
    return error_set(error, ERROR_FAILED, "%s gives %s", cupti.path, text_or(text, "an error"));
}
