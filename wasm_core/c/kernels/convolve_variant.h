/* The convolution for one instruction set. convolve.c includes it once per set, and defines:
 *
 * VARIANT(name)  `name` with this variant's suffix
 * TARGET         the attribute that enables the instruction set
 * LANE_COUNT     32-bit accumulators per vector
 * PATCH_COUNT    patches multiplied at once: each takes two registers
 * ADD_PRODUCTS   the accumulators plus a pair of inputs times each lane's pair of weights
 * NARROW         two int32_t vectors as one int16_t vector, saturated */

#define SUMS VARIANT(sums)
#define INTEGERS VARIANT(integers)
#define FLOATS VARIANT(floats)
#define INLINE TARGET __attribute__((always_inline)) static inline

/* Sums are unsigned, so that an overflow is defined. */
typedef uint32_t SUMS __attribute__((vector_size(4 * LANE_COUNT)));
typedef int32_t INTEGERS __attribute__((vector_size(4 * LANE_COUNT)));
typedef float FLOATS __attribute__((vector_size(4 * LANE_COUNT), aligned(4), may_alias));

INLINE void VARIANT(multiply_patches)(const int16_t *inputs, const int16_t *weights, int32_t length,
                                      int32_t vector_count, SUMS sums[PATCH_COUNT][2]) {
    SUMS low[PATCH_COUNT] = {{0}}, high[PATCH_COUNT] = {{0}};
    for (const int16_t *end = inputs + length; inputs < end;
         inputs += 2, weights += 4 * LANE_COUNT) {
        UNROLLED
        for (int32_t p = 0; p < PATCH_COUNT; p++) {
            const char *pair = (const char *)inputs + (size_t)p * sizeof(patch_buffer);
            low[p] = ADD_PRODUCTS(low[p], pair, weights);
            if (vector_count == 2)
                high[p] = ADD_PRODUCTS(high[p], pair, weights + 2 * LANE_COUNT);
        }
    }
    UNROLLED
    for (int32_t p = 0; p < PATCH_COUNT; p++)
        sums[p][0] = low[p], sums[p][1] = high[p];
}

/* Applies scale, bias, residual and activation, and stores the channels from `first_channel`. */
INLINE void VARIANT(store_outputs)(const conv_task *task, output_position position,
                                   int32_t first_channel, int32_t vector_count,
                                   const INTEGERS sums[2]) {
    INTEGERS rounded[2] = {{0}};
    UNROLLED
    for (int32_t v = 0; v < vector_count; v++) {
        const FLOATS *scales = (const FLOATS *)(task->layer.scales + first_channel);
        const FLOATS *biases = (const FLOATS *)(task->layer.biases + first_channel);
        FLOATS values = __builtin_convertvector(sums[v], FLOATS) * scales[v] + biases[v];
        rounded[v] = (INTEGERS)((SUMS)(values + ROUNDING_MAGIC) - ROUNDING_MAGIC_BITS);
    }
    union {
        SUMS vector;
        i16x8 parts[LANE_COUNT / 4];
    } narrowed = {(SUMS)NARROW(rounded[0], rounded[1])};
    int32_t channels = task->output.channels, shift = task->layer.residual_shift;
    int16_t *destination =
        (int16_t *)get_image_row(&task->output, position.y) + position.x * channels + first_channel;
    UNROLLED
    for (int32_t i = 0; i < LANE_COUNT / 4; i++) {
        if (i && first_channel + 8 * i >= channels)
            break;
        i16x8 value = narrowed.parts[i];
        if (task->layer.residual) {
            const int16_t *row = (int16_t *)get_image_row(&task->residual, position.y >> shift);
            value = add_saturated_i16(
                value, (i16x8)load(row + (position.x >> shift) * channels + first_channel + 8 * i));
        }
        store(destination + 8 * i,
              (u8x16)max_i16(value, (i16x8){0} + (int16_t)task->layer.activation_min));
    }
}

