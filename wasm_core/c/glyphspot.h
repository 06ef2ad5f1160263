/* glyphspot's image processing kernels.
 *
 * The caller owns all memory: no function here allocates. No argument or result is a 64-bit
 * integer, which ctypes cannot pass under Pyodide. */
#ifndef GLYPHSPOT_H
#define GLYPHSPOT_H

#include <stdint.h>

/* A (height, width, channels) array, at least 1 x 1. Images are 8-bit RGBA unless a function says
 * otherwise. */
typedef struct {
    void *values;
    int32_t height, width, channels;
    int32_t value_size; /* bytes: 1 for uint8_t, 2 for int16_t */
    int32_t row_stride; /* bytes from one row to the next */
} gs_image;

/* ---- Resampling ---- */

/* Resamples `input` into `output`, starting at (left, top) and advancing by (step_x, step_y), all
 * in input pixels. Downscaling averages areas and upscaling is bilinear. `scratch_row` holds
 * 4 * input->width values. */
void gs_resize(const gs_image *input, const gs_image *output, float left, float top, float step_x,
               float step_y, uint16_t *scratch_row);

/* Averages each 2 x 2 block. `output` is at most half the size of `input`. */
void gs_downsample_2x(const gs_image *input, const gs_image *output);

/* The affine map from a crop to the input image, and the output columns that the crop fills. */
typedef struct {
    float x, y;               /* the crop's top left corner */
    float along_x, along_y;   /* one column to the right */
    float across_x, across_y; /* one row down */
    int32_t first_column, column_count;
} gs_crop;

/* Samples rotated crops bilinearly, concatenated horizontally in `output`. The border of `input` is
 * replicated. */
void gs_sample_crops(const gs_image *input, const gs_crop *crops, int32_t count,
                     const gs_image *output);

/* Returns 1 if every pixel's alpha is 255, else 0. */
int32_t gs_is_opaque(const gs_image *image);

/* ---- Array kernels ---- */

/* Writes Rec. 601 luma. `output` has the size of `image` and one 8-bit channel. */
void gs_convert_to_gray(const gs_image *image, const gs_image *output);

/* Converts `count` horizontally concatenated crops to gray, each independently: projects its colors
 * onto their first principal component, and scales that to a fixed mean and standard deviation,
 * with the foreground brighter than the background. `widths` are at least 1 and sum to the width of
 * both images. `output` has one 8-bit channel. */
void gs_standardize_crops(const gs_image *crops, const int32_t *widths, int32_t count,
                          const gs_image *output);

/* Grayscale dilation: each output pixel is the maximum of `input` within `radius` rows and columns.
 * Both images have one 8-bit channel and the same size. `scratch_row` holds
 * input->width + 2 * radius bytes. */
void gs_dilate(const gs_image *input, int32_t radius, uint8_t *scratch_row, const gs_image *output);

#define GS_MAX_PATCH_SIZE 1024  /* filter height * width * input channels */
#define GS_FILTER_GROUP_SIZE 32 /* the maximum number of filters computed at once */

enum { GS_BASELINE, GS_AVX2, GS_VNNI }; /* instruction sets; outputs are identical */

/* A convolution layer with zero padding. Input channels are a multiple of 4 (uint8_t) or of 8
 * (int16_t), and output channels a multiple of 8. */
typedef struct {
    /* These three are zero-padded to a multiple of GS_FILTER_GROUP_SIZE output channels. */
    int16_t *weights;             /* 3 patches per output channel; see gs_pack_weights */
    const float *scales, *biases; /* per channel: output = round(sum * scale + bias) */
    int32_t height, width;
    int32_t stride_y, stride_x;
    int32_t pad_y, pad_x;
    int32_t dilation_x;
    int32_t source, residual;    /* indices into feature_maps; residual 0 means none */
    int32_t residual_shift;      /* 1 if the residual has half the output's size */
    int32_t mask_shift;          /* a mask element covers 2^mask_shift rows and columns */
    int32_t activation_min;      /* lower bound of the outputs: 0 applies ReLU */
    int32_t max_instruction_set; /* the newest to use, if the CPU supports it */
    int32_t use_winograd;        /* set by gs_pack_weights */
} gs_conv_layer;

/* Packs `weights` of shape (output_channels, height, width, input_channels) into `layer->weights`,
 * which is read fastest when aligned to 64 bytes. */
void gs_pack_weights(const int8_t *weights, int32_t output_channels, int32_t input_channels,
                     gs_conv_layer *layer);

