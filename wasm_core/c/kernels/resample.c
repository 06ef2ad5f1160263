/* Resizing and rotation of RGBA images, in fixed point, so that all platforms give the same
 * pixels. */
#include "image.h"
#include "simd.h"

enum { FIXED_ONE = 256 }; /* positions and weights have 8 fractional bits */

/* The input interval that one output pixel averages, in 1/256 pixel. */
typedef struct {
    int32_t start, end;
} span;

/* The spans along one axis. `first` and `step` are in 2^-32 pixel, so that no error accumulates. */
typedef struct {
    int64_t first, step;
    int32_t length;
} sampling_axis;

/* A span is at least one pixel long, which makes upscaling bilinear. */
static sampling_axis make_sampling_axis(double origin, double step) {
    double length = step > 1 ? step : 1;
    return (sampling_axis){(int64_t)((origin + (step - length) / 2 + 0.5 / FIXED_ONE) * 0x1p32),
                           (int64_t)(step * 0x1p32), (int32_t)(length * FIXED_ONE + 0.5)};
}

static inline int64_t get_span_start(sampling_axis axis, int32_t index) {
    return (axis.first + index * axis.step) >> 24;
}

static inline span get_span(sampling_axis axis, int32_t index, int32_t size) {
    int32_t unclamped = (int32_t)get_span_start(axis, index),
            start = clamp(unclamped, 0, size * FIXED_ONE - 1);
    return (span){start, clamp(unclamped + axis.length, start + 1, size * FIXED_ONE)};
}

/* Weights are differences of one rounded prefix sum, so that they sum to exactly FIXED_ONE. */
static inline uint16_t compute_pixel_weight(span interval, int32_t pixel) {
    int32_t length = interval.end - interval.start;
    int64_t before = clamp(pixel * FIXED_ONE - interval.start, 0, length);
    int64_t after = clamp((pixel + 1) * FIXED_ONE - interval.start, 0, length);
    return (uint16_t)(after * FIXED_ONE / length - before * FIXED_ONE / length);
}

static void average_rows(const gs_image *input, span rows, uint16_t *sums) {
    int32_t count = input->width * 4;
    memset(sums, 0, (size_t)count * sizeof *sums);
    for (int32_t y = rows.start / FIXED_ONE; y * FIXED_ONE < rows.end; y++) {
        const uint8_t *row = get_image_row(input, y);
        uint16_t weight = compute_pixel_weight(rows, y);
        int32_t i = 0;
        for (; i + 16 <= count; i += 16) {
            u8x16 values = load(row + i);
            store(sums + i, (u8x16)((u16x8)load(sums + i) + widen_low(values) * weight));
            store(sums + i + 8, (u8x16)((u16x8)load(sums + i + 8) + widen_high(values) * weight));
        }
        for (; i < count; i++)
            sums[i] = (uint16_t)(sums[i] + row[i] * weight);
    }
}

static inline void store_pixel(uint8_t *output, i16x8 channels) {
    u8x16 bytes = narrow_to_u8(channels, channels);
    memcpy(output, &bytes, 4);
}

static inline void average_columns(const uint16_t *sums, span columns, uint8_t *output) {
    f32x4 total = {0};
    for (int32_t x = columns.start / FIXED_ONE, position = columns.start; position < columns.end;
         x++) {
        int32_t next = (x + 1) * FIXED_ONE < columns.end ? (x + 1) * FIXED_ONE : columns.end;
        u16x8 pixel = {0};
        memcpy(&pixel, sums + 4 * x, 8);
        i32x4 wide = (i32x4)__builtin_shufflevector(pixel, (u16x8){0}, 0, 8, 1, 9, 2, 10, 3, 11);
        total += __builtin_convertvector(wide, f32x4) * (float)(next - position);
        position = next;
    }
    i32x4 mean = round_to_i32(total / ((float)(columns.end - columns.start) * FIXED_ONE));
    store_pixel(output, narrow_to_i16(mean, mean));
}

static inline u16x8 lerp(u16x8 first, u16x8 second, u16x8 second_weight) {
    return ((first << 8) + (second - first) * second_weight + FIXED_ONE / 2) >> 8;
}

