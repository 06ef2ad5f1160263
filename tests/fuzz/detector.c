/* Runs the papers' stages in order, and asserts the postconditions that glyphspot.h states. */
#include <assert.h>
#include <stdbool.h>

#include "input.h"

enum { MAX_LEVELS = 4, MAX_EXTRA_SEEDS = 8 };

/* One byte per pixel, so that a mutation changes a single gray level. */
static gs_image read_gray_image(fuzz_input *fuzzer) {
    int32_t height = read_int(fuzzer, 1, 40), width = read_int(fuzzer, 1, 56);
    gs_image image = allocate_image(fuzzer, height, width, 4, 1);
    uint8_t gray_mask = read_byte(fuzzer); /* few bits make flat areas, and so strokes */
    for (int32_t y = 0; y < height; y++) {
        uint32_t *row = (uint32_t *)((uint8_t *)image.values + y * image.row_stride);
        for (int32_t x = 0; x < width; x++)
            row[x] = (read_byte(fuzzer) & gray_mask) * 0x01010101u;
    }
    return image;
}

static gs_pyramid build_pyramid(fuzz_input *fuzzer, const gs_image *image) {
    int32_t count = read_int(fuzzer, 1, MAX_LEVELS), size = GS_PADDING_BYTES;
    gs_level *levels = ALLOCATE(fuzzer, gs_level, count), level = {0, image->width, image->height};
    for (int32_t i = 0; i < count; i++) {
        level.offset = size;
        levels[i] = level;
        size += level.width * level.height;
        level.width = read_int(fuzzer, 1, level.width);
        level.height = read_int(fuzzer, 1, level.height);
    }
    size += GS_PADDING_BYTES;
    gs_pyramid pyramid = {ALLOCATE(fuzzer, uint8_t, size), levels, count, size};
    gs_build_pyramid(image, &pyramid,
                     ALLOCATE(fuzzer, uint16_t, 4 * (image->width + GS_PADDING_BYTES)));
    return pyramid;
}

/* Seeds at any position, including the image border, with any threshold. */
static int32_t append_random_seeds(fuzz_input *fuzzer, const gs_pyramid *pyramid,
                                   gs_keypoint *seeds) {
    int32_t count = read_int(fuzzer, 0, MAX_EXTRA_SEEDS);
    for (gs_keypoint *seed = seeds; seed < seeds + count; seed++) {
        *seed = (gs_keypoint){.level = (uint8_t)read_int(fuzzer, 0, pyramid->level_count - 1)};
        seed->x = (uint16_t)read_int(fuzzer, 0, pyramid->levels[seed->level].width - 1);
        seed->y = (uint16_t)read_int(fuzzer, 0, pyramid->levels[seed->level].height - 1);
        seed->bright = (uint8_t)read_int(fuzzer, 0, 1);
        seed->threshold = read_byte(fuzzer);
    }
    return count;
}

static int compare_levels(const void *a, const void *b) {
    return ((const gs_keypoint *)a)->level - ((const gs_keypoint *)b)->level;
}

static void check_region(fuzz_input *fuzzer, const gs_region *region, const gs_run *runs,
                         gs_level level) {
    int32_t area = 0;
    for (int32_t i = 0; i < region->run_count; i++) {
        gs_run run = runs[region->first_run + i];
        assert(region->left <= run.left && run.left < run.right && run.right <= region->right);
        assert(region->top <= run.y && run.y < region->bottom);
        area += run.right - run.left;
    }
    assert(area == region->area && region->right <= level.width && region->bottom <= level.height);

    int32_t width = region->right - region->left, height = region->bottom - region->top;
    int32_t scratch_size = (width + 2) * (height + 2) + 2 * GS_PADDING_BYTES;
    gs_shape shape;
    gs_measure_shapes(region, 1, runs, ALLOCATE(fuzzer, uint8_t, scratch_size),
                      ALLOCATE(fuzzer, int32_t, scratch_size), &shape);
    free(fuzzer->buffers[--fuzzer->buffer_count]);
    free(fuzzer->buffers[--fuzzer->buffer_count]);
    assert(shape.hole_area >= 0 && (float)area + shape.hole_area <= shape.hull_area);
    assert(shape.hull_area <= (float)(width * height));
    assert(shape.perimeter >= (float)(2 * (width + height)));
}

