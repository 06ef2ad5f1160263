/* Grayscale dilation with a square structuring element, one row at a time. */
#include "image.h"
#include "simd.h"

static void max_in_place(uint8_t *maxima, const uint8_t *row, int32_t width) {
    int32_t x = 0;
    for (; x + 16 <= width; x += 16)
        store(maxima + x, max_u8(load(maxima + x), load(row + x)));
    for (; x < width; x++)
        maxima[x] = row[x] > maxima[x] ? row[x] : maxima[x];
}

void gs_dilate(const gs_image *input, int32_t radius, uint8_t *scratch_row,
               const gs_image *output) {
    int32_t width = input->width;
    for (int32_t y = 0; y < input->height; y++) {
        memset(scratch_row, 0, (size_t)(width + 2 * radius));
        for (int32_t input_y = y - radius; input_y <= y + radius; input_y++)
            max_in_place(scratch_row + radius,
                         get_image_row(input, clamp(input_y, 0, input->height - 1)), width);
        uint8_t *output_row = memcpy(get_image_row(output, y), scratch_row, (size_t)width);
        for (int32_t shift = 1; shift <= 2 * radius; shift++)
            max_in_place(output_row, scratch_row + shift, width);
    }
}
