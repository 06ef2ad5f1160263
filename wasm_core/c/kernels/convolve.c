/* Convolution in 16-bit integers, which SIMD multiplies twice as fast as floats. */
#include <stdlib.h>

#include "im2col.h"
#include "work_queue.h"

typedef struct {
    gs_image input, residual, output;
    const gs_image *mask;
    gs_conv_layer layer;
    int32_t patch_size;              /* input values per filter */
    const int16_t *winograd_weights; /* null unless the Winograd path is used */
} conv_task;

#define VARIANT(name) name##_baseline
#define TARGET
#define LANE_COUNT 4
#define PATCH_COUNT 4
#define ADD_PRODUCTS(sums, pair, weights)                                                          \
    (sums + (SUMS)dot_pairs((i16x8)load_splat32(pair), (i16x8)load(weights)))
#define NARROW narrow_to_i16
#include "convolve_variant.h"

#ifdef __x86_64__
#include <immintrin.h>

#define VARIANT(name) name##_avx2
#define TARGET __attribute__((target("avx2")))
#define LANE_COUNT 8
#define PATCH_COUNT 4
#define ADD_PRODUCTS(sums, pair, weights)                                                          \
    (sums + (SUMS)_mm256_madd_epi16(_mm256_set1_epi32((int32_t)load32(pair)),                      \
                                    _mm256_loadu_si256((const __m256i *)(weights))))
#define NARROW(low, high)                                                                          \
    _mm256_permute4x64_epi64(_mm256_packs_epi32((__m256i)low, (__m256i)high), 0xD8)
#include "convolve_variant.h"

#define VARIANT(name) name##_vnni
#define TARGET __attribute__((target("avx512vnni,avx512bw,avx512vl")))
#define LANE_COUNT 16
#define PATCH_COUNT 8
#define ADD_PRODUCTS(sums, pair, weights)                                                          \
    ((SUMS)_mm512_dpwssd_epi32((__m512i)sums, _mm512_set1_epi32((int32_t)load32(pair)),            \
                               _mm512_loadu_si512(weights)))
#define NARROW(low, high)                                                                          \
    _mm512_permutexvar_epi64(_mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7),                            \
                             _mm512_packs_epi32((__m512i)low, (__m512i)high))
#include "convolve_variant.h"
#endif

typedef struct {
    void (*convolve)(conv_task, output_region);
    int32_t group_size; /* the number of filters whose weights are interleaved */
} variant;

