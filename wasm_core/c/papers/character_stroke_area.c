/* The Character Stroke Area, by the walk along Stroke Straight Keypoints: FASText section 3.3. */
#include "circle.h"

/* Per-pixel flags. The last two are set only while one region is measured. */
enum { STROKE_END = 1, STROKE_BEND = 2, BRIGHT = 4, IN_REGION = 8, VISITED = 16 };

/* A step covers the circle's radius and the center: the 3 of equation 4. */
enum { STEP_LENGTH = 3 };

typedef struct {
    const uint8_t *pixels;
    uint8_t *marks;
    int width, height, margin;
    bool bright;
} stroke_map;

/* Returns the index of the brightest of `candidates` (darkest, for a dark stroke), or -1. */
RING_INLINE int find_extreme_pixel(const ring *circle, const stroke_map *map, int offset,
                                   uint32_t candidates) {
    int best_index = -1, best_value = -1;
    for (; candidates; candidates &= candidates - 1) {
        int i = __builtin_ctz(candidates);
        int value =
            map->pixels[offset + get_ring_offset(circle, i, map->width)] ^ (map->bright ? 0 : 255);
        if (value > best_value)
            best_index = i, best_value = value;
    }
    return best_index;
}

/* Returns the half of the circle that is centered on pixel `heading`. */
RING_INLINE uint32_t get_forward_half(const ring *circle, int heading) {
    int first = (heading + circle->size - circle->size / 4) % circle->size;
    uint32_t unrolled = ((1u << (circle->size / 2 + 1)) - 1) << first;
    return (unrolled | unrolled >> circle->size) & get_full_ring_mask(circle);
}

/* The first sum of equation 4, over the straight keypoints that follow the stroke end (x, y). */
RING_INLINE int32_t walk_stroke(const ring *circle, const stroke_map *map, int x, int y) {
    int32_t area = 0;
    int offset = y * map->width + x;
    uint32_t forward_pixels =
        label_ring(circle, map->pixels + offset, map->width, map->margin).similar;
    for (int heading; (heading = find_extreme_pixel(circle, map, offset, forward_pixels)) >= 0;) {
        x += circle->x[heading];
        y += circle->y[heading];
        offset = y * map->width + x;
        if (x < circle->radius || x >= map->width - circle->radius || y < circle->radius ||
            y >= map->height - circle->radius)
            break;
        if ((map->marks[offset] & (IN_REGION | VISITED)) != IN_REGION)
            break;
        map->marks[offset] |= VISITED;

        ring_labels labels = label_ring(circle, map->pixels + offset, map->width, map->margin);
        uint32_t background = map->bright ? labels.darker : labels.brighter;
        bool is_stroke_straight = (background | labels.similar) == get_full_ring_mask(circle) &&
                                  count_stroke_exits(circle, labels.similar) == 2 &&
                                  has_run(circle, background, circle->size / 4 + 1);
        if (!is_stroke_straight)
            break;
        forward_pixels = labels.similar & get_forward_half(circle, heading);
        area += STEP_LENGTH * __builtin_popcount(forward_pixels);
    }
    return area;
}

/* The term of equation 4 for the stroke end or bend at (x, y). */
RING_INLINE int32_t compute_keypoint_area(const ring *circle, const stroke_map *map, int x, int y) {
    int offset = y * map->width + x;
    if (map->marks[offset] & STROKE_END)
        return walk_stroke(circle, map, x, y);
    uint32_t similar = label_ring(circle, map->pixels + offset, map->width, map->margin).similar;
    return STEP_LENGTH * __builtin_popcount(similar);
}

RING_INLINE int32_t compute_stroke_area(const ring *circle, const stroke_map *map,
                                        const gs_run *runs, int32_t run_count) {
    const gs_run *end = runs + run_count;
    for (const gs_run *run = runs; run < end; run++)
        update_bits(map->marks + run->y * map->width + run->left, run->right - run->left, 0,
                    IN_REGION);

    int32_t area = 0;
    uint8_t polarity = map->bright ? BRIGHT : 0;
    for (const gs_run *run = runs; run < end; run++) {
        for (int left = run->left; left < run->right; left += 16) {
            u8x16 marks = load(map->marks + run->y * map->width + left);
            u8x16 keypoint_mask = (u8x16)(((marks & (STROKE_END | STROKE_BEND)) != 0) &
                                          ((marks & BRIGHT) == polarity));
            for (uint32_t lanes =
                     get_lane_bitmask(keypoint_mask) & make_prefix_bitmask(run->right - left);
                 lanes; lanes &= lanes - 1)
                area += compute_keypoint_area(circle, map, left + __builtin_ctz(lanes), run->y);
        }
    }
    for (const gs_run *run = runs; run < end; run++)
        update_bits(map->marks + run->y * map->width + run->left, run->right - run->left,
                    IN_REGION | VISITED, 0);
    return area;
}

void gs_compute_character_stroke_areas(const gs_pyramid *pyramid, int32_t margin,
                                       int32_t circle_size, const gs_keypoint *keypoints,
                                       int32_t keypoint_count, const gs_region *regions,
                                       int32_t count, const gs_run *runs, uint8_t *marks,
                                       int32_t *areas) {
    memset(marks, 0, (size_t)pyramid->size);
    for (const gs_keypoint *keypoint = keypoints; keypoint < keypoints + keypoint_count;
         keypoint++) {
        gs_level level = pyramid->levels[keypoint->level];
        marks[level.offset + keypoint->y * level.width + keypoint->x] =
            (keypoint->kind == GS_STROKE_END ? STROKE_END : STROKE_BEND) |
            (keypoint->bright ? BRIGHT : 0);
    }
    for (int32_t i = 0; i < count; i++) {
        gs_level level = pyramid->levels[regions[i].level];
        stroke_map map = {pyramid->pixels + level.offset,
                          marks + level.offset,
                          level.width,
                          level.height,
                          margin,
                          regions[i].bright};
        const gs_run *mask = runs + regions[i].first_run;
        areas[i] = circle_size == 16
                       ? compute_stroke_area(&CIRCLE_16, &map, mask, regions[i].run_count)
                       : compute_stroke_area(&CIRCLE_12, &map, mask, regions[i].run_count);
    }
}
