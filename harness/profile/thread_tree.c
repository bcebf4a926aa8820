#include "profile/thread_tree.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "profile/courtesy.h"

static bool enlist(struct session *session, struct thread_tree *thread)
{
    if (!latch_take(&session->threads_latch, LATCH_VISITOR))
        return false;
    bool listed = !session->threads_retired && ARRAY_APPEND(&session->threads, thread);
    latch_release(&session->threads_latch);
    return listed;
}

struct thread_tree *thread_tree_new(struct session *session)
{
    struct thread_tree *thread = allocate_apart(sizeof *thread);
    if (!thread)
        return NULL;
    thread->session = session;
    thread->is_main = syscall(SYS_gettid) == getpid();
    thread->is_slicing = session->energy.sensor_count > 0;
    thread->is_counting = session->counters.column_count > 0;
    /* The first call starts LLVM's runtime, which changes errno; here that is undone. */
    if (thread->is_main && session->omp_in_parallel)
        session->omp_in_parallel();
    if (!thread->is_main && !(session->omp_get_thread_num && session->omp_get_thread_num() > 0))
        session->has_plain_threads = true;
    struct error error;
    if (thread->is_counting)
        thread->counters = counter_set_open_thread(&session->counters, &error);
    if (thread->is_counting && !thread->counters)
        session_note(session, "counters", text_format("a thread has none: %s", error.message));
    thread->attached_ns = clock_nanoseconds();
    thread->slicer.random_state = (uint64_t)thread->attached_ns;
    if (enlist(session, thread))
        return thread;
    counter_set_close(thread->counters);
    free(thread);
    return NULL;
}

static struct tally *add_tally(struct thread_tree *thread, struct path *path)
{
    struct tally *tally = allocate_apart(sizeof *tally);
    if (!tally)
        return NULL;
    tally->key = path->key;
    tally->path = path;
    tally->takes_any_name = tally->figures.overflow = path->is_overflow;
    tally->cell = (struct slice_cell){.account = path->account, .yields = &path->has_guests};
    if (!key_index_add(&thread->tallies, &tally->key)) {
        free(tally);
        return NULL;
    }
    int threads = ++path->threads_now;
    if (latch_take(&path->latch, LATCH_VISITOR)) {
        path->most_threads = threads > path->most_threads ? threads : path->most_threads;
        latch_release(&path->latch);
    }
    return tally;
}

struct tally *thread_tally(struct thread_tree *thread, struct path_key *key)
{
    key->hash = path_key_hash(key);
    struct tally *tally = key_index_find(&thread->tallies, key);
    if (tally)
        return tally;
    int saved_errno = errno;
    struct path *path = path_table_get(&thread->session->paths, key);
    if (path && path->is_overflow)
        tally = key_index_find(&thread->tallies, &path->key);
    if (path && !tally)
        tally = add_tally(thread, path);
    errno = saved_errno;
    return tally;
}

void tally_enter(struct thread_tree *thread, struct tally *tally)
{
    struct session *session = thread->session;
    struct path *path = tally->path;
    tally->is_entered = true;
    if (path->threads_entered < 2)
        path->threads_entered++;
    if (!thread->open && path->key.parent)
        path->key.parent->has_guests = true;
    if (path->key.gpu != ON_CPU)
        session_number_gpus(session);
    if (path->is_overflow)
        session_warn(session, "limit",
                     "more than %d different call paths, or %d MiB of names; the rest are added up "
                     "as \"" OVERFLOW_NAME "\"",
                     PATH_LIMIT, NAME_BYTES_LIMIT >> 20);
}

static void fold_tally(struct tally *tally, size_t counter_columns)
{
    struct path *path = tally->path;
    path_cover(path, tally->span);
    path->threads_now--;
    if (!latch_take(&path->latch, LATCH_VISITOR))
        return;
    int64_t total_ns = tally->figures.times.total_ns;
    path->longest_thread_ns =
        total_ns > path->longest_thread_ns ? total_ns : path->longest_thread_ns;
    figures_fold(&path->total, &tally->figures, counter_columns);
    latch_release(&path->latch);
}

