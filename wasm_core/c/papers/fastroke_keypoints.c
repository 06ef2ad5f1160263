/* Acute, right and obtuse keypoints and their second seeds: FASTroke sections III-A and III-B. */
#include "ring.h"

/* The 7x7 template is three square rings. */
static const ring INNER = {8, 1, {0, 1, 1, 1, 0, -1, -1, -1}, {-1, -1, 0, 1, 1, 1, 0, -1}};
static const ring MIDDLE = {16,
                            2,
                            {0, 1, 2, 2, 2, 2, 2, 1, 0, -1, -2, -2, -2, -2, -2, -1},
                            {-2, -2, -2, -1, 0, 1, 2, 2, 2, 2, 2, 1, 0, -1, -2, -2}};
static const ring OUTER = {
    24,
    3,
    {0, 1, 2, 3, 3, 3, 3, 3, 3, 3, 2, 1, 0, -1, -2, -3, -3, -3, -3, -3, -3, -3, -2, -1},
    {-3, -3, -3, -3, -2, -1, 0, 1, 2, 3, 3, 3, 3, 3, 3, 3, 2, 1, 0, -1, -2, -3, -3, -3}};

/* A contiguous part of the middle ring. */
typedef struct {
    int first, length;
} arc;

static inline arc mask_to_arc(uint32_t pixel_mask) {
    return (arc){__builtin_ctz(find_run_starts(&MIDDLE, pixel_mask)),
                 __builtin_popcount(pixel_mask)};
}

/* Returns the pixels of the ring `shape` that lie within the angle that `middle_arc` subtends. */
RING_INLINE uint32_t project_arc(const ring *shape, arc middle_arc) {
    int first = (middle_arc.first * shape->size + MIDDLE.size - 1) / MIDDLE.size;
    int last = (middle_arc.first + middle_arc.length - 1) * shape->size / MIDDLE.size;
    uint64_t unrolled = ((1ull << (last - first + 1)) - 1) << first;
    return (uint32_t)(unrolled | unrolled >> shape->size) & get_full_ring_mask(shape);
}

static int classify_keypoint(uint32_t similar) {
    int length = __builtin_popcount(similar);
    return length < 5 ? GS_ACUTE : length == 5 ? GS_RIGHT : GS_OBTUSE;
}

static bool is_keypoint(const uint8_t *center, int stride, int margin) {
    ring_labels middle = label_ring(&MIDDLE, center, stride, margin);
    arc stroke = mask_to_arc(middle.similar),
        background = mask_to_arc(middle.darker | middle.brighter);
    int kind = classify_keypoint(middle.similar);
    /* A regular right angle has its two ends on the axes or on the diagonals. */
    if (kind == GS_RIGHT && stroke.first % 2)
        return false;

    /* External distinction: the background continues on the outer ring. */
    ring_labels outer = label_ring(&OUTER, center, stride, margin);
    uint32_t outer_background = project_arc(&OUTER, background);
    if (outer_background & ~(middle.darker ? outer.darker : outer.brighter))
        return false;

    /* Internal continuity: the stroke continues too, within its sector. */
    uint32_t inner_stroke =
        label_ring(&INNER, center, stride, margin).similar & ~project_arc(&INNER, background);
    if (kind == GS_OBTUSE)
        return has_run(&INNER, inner_stroke, 2);
    return inner_stroke || (outer.similar & ~outer_background);
}

static uint32_t filter_keypoints(const uint8_t *centers, int stride, int margin, uint32_t lanes) {
    uint32_t keypoint_lanes = 0;
    for (; lanes; lanes &= lanes - 1) {
        int lane = __builtin_ctz(lanes);
        keypoint_lanes |= (uint32_t)is_keypoint(centers + lane, stride, margin) << lane;
    }
    return keypoint_lanes;
}

int32_t gs_find_fastroke_keypoints(const gs_pyramid *pyramid, int32_t margin, uint8_t *scratch,
                                   gs_keypoint *keypoints) {
    static const ring_detector detector = {.shape = &MIDDLE,
                                           .border = 3,
                                           .max_similar = 7,
                                           .max_runs = 1,
                                           .filter_keypoints = filter_keypoints,
                                           .classify_keypoint = classify_keypoint};
    return find_keypoints(&detector, pyramid, margin, scratch, keypoints);
}

int32_t gs_find_second_seeds(const gs_pyramid *pyramid, int32_t margin,
                             const gs_keypoint *keypoints, int32_t count, gs_keypoint *seeds) {
    int32_t seed_count = 0;
    for (const gs_keypoint *keypoint = keypoints; keypoint < keypoints + count; keypoint++) {
        if (keypoint->kind != GS_RIGHT && keypoint->kind != GS_OBTUSE)
            continue;
        gs_level level = pyramid->levels[keypoint->level];
        const uint8_t *center =
            pyramid->pixels + level.offset + keypoint->y * level.width + keypoint->x;
        ring_labels labels = label_ring(&MIDDLE, center, level.width, margin);
        arc background = mask_to_arc(labels.darker | labels.brighter);
        int middle_index = (background.first + background.length / 2) % MIDDLE.size;

        /* The keypoint may lie between two strokes, in which case its "background" is those
         * strokes. */
        gs_keypoint seed = *keypoint;
        seed.x = (uint16_t)(seed.x + MIDDLE.x[middle_index]);
        seed.y = (uint16_t)(seed.y + MIDDLE.y[middle_index]);
        seed.kind = GS_SEED;
        seed.bright = !keypoint->bright;
        seed.threshold =
            compute_fill_threshold(&MIDDLE, center, level.width, labels.similar, seed.bright);
        seeds[seed_count++] = seed;
    }
    return seed_count;
}