/* The state of one layer's chunks, shared by all threads. Both fields start at 0. */
typedef struct {
    int32_t claimed_mask, completed_count;
} gs_progress;

/* feature_maps[0] is the input, and layer i writes max(conv(source) + residual, activation_min) to
 * feature_maps[i + 1], saturated to int16_t. A feature map may reuse the memory of one that no
 * later layer reads. */
typedef struct {
    const gs_conv_layer *layers;
    const gs_image *feature_maps;
    gs_progress *progress; /* one per layer, or null when single-threaded */
    int32_t layer_count;
    gs_image mask; /* 8-bit, covering every feature map, or null values; 0 gives activation_min */
} gs_forward_pass;

/* Runs the pass. The call with `thread_index` 0 returns when all layers are complete. Threads with
 * other indices may join at any time, and leave early if the pass stalls. */
void gs_convolve(const gs_forward_pass *pass, int32_t thread_index);

/* ---- The pyramid (FASText section 3.1) ---- */

/* SIMD loads read whole vectors, so a pyramid's buffer has this much padding at each end. */
#define GS_PADDING_BYTES 16

/* One grayscale image at byte `offset` of a pyramid's buffer. Its sides are 1 to 16383 pixels. */
typedef struct {
    int32_t offset, width, height;
} gs_level;

/* Up to 255 levels, largest first, in one buffer of `size` bytes including the padding. */
typedef struct {
    uint8_t *pixels;
    const gs_level *levels;
    int32_t level_count, size;
} gs_pyramid;

/* Converts `image` to gray as level 0, which has its size, and downscales each level to the next by
 * bilinear interpolation. `scratch` holds 4 * (image->width + GS_PADDING_BYTES) values. */
void gs_build_pyramid(const gs_image *image, const gs_pyramid *pyramid, uint16_t *scratch);

/* ---- Keypoints (FASText section 3.1, FASTroke section III-A) ---- */

/* GS_SEED is a flood fill seed that passed no detector's test. */
enum { GS_SEED, GS_STROKE_END, GS_STROKE_BEND, GS_ACUTE, GS_RIGHT, GS_OBTUSE };

typedef struct {
    uint16_t x, y; /* on its level */
    uint8_t level, kind;
    uint8_t bright;    /* 1 where the stroke is brighter than its background, else 0 */
    uint8_t contrast;  /* the largest difference from a background pixel of the ring */
    uint8_t threshold; /* stroke pixels are >= this if bright, else <= this */
} gs_keypoint;

/* Both detectors write keypoints level by level in row-major order, after 3x3 non-maximum
 * suppression, and return the count. At most one per 2x2 block remains, so `keypoints` needs a
 * capacity of `pyramid->size / 4`. `scratch` holds `pyramid->size` bytes. A lower `margin` (1 to
 * 255) detects fainter text and more false positives. */

/* Stroke ends and bends. `circle_size` is 12, or 16, which misses more closely spaced strokes. */
int32_t gs_find_fastext_keypoints(const gs_pyramid *pyramid, int32_t margin, int32_t circle_size,
                                  uint8_t *scratch, gs_keypoint *keypoints);

/* Acute, right and obtuse keypoints. */
int32_t gs_find_fastroke_keypoints(const gs_pyramid *pyramid, int32_t margin, uint8_t *scratch,
                                   gs_keypoint *keypoints);

/* Writes, for each right or obtuse keypoint found with this `margin`, a seed of the opposite
 * polarity in the middle of its background. Returns their number, which is at most `count`. */
int32_t gs_find_second_seeds(const gs_pyramid *pyramid, int32_t margin,
                             const gs_keypoint *keypoints, int32_t count, gs_keypoint *seeds);

/* Keeps at most `limit` keypoints, in place and in order, and returns their count. Each cell of a
 * 16x16 grid keeps those of highest contrast; quota that sparse cells leave unused goes to dense
 * ones. `scratch` holds 65536 values. */
int32_t gs_limit_keypoints(const gs_pyramid *pyramid, gs_keypoint *keypoints, int32_t count,
                           int32_t limit, int32_t *scratch);

/* ---- Regions (FASText sections 3.2 and 3.3, FASTroke section III-B) ---- */

/* The pixels of row `y` in the half-open interval [left, right). */
typedef struct {
    uint16_t y, left, right;
} gs_run;

/* An 8-connected component on its seed's level. Its mask is run-length encoded, unordered. */
typedef struct {
    int32_t seed; /* an index into the seeds */
    int32_t level, bright;
    int32_t first_run, run_count, area;
    int32_t left, top, right, bottom; /* right and bottom are exclusive */
} gs_region;

