#include "meters/amd_gpu.h"

#include <fcntl.h>
#include <math.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "meters/sysfs.h"

static const double CHECK_SECONDS = 0.03;
/* Power can change severalfold within the check; a wrong scale is off by 15 times or more. */
static const double WRONG_RATIO = 8;

struct channel amd_gpu_channel(int index, uint64_t bdf, size_t handle)
{
    const char *address =
        text_format("%04x:%02x:%02x.%x", (unsigned)(bdf >> 32U), (unsigned)(bdf >> 8U) & 0xffU,
                    (unsigned)(bdf >> 3U) & 0x1fU, (unsigned)bdf & 0x7U);
    struct channel gpu = vendor_gpu_channel(index, address, handle);
    const char *model = sysfs_text(sysfs_path("bus/pci/devices/%s", address), "device");
    gpu.period_seconds = 0.001;
    if (text_equal(model, "0x74a0")) { /* MI300A */
        gpu.sees = SEES_ALL;
        gpu.covers = text_format("APU %d with its CPU cores and memory", index);
    } else if (text_equal(model, "0x7408") || text_equal(model, "0x740c")) { /* MI250X, MI250 */
        gpu.covers = text_format("GPU %d board, both dies", index);
    }
    return gpu;
}

double amd_counter_joules(uint64_t count, float resolution_microjoules)
{
    return count && resolution_microjoules > 0 ? (double)count * resolution_microjoules * 1e-6
                                               : NAN;
}

static double read_as(struct meter *meter, struct channel gpu, enum channel_unit unit)
{
    gpu.meter = meter;
    gpu.unit = unit;
    return meter->functions->read(&gpu);
}

struct first_reading {
    double joules, seconds;
};

static bool counter_is_sound(struct meter *meter, struct channel gpu, struct first_reading first)
{
    double joules = read_as(meter, gpu, CHANNEL_JOULES) - first.joules;
    double ratio = joules / (clock_seconds() - first.seconds) / read_as(meter, gpu, CHANNEL_WATTS);
    if (!(ratio > 0) || fmax(ratio, 1 / ratio) < WRONG_RATIO)
        return true;
    meter_fail(meter,
               text_format("the energy counter of GPU %d gives %.3g times its power, so the power "
                           "is used instead",
                           gpu.index, ratio),
               "update ROCm and the card's firmware");
    return false;
}

/* The partitions of a GPU differ at most in the PCI function, and share the first one's sensor. */
static bool is_later_partition(const struct channel *gpus, size_t at)
{
    for (size_t i = 0; i < at; i++)
        if (strncmp(gpus[i].pci_address, gpus[at].pci_address, strlen(gpus[at].pci_address) - 1) ==
            0)
            return true;
    return false;
}

void amd_gpus_add(struct meter *meter, const struct channel *gpus, size_t count)
{
    struct first_reading *first = count ? calloc(count, sizeof *first) : NULL;
    if (!first) {
        meter_absent(meter, count ? "out of memory" : "the library lists no such GPU", "");
        return;
    }
    for (size_t i = 0; i < count; i++) {
        first[i].seconds = clock_seconds();
        first[i].joules = read_as(meter, gpus[i], CHANNEL_JOULES);
    }
    clock_sleep(CHECK_SECONDS);
    for (size_t i = 0; i < count; i++)
        if (!is_later_partition(gpus, i) &&
            !vendor_add_gpu(meter, gpus[i], counter_is_sound(meter, gpus[i], first[i])))
            meter_fail(meter, text_format("GPU %d gives neither energy nor power", gpus[i].index),
                       "on a card with two dies, the first one reports for both");
    free(first);
}

int amd_start(int (*init)(uint64_t flags), uint64_t flags)
{
    if (path_exists("/sys/module/amdgpu"))
        return init(flags);
    /* With no driver, as on a login node, the libraries fail at once and complain on stderr. */
    int saved = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    bool muted = saved >= 0 && nowhere >= 0 && dup2(nowhere, STDERR_FILENO) >= 0;
    int status = init(flags);
    if (muted)
        dup2(saved, STDERR_FILENO);
    if (saved >= 0)
        close(saved);
    if (nowhere >= 0)
        close(nowhere);
    return status;
}

void *amd_library(struct meter *meter, const char *name, const int *versions, size_t count)
{
    enum { MOST_VERSIONS = 8 };
    const char *names[MOST_VERSIONS + 3] = {text_format("%s.so", name)};
    size_t used = 1;
    for (size_t i = 0; i < count && i < MOST_VERSIONS; i++)
        names[used++] = text_format("%s.so.%d", name, versions[i]);
    names[used] = text_format("%s/lib/%s.so", text_or(getenv("ROCM_PATH"), "/opt/rocm"), name);
    return vendor_library(meter, names, "it comes with ROCm; set ROCM_PATH to find it");
}
