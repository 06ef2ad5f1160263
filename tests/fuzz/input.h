/* Builds kernel arguments from the fuzzer's bytes. Every buffer has exactly the size that
 * glyphspot.h requires, so that AddressSanitizer detects an overrun of one byte. */
#ifndef GLYPHSPOT_FUZZ_INPUT_H
#define GLYPHSPOT_FUZZ_INPUT_H

#include <stdlib.h>
#include <string.h>

#include "glyphspot.h"

typedef struct {
    const uint8_t *bytes;
    size_t size, position;
    void *buffers[32];
    size_t sizes[32];
    int buffer_count;
} fuzz_input;

/* The bytes wrap around, which turns a short input into a periodic texture. */
static inline uint8_t read_byte(fuzz_input *fuzzer) {
    if (fuzzer->position == fuzzer->size)
        fuzzer->position = 0;
    return fuzzer->bytes[fuzzer->position++];
}

static inline int32_t read_int(fuzz_input *fuzzer, int32_t minimum, int32_t maximum) {
    int32_t value = read_byte(fuzzer);
    if (maximum - minimum > 255)
        value = value << 8 | read_byte(fuzzer);
    return minimum + value % (maximum - minimum + 1);
}

static inline float read_float(fuzz_input *fuzzer, float minimum, float maximum) {
    return minimum + (maximum - minimum) * (float)read_int(fuzzer, 0, 65535) / 65535;
}

/* Freed by free_buffers, after the input has run. */
#define ALLOCATE(fuzzer, type, count) ((type *)allocate(fuzzer, sizeof(type) * (size_t)(count)))
static inline void *allocate(fuzz_input *fuzzer, size_t size) {
    fuzzer->sizes[fuzzer->buffer_count] = size;
    return fuzzer->buffers[fuzzer->buffer_count++] = memset(malloc(size), 0xBE, size);
}

static inline void free_buffers(fuzz_input *fuzzer) {
    while (fuzzer->buffer_count)
        free(fuzzer->buffers[--fuzzer->buffer_count]);
}

/* Rows may be padded, as in a cropped view. The values are left uninitialized. */
static inline gs_image allocate_image(fuzz_input *fuzzer, int32_t height, int32_t width,
                                      int32_t channels, int32_t value_size) {
    int32_t row_bytes = width * channels * value_size,
            row_stride = row_bytes + 4 * read_int(fuzzer, 0, 1);
    void *values = allocate(fuzzer, (size_t)((height - 1) * row_stride + row_bytes));
    return (gs_image){values, height, width, channels, value_size, row_stride};
}

/* Coverage of the harness's own loops would only slow the fuzzer down. */
__attribute__((no_sanitize("coverage"))) static inline void
fill_bytes(fuzz_input *fuzzer, void *destination, size_t size) {
    for (size_t filled_size = 0, chunk_size; filled_size < size;
         filled_size += chunk_size, fuzzer->position += chunk_size) {
        if (fuzzer->position == fuzzer->size)
            fuzzer->position = 0;
        chunk_size = size - filled_size < fuzzer->size - fuzzer->position
                         ? size - filled_size
                         : fuzzer->size - fuzzer->position;
        memcpy((uint8_t *)destination + filled_size, fuzzer->bytes + fuzzer->position, chunk_size);
    }
}

static inline gs_image read_image(fuzz_input *fuzzer, int32_t height, int32_t width,
                                  int32_t channels, int32_t value_size) {
    gs_image image = allocate_image(fuzzer, height, width, channels, value_size);
    fill_bytes(fuzzer, image.values,
               (size_t)((height - 1) * image.row_stride + width * channels * value_size));
    return image;
}

fuzz_input run_input(const uint8_t *bytes, size_t size); /* of at least 2 bytes */
void fuzz_resampling(fuzz_input *fuzzer);
void fuzz_convolution(fuzz_input *fuzzer);
void fuzz_hog(fuzz_input *fuzzer);
void fuzz_detector(fuzz_input *fuzzer);

#endif
