/* im2col: gathers a filter's inputs into one contiguous int16_t array. */
#ifndef GLYPHSPOT_IM2COL_H
#define GLYPHSPOT_IM2COL_H

#include "output_iterator.h"
#include "winograd.h"

/* Holds a Winograd tile's terms and one vector of overrun. The remaining padding maps adjacent
 * patches to different cache sets. */
typedef int16_t patch_buffer[2 * GS_MAX_PATCH_SIZE + 288];

/* Copies `count` values of `value_size` bytes. Whole-vector loads read up to 12 bytes further. */
static inline void copy_values(int16_t *output, const uint8_t *input, int32_t count,
                               int32_t value_size) {
    if (value_size == 2)
        for (int32_t i = 0; i < count; i += 8)
            store(output + i, load(input + 2 * i));
    else
        for (int32_t i = 0; i < count; i += 16) {
            u8x16 bytes = load(input + i);
            store(output + i, (u8x16)widen_low(bytes));
            store(output + i + 8, (u8x16)widen_high(bytes));
        }
}

static inline const uint8_t *get_pixel_or_padding(const gs_image *input, int32_t y, int32_t x) {
    static const uint8_t PADDING[2 * GS_MAX_PATCH_SIZE];
    if (y < 0 || y >= input->height || x < 0 || x >= input->width)
        return PADDING;
    return get_image_row(input, y) + x * input->channels * input->value_size;
}

static inline void gather_patch(const gs_image *input, const gs_conv_layer *layer,
                                output_position position, int16_t *output) {
    int32_t top = position.y * layer->stride_y - layer->pad_y,
            left = position.x * layer->stride_x - layer->pad_x;
    int32_t channels = input->channels, value_size = input->value_size,
            row_length = layer->width * channels;
    if (layer->dilation_x == 1 && top >= 0 && top + layer->height <= input->height && left >= 0 &&
        left * channels * value_size + ((row_length * value_size + 15) & ~15) <=
            input->width * channels * value_size) {
        const uint8_t *corner = get_image_row(input, top) + left * channels * value_size;
        for (int32_t row = 0; row < layer->height;
             row++, corner += input->row_stride, output += row_length)
            copy_values(output, corner, row_length, value_size);
        return;
    }
    for (int32_t y = top; y < top + layer->height; y++)
        for (int32_t tap = 0; tap < layer->width; tap++, output += channels) {
            const uint8_t *pixel = get_pixel_or_padding(input, y, left + tap * layer->dilation_x);
            if (value_size == 2)
                copy_values(output, pixel, channels, value_size);
            else
                for (int32_t i = 0; i < channels; i += 4)
                    store(output + i, (u8x16)widen_low(load_splat32(pixel + i)));
        }
}

/* Writes the transformed inputs of the tile at `position`, as [term][row][channel]. */
static inline void gather_winograd_terms(const gs_image *input, const gs_conv_layer *layer,
                                         output_position position, int16_t *output) {
    int32_t top = position.y * layer->stride_y - layer->pad_y, left = position.x - layer->pad_x;
    int32_t channels = input->channels, length = layer->height * channels;
    for (int32_t y = top; y < top + layer->height; y++, output += channels) {
        const uint8_t *taps[TERM_COUNT];
        UNROLLED
        for (int32_t k = 0; k < TERM_COUNT; k++)
            taps[k] = get_pixel_or_padding(input, y, left + k * layer->dilation_x);
        for (int32_t i = 0; i < channels; i += 8) {
            u16x8 inputs[TERM_COUNT], terms[TERM_COUNT];
            UNROLLED
            for (int32_t k = 0; k < TERM_COUNT; k++)
                inputs[k] = (u16x8)load(taps[k] + 2 * i);
            transform_inputs(inputs, terms);
            UNROLLED
            for (int32_t k = 0; k < TERM_COUNT; k++)
                store(output + k * length + i, (u8x16)terms[k]);
        }
    }
}

#endif
