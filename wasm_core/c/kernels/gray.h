/* RGBA to gray, with the Rec. 601 luma weights in units of 1/256. */
#ifndef GLYPHSPOT_GRAY_H
#define GLYPHSPOT_GRAY_H

#include "image.h"
#include "simd.h"

enum { RED_WEIGHT = 77, GREEN_WEIGHT = 150, BLUE_WEIGHT = 29 };

static inline i32x4 compute_luma_x4(const uint8_t *pixels) {
    u16x8 pairs = (u16x8)load(pixels);
    i16x8 red_blue_weights = (i16x8)((i32x4){0} + (RED_WEIGHT | BLUE_WEIGHT << 16));
    i16x8 green_weights = (i16x8)((i32x4){0} + GREEN_WEIGHT);
    return (dot_pairs((i16x8)(pairs & 255), red_blue_weights) +
            dot_pairs((i16x8)(pairs >> 8), green_weights) + 128) >>
           8;
}

static inline void convert_row_to_gray(const uint8_t *pixels, int32_t width, uint8_t *gray) {
    int32_t x = 0;
    for (; x + 16 <= width; x += 16, pixels += 64) {
        i16x8 low = narrow_to_i16(compute_luma_x4(pixels), compute_luma_x4(pixels + 16));
        i16x8 high = narrow_to_i16(compute_luma_x4(pixels + 32), compute_luma_x4(pixels + 48));
        store(gray + x, narrow_to_u8(low, high));
    }
    for (; x < width; x++, pixels += 4)
        gray[x] = (uint8_t)((RED_WEIGHT * pixels[0] + GREEN_WEIGHT * pixels[1] +
                             BLUE_WEIGHT * pixels[2] + 128) >>
                            8);
}

#endif
