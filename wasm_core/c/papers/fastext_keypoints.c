/* Stroke Ending and Stroke Bend Keypoints: FASText section 3.1. */
#include "circle.h"

/* Half of `offset`, rounded away from zero. */
static inline int halve_offset(int offset) { return offset - offset / 2; }

/* As `has_run`, for 16 centers at once. `pixel_masks` holds a lane mask per pixel of the circle. */
RING_INLINE u8x16 has_run_x16(const ring *circle, const u8x16 *pixel_masks, int length) {
    u8x16 matches = splat_u8(0);
    UNROLLED
    for (int first = 0; first < circle->size; first++) {
        u8x16 run = splat_u8(255);
        UNROLLED
        for (int i = 0; i < length; i++)
            run &= pixel_masks[(first + i) % circle->size];
        matches |= run;
    }
    return matches;
}

RING_INLINE uint32_t test_keypoints(const ring *circle, const uint8_t *centers, int stride,
                                    int margin) {
    u8x16 margins = splat_u8((uint8_t)margin), disconnected = splat_u8(0);
    u8x16 similar[RING_MAX_SIZE], background[RING_MAX_SIZE];
    UNROLLED
    for (int i = 0; i < circle->size; i++) {
        similar[i] = compare_similar(centers, get_ring_offset(circle, i, stride), margins);
        background[i] = ~similar[i];
        /* The connectivity test: the inner pixel on the way to a similar one is similar too. */
        int inner_offset = halve_offset(circle->y[i]) * stride + halve_offset(circle->x[i]);
        disconnected |= similar[i] & ~compare_similar(centers, inner_offset, margins);
    }
    /* A thin stroke leaves an end more background than this, so only bends can fail here. */
    u8x16 has_background_arc = has_run_x16(circle, background, circle->size / 2);
    return get_lane_bitmask(has_background_arc & ~disconnected &
                            ~has_run_x16(circle, similar, get_max_stroke_width(circle) + 1));
}

static uint32_t filter_keypoints_12(const uint8_t *centers, int stride, int margin,
                                    uint32_t lanes) {
    return lanes & test_keypoints(&CIRCLE_12, centers, stride, margin);
}

static uint32_t filter_keypoints_16(const uint8_t *centers, int stride, int margin,
                                    uint32_t lanes) {
    return lanes & test_keypoints(&CIRCLE_16, centers, stride, margin);
}

static int classify_keypoint_12(uint32_t similar) {
    return count_stroke_exits(&CIRCLE_12, similar) == 1 ? GS_STROKE_END : GS_STROKE_BEND;
}

static int classify_keypoint_16(uint32_t similar) {
    return count_stroke_exits(&CIRCLE_16, similar) == 1 ? GS_STROKE_END : GS_STROKE_BEND;
}

int32_t gs_find_fastext_keypoints(const gs_pyramid *pyramid, int32_t margin, int32_t circle_size,
                                  uint8_t *scratch, gs_keypoint *keypoints) {
    /* A bend's two background arcs cover at least half of the circle plus one pixel. */
    static const ring_detector detector_12 = {.shape = &CIRCLE_12,
                                              .border = 2,
                                              .max_similar = 5,
                                              .max_runs = 2,
                                              .filter_keypoints = filter_keypoints_12,
                                              .classify_keypoint = classify_keypoint_12};
    static const ring_detector detector_16 = {.shape = &CIRCLE_16,
                                              .border = 3,
                                              .max_similar = 7,
                                              .max_runs = 2,
                                              .filter_keypoints = filter_keypoints_16,
                                              .classify_keypoint = classify_keypoint_16};
    if (circle_size == 16)
        return find_keypoints(&detector_16, pyramid, margin, scratch, keypoints);
    return find_keypoints(&detector_12, pyramid, margin, scratch, keypoints);
}
