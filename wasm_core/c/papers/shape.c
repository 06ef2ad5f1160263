/* The perimeter, convex hull and holes behind three of the features of FASText section 3.3. */
#include <string.h>

#include "../kernels/image.h"
#include "../kernels/simd.h"

enum { EMPTY, REGION, OUTSIDE };

/* A region rasterized in its bounding box, with a border of one pixel. */
typedef struct {
    uint8_t *pixels;
    int width, height;
} region_bitmap;

static uint8_t *get_run_start(region_bitmap bitmap, const gs_region *region, gs_run run) {
    return bitmap.pixels + (run.y - region->top + 1) * bitmap.width + run.left - region->left + 1;
}

/* The padding before and after the bitmap is marked REGION too, which stops a flood fill there. */
static region_bitmap rasterize_region(const gs_region *region, const gs_run *runs, uint8_t *marks) {
    region_bitmap bitmap = {marks + GS_PADDING_BYTES, region->right - region->left + 2,
                            region->bottom - region->top + 2};
    memset(bitmap.pixels, EMPTY, (size_t)(bitmap.width * bitmap.height));
    store(marks, splat_u8(REGION));
    store(bitmap.pixels + bitmap.width * bitmap.height, splat_u8(REGION));
    for (const gs_run *run = runs; run < runs + region->run_count; run++)
        update_bits(get_run_start(bitmap, region, *run), run->right - run->left, 0, REGION);
    return bitmap;
}

static inline uint32_t find_marked_lanes(const uint8_t *pixels, uint8_t mark) {
    return get_lane_bitmask((u8x16)(load(pixels) == mark));
}

/* Marks the span of EMPTY pixels through `offset` as OUTSIDE, and writes its start and end. */
static inline void fill_span(uint8_t *pixels, int32_t offset, int32_t span[2]) {
    int32_t start = offset, end = offset;
    for (int length = 16; length == 16; start -= length)
        length = __builtin_clz(~(find_marked_lanes(pixels + start - 16, EMPTY) << 16));
    for (int length = 16; length == 16; end += length)
        length = __builtin_ctz(~find_marked_lanes(pixels + end, EMPTY));
    update_bits(pixels + start, end - start, 0, OUTSIDE);
    span[0] = start, span[1] = end;
}

/* Returns the area of the EMPTY pixels that are not connected to the bitmap's border. */
static int32_t compute_hole_area(region_bitmap bitmap, int32_t region_area, int32_t *stack) {
    /* The border is all EMPTY, so a span may safely wrap into the next row. */
    int32_t size = bitmap.width * bitmap.height, outside_area = 0, stack_size = 2;
    fill_span(bitmap.pixels, 0, stack);
    while (stack_size) {
        int32_t end = stack[--stack_size], start = stack[--stack_size];
        outside_area += end - start;
        for (int32_t step = -bitmap.width; step <= bitmap.width; step += 2 * bitmap.width) {
            for (int32_t offset = clamp(start + step, 0, size), last = clamp(end + step, 0, size);
                 offset < last;) {
                uint32_t empty = find_marked_lanes(bitmap.pixels + offset, EMPTY) &
                                 make_prefix_bitmask(last - offset);
                if (!empty) {
                    offset += 16;
                    continue;
                }
                fill_span(bitmap.pixels, offset + __builtin_ctz(empty), stack + stack_size);
                offset = stack[stack_size + 1];
                stack_size += 2;
            }
        }
    }
    return size - outside_area - region_area;
}

/* Returns twice the area under the upper convex hull of `extents` (monotone chain). */
static int32_t compute_twice_hull_area(const int32_t *extents, int32_t count, int32_t *vertices) {
    int32_t vertex_count = 0;
    for (int32_t c = 0; c < count; c++) {
        /* Most points lie on a straight edge or in a concavity, and cannot be vertices. */
        if (c > 0 && c + 1 < count && 2 * extents[c] <= extents[c - 1] + extents[c + 1])
            continue;
        for (; vertex_count > 1; vertex_count--) {
            int32_t a = vertices[vertex_count - 2], b = vertices[vertex_count - 1];
            if ((extents[b] - extents[a]) * (c - a) > (extents[c] - extents[a]) * (b - a))
                break;
        }
        vertices[vertex_count++] = c;
    }
    int32_t twice_area = 0;
    for (int32_t i = 1; i < vertex_count; i++)
        twice_area +=
            (extents[vertices[i]] + extents[vertices[i - 1]]) * (vertices[i] - vertices[i - 1]);
    return twice_area;
}

static void max_in_place(int32_t *maximum, int32_t value) {
    *maximum = value > *maximum ? value : *maximum;
}

/* The hull is that of the pixels' corners, so it is never smaller than the region. */
static float compute_hull_area(const gs_region *region, const gs_run *runs, int32_t *scratch) {
    int32_t height = region->bottom - region->top, count = height + 1;
    /* Per boundary between rows, the region's extent from the opposite side of its box. */
    int32_t *right_extents = scratch, *left_extents = right_extents + count,
            *vertices = left_extents + count;
    memset(scratch, 0, sizeof(int32_t) * 2 * (size_t)count);
    for (const gs_run *run = runs; run < runs + region->run_count; run++) {
        for (int line = run->y - region->top; line <= run->y - region->top + 1; line++) {
            max_in_place(&right_extents[line], run->right - region->left);
            max_in_place(&left_extents[line], region->right - run->left);
        }
    }
    float twice_area_sum = (float)compute_twice_hull_area(right_extents, count, vertices) +
                           (float)compute_twice_hull_area(left_extents, count, vertices);
    return twice_area_sum / 2 - (float)(height * (region->right - region->left));
}

static gs_shape measure_shape(const gs_region *region, const gs_run *runs, uint8_t *marks,
                              int32_t *stack) {
    region_bitmap bitmap = rasterize_region(region, runs, marks);
    int32_t vertical_pair_count = 0, adjacent_run_count = 0;
    for (const gs_run *run = runs; run < runs + region->run_count; run++) {
        const uint8_t *below = get_run_start(bitmap, region, *run) + bitmap.width;
        adjacent_run_count += below[-1];
        for (int x = 0, length = run->right - run->left; x <= length; x += 16) {
            uint32_t filled = find_marked_lanes(below + x, REGION),
                     starts = filled & ~find_marked_lanes(below + x - 1, REGION);
            vertical_pair_count += __builtin_popcount(filled & make_prefix_bitmask(length - x));
            adjacent_run_count += __builtin_popcount(starts & make_prefix_bitmask(length + 1 - x));
        }
    }
    /* Runs whose adjacency graph is a tree enclose no hole (Euler's formula): the common case. */
    int has_holes = adjacent_run_count >= region->run_count;
    return (gs_shape){
        .perimeter = (float)(2 * (region->run_count + region->area - vertical_pair_count)),
        .hole_area = has_holes ? (float)compute_hole_area(bitmap, region->area, stack) : 0,
        .hull_area = compute_hull_area(region, runs, stack),
    };
}

void gs_measure_shapes(const gs_region *regions, int32_t count, const gs_run *runs, uint8_t *marks,
                       int32_t *stack, gs_shape *shapes) {
    for (int32_t i = 0; i < count; i++)
        shapes[i] = measure_shape(&regions[i], runs + regions[i].first_run, marks, stack);
}
