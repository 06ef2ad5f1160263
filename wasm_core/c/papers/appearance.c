/* A region's centroid, outline and mean color: the inputs of text line grouping. */
#include "../kernels/image.h"
#include "../kernels/simd.h"

enum { DIRECTION_COUNT = 8, COORDINATE_LIMIT = 1 << 14, COLOR_SAMPLE_COUNT = 128 };
static const int DIRECTION_X[DIRECTION_COUNT] = {1, 1, 0, -1, -1, -1, 0, 1};
static const int DIRECTION_Y[DIRECTION_COUNT] = {0, 1, 1, 1, 0, -1, -1, -1};

/* Pixels of level 0 per pixel of another level. */
typedef struct {
    float x, y;
} level_scale;

static void compute_centroid(const gs_run *runs, const gs_region *region, level_scale scale,
                             float center[2]) {
    int64_t twice_x = 0, twice_y = 0;
    for (const gs_run *run = runs; run < runs + region->run_count; run++) {
        twice_x += (int64_t)(run->right - run->left) * (run->left + run->right);
        twice_y += (int64_t)(run->right - run->left) * (2 * run->y + 1);
    }
    center[0] = scale.x * (float)twice_x / (float)(2 * region->area);
    center[1] = scale.y * (float)twice_y / (float)(2 * region->area);
}

static void compute_outline(const gs_run *runs, int32_t count, level_scale scale,
                            float outline[][2]) {
    /* An extreme point needs two numbers: its distance along the direction, and one coordinate,
     * from which the other follows. They are packed as distance * COORDINATE_LIMIT + coordinate, so
     * that a branchless maximum keeps both. The coordinate is y, or x for the vertical directions,
     * and is below COORDINATE_LIMIT because a tile's sides are. */
    int32_t max_packed[DIRECTION_COUNT];
    for (int d = 0; d < DIRECTION_COUNT; d++)
        max_packed[d] = INT32_MIN;
    for (const gs_run *run = runs; run < runs + count; run++) {
        UNROLLED
        for (int d = 0; d < DIRECTION_COUNT; d++) {
            int32_t x = DIRECTION_X[d] > 0 ? run->right : run->left,
                    y = run->y + (DIRECTION_Y[d] > 0);
            int32_t packed = (DIRECTION_X[d] * x + DIRECTION_Y[d] * y) * COORDINATE_LIMIT +
                             (DIRECTION_X[d] ? y : x);
            max_packed[d] = packed > max_packed[d] ? packed : max_packed[d];
        }
    }
    for (int d = 0; d < DIRECTION_COUNT; d++) {
        int32_t coordinate = max_packed[d] & (COORDINATE_LIMIT - 1),
                distance = (max_packed[d] - coordinate) / COORDINATE_LIMIT;
        int32_t y = DIRECTION_X[d] ? coordinate : DIRECTION_Y[d] * distance;
        int32_t x = DIRECTION_X[d] ? DIRECTION_X[d] * (distance - DIRECTION_Y[d] * y) : coordinate;
        outline[d][0] = scale.x * (float)x;
        outline[d][1] = scale.y * (float)y;
    }
}

/* Each pixel takes the color at its center on level 0. Large regions are subsampled uniformly. */
static void compute_mean_color(const gs_image *image, gs_level level, const gs_run *runs,
                               const gs_region *region, float color[3]) {
    int32_t step_x = (image->width << 16) / level.width;
    int32_t step_y = (image->height << 16) / level.height;
    int32_t sample_stride = 1 + region->area / COLOR_SAMPLE_COUNT, count = 0, red = 0, green = 0,
            blue = 0;
    int32_t sample_offset = 0; /* pixels of the next run before its first sample */
    for (const gs_run *run = runs; run < runs + region->run_count; run++) {
        const uint8_t *row = get_image_row(image, (run->y * step_y + step_y / 2) >> 16);
        int32_t x = run->left + sample_offset;
        for (; x < run->right; x += sample_stride, count++) {
            const uint8_t *pixel = row + 4 * ((x * step_x + step_x / 2) >> 16);
            red += pixel[0];
            green += pixel[1];
            blue += pixel[2];
        }
        sample_offset = x - run->right;
    }
    color[0] = (float)red / (float)count;
    color[1] = (float)green / (float)count;
    color[2] = (float)blue / (float)count;
}

void gs_describe_regions(const gs_image *image, const gs_pyramid *pyramid, const gs_region *regions,
                         int32_t count, const gs_run *runs, gs_appearance *appearances) {
    for (int32_t i = 0; i < count; i++) {
        const gs_region *region = &regions[i];
        const gs_run *mask = runs + region->first_run;
        gs_level level = pyramid->levels[region->level];
        level_scale scale = {(float)image->width / (float)level.width,
                             (float)image->height / (float)level.height};
        compute_centroid(mask, region, scale, appearances[i].center);
        compute_outline(mask, region->run_count, scale, appearances[i].outline);
        compute_mean_color(image, level, mask, region, appearances[i].color);
    }
}
