#include "sweep/cpu/memory_pool.h"

#include <errno.h>
#include <sys/mman.h>

enum { HUGE_PAGE_BYTES = 2 << 20 };

static struct domain_memory *find_domain(const struct memory_pool *pool, int numa)
{
    ARRAY_EACH (domain, &pool->domains)
        if (domain->numa == numa)
            return domain;
    return NULL;
}

static size_t team_bytes_in(const struct team *team, int numa)
{
    size_t bytes = 0;
    for (int thread = 0; thread < team->threads; thread++)
        bytes += team->cpus[thread]->numa == numa ? team->thread_memory_bytes : 0;
    return bytes;
}

bool memory_pool_reserve(struct memory_pool *pool, const struct team_list *teams)
{
    ARRAY_EACH (team, teams)
        for (int thread = 0; thread < team->threads; thread++) {
            struct domain_memory domain = {.numa = team->cpus[thread]->numa};
            if (!find_domain(pool, domain.numa) && !ARRAY_APPEND(&pool->domains, domain))
                return false;
        }
    ARRAY_EACH (domain, &pool->domains)
        ARRAY_EACH (team, teams)
            if (team_bytes_in(team, domain->numa) > domain->bytes)
                domain->bytes = team_bytes_in(team, domain->numa);
    return true;
}

/* Room to start on a huge page, and to end on one. */
static size_t mapping_bytes(const struct domain_memory *domain)
{
    return domain->bytes + 2 * (size_t)HUGE_PAGE_BYTES;
}

static bool map(struct domain_memory *domain, struct error *error)
{
    char *mapping = mmap(NULL, mapping_bytes(domain), PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED)
        return error_set(error, ERROR_FAILED,
                         "cannot allocate %s: %s; --sizes sets a smaller limit",
                         format_size((double)domain->bytes), strerror(errno));
    madvise(mapping, mapping_bytes(domain), MADV_HUGEPAGE);
    domain->mapping = mapping;
    domain->start = mapping + (HUGE_PAGE_BYTES - (uintptr_t)mapping % HUGE_PAGE_BYTES);
    return true;
}

struct fill {
    char **shares;
    size_t bytes;
    enum data_kind kind;
    uint64_t seed;
};

static void fill_share(int thread, void *argument)
{
    const struct fill *fill = argument;
    cpu_fill_data(fill->kind, fill->seed + (uint64_t)thread, fill->shares[thread], fill->bytes);
}

bool memory_pool_share_out(struct memory_pool *pool, const struct crew *crew, enum data_kind kind,
                           char **shares, struct error *error)
{
    const struct team *team = crew->team;
    bool stale = false;
    ARRAY_EACH (domain, &pool->domains) {
        size_t bytes = team_bytes_in(team, domain->numa);
        if (!bytes)
            continue;
        if (!domain->mapping && !map(domain, error))
            return false;
        stale = stale || domain->kind != kind || domain->filled_bytes < bytes;
        char *next = domain->start;
        for (int thread = 0; thread < team->threads; thread++)
            if (team->cpus[thread]->numa == domain->numa) {
                shares[thread] = next;
                next += team->thread_memory_bytes;
            }
    }
    if (!stale)
        return true;
    struct fill fill = {shares, team->thread_memory_bytes, kind, ++pool->fills << 32U};
    crew_each(crew, fill_share, &fill);
    ARRAY_EACH (domain, &pool->domains) {
        size_t bytes = team_bytes_in(team, domain->numa);
        if (bytes && (domain->kind != kind || domain->filled_bytes < bytes)) {
            domain->kind = kind;
            domain->filled_bytes = bytes;
        }
    }
    return true;
}

void memory_pool_release(struct memory_pool *pool)
{
    ARRAY_EACH (domain, &pool->domains) {
        if (domain->mapping)
            munmap(domain->mapping, mapping_bytes(domain));
        *domain = (struct domain_memory){.numa = domain->numa, .bytes = domain->bytes};
    }
}

void memory_pool_free(struct memory_pool *pool)
{
    memory_pool_release(pool);
    ARRAY_FREE(&pool->domains);
}
