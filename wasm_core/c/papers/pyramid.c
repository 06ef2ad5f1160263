/* The scale space of FASText section 3.1, in which wide strokes become thin enough to detect. */
#include "../kernels/gray.h"

enum { WEIGHT_BITS = 7, WEIGHT_ONE = 1 << WEIGHT_BITS };

/* Returns the input position of the center of output pixel `index`, in units of 1 / WEIGHT_ONE. */
static int32_t get_source_position(int32_t index, int32_t input_size, int32_t output_size) {
    int64_t center = (int64_t)(2 * index + 1) * input_size * (WEIGHT_ONE / 2) / output_size;
    return (int32_t)center - WEIGHT_ONE / 2;
}

static void blend_rows(const uint8_t *upper, const uint8_t *lower, uint16_t weight, int32_t width,
                       uint16_t *blended) {
    for (int32_t x = 0; x < width; x += 8) {
        u16x8 sum = widen_low(load(upper + x)) * (uint16_t)(WEIGHT_ONE - weight);
        store(blended + x, (u8x16)(sum + widen_low(load(lower + x)) * weight));
    }
}

/* Interpolates four pixels, each from the adjacent pair at one of `columns`, by its `weights`. */
static inline i32x4 blend_columns(const uint16_t *row, const uint16_t *columns,
                                  const uint16_t *weights) {
    u32x4 pairs = {load32(row + columns[0]), load32(row + columns[1]), load32(row + columns[2]),
                   load32(row + columns[3])};
    i32x4 sums = dot_pairs((i16x8)pairs, (i16x8)load(weights));
    return (sums + WEIGHT_ONE * WEIGHT_ONE / 2) >> (2 * WEIGHT_BITS);
}

/* Rows are stored in whole vectors, which overrun into data written later or into the padding. */
static void downscale_level(uint8_t *pixels, gs_level input, gs_level output, uint16_t *scratch) {
    int32_t padded_width = (output.width + 7) / 8 * 8;
    uint16_t *columns = scratch, *weights = columns + padded_width,
             *blended = weights + 2 * padded_width;
    for (int32_t x = 0; x < padded_width; x++) {
        int32_t position =
            get_source_position(clamp(x, 0, output.width - 1), input.width, output.width);
        columns[x] = (uint16_t)(position / WEIGHT_ONE);
        weights[2 * x + 1] = (uint16_t)(position % WEIGHT_ONE);
        weights[2 * x] = (uint16_t)(WEIGHT_ONE - position % WEIGHT_ONE);
    }
    blended[input.width] = 0; /* read with weight 0 if both levels have the same width */
    for (int32_t y = 0; y < output.height; y++) {
        int32_t position = get_source_position(y, input.height, output.height);
        uint16_t weight = (uint16_t)(position % WEIGHT_ONE);
        const uint8_t *upper = pixels + input.offset + position / WEIGHT_ONE * input.width;
        blend_rows(upper, weight ? upper + input.width : upper, weight, input.width, blended);

        for (int32_t x = 0; x < padded_width; x += 8) {
            i16x8 values =
                narrow_to_i16(blend_columns(blended, columns + x, weights + 2 * x),
                              blend_columns(blended, columns + x + 4, weights + 2 * x + 8));
            store(pixels + output.offset + y * output.width + x, narrow_to_u8(values, values));
        }
    }
}

void gs_build_pyramid(const gs_image *image, const gs_pyramid *pyramid, uint16_t *scratch) {
    uint8_t *base_pixels = pyramid->pixels + pyramid->levels[0].offset;
    for (int32_t y = 0; y < image->height; y++)
        convert_row_to_gray(get_image_row(image, y), image->width, base_pixels + y * image->width);
    for (int32_t level = 1; level < pyramid->level_count; level++)
        downscale_level(pyramid->pixels, pyramid->levels[level - 1], pyramid->levels[level],
                        scratch);
}
