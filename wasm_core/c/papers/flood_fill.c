/* Region segmentation by scanline flood fill: FASText section 3.2 and FASTroke section III-B.
 *
 * Dark strokes are handled as bright ones by inverting every value, so a region is always the
 * connected pixels at or above a threshold. Seeds are processed in descending order of threshold,
 * so a later fill that touches an earlier one contains it. One mark per pixel, the threshold of the
 * last fill that reached it, then identifies seeds that would repeat a region and fills that must
 * leak. So no pixel is filled twice at one threshold, and the background is filled at most once. */
#include <stdbool.h>
#include <string.h>

#include "../glyphspot.h"
#include "../kernels/simd.h"

enum { LEAKED = 0, UNVISITED = 255, NO_SEED = -1 };

typedef struct {
    const uint8_t *pixels;
    uint8_t *marks;
    int width, height;
    uint8_t invert_mask, threshold;
    gs_fill_limits limits;
    gs_run *runs; /* the regions' masks; the last region's part is also the fill's queue */
    int32_t run_count, run_capacity;
    gs_region region;
    bool leaked, out_of_runs;
} fill_state;

/* Bitmask of the 16 pixels from `offset` that are at or above the threshold. */
static inline uint32_t get_stroke_lanes(const fill_state *fill, int offset) {
    u8x16 values = load(fill->pixels + offset) ^ fill->invert_mask;
    return get_lane_bitmask(compare_ge_u8(values, splat_u8(fill->threshold)));
}

static inline int find_run_left(const fill_state *fill, int row_offset, int x) {
    for (; x > 0; x -= 16) {
        uint32_t gaps = ~get_stroke_lanes(fill, row_offset + x - 16) << 16;
        if (gaps) {
            x -= __builtin_clz(gaps);
            break;
        }
    }
    return x > 0 ? x : 0;
}

static inline int find_run_right(const fill_state *fill, int row_offset, int x) {
    for (int length = 16; length == 16 && x < fill->width; x += length)
        length = __builtin_ctz(~get_stroke_lanes(fill, row_offset + x));
    return x < fill->width ? x : fill->width;
}

/* Marks `run`, and returns whether any of its pixels was marked LEAKED. */
static inline bool mark_run(fill_state *fill, gs_run run, uint8_t mark) {
    uint8_t *row = fill->marks + run.y * fill->width;
    u8x16 leaks = splat_u8(0);
    for (int x = run.left; x < run.right; x += 16) {
        u8x16 run_mask = make_prefix_mask(run.right - x), old_marks = load(row + x);
        leaks |= run_mask & (u8x16)(old_marks == LEAKED);
        store(row + x, (run_mask & mark) | (~run_mask & old_marks));
    }
    return get_lane_bitmask(leaks);
}

/* Adds the whole run through (x, y) to the region. */
static inline void add_run(fill_state *fill, int x, int y) {
    int left = find_run_left(fill, y * fill->width, x),
        right = find_run_right(fill, y * fill->width, x);
    if (fill->run_count == fill->run_capacity) {
        fill->out_of_runs = true;
        return;
    }
    gs_run run = {(uint16_t)y, (uint16_t)left, (uint16_t)right};
    fill->runs[fill->run_count++] = run;
    fill->leaked |= mark_run(fill, run, fill->threshold);

    gs_region *region = &fill->region;
    region->area += right - left;
    region->left = left < region->left ? left : region->left;
    region->right = right > region->right ? right : region->right;
    region->top = y < region->top ? y : region->top;
    region->bottom = y >= region->bottom ? y + 1 : region->bottom;
}

/* Adds the unfilled runs of row `y` that are 8-connected to `run`. */
static inline void add_adjacent_runs(fill_state *fill, gs_run run, int y) {
    int row_offset = y * fill->width, end = run.right < fill->width ? run.right + 1 : fill->width;
    for (int x = run.left > 0 ? run.left - 1 : 0; x < end; x += 16) {
        uint32_t filled =
            get_lane_bitmask((u8x16)(load(fill->marks + row_offset + x) == fill->threshold));
        uint32_t unfilled =
            get_stroke_lanes(fill, row_offset + x) & ~filled & make_prefix_bitmask(end - x);
        for (uint32_t starts = unfilled & ~(unfilled << 1); starts; starts &= starts - 1)
            add_run(fill, x + __builtin_ctz(starts), y);
    }
}

