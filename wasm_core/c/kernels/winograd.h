/* Winograd's F(4, 3): a tile of 4 outputs of a filter 3 wide takes 6 products (terms) instead of
 * 12. Lavin and Gray, "Fast algorithms for convolutional neural networks", section 4.3.
 *
 * This version is exact: WEIGHT_TRANSFORM is 24 times the paper's, which makes it integral. */
#ifndef GLYPHSPOT_WINOGRAD_H
#define GLYPHSPOT_WINOGRAD_H

#include "simd.h"

enum { TILE_SIZE = 4, TERM_COUNT = 6 };
/* A transformed input is up to 8 times the input, and must fit in int16_t. */
enum { INPUT_BITS = 12 };
/* Bounds one filter's L1 norm, so that 8 times its output sum fits in int32_t. */
enum { MAX_WEIGHT_L1_NORM = 1 << (31 - 3 - INPUT_BITS) };

static const int8_t WEIGHT_TRANSFORM[TERM_COUNT][3] = {{6, 0, 0}, {-4, -4, -4}, {-4, 4, -4},
                                                       {1, 2, 4}, {1, -2, 4},   {0, 0, 24}};

static inline void transform_inputs(const u16x8 d[TERM_COUNT], u16x8 terms[TERM_COUNT]) {
    u16x8 a = d[4] - (d[2] << 2), b = d[3] - (d[1] << 2), c = d[4] - d[2], e = d[3] - d[1];
    terms[0] = ((d[0] - d[2]) << 2) + c;
    terms[1] = a + b;
    terms[2] = a - b;
    terms[3] = c + e + e;
    terms[4] = c - e - e;
    terms[5] = d[5] - d[3] - (e << 2);
}

/* The output transform, times 8, on unsigned vectors of any length. 0xAAAAAAAB is the inverse of 3
 * modulo 2^32. */
#define TRANSFORM_OUTPUTS_X8(m0, m1, m2, m3, m4, m5)                                               \
    {(m0 + (m1 + m2) + (m3 + m4)) * 0xAAAAAAABu, ((m1 - m2) + (m3 - m4) * 2) * 0xAAAAAAABu,        \
     ((m1 + m2) + (m3 + m4) * 4) * 0xAAAAAAABu, ((m1 - m2) + (m3 - m4) * 8 + m5) * 0xAAAAAAABu}

#endif
