/* Shared by both papers' keypoint detectors: a ring of pixels, each labeled darker, similar or
 * brighter than the center (equation 1 of both), and the scan of a pyramid for rings that pass. */
#ifndef GLYPHSPOT_RING_H
#define GLYPHSPOT_RING_H

#include <stdbool.h>
#include <string.h>

#include "../glyphspot.h"
#include "../kernels/simd.h"

/* Inlining lets the compiler unroll the loops over a ring whose shape is a constant. */
#define RING_INLINE static inline __attribute__((always_inline))

enum { RING_MAX_SIZE = 24 };

/* Offsets from the center, clockwise from the top. */
typedef struct {
    int size, radius;
    int8_t x[RING_MAX_SIZE], y[RING_MAX_SIZE];
} ring;

/* Bitmasks of a ring's pixels: bit i is pixel i. */
typedef struct {
    uint32_t similar, darker, brighter;
} ring_labels;

RING_INLINE int get_ring_offset(const ring *shape, int index, int stride) {
    return shape->y[index] * stride + shape->x[index];
}

RING_INLINE uint32_t get_full_ring_mask(const ring *shape) { return (1u << shape->size) - 1; }

RING_INLINE ring_labels label_ring(const ring *shape, const uint8_t *center, int stride,
                                   int margin) {
    uint32_t darker = 0, brighter = 0;
    u8x16 center_values = splat_u8(*center), margins = splat_u8((uint8_t)margin);
    UNROLLED
    for (int first = 0; first < shape->size; first += 16) {
        u8x16 pixels = center_values;
        UNROLLED
        for (int lane = 0; lane < 16; lane++) {
            if (first + lane < shape->size)
                pixels[lane] = center[get_ring_offset(shape, first + lane, stride)];
        }
        darker |=
            get_lane_bitmask(compare_ge_u8(subtract_saturated_u8(center_values, pixels), margins))
            << first;
        brighter |=
            get_lane_bitmask(compare_ge_u8(subtract_saturated_u8(pixels, center_values), margins))
            << first;
    }
    return (ring_labels){get_full_ring_mask(shape) & ~(darker | brighter), darker, brighter};
}

/* For 16 centers at once, whether the pixel at `offset` is similar. */
RING_INLINE u8x16 compare_similar(const uint8_t *centers, int offset, u8x16 margin) {
    u8x16 center = load(centers), pixel = load(centers + offset);
    return (u8x16)(subtract_saturated_u8(subtract_saturated_u8(center, pixel) |
                                             subtract_saturated_u8(pixel, center),
                                         margin - 1) == 0);
}

/* Rotates `pixel_mask` clockwise by one pixel. */
RING_INLINE uint32_t rotate_mask(const ring *shape, uint32_t pixel_mask) {
    return (pixel_mask << 1 | pixel_mask >> (shape->size - 1)) & get_full_ring_mask(shape);
}

/* Returns the first pixel of each contiguous run in `pixel_mask`. */
RING_INLINE uint32_t find_run_starts(const ring *shape, uint32_t pixel_mask) {
    return pixel_mask & ~rotate_mask(shape, pixel_mask);
}

RING_INLINE bool has_run(const ring *shape, uint32_t pixel_mask, int length) {
    UNROLLED
    for (int i = 1; i < length; i++)
        pixel_mask &= rotate_mask(shape, pixel_mask);
    return pixel_mask != 0;
}

/* Returns the maximum (if `brightest`) or minimum of the ring's pixels in `pixel_mask`. */
RING_INLINE int find_ring_extreme(const ring *shape, const uint8_t *center, int stride,
                                  uint32_t pixel_mask, bool brightest) {
    int invert_mask = brightest ? 0 : 255, extreme = 0;
    UNROLLED
    for (int i = 0; i < shape->size; i++) {
        int value =
            (center[get_ring_offset(shape, i, stride)] ^ invert_mask) & -(int)(pixel_mask >> i & 1);
        extreme = value > extreme ? value : extreme;
    }
    return extreme ^ invert_mask;
}

/* Equations 2 and 3: one gray level short of the background value closest to the stroke's. */
RING_INLINE uint8_t compute_fill_threshold(const ring *shape, const uint8_t *center, int stride,
                                           uint32_t background, bool bright) {
    return (uint8_t)(find_ring_extreme(shape, center, stride, background, bright) +
                     (bright ? 1 : -1));
}

/* The parameters and callbacks of a keypoint detector. */
typedef struct {
    const ring *shape;
    int border;      /* the radius that `filter_keypoints` reads */
    int max_similar; /* no keypoint has more similar pixels on the ring, */
    int max_runs;    /* or has them in more runs */
    /* The remaining tests: returns which `lanes` of 16 centers are keypoints. Their rings satisfy
     * the limits above, and have similar pixels and a background of one polarity. */
    uint32_t (*filter_keypoints)(const uint8_t *centers, int stride, int margin, uint32_t lanes);
    int (*classify_keypoint)(uint32_t similar);
} ring_detector;

/* Early rejection, for 16 centers at once and on every `step`th opposite pair: a keypoint's
 * background covers half of the ring, so it has a pixel in each pair. */
RING_INLINE u8x16 test_opposite_pairs(const ring *shape, const uint8_t *centers, int stride,
                                      u8x16 margin, int step) {
    u8x16 max_of_pair_minima = splat_u8(0), min_of_pair_maxima = splat_u8(255);
    UNROLLED
    for (int i = 0; i < shape->size / 2; i += step) {
        int offset = get_ring_offset(shape, i, stride);
        u8x16 pixel = load(centers + offset), opposite_pixel = load(centers - offset);
        max_of_pair_minima = max_u8(max_of_pair_minima, min_u8(pixel, opposite_pixel));
        min_of_pair_maxima = min_u8(min_of_pair_maxima, max_u8(pixel, opposite_pixel));
    }
    u8x16 center = load(centers);
    return compare_ge_u8(max_u8(subtract_saturated_u8(center, max_of_pair_minima),
                                subtract_saturated_u8(min_of_pair_maxima, center)),
                         margin);
}