/* With the thread's latch and the session's for threads. */
static void retire(struct thread_tree *thread)
{
    struct session *session = thread->session;
    for (const struct tally *tally = thread->open; tally; tally = thread->open) {
        if (!tally->is_inherited)
            session_warn(session, "regions", "region \"%.200s\" was never ended", tally->key.name);
        thread_end_forced(thread, tally->stray_end_ns);
    }
    if (thread->is_slicing) {
        slicer_charge(&thread->slicer, NULL, thread->slicer.bin_end_ns);
        slicer_hand_over(&thread->slicer, &session->slices);
    }
    for (size_t i = 0; i < thread->tallies.slot_count; i++)
        if (thread->tallies.slots[i])
            fold_tally((struct tally *)thread->tallies.slots[i], session->counters.column_count);
    thread->latch.state = LATCH_RETIRED;
}

static void free_tree(struct thread_tree *thread)
{
    for (size_t i = 0; i < thread->tallies.slot_count; i++)
        free(thread->tallies.slots[i]);
    free(thread->tallies.slots);
    ARRAY_EACH (census, &thread->begin_censuses)
        ARRAY_FREE(&census->threads);
    ARRAY_FREE(&thread->begin_censuses);
    ARRAY_FREE(&thread->census.threads);
    ARRAY_FREE(&thread->slicer.finished);
    counter_set_close(thread->counters);
    free(thread);
}

/* A thread that ends from a signal handler may have left libert with its own latch taken. */
static void free_own_latch(void)
{
    enum latch_state owner = LATCH_OWNER;
    if (own_tree)
        atomic_compare_exchange_strong(&own_tree->latch.state, &owner, LATCH_FREE);
}

void thread_tree_exit(void *tree)
{
    struct thread_tree *thread = tree;
    struct session *session = thread->session;
    struct courtesy courtesy;
    courtesy_begin(&courtesy);
    free_own_latch();
    if (latch_take(&session->threads_latch, LATCH_VISITOR)) {
        if (latch_take(&thread->latch, LATCH_OWNER))
            retire(thread);
        ARRAY_EACH (listed, &session->threads)
            if (*listed == thread)
                *listed = session->threads.items[--session->threads.count];
        latch_release(&session->threads_latch);
        own_tree = NULL;
        free_tree(thread);
    }
    courtesy_end(&courtesy);
}

void threads_retire(struct session *session)
{
    free_own_latch();
    if (!latch_take(&session->threads_latch, LATCH_VISITOR))
        return;
    session->threads_retired = true;
    ARRAY_EACH (thread, &session->threads)
        if (latch_take(&(*thread)->latch, LATCH_VISITOR))
            retire(*thread);
    latch_release(&session->threads_latch);
}

bool threads_collect_slices(struct timeline *timeline, void *context)
{
    struct session *session = context;
    int64_t present_bin = clock_nanoseconds() / BIN_NS;
    if (!latch_take(&session->threads_latch, LATCH_VISITOR))
        return true;
    ARRAY_EACH (listed, &session->threads) {
        struct thread_tree *thread = *listed;
        if (!latch_take(&thread->latch, LATCH_VISITOR))
            continue;
        slicer_charge(&thread->slicer, thread->open ? &thread->open->cell : NULL,
                      clock_nanoseconds());
        slicer_hand_over(&thread->slicer, &session->slices);
        latch_release(&thread->latch);
    }
    int64_t end_bin = session->threads_retired ? INT64_MAX : present_bin;
    bool ok = slices_to_timeline(&session->slices, end_bin, timeline);
    latch_release(&session->threads_latch);
    return ok;
}

/* After pthread_exit in main, a process lasts as long as any thread does, the sampler included. */
bool threads_have_all_ended(void *context)
{
    struct session *session = context;
    if (!latch_take(&session->threads_latch, LATCH_VISITOR))
        return false;
    bool none_left = !session->threads.count;
    latch_release(&session->threads_latch);
    return none_left && main_thread_has_ended();
}
