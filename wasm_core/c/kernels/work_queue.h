/* A work queue: any number of threads claim a layer's chunks until none is left. */
#ifndef GLYPHSPOT_WORK_QUEUE_H
#define GLYPHSPOT_WORK_QUEUE_H

#include "image.h"

/* More chunks balance the load better, and each adds overhead. */
enum { CHUNK_COUNT = 12 };
/* About one chunk's duration. A longer wait means that another thread was descheduled. */
enum { MAX_SPIN_COUNT = 100000 };
/* WebKit leaks a worker that is terminated during a wait with no timeout. */
enum { WAIT_TIMEOUT_NS = 250000000 };

/* Each pair of threads moves apart from its own starting point. A thread thus gets about the same
 * rows in every layer, which are still in its cache, however many threads take part. */
static inline int32_t get_preferred_chunk(int32_t thread_index, int32_t step) {
    static const int32_t START_QUARTERS[] = {0, 2, 1, 3};
    int32_t start = START_QUARTERS[thread_index / 2 % 4] * CHUNK_COUNT / 4;
    return (start + (thread_index % 2 ? CHUNK_COUNT - 1 - step : step)) % CHUNK_COUNT;
}

static inline int claim_chunk(gs_progress *progress, int32_t chunk_index) {
    int32_t bit = 1 << chunk_index;
    return !(__atomic_fetch_or(&progress->claimed_mask, bit, __ATOMIC_SEQ_CST) & bit);
}

static inline void complete_chunk(gs_progress *progress) {
    if (__atomic_add_fetch(&progress->completed_count, 1, __ATOMIC_SEQ_CST) < CHUNK_COUNT)
        return;
#ifdef __wasm_atomics__
    __builtin_wasm_memory_atomic_notify(&progress->completed_count, UINT32_MAX);
#endif
}

static inline int32_t get_completed_count(gs_progress *progress) {
    return __atomic_load_n(&progress->completed_count, __ATOMIC_SEQ_CST);
}

/* Returns 0 after a timeout: the thread that holds a chunk may have been terminated. */
static inline int wait_for_all_chunks(gs_progress *progress) {
    for (uint32_t spin_count = 0;; spin_count++) {
        int32_t completed_count = get_completed_count(progress);
        if (completed_count == CHUNK_COUNT)
            return 1;
#ifdef __wasm_atomics__
        enum { TIMED_OUT = 2 };
        if (spin_count > MAX_SPIN_COUNT &&
            __builtin_wasm_memory_atomic_wait32(&progress->completed_count, completed_count,
                                                WAIT_TIMEOUT_NS) == TIMED_OUT)
            return 0;
#endif
    }
}

#endif