/* Applies 1 or 2 vectors of filters to the patches, which with `use_winograd` are transformed
 * tiles. */
INLINE void VARIANT(apply_filters)(const conv_task *task, patch_buffer *patches,
                                   const output_position *positions, int32_t first_channel,
                                   int32_t vector_count, int use_winograd) {
    int32_t term_count = use_winograd ? TERM_COUNT : 1,
            length = use_winograd ? task->patch_size / 3 : task->patch_size;
    const int16_t *weights = (use_winograd ? task->winograd_weights : task->layer.weights) +
                             first_channel * term_count * length;
    SUMS term_sums[TERM_COUNT][PATCH_COUNT][2];
    for (int32_t k = 0; k < term_count; k++, weights += 2 * LANE_COUNT * length)
        VARIANT(multiply_patches)(patches[0] + k * length, weights, length, vector_count,
                                  term_sums[k]);
    for (int32_t p = 0; p < PATCH_COUNT; p++) {
        INTEGERS sums[TILE_SIZE][2] = {
            {(INTEGERS)term_sums[0][p][0], (INTEGERS)term_sums[0][p][1]}};
        UNROLLED
        for (int32_t v = 0; v < vector_count * use_winograd; v++) {
            SUMS sums_x8[TILE_SIZE] =
                TRANSFORM_OUTPUTS_X8(term_sums[0][p][v], term_sums[1][p][v], term_sums[2][p][v],
                                     term_sums[3][p][v], term_sums[4][p][v], term_sums[5][p][v]);
            UNROLLED
            for (int32_t i = 0; i < TILE_SIZE; i++)
                sums[i][v] = (INTEGERS)sums_x8[i] >> 3;
        }
        output_position position = positions[p];
        UNROLLED
        for (int32_t i = 0; i < TILE_SIZE; i++, position.x += task->layer.dilation_x) {
            if (!i || (use_winograd && position.x < position.end))
                VARIANT(store_outputs)(task, position, first_channel, vector_count, sums[i]);
        }
    }
}

INLINE void VARIANT(convolve_region)(const conv_task *task, output_region region,
                                     int use_winograd) {
    _Alignas(64) patch_buffer patches[PATCH_COUNT];
    output_position next = find_next_run((output_position){.y = region.top, .end = region.left},
                                         region, &task->layer, task->mask, &task->output);
    while (next.y < region.bottom) {
        output_position positions[PATCH_COUNT];
        for (int32_t p = 0; p < PATCH_COUNT; p++) {
            positions[p] = next.y < region.bottom ? next : positions[0]; /* pads the last batch */
            (use_winograd ? gather_winograd_terms : gather_patch)(&task->input, &task->layer,
                                                                  positions[p], patches[p]);
            if ((next.x = get_next_column(next, use_winograd ? TILE_SIZE : 1,
                                          task->layer.dilation_x)) >= next.end)
                next = find_next_run(next, region, &task->layer, task->mask, &task->output);
        }
        for (int32_t first_channel = 0; first_channel < task->output.channels;
             first_channel += 2 * LANE_COUNT)
            if (LANE_COUNT == 4 || first_channel + LANE_COUNT < task->output.channels)
                VARIANT(apply_filters)(task, patches, positions, first_channel, 2, use_winograd);
            else
                VARIANT(apply_filters)(task, patches, positions, first_channel, 1, use_winograd);
    }
}

/* `task` is passed by value, so that the compiler knows that no store aliases it. */
TARGET __attribute__((flatten)) static void VARIANT(convolve)(conv_task task,
                                                              output_region region) {
    if (task.winograd_weights)
        VARIANT(convolve_region)(&task, region, 1);
    else
        VARIANT(convolve_region)(&task, region, 0);
}

#undef SUMS
#undef INTEGERS
#undef FLOATS
#undef INLINE
#undef VARIANT
#undef TARGET
#undef LANE_COUNT
#undef PATCH_COUNT
#undef ADD_PRODUCTS
#undef NARROW
