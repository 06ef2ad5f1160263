/* Iterates over a layer's output positions: row by row, along the runs that a mask enables. */
#ifndef GLYPHSPOT_OUTPUT_ITERATOR_H
#define GLYPHSPOT_OUTPUT_ITERATOR_H

#include "image.h"
#include "simd.h"

/* A rectangle of outputs; `bottom` and `right` are exclusive. With a mask, `left` is 0. */
typedef struct {
    int32_t top, bottom, left, right;
} output_region;

/* An output, or a tile's first output, in the run [start, end) of row `y`. */
typedef struct {
    int32_t y, x, start, end;
} output_position;

/* Returns the first column from `x` whose mask value differs from `is_active`, or else `width`. */
static inline int32_t find_run_end(const gs_image *mask, int32_t shift, int32_t y, int32_t x,
                                   int32_t width, int is_active) {
    if (!mask)
        return is_active ? width : x;
    const uint8_t *mask_row = get_image_row(mask, y >> shift);
    while (x < width && !mask_row[x >> shift] == !is_active)
        x += 1 << shift;
    return x < width ? x : width;
}

/* Returns the start of the run after that of `previous`, or a position below the last row. Fills
 * the skipped outputs with activation_min. */
static output_position find_next_run(output_position previous, output_region region,
                                     const gs_conv_layer *layer, const gs_image *mask,
                                     const gs_image *output) {
    for (int32_t y = previous.y, x = previous.end; y < region.bottom; y++, x = region.left) {
        int32_t start = find_run_end(mask, layer->mask_shift, y, x, region.right, 0);
        int16_t *row = (int16_t *)get_image_row(output, y);
        for (int32_t i = x * output->channels, end = start * output->channels; i < end; i += 8)
            store(row + i, (u8x16)((i16x8){0} + (int16_t)layer->activation_min));
        if (start < region.right)
            return (output_position){
                y, start, start, find_run_end(mask, layer->mask_shift, y, start, region.right, 1)};
    }
    return (output_position){.y = region.bottom};
}

/* Advances within a run. A tile's outputs are `dilation` apart, so adjacent tiles interleave. */
static inline int32_t get_next_column(output_position position, int32_t output_count,
                                      int32_t dilation) {
    int is_last_phase =
        output_count > 1 && (dilation == 1 || (position.x + 1 - position.start) % dilation == 0);
    return position.x + 1 + (is_last_phase ? (output_count - 1) * dilation : 0);
}

#endif
