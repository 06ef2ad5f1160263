/* The limit on keypoints per grid cell: the end of FASText section 3.1. */
#include <string.h>

#include "../glyphspot.h"

enum { GRID_SIZE = 16, CELL_COUNT = GRID_SIZE * GRID_SIZE, CONTRAST_LEVELS = 256 };

static int get_cell_index(const gs_pyramid *pyramid, const gs_keypoint *keypoint) {
    gs_level level = pyramid->levels[keypoint->level];
    return keypoint->y * GRID_SIZE / level.height * GRID_SIZE +
           keypoint->x * GRID_SIZE / level.width;
}

static int32_t min_i32(int32_t a, int32_t b) { return a < b ? a : b; }

static int32_t count_kept_keypoints(const int32_t *cell_counts, int32_t quota) {
    int32_t kept_count = 0;
    for (int cell = 0; cell < CELL_COUNT; cell++)
        kept_count += min_i32(cell_counts[cell], quota);
    return kept_count;
}

/* Caps `cell_counts`, which sum to more than `limit`, at the highest common quota that `limit`
 * allows, and distributes the remainder one per cell. */
static void allocate_quotas(int32_t *cell_counts, int32_t limit) {
    int32_t quota = 0;
    for (int32_t step = 1 << 29; step; step /= 2)
        if (count_kept_keypoints(cell_counts, quota + step) <= limit)
            quota += step;
    int32_t remainder = limit - count_kept_keypoints(cell_counts, quota);
    for (int cell = 0; cell < CELL_COUNT; cell++)
        if (cell_counts[cell] > quota)
            cell_counts[cell] = quota + (remainder-- > 0);
}

int32_t gs_limit_keypoints(const gs_pyramid *pyramid, gs_keypoint *keypoints, int32_t count,
                           int32_t limit, int32_t *scratch) {
    if (count <= limit)
        return count;
    int32_t (*histograms)[CONTRAST_LEVELS] =
        memset(scratch, 0, sizeof(int32_t) * CELL_COUNT * CONTRAST_LEVELS);
    int32_t quotas[CELL_COUNT] = {0};
    for (int32_t i = 0; i < count; i++) {
        int cell = get_cell_index(pyramid, &keypoints[i]);
        histograms[cell][keypoints[i].contrast]++;
        quotas[cell]++;
    }
    allocate_quotas(quotas, limit);

    /* From here on, each histogram holds its cell's remaining quota per contrast. */
    for (int cell = 0; cell < CELL_COUNT; cell++) {
        for (int contrast = CONTRAST_LEVELS - 1; contrast >= 0; contrast--) {
            histograms[cell][contrast] = min_i32(histograms[cell][contrast], quotas[cell]);
            quotas[cell] -= histograms[cell][contrast];
        }
    }
    int32_t kept_count = 0;
    for (int32_t i = 0; i < count; i++)
        if (histograms[get_cell_index(pyramid, &keypoints[i])][keypoints[i].contrast]-- > 0)
            keypoints[kept_count++] = keypoints[i];
    return kept_count;
}
