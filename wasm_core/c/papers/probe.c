/* Seeds for resegmenting a detected line: FASText section 4.2 and FASTroke algorithm 2. */
#include <stdbool.h>

#include "../kernels/image.h"

enum { GRAY_LEVELS = 256, THRESHOLD_ITERATIONS = 2 };

typedef struct {
    int32_t x, y;
    int32_t intensity; /* the gray level, inverted for a dark line */
} probe_sample;

static inline probe_sample read_sample(const uint8_t *gray, gs_level level, gs_probe probe,
                                       int32_t row, int32_t step) {
    float row_offset = (float)row - (GS_PROBE_ROWS - 1) / 2.0f;
    float x = probe.x + row_offset * probe.across_x + (float)step * probe.along_x;
    float y = probe.y + row_offset * probe.across_y + (float)step * probe.along_y;
    probe_sample sample = {.x = clamp((int32_t)x, 0, level.width - 1),
                           .y = clamp((int32_t)y, 0, level.height - 1)};
    sample.intensity = gray[sample.y * level.width + sample.x] ^ (probe.bright ? 0 : 255);
    return sample;
}

/* Returns the mean intensity within [first, end), or `first` if that range is empty. */
static float compute_mean_intensity(const int32_t *histogram, int32_t first, int32_t end) {
    int32_t count = 0, total = 0;
    for (int32_t intensity = first; intensity < end; intensity++) {
        count += histogram[intensity];
        total += histogram[intensity] * intensity;
    }
    return count ? (float)total / (float)count : (float)first;
}

/* Returns the lowest foreground intensity: just above the midpoint of the two classes' means. */
static int32_t compute_isodata_threshold(const int32_t *histogram) {
    int32_t threshold = (int32_t)compute_mean_intensity(histogram, 0, GRAY_LEVELS) + 1;
    for (int iteration = 0; iteration < THRESHOLD_ITERATIONS; iteration++) {
        float background_mean = compute_mean_intensity(histogram, 0, threshold),
              foreground_mean = compute_mean_intensity(histogram, threshold, GRAY_LEVELS);
        threshold = (int32_t)((background_mean + foreground_mean) / 2) + 1;
    }
    return threshold;
}

int32_t gs_probe_lines(const gs_pyramid *pyramid, const gs_probe *probes, int32_t count,
                       gs_keypoint *seeds, int32_t *probe_indices) {
    gs_level level = pyramid->levels[0];
    const uint8_t *gray = pyramid->pixels + level.offset;
    int32_t seed_count = 0;
    for (int32_t line = 0; line < count; line++) {
        gs_probe probe = probes[line];
        int32_t histogram[GRAY_LEVELS] = {0};
        for (int32_t row = 0; row < GS_PROBE_ROWS; row++)
            for (int32_t step = -probe.line_radius; step <= probe.line_radius; step++)
                histogram[read_sample(gray, level, probe, row, step).intensity]++;
        int32_t threshold = compute_isodata_threshold(histogram);

        for (int32_t row = 0; row < GS_PROBE_ROWS; row++) {
            bool in_foreground = true;
            for (int32_t step = -probe.radius; step <= probe.radius; step++) {
                probe_sample sample = read_sample(gray, level, probe, row, step);
                if (sample.intensity >= threshold && !in_foreground) {
                    probe_indices[seed_count] = line;
                    seeds[seed_count++] = (gs_keypoint){
                        .x = (uint16_t)sample.x,
                        .y = (uint16_t)sample.y,
                        .bright = (uint8_t)probe.bright,
                        .threshold = (uint8_t)(threshold ^ (probe.bright ? 0 : 255)),
                    };
                }
                in_foreground = sample.intensity >= threshold;
            }
        }
    }
    return seed_count;
}
