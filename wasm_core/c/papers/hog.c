/* Histograms of oriented gradients (HOG), for the line classifier of FASTroke section III-C.
 *
 * A gradient decomposes into components along the nearest axis and the nearest diagonal, so
 * splitting it between those two bins needs only minima and maxima, and no arctangent. */
#include "../kernels/gray.h"

enum { CELLS_PER_VECTOR = 8 / GS_HOG_CELL };

static inline i16x8 load_widened(const uint8_t *gray) { return (i16x8)widen_low(load(gray)); }

static inline i16x8 clamp_nonnegative(i16x8 a) { return max_i16(a, (i16x8){0}); }

static inline void add_gradients(i16x8 x, i16x8 y, i16x8 bins[GS_HOG_BINS]) {
    i16x8 abs_x = max_i16(x, -x), abs_y = max_i16(y, -y);
    bins[0] += clamp_nonnegative(x - abs_y);
    bins[1] += clamp_nonnegative(-max_i16(-x, -y));
    bins[2] += clamp_nonnegative(y - abs_x);
    bins[3] += clamp_nonnegative(-max_i16(x, -y));
    bins[4] += clamp_nonnegative(-x - abs_y);
    bins[5] += clamp_nonnegative(-max_i16(x, y));
    bins[6] += clamp_nonnegative(-y - abs_x);
    bins[7] += clamp_nonnegative(-max_i16(-x, y));
}

void gs_compute_hog(const gs_image *crop, uint8_t *scratch, int16_t *cells) {
    int32_t width = crop->width, height = crop->height, stride = width + GS_PADDING_BYTES;
    uint8_t *gray = scratch + 1;
    for (int32_t y = 0; y < height; y++) {
        uint8_t *row = gray + y * stride;
        convert_row_to_gray(get_image_row(crop, y), width, row);
        row[-1] = row[0];
        row[width] = row[width - 1];
    }
    int32_t cell_rows = height / GS_HOG_CELL;
    for (int32_t left = 0; left < width; left += CELLS_PER_VECTOR * GS_HOG_CELL) {
        for (int32_t top = 0; top < height; top += GS_HOG_CELL) {
            i16x8 bins[GS_HOG_BINS] = {{0}};
            for (int32_t y = top; y < top + GS_HOG_CELL; y++) {
                const uint8_t *pixels = gray + y * stride + left;
                const uint8_t *above = y > 0 ? pixels - stride : pixels;
                const uint8_t *below = y + 1 < height ? pixels + stride : pixels;
                add_gradients(load_widened(pixels + 1) - load_widened(pixels - 1),
                              load_widened(below) - load_widened(above), bins);
            }
            int16_t *cell =
                cells + (left / GS_HOG_CELL * cell_rows + top / GS_HOG_CELL) * GS_HOG_BINS;
            for (int bin = 0; bin < GS_HOG_BINS; bin++) {
                i32x4 pairs = dot_pairs(bins[bin], (i16x8){0} + 1);
                cell[bin] = (int16_t)(pairs[0] + pairs[1]);
                if (left + GS_HOG_CELL < width)
                    cell[cell_rows * GS_HOG_BINS + bin] = (int16_t)(pairs[2] + pairs[3]);
            }
        }
    }
}

static float compute_bin_mean(const int16_t *cells, int32_t cell_count) {
    f32x4 totals = {0};
    for (int32_t i = 0; i < cell_count; i++) {
        i32x4 pairs = dot_pairs((i16x8)load(cells + i * GS_HOG_BINS), (i16x8){0} + 1);
        totals += __builtin_convertvector(pairs, f32x4);
    }
    return (totals[0] + totals[1] + totals[2] + totals[3]) / (float)(cell_count * GS_HOG_BINS);
}

static inline i32x4 compute_scaled_sqrt(i16x8 widened, float scale) {
    return round_to_i32(sqrt_f32(__builtin_convertvector((i32x4)widened, f32x4) * scale));
}

void gs_normalize_hog(const gs_hog_line *lines, int32_t count, float noise, int16_t *cells,
                      float *energies) {
    const i16x8 zeros = {0};
    for (int32_t line = 0; line < count; line++) {
        energies[line] = compute_bin_mean(cells, lines[line].cell_count) + noise;
        float scale = GS_HOG_SCALE * GS_HOG_SCALE / energies[line];
        for (int32_t i = 0; i < lines[line].cell_count; i++, cells += GS_HOG_BINS) {
            i16x8 bins = (i16x8)load(cells);
            i32x4 low = compute_scaled_sqrt(
                __builtin_shufflevector(bins, zeros, 0, 8, 1, 9, 2, 10, 3, 11), scale);
            i32x4 high = compute_scaled_sqrt(
                __builtin_shufflevector(bins, zeros, 4, 12, 5, 13, 6, 14, 7, 15), scale);
            store(cells, (u8x16)(lines[line].inverted ? narrow_to_i16(high, low)
                                                      : narrow_to_i16(low, high)));
        }
    }
}
