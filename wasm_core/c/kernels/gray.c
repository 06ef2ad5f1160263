#include "gray.h"

void gs_convert_to_gray(const gs_image *image, const gs_image *output) {
    for (int32_t y = 0; y < image->height; y++)
        convert_row_to_gray(get_image_row(image, y), image->width, get_image_row(output, y));
}