static inline bool has_leaked(const fill_state *fill) {
    const gs_region *region = &fill->region;
    return fill->leaked | (region->area > fill->limits.max_area) |
           (region->right - region->left > fill->limits.max_side) |
           (region->bottom - region->top > fill->limits.max_side);
}

/* Fills from (x, y) into `fill->region`, and returns whether the region is within the limits. */
static bool fill_region(fill_state *fill, int x, int y) {
    int mark = fill->marks[y * fill->width + x];
    if ((fill->pixels[y * fill->width + x] ^ fill->invert_mask) < fill->threshold)
        return false;
    if (mark != UNVISITED && mark - fill->threshold < fill->limits.refill_step)
        return false;

    int32_t first = fill->run_count;
    fill->region = (gs_region){.first_run = first, .left = x, .top = y, .right = x, .bottom = y};
    fill->leaked = false;
    add_run(fill, x, y);
    for (int32_t next = first; next < fill->run_count && !has_leaked(fill); next++) {
        gs_run run = fill->runs[next];
        if (run.y > 0)
            add_adjacent_runs(fill, run, run.y - 1);
        if (run.y + 1 < fill->height)
            add_adjacent_runs(fill, run, run.y + 1);
    }
    fill->region.run_count = fill->run_count - first;

    bool leaked = has_leaked(fill);
    if (leaked)
        for (int32_t i = first; i < fill->run_count; i++)
            mark_run(fill, fill->runs[i], LEAKED);
    if (!leaked && fill->region.area >= fill->limits.min_area)
        return true;
    fill->run_count = first;
    return false;
}

/* Fills from the seeds in [first, end), which share a level, that have the polarity `bright`. */
static gs_region *fill_from_seeds(fill_state *fill, const gs_keypoint *seeds, int32_t first,
                                  int32_t end, bool bright, int32_t *links, gs_region *regions) {
    fill->invert_mask = bright ? 0 : 255;
    int32_t list_heads[256]; /* per threshold, the head of a linked list in `links` */
    memset(list_heads, NO_SEED, sizeof list_heads);
    bool has_seeds = false;
    for (int32_t i = end - 1; i >= first; i--) {
        if (seeds[i].bright != bright)
            continue;
        uint8_t threshold = seeds[i].threshold ^ fill->invert_mask;
        if (threshold == UNVISITED)
            threshold--;
        links[i] = list_heads[threshold];
        list_heads[threshold] = i;
        has_seeds = true;
    }
    if (!has_seeds)
        return regions;
    memset(fill->marks, UNVISITED, (size_t)(fill->width * fill->height) + GS_PADDING_BYTES);
    for (fill->threshold = UNVISITED - 1; fill->threshold > LEAKED; fill->threshold--) {
        for (int32_t i = list_heads[fill->threshold]; i != NO_SEED; i = links[i]) {
            if (!fill_region(fill, seeds[i].x, seeds[i].y))
                continue;
            *regions = fill->region;
            regions->seed = i;
            regions->level = seeds[i].level;
            regions->bright = bright;
            regions++;
        }
    }
    return regions;
}

/* Flattened, so that the fill state stays in registers, where no store to `marks` can alias it. */
__attribute__((flatten)) int32_t gs_fill_regions(const gs_pyramid *pyramid,
                                                 const gs_keypoint *seeds, int32_t count,
                                                 const gs_fill_limits *limits, uint8_t *marks,
                                                 int32_t *links, gs_region *regions, gs_run *runs,
                                                 int32_t run_capacity) {
    fill_state fill = {
        .marks = marks, .limits = *limits, .runs = runs, .run_capacity = run_capacity};
    gs_region *next = regions;
    for (int32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && seeds[end].level == seeds[first].level)
            end++;
        gs_level level = pyramid->levels[seeds[first].level];
        fill.pixels = pyramid->pixels + level.offset;
        fill.width = level.width;
        fill.height = level.height;
        next = fill_from_seeds(&fill, seeds, first, end, false, links, next);
        next = fill_from_seeds(&fill, seeds, first, end, true, links, next);
    }
    return fill.out_of_runs ? -1 : (int32_t)(next - regions);
}
