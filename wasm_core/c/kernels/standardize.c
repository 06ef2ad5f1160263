/* Converts color crops to gray with a fixed contrast and polarity. */
#include <math.h>

#include "image.h"

enum { OUTPUT_MEAN = 112, OUTPUT_STD = 36, WEIGHT_BITS = 10, POWER_ITERATIONS = 4 };
/* Gray levels added to a crop's standard deviation, so that a blank crop's noise is not
 * amplified. */
static const float NOISE_FLOOR = 1.5f;

typedef struct {
    float mean[3], axis[3], std;
} color_statistics;

/* Every second pixel of the inner rows suffices for the statistics. */
#define FOR_EACH_SAMPLE(pixel, crop)                                                               \
    for (int32_t y = (crop)->height / 8; y < (crop)->height - (crop)->height / 8; y++)             \
        for (const uint8_t *pixel = get_image_row(crop, y) + 4 * (y & ((crop)->width > 1)),        \
                           *end = get_image_row(crop, y) + 4 * (crop)->width;                      \
             pixel < end; pixel += 8)

static float dot(const float a[3], const float b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* The axis is the covariance's first eigenvector, by power iteration from its largest column. */
static color_statistics compute_color_statistics(const gs_image *crop) {
    int64_t count = 0, sums[3] = {0}, products[3][3] = {{0}};
    FOR_EACH_SAMPLE(pixel, crop) {
        count++;
        for (int a = 0; a < 3; a++) {
            sums[a] += pixel[a];
            for (int b = 0; b <= a; b++)
                products[a][b] += pixel[a] * pixel[b];
        }
    }
    color_statistics statistics = {0};
    float covariance[3][3];
    int max_channel = 0;
    for (int a = 0; a < 3; a++) {
        statistics.mean[a] = (float)sums[a] / (float)count;
        for (int b = 0; b <= a; b++) {
            double mean_product = (double)sums[a] * (double)sums[b] / (double)count;
            covariance[a][b] = (float)(((double)products[a][b] - mean_product) / (double)count);
            covariance[b][a] = covariance[a][b];
        }
        max_channel = covariance[a][a] > covariance[max_channel][max_channel] ? a : max_channel;
    }
    statistics.axis[max_channel] = 1;
    for (int iteration = 0; iteration < POWER_ITERATIONS; iteration++) {
        float next[3];
        for (int a = 0; a < 3; a++)
            next[a] = dot(covariance[a], statistics.axis);
        float variance = sqrtf(dot(next, next)) + 1e-6f;
        for (int a = 0; a < 3; a++)
            statistics.axis[a] = next[a] / variance;
        statistics.std = sqrtf(variance) + NOISE_FLOOR * sqrtf(3);
    }
    return statistics;
}

/* Whether the foreground lies on the positive side of the axis. It is the minority color, which
 * skews the projections towards it, and the top and bottom rows are mostly background. */
static int is_foreground_positive(const gs_image *crop, const color_statistics *statistics) {
    float mean_projection = dot(statistics->mean, statistics->axis), skew = 0, border_sum = 0,
          count = 0;
    FOR_EACH_SAMPLE(pixel, crop) {
        float projection =
            dot((float[]){pixel[0], pixel[1], pixel[2]}, statistics->axis) - mean_projection;
        skew += projection * projection * projection;
        count++;
    }
    for (int32_t side = 0; side < 2; side++) {
        const uint8_t *pixel = get_image_row(crop, side * (crop->height - 1));
        for (int32_t x = 0; x < crop->width; x++, pixel += 4)
            border_sum +=
                dot((float[]){pixel[0], pixel[1], pixel[2]}, statistics->axis) - mean_projection;
    }
    return skew / count / (statistics->std * statistics->std) > border_sum / (float)crop->width;
}

static void project_to_gray(const gs_image *crop, const color_statistics *statistics, float gain,
                            uint8_t *output, int32_t row_stride) {
    int32_t weights[3], offset = OUTPUT_MEAN << WEIGHT_BITS;
    for (int a = 0; a < 3; a++) {
        weights[a] = (int32_t)(statistics->axis[a] * gain * (1 << WEIGHT_BITS));
        offset -= (int32_t)((float)weights[a] * statistics->mean[a]);
    }
    for (int32_t y = 0; y < crop->height; y++, output += row_stride) {
        const uint8_t *pixel = get_image_row(crop, y);
        for (int32_t x = 0; x < crop->width; x++, pixel += 4) {
            int32_t sum = weights[0] * pixel[0] + weights[1] * pixel[1] + weights[2] * pixel[2];
            output[x] = (uint8_t)clamp((sum + offset) >> WEIGHT_BITS, 0, 255);
        }
    }
}

void gs_standardize_crops(const gs_image *crops, const int32_t *widths, int32_t count,
                          const gs_image *output) {
    gs_image crop = *crops;
    for (int32_t i = 0, left = 0; i < count; left += widths[i++]) {
        crop.values = get_image_row(crops, 0) + 4 * left;
        crop.width = widths[i];
        color_statistics statistics = compute_color_statistics(&crop);
        float gain = (is_foreground_positive(&crop, &statistics) ? OUTPUT_STD : -OUTPUT_STD) /
                     statistics.std;
        project_to_gray(&crop, &statistics, gain, get_image_row(output, 0) + left,
                        output->row_stride);
    }
}
