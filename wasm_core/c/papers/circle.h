/* FASText's circles, and the partitions of one that make a stroke end, bend or straight. */
#ifndef GLYPHSPOT_CIRCLE_H
#define GLYPHSPOT_CIRCLE_H

#include "ring.h"

static const ring CIRCLE_12 = {
    12, 2, {0, 1, 2, 2, 2, 1, 0, -1, -2, -2, -2, -1}, {-2, -2, -1, 0, 1, 2, 2, 2, 1, 0, -1, -2}};

/* FAST's circle, which the paper's figure 5 compares with. */
static const ring CIRCLE_16 = {16,
                               3,
                               {0, 1, 2, 3, 3, 3, 2, 1, 0, -1, -2, -3, -3, -3, -2, -1},
                               {-3, -3, -2, -1, 0, 1, 2, 3, 3, 3, 2, 1, 0, -1, -2, -3}};

RING_INLINE int get_max_stroke_width(const ring *circle) { return circle->size / 4; }

/* Returns how many times a stroke crosses the circle: the number of runs in `similar`, or 0 if one
 * of them exceeds the maximum stroke width. */
RING_INLINE int count_stroke_exits(const ring *circle, uint32_t similar) {
    bool is_thin = !has_run(circle, similar, get_max_stroke_width(circle) + 1);
    return is_thin * __builtin_popcount(find_run_starts(circle, similar));
}

#endif