/* Interpolates two pixels from `sums`, at the positions `first` and `second` in 1/256 pixel. */
static inline i16x8 lerp_two_pixels(const uint16_t *sums, int32_t first, int32_t second) {
    u64x2 a = (u64x2)load(sums + 4 * (first >> 8)), b = (u64x2)load(sums + 4 * (second >> 8));
    u16x8 left = (u16x8)__builtin_shufflevector(a, b, 0, 2);
    u16x8 right = (u16x8)__builtin_shufflevector(a, b, 1, 3);
    const uint64_t channel_broadcast = 0x0001000100010001u;
    u64x2 weights = {(first & 255) * channel_broadcast, (second & 255) * channel_broadcast};
    return (i16x8)lerp((left + FIXED_ONE / 2) >> 8, (right + FIXED_ONE / 2) >> 8, (u16x8)weights);
}

void gs_resize(const gs_image *input, const gs_image *output, float left, float top, float step_x,
               float step_y, uint16_t *scratch_row) {
    int32_t width = output->width, input_width = input->width;
    sampling_axis x_axis = make_sampling_axis(left, step_x),
                  y_axis = make_sampling_axis(top, step_y);
    for (int32_t y = 0; y < output->height; y++) {
        average_rows(input, get_span(y_axis, y, input->height), scratch_row);
        uint8_t *destination = get_image_row(output, y);
        for (int32_t x = 0; x < width; x++, destination += 4) {
            int64_t start = get_span_start(x_axis, x);
            int64_t end =
                x_axis.length == FIXED_ONE && start >= 0 ? (input_width - 1) * FIXED_ONE : start;
            if (x + 4 <= width && get_span_start(x_axis, x + 3) < end) {
                int32_t starts[4];
                UNROLLED
                for (int32_t i = 0; i < 4; i++)
                    starts[i] = (int32_t)get_span_start(x_axis, x + i);
                store(destination,
                      narrow_to_u8(lerp_two_pixels(scratch_row, starts[0], starts[1]),
                                   lerp_two_pixels(scratch_row, starts[2], starts[3])));
                x += 3, destination += 12;
            } else if (start < end)
                store_pixel(destination,
                            lerp_two_pixels(scratch_row, (int32_t)start, (int32_t)start));
            else
                average_columns(scratch_row, get_span(x_axis, x, input_width), destination);
        }
    }
}

/* Reduces 8 x 2 pixels to 4. One average rounds up and the other down, to avoid bias. */
static inline u8x16 downsample_block(const uint8_t *upper, const uint8_t *lower) {
    u32x4 a = (u32x4)average_u8(load(upper), load(lower));
    u32x4 b = (u32x4)average_u8(load(upper + 16), load(lower + 16));
    u8x16 even = (u8x16)__builtin_shufflevector(a, b, 0, 2, 4, 6);
    u8x16 odd = (u8x16)__builtin_shufflevector(a, b, 1, 3, 5, 7);
    return ~average_u8(~even, ~odd);
}

void gs_downsample_2x(const gs_image *input, const gs_image *output) {
    int32_t width = output->width;
    for (int32_t y = 0; y < output->height; y++) {
        const uint8_t *upper = get_image_row(input, 2 * y),
                      *lower = get_image_row(input, 2 * y + 1);
        uint8_t *destination = get_image_row(output, y);
        int32_t x = 0;
        for (; x + 4 <= width; x += 4)
            store(destination + 4 * x, downsample_block(upper + 8 * x, lower + 8 * x));

        size_t remainder = (size_t)(width - x);
        uint8_t tail[2][32] = {{0}};
        memcpy(tail[0], upper + 8 * x, 8 * remainder);
        memcpy(tail[1], lower + 8 * x, 8 * remainder);
        u8x16 downsampled = downsample_block(tail[0], tail[1]);
        memcpy(destination + 4 * x, &downsampled, 4 * remainder);
    }
}

static inline u16x8 load_two_pixels(const uint8_t *first, const uint8_t *second) {
    u32x4 a = (u32x4)load_splat32(first), b = (u32x4)load_splat32(second);
    return widen_low((u8x16)__builtin_shufflevector(a, b, 0, 4, 1, 5));
}

