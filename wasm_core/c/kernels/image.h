/* Addressing within a gs_image. */
#ifndef GLYPHSPOT_IMAGE_H
#define GLYPHSPOT_IMAGE_H

#include <stddef.h>

#include "../glyphspot.h"

static inline uint8_t *get_image_row(const gs_image *image, int32_t y) {
    return (uint8_t *)image->values + (ptrdiff_t)y * image->row_stride;
}

static inline int32_t clamp(int32_t value, int32_t minimum, int32_t maximum) {
    return value < minimum ? minimum : value > maximum ? maximum : value;
}

#endif