typedef struct {
    int32_t min_area; /* smaller regions are dropped */
    int32_t max_area; /* a fill that grows past this, */
    int32_t max_side; /* or wider or taller than this, has leaked into the background */
    /* A seed inside a region is filled again only if its threshold is looser by at least this (1 or
     * more). Lower values yield more candidates per character, and take longer. */
    int32_t refill_step;
} gs_fill_limits;

/* Flood-fills from each seed at its threshold, and returns the number of regions, or -1 if
 * `run_capacity` is exceeded. `seeds` are sorted by level. `regions` has a capacity of `count`.
 * `marks` (`pyramid->size` bytes) and `links` (`count` values) are scratch. */
int32_t gs_fill_regions(const gs_pyramid *pyramid, const gs_keypoint *seeds, int32_t count,
                        const gs_fill_limits *limits, uint8_t *marks, int32_t *links,
                        gs_region *regions, gs_run *runs, int32_t run_capacity);

#define GS_PROBE_ROWS 3

/* Rows of samples along a text line on level 0, from -`radius` to `radius` steps. */
typedef struct {
    float x, y;                  /* the middle sample of the middle row */
    float along_x, along_y;      /* one step */
    float across_x, across_y;    /* one row down */
    int32_t line_radius, radius; /* steps to the line's ends, and to the rows' ends (no fewer) */
    int32_t bright;
} gs_probe;

/* Computes an isodata threshold from each probe's samples within `line_radius`, and writes a seed
 * wherever a row enters the foreground, with its probe's index in `probe_indices`. Returns the seed
 * count, at most GS_PROBE_ROWS times the sum of the radii. The image border is replicated. */
int32_t gs_probe_lines(const gs_pyramid *pyramid, const gs_probe *probes, int32_t count,
                       gs_keypoint *seeds, int32_t *probe_indices);

/* A region's geometry, in pixels of level 0, and its color. */
typedef struct {
    float center[2];     /* the centroid */
    float outline[8][2]; /* extreme points to the right, lower right, bottom, and so on */
    float color[3];      /* mean red, green and blue */
} gs_appearance;

/* `image` is the one that `pyramid` was built from. */
void gs_describe_regions(const gs_image *image, const gs_pyramid *pyramid, const gs_region *regions,
                         int32_t count, const gs_run *runs, gs_appearance *appearances);

/* The measurements behind FASText's features, in pixels of the region's level. */
typedef struct {
    float perimeter, hull_area, hole_area;
} gs_shape;

/* `marks` is scratch of (width + 2) * (height + 2) + 2 * GS_PADDING_BYTES bytes and `stack` of as
 * many values, for the width and height of any region. */
void gs_measure_shapes(const gs_region *regions, int32_t count, const gs_run *runs, uint8_t *marks,
                       int32_t *stack, gs_shape *shapes);

/* The Character Stroke Area of each region (FASText equation 4), from keypoints found with this
 * `margin` and `circle_size`. `marks` is scratch of `pyramid->size` bytes. */
void gs_compute_character_stroke_areas(const gs_pyramid *pyramid, int32_t margin,
                                       int32_t circle_size, const gs_keypoint *keypoints,
                                       int32_t keypoint_count, const gs_region *regions,
                                       int32_t count, const gs_run *runs, uint8_t *marks,
                                       int32_t *areas);

/* ---- Histograms of oriented gradients (FASTroke section III-C) ---- */

#define GS_HOG_CELL 4 /* pixels per side */
#define GS_HOG_BINS 8 /* the brighter side is to the right, lower right, bottom, and so on */

/* Accumulates the gray gradients of `crop`, whose sides are multiples of GS_HOG_CELL, into `cells`:
 * [width / GS_HOG_CELL][height / GS_HOG_CELL][GS_HOG_BINS]. The border is replicated. `scratch`
 * holds (width + GS_PADDING_BYTES) * height bytes. */
void gs_compute_hog(const gs_image *crop, uint8_t *scratch, int16_t *cells);

#define GS_HOG_SCALE 256 /* the normalized value of a bin equal to its line's mean */

/* One line's cells, stored after those of the previous line. */
typedef struct {
    int32_t cell_count; /* at least 1 */
    int32_t inverted;   /* 1 to describe the inverted image, by swapping opposite bins */
} gs_hog_line;

/* Replaces each bin by the square root of its ratio to `energies[line]`, which it sets to the mean
 * of the line's bins plus `noise` (at least 1). */
void gs_normalize_hog(const gs_hog_line *lines, int32_t count, float noise, int16_t *cells,
                      float *energies);

#endif