/* Bilinear sample. x and y are in 1/256 pixel, from the center of the first pixel. */
static inline void sample_pixel(gs_image input, int32_t x, int32_t y, uint8_t *output) {
    x = clamp(x, 0, (input.width - 1) * FIXED_ONE);
    y = clamp(y, 0, (input.height - 1) * FIXED_ONE);
    uint16_t x_weight = (uint16_t)(x & 255), y_weight = (uint16_t)(y & 255);
    const uint8_t *upper = get_image_row(&input, y >> 8) + 4 * (x >> 8);
    const uint8_t *lower = y_weight ? upper + input.row_stride : upper;
    int32_t right_offset = x_weight ? 4 : 0;
    u16x8 pair = lerp(load_two_pixels(upper, upper + right_offset),
                      load_two_pixels(lower, lower + right_offset), (u16x8){0} + y_weight);
    u16x8 second = __builtin_shufflevector(pair, pair, 4, 5, 6, 7, 4, 5, 6, 7);
    store_pixel(output, (i16x8)lerp(pair, second, (u16x8){0} + x_weight));
}

/* As `sample_pixel`, for four points that each have a pixel to the right and one below. */
static inline u8x16 sample_four_pixels(gs_image input, i32x4 x, i32x4 y) {
    i32x4 offsets = (y >> 8) * input.row_stride + 4 * (x >> 8);
    u16x8 x_weights = (u16x8)((x & 255) * 0x10001), y_weights = (u16x8)((y & 255) * 0x10001);
    u32x4 corners[2][2];
    for (int row = 0; row < 2; row++) {
        const uint8_t *start = get_image_row(&input, row);
        u32x4 a = (u32x4)load_halves(start + offsets[0], start + offsets[1]);
        u32x4 b = (u32x4)load_halves(start + offsets[2], start + offsets[3]);
        corners[row][0] = __builtin_shufflevector(a, b, 0, 2, 4, 6);
        corners[row][1] = __builtin_shufflevector(a, b, 1, 3, 5, 7);
    }
    u16x8 interpolated[2]; /* red and blue, then green and alpha */
    for (int odd = 0; odd < 2; odd++) {
        u16x8 sides[2];
        for (int side = 0; side < 2; side++)
            sides[side] = lerp((u16x8)corners[0][side] >> 8 * odd & 255,
                               (u16x8)corners[1][side] >> 8 * odd & 255, y_weights);
        interpolated[odd] = lerp(sides[0], sides[1], x_weights);
    }
    return (u8x16)(interpolated[0] | interpolated[1] << 8);
}

static inline void sample_row(gs_image input, gs_crop crop, int32_t row, uint8_t *destination) {
    float left = crop.x + ((float)row + 0.5f) * crop.across_x + 0.5f * crop.along_x - 0.5f;
    float top = crop.y + ((float)row + 0.5f) * crop.across_y + 0.5f * crop.along_y - 0.5f;
    uint32_t end_x = (uint32_t)(input.width - 1) * FIXED_ONE,
             end_y = (uint32_t)(input.height - 1) * FIXED_ONE;
    f32x4 columns = {0, 1, 2, 3};
    for (int32_t column = 0; column < crop.column_count;
         column += 4, columns += 4, destination += 16) {
        i32x4 x = __builtin_convertvector((left + columns * crop.along_x) * (float)FIXED_ONE + 0.5f,
                                          i32x4);
        i32x4 y = __builtin_convertvector((top + columns * crop.along_y) * (float)FIXED_ONE + 0.5f,
                                          i32x4);
        i32x4 inside = ((u32x4)x < end_x) & ((u32x4)y < end_y);
        if (column + 4 <= crop.column_count && get_lane_bitmask((u8x16)inside) == 0xFFFF)
            store(destination, sample_four_pixels(input, x, y));
        else
            for (int32_t i = 0; i < 4 && column + i < crop.column_count; i++)
                sample_pixel(input, x[i], y[i], destination + 4 * i);
    }
}

void gs_sample_crops(const gs_image *input, const gs_crop *crops, int32_t count,
                     const gs_image *output) {
    gs_image input_copy = *input;
    for (const gs_crop *crop = crops; crop < crops + count; crop++)
        for (int32_t row = 0; row < output->height; row++)
            sample_row(input_copy, *crop, row,
                       get_image_row(output, row) + 4 * (ptrdiff_t)crop->first_column);
}

int32_t gs_is_opaque(const gs_image *image) {
    u8x16 combined = ~(u8x16){0};
    int32_t width = image->width;
    for (int32_t y = 0; y < image->height; y++) {
        const uint8_t *row = get_image_row(image, y);
        int32_t x = 0;
        for (; x + 4 <= width; x += 4)
            combined &= load(row + 4 * x);
        for (; x < width; x++)
            combined &= load_splat32(row + 4 * x);
    }
    return (combined[3] & combined[7] & combined[11] & combined[15]) == 255;
}