/* Returns the contrast of each of 16 centers, or 0 where the label counts rule out a keypoint. */
RING_INLINE u8x16 compute_candidate_contrasts(const ring_detector *detector, const uint8_t *centers,
                                              int stride, u8x16 margin) {
    const ring *shape = detector->shape;
    u8x16 center = load(centers), max_darker_by = splat_u8(0), max_brighter_by = max_darker_by;
    u8x16 background_count = max_darker_by, transition_count = max_darker_by, first = max_darker_by,
          previous = max_darker_by;
    UNROLLED
    for (int i = 0; i < shape->size; i++) {
        u8x16 pixel = load(centers + get_ring_offset(shape, i, stride));
        u8x16 darker_by = subtract_saturated_u8(center, pixel),
              brighter_by = subtract_saturated_u8(pixel, center);
        u8x16 differs = compare_ge_u8(darker_by | brighter_by, margin);
        max_darker_by = max_u8(max_darker_by, darker_by);
        max_brighter_by = max_u8(max_brighter_by, brighter_by);
        background_count -= differs; /* true is -1 */
        if (i == 0)
            first = differs;
        else
            transition_count -= differs ^ previous;
        previous = differs;
    }
    transition_count -= first ^ previous;
    u8x16 passes = compare_ge_u8(max_darker_by, margin) ^ compare_ge_u8(max_brighter_by, margin);
    passes &=
        compare_ge_u8(background_count, splat_u8((uint8_t)(shape->size - detector->max_similar)));
    passes &= compare_ge_u8(splat_u8((uint8_t)(2 * detector->max_runs - 1)), transition_count - 1);
    return passes & max_u8(max_darker_by, max_brighter_by);
}

/* Writes each pixel's contrast if it is a keypoint, and else 0. */
RING_INLINE void mark_contrasts(const ring_detector *detector, const uint8_t *pixels, int width,
                                int height, int margin, uint8_t *contrasts) {
    const ring *shape = detector->shape;
    u8x16 margins = splat_u8((uint8_t)margin);
    int border = detector->border;
    memset(contrasts, 0, (size_t)(width * height) + GS_PADDING_BYTES);
    for (int y = border; y < height - border; y++) {
        int end = y * width + width - border;
        for (int offset = y * width + border; offset < end; offset += 16) {
            if (!get_lane_bitmask(
                    test_opposite_pairs(shape, pixels + offset, width, margins, shape->size / 4)))
                continue;
            if (!get_lane_bitmask(test_opposite_pairs(shape, pixels + offset, width, margins, 1)))
                continue;
            u8x16 contrast = compute_candidate_contrasts(detector, pixels + offset, width, margins);
            uint32_t lanes = get_lane_bitmask(compare_ge_u8(contrast, margins)) &
                             make_prefix_bitmask(end - offset);
            if (lanes) {
                lanes = detector->filter_keypoints(pixels + offset, width, margin, lanes);
                store(contrasts + offset, contrast & expand_lane_bitmask(lanes));
            }
        }
    }
}

/* Non-maximum suppression: the lanes with the highest contrast of their 3x3 neighborhood. Ties go
 * to the first in row-major order. */
RING_INLINE uint32_t find_local_maxima(const uint8_t *contrasts, int stride) {
    const uint8_t *above = contrasts - stride, *below = contrasts + stride;
    u8x16 before =
        max_u8(max_u8(load(above - 1), load(above)), max_u8(load(above + 1), load(contrasts - 1)));
    u8x16 after =
        max_u8(max_u8(load(contrasts + 1), load(below - 1)), max_u8(load(below), load(below + 1)));
    u8x16 center_values = load(contrasts);
    return get_lane_bitmask(compare_ge_u8(center_values, after) &
                            ~compare_ge_u8(before, center_values));
}

RING_INLINE int32_t find_keypoints(const ring_detector *detector, const gs_pyramid *pyramid,
                                   int margin, uint8_t *contrasts, gs_keypoint *keypoints) {
    int32_t count = 0;
    for (int level_index = 0; level_index < pyramid->level_count; level_index++) {
        const uint8_t *pixels = pyramid->pixels + pyramid->levels[level_index].offset;
        int width = pyramid->levels[level_index].width,
            height = pyramid->levels[level_index].height;
        mark_contrasts(detector, pixels, width, height, margin, contrasts);

        int end = (height - detector->border) * width;
        for (int start = detector->border * width; start < end; start += 16) {
            if (!get_lane_bitmask((u8x16)(load(contrasts + start) != 0)))
                continue;
            uint32_t lanes = find_local_maxima(contrasts + start, width);
            for (; lanes; lanes &= lanes - 1) {
                int offset = start + __builtin_ctz(lanes);
                ring_labels labels = label_ring(detector->shape, pixels + offset, width, margin);
                bool bright = labels.darker != 0;
                keypoints[count++] = (gs_keypoint){
                    .x = (uint16_t)(offset % width),
                    .y = (uint16_t)(offset / width),
                    .level = (uint8_t)level_index,
                    .kind = (uint8_t)detector->classify_keypoint(labels.similar),
                    .bright = bright,
                    .contrast = contrasts[offset],
                    .threshold = compute_fill_threshold(detector->shape, pixels + offset, width,
                                                        labels.darker | labels.brighter, bright),
                };
            }
        }
    }
    return count;
}

#endif