static variant select_variant(int32_t max_instruction_set) {
#ifdef __x86_64__
    if (max_instruction_set >= GS_VNNI && __builtin_cpu_supports("avx512vnni") &&
        __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl"))
        return (variant){convolve_vnni, 32};
    if (max_instruction_set >= GS_AVX2 && __builtin_cpu_supports("avx2"))
        return (variant){convolve_avx2, 16};
#endif
    (void)max_instruction_set;
    return (variant){convolve_baseline, 8};
}

static int16_t *get_winograd_weights(const gs_conv_layer *layer, int32_t output_channels,
                                     int32_t patch_size) {
    return layer->weights + (output_channels + GS_FILTER_GROUP_SIZE - 1) / GS_FILTER_GROUP_SIZE *
                                GS_FILTER_GROUP_SIZE * patch_size;
}

/* The packed layout is [output_channels / group_size][patch_size / 2][group_size][2]. */
static inline void pack_filter(int16_t *packed, int32_t group_size, int32_t patch_size,
                               int32_t output_channel, const int16_t *weights) {
    packed += (output_channel - output_channel % group_size) * patch_size +
              2 * (output_channel % group_size);
    for (int32_t i = 0; i < patch_size; i += 2, packed += 2 * group_size)
        memcpy(packed, weights + i, 2 * sizeof *weights);
}

void gs_pack_weights(const int8_t *weights, int32_t output_channels, int32_t input_channels,
                     gs_conv_layer *layer) {
    int32_t patch_size = layer->height * layer->width * input_channels,
            group_size = select_variant(layer->max_instruction_set).group_size;
    layer->use_winograd = layer->width == 3 && layer->stride_x == 1;
    for (int32_t output_channel = 0; output_channel < output_channels;
         output_channel++, weights += patch_size) {
        patch_buffer filter;
        int32_t l1_norm = 0;
        for (int32_t i = 0; i < patch_size; i++)
            l1_norm += abs(filter[i] = weights[i]);
        pack_filter(layer->weights, group_size, patch_size, output_channel, filter);
        if (!(layer->use_winograd &= l1_norm <= MAX_WEIGHT_L1_NORM))
            continue;
        int16_t *term = filter;
        for (const int8_t (*coefficients)[3] = WEIGHT_TRANSFORM;
             coefficients < WEIGHT_TRANSFORM + TERM_COUNT; coefficients++)
            for (const int8_t *row = weights; row < weights + patch_size; row += 3 * input_channels)
                for (const int8_t *tap = row; tap < row + input_channels; tap++)
                    *term++ = (int16_t)((*coefficients)[0] * tap[0] +
                                        (*coefficients)[1] * tap[input_channels] +
                                        (*coefficients)[2] * tap[2 * input_channels]);
        pack_filter(get_winograd_weights(layer, output_channels, patch_size), group_size,
                    2 * patch_size, output_channel, filter);
    }
}

static int fits_winograd_range(const gs_image *input) {
    if (input->value_size != 2)
        return 0;
    u8x16 bits = {0};
    for (int32_t y = 0, row_bytes = 2 * input->width * input->channels; y < input->height; y++)
        for (const uint8_t *values = get_image_row(input, y), *end = values + row_bytes;
             values < end; values += 16)
            bits |= load(values);
    return !get_lane_bitmask((u8x16)((u16x8)bits >> INPUT_BITS != 0));
}

/* Wide, unmasked outputs (line crops) are split by columns, in whole tiles; all others by rows. */
static output_region get_chunk_region(const conv_task *task, int32_t chunk_index) {
    int32_t height = task->output.height, width = task->output.width,
            tile_width = TILE_SIZE * task->layer.dilation_x;
    if (task->mask || 8 * height > width)
        return (output_region){height * chunk_index / CHUNK_COUNT,
                               height * (chunk_index + 1) / CHUNK_COUNT, 0, width};
    int32_t tile_count = (width + tile_width - 1) / tile_width,
            right = tile_count * (chunk_index + 1) / CHUNK_COUNT * tile_width;
    return (output_region){0, height, tile_count * chunk_index / CHUNK_COUNT * tile_width,
                           right < width ? right : width};
}

void gs_convolve(const gs_forward_pass *pass, int32_t thread_index) {
    const gs_image *feature_maps = pass->feature_maps,
                   *mask = pass->mask.values ? &pass->mask : NULL;
    for (int32_t i = 0; i < pass->layer_count; i++) {
        if (pass->progress && get_completed_count(pass->progress + i) == CHUNK_COUNT)
            continue;
        const gs_conv_layer *layer = pass->layers + i;
        conv_task task = {.input = feature_maps[layer->source],
                          feature_maps[layer->residual],
                          feature_maps[i + 1],
                          mask,
                          *layer};
        task.patch_size = layer->height * layer->width * task.input.channels;
        if (layer->use_winograd && fits_winograd_range(&task.input))
            task.winograd_weights =
                get_winograd_weights(layer, task.output.channels, task.patch_size);
        void (*convolve)(conv_task, output_region) =
            select_variant(layer->max_instruction_set).convolve;
        if (!pass->progress) {
            convolve(task, (output_region){0, task.output.height, 0, task.output.width});
            continue;
        }
        for (int32_t step = 0; step < CHUNK_COUNT; step++) {
            int32_t chunk_index = get_preferred_chunk(thread_index, step);
            if (!claim_chunk(pass->progress + i, chunk_index))
                continue;
            convolve(task, get_chunk_region(&task, chunk_index));
            complete_chunk(pass->progress + i);
        }
        while (!wait_for_all_chunks(pass->progress + i))
            if (thread_index)
                return;
    }
}