static void check_probe(fuzz_input *fuzzer, const gs_pyramid *pyramid) {
    gs_probe probe = {.bright = read_int(fuzzer, 0, 1)};
    probe.x = read_float(fuzzer, -20, 80), probe.y = read_float(fuzzer, -20, 80);
    probe.along_x = read_float(fuzzer, -3, 3), probe.along_y = read_float(fuzzer, -3, 3);
    probe.across_x = read_float(fuzzer, -9, 9), probe.across_y = read_float(fuzzer, -9, 9);
    probe.line_radius = read_int(fuzzer, 0, 20);
    probe.radius = read_int(fuzzer, probe.line_radius, 30);
    gs_keypoint *seeds = ALLOCATE(fuzzer, gs_keypoint, GS_PROBE_ROWS * probe.radius);
    int32_t *probe_indices = ALLOCATE(fuzzer, int32_t, GS_PROBE_ROWS *probe.radius);
    gs_level level = pyramid->levels[0];
    for (int32_t i = gs_probe_lines(pyramid, &probe, 1, seeds, probe_indices) - 1; i >= 0; i--) {
        assert(probe_indices[i] == 0 && seeds[i].x < level.width && seeds[i].y < level.height);
        uint8_t gray = pyramid->pixels[level.offset + seeds[i].y * level.width + seeds[i].x];
        assert(probe.bright ? gray >= seeds[i].threshold : gray <= seeds[i].threshold);
    }
}

void fuzz_detector(fuzz_input *fuzzer) {
    bool use_fastext = read_int(fuzzer, 0, 1);
    int32_t margin = read_int(fuzzer, 1, 255), circle_size = read_int(fuzzer, 0, 1) ? 12 : 16;
    int32_t limit = read_int(fuzzer, 1, 200), run_capacity = read_int(fuzzer, 0, 3000);
    gs_fill_limits limits = {.min_area = read_int(fuzzer, 0, 8)};
    limits.max_area = read_int(fuzzer, 1, 2400);
    limits.max_side = read_int(fuzzer, 1, 64);
    limits.refill_step = read_int(fuzzer, 1, 40);
    gs_image image = read_gray_image(fuzzer);
    gs_pyramid pyramid = build_pyramid(fuzzer, &image);
    uint8_t *marks = ALLOCATE(fuzzer, uint8_t, pyramid.size);
    check_probe(fuzzer, &pyramid);

    gs_keypoint *keypoints = ALLOCATE(fuzzer, gs_keypoint, pyramid.size / 4);
    int32_t detected_count =
        use_fastext ? gs_find_fastext_keypoints(&pyramid, margin, circle_size, marks, keypoints)
                    : gs_find_fastroke_keypoints(&pyramid, margin, marks, keypoints);
    static int32_t histograms[65536];
    int32_t count = gs_limit_keypoints(&pyramid, keypoints, detected_count, limit, histograms);
    assert(count == (detected_count < limit ? detected_count : limit));

    gs_keypoint *seeds = ALLOCATE(fuzzer, gs_keypoint, 2 * count + MAX_EXTRA_SEEDS);
    memcpy(seeds, keypoints, sizeof *seeds * (size_t)count);
    int32_t seed_count =
        count + gs_find_second_seeds(&pyramid, margin, keypoints, count, seeds + count);
    seed_count += append_random_seeds(fuzzer, &pyramid, seeds + seed_count);
    qsort(seeds, (size_t)seed_count, sizeof *seeds, compare_levels);

    gs_region *regions = ALLOCATE(fuzzer, gs_region, seed_count);
    gs_run *runs = ALLOCATE(fuzzer, gs_run, run_capacity);
    int32_t region_count =
        gs_fill_regions(&pyramid, seeds, seed_count, &limits, marks,
                        ALLOCATE(fuzzer, int32_t, seed_count), regions, runs, run_capacity);
    if (region_count < 0)
        return;
    for (int32_t i = 0; i < region_count; i++) {
        assert(regions[i].area >= limits.min_area && regions[i].area <= limits.max_area);
        check_region(fuzzer, &regions[i], runs, pyramid.levels[regions[i].level]);
    }
    gs_describe_regions(&image, &pyramid, regions, region_count, runs,
                        ALLOCATE(fuzzer, gs_appearance, region_count));
    if (use_fastext)
        gs_compute_character_stroke_areas(&pyramid, margin, circle_size, keypoints, count, regions,
                                          region_count, runs, marks,
                                          ALLOCATE(fuzzer, int32_t, region_count));
}
