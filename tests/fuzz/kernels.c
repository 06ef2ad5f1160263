/* Fuzzes resampling, convolution and HOG with any arguments that glyphspot.h allows. */
#include <assert.h>

#include "input.h"

static gs_image read_rgba_image(fuzz_input *fuzzer) {
    int32_t height = read_int(fuzzer, 1, 40);
    return read_image(fuzzer, height, read_int(fuzzer, 1, 70), 4, 1);
}

static void fuzz_resize(fuzz_input *fuzzer, const gs_image *source) {
    int32_t height = read_int(fuzzer, 1, 24);
    gs_image destination = allocate_image(fuzzer, height, read_int(fuzzer, 1, 24), 4, 1);
    float left = read_float(fuzzer, -50, 100), top = read_float(fuzzer, -50, 100);
    float step_x = read_float(fuzzer, 0.01f, 10), step_y = read_float(fuzzer, 0.01f, 100);
    gs_resize(source, &destination, left, top, step_x, step_y,
              ALLOCATE(fuzzer, uint16_t, 4 * source->width));
}

static void fuzz_downsample(fuzz_input *fuzzer, const gs_image *source) {
    if (source->height < 2 || source->width < 2)
        return;
    gs_image destination =
        allocate_image(fuzzer, source->height / 2, read_int(fuzzer, 1, source->width / 2), 4, 1);
    gs_downsample_2x(source, &destination);
}

static void fuzz_sample_crops(fuzz_input *fuzzer, const gs_image *source) {
    int32_t count = read_int(fuzzer, 1, 3), width = 0;
    gs_crop *crops = ALLOCATE(fuzzer, gs_crop, count);
    for (int32_t i = 0; i < count; width += crops[i++].column_count) {
        float transform[6];
        for (int k = 0; k < 6; k++)
            transform[k] = read_float(fuzzer, -1, 1) * (k < 2 ? 200 : 8);
        crops[i] = (gs_crop){transform[0], transform[1], transform[2], transform[3],
                             transform[4], transform[5], width,        read_int(fuzzer, 1, 16)};
    }
    gs_image destination = allocate_image(fuzzer, read_int(fuzzer, 1, 12), width, 4, 1);
    gs_sample_crops(source, crops, count, &destination);
}

static void fuzz_dilate(fuzz_input *fuzzer) {
    int32_t height = read_int(fuzzer, 1, 12), width = read_int(fuzzer, 1, 50),
            radius = read_int(fuzzer, 0, 20);
    gs_image source = read_image(fuzzer, height, width, 1, 1),
             destination = allocate_image(fuzzer, height, width, 1, 1);
    gs_dilate(&source, radius, ALLOCATE(fuzzer, uint8_t, width + 2 * radius), &destination);
    assert(*(uint8_t *)destination.values >= *(uint8_t *)source.values);
}

void fuzz_resampling(fuzz_input *fuzzer) {
    gs_image source = read_rgba_image(fuzzer);
    fuzz_resize(fuzzer, &source);
    fuzz_downsample(fuzzer, &source);
    fuzz_sample_crops(fuzzer, &source);
    fuzz_dilate(fuzzer);
    gs_image gray = allocate_image(fuzzer, source.height, source.width, 1, 1);
    gs_convert_to_gray(&source, &gray);
    int32_t first_width = read_int(fuzzer, 1, source.width),
            widths[] = {first_width, source.width - first_width};
    gs_standardize_crops(&source, widths, 1 + (widths[1] > 0), &gray);
    if (gs_is_opaque(&source))
        assert(((uint8_t *)source.values)[3] == 255);
}

static gs_conv_layer read_conv_layer(fuzz_input *fuzzer, int32_t output_channels) {
    int use_winograd = read_int(fuzzer, 0, 1);
    gs_conv_layer layer = {.height = read_int(fuzzer, 1, 4)};
    layer.width = use_winograd ? 3 : read_int(fuzzer, 1, 8),
    layer.stride_x = use_winograd ? 1 : read_int(fuzzer, 1, 3);
    layer.stride_y = read_int(fuzzer, 1, 3), layer.dilation_x = read_int(fuzzer, 1, 4);
    layer.pad_y = read_int(fuzzer, 0, 3), layer.pad_x = read_int(fuzzer, 0, 8);
    layer.residual = 2 * read_int(fuzzer, 0, 1), layer.residual_shift = read_int(fuzzer, 0, 1);
    layer.mask_shift = read_int(fuzzer, 0, 3),
    layer.activation_min = read_int(fuzzer, 0, 1) ? 0 : INT16_MIN;
    float *scales = ALLOCATE(fuzzer, float, output_channels),
          *biases = ALLOCATE(fuzzer, float, output_channels);
    for (int32_t i = 0; i < output_channels; i++)
        scales[i] = read_float(fuzzer, -0.01f, 0.01f), biases[i] = read_float(fuzzer, -4e4f, 4e4f);
    layer.scales = scales, layer.biases = biases;
    return layer;
}

/* Every instruction set, with Winograd tiles and chunking, must match the baseline without them. */
void fuzz_convolution(fuzz_input *fuzzer) {
    int32_t value_size = read_int(fuzzer, 1, 2), channels = 4 * value_size * read_int(fuzzer, 1, 4);
    int32_t height = read_int(fuzzer, 1, 6), width = read_int(fuzzer, 1, 24);
    int32_t output_height = read_int(fuzzer, 1, 4), output_width = read_int(fuzzer, 1, 20),
            output_channels = 8 * read_int(fuzzer, 1, 7);
    int32_t padded_channels =
        (output_channels + GS_FILTER_GROUP_SIZE - 1) / GS_FILTER_GROUP_SIZE * GS_FILTER_GROUP_SIZE;
    gs_conv_layer layer = read_conv_layer(fuzzer, padded_channels);
    size_t patch_size = (size_t)(layer.height * layer.width * channels);
    int8_t *weights = ALLOCATE(fuzzer, int8_t, patch_size *(size_t)output_channels);
    fill_bytes(fuzzer, weights, patch_size * (size_t)output_channels);

    gs_image feature_maps[3], mask;
    feature_maps[0] = read_image(fuzzer, height, width, channels, value_size);
    if (read_int(fuzzer, 0, 3))
        for (size_t i = 1; i < fuzzer->sizes[fuzzer->buffer_count - 1]; i += 2)
            ((uint8_t *)feature_maps[0].values)[i] &= 15;
    feature_maps[1] = allocate_image(fuzzer, output_height, output_width, output_channels, 2);
    size_t size = fuzzer->sizes[fuzzer->buffer_count - 1];
    uint8_t *expected = ALLOCATE(fuzzer, uint8_t, size);
    feature_maps[2] =
        read_image(fuzzer, ((output_height - 1) >> layer.residual_shift) + 1,
                   ((output_width - 1) >> layer.residual_shift) + 1, output_channels, 2);
    mask = read_image(fuzzer, ((output_height - 1) >> layer.mask_shift) + 1,
                      ((output_width - 1) >> layer.mask_shift) + 1, 1, 1);
    for (size_t i = 0; i < fuzzer->sizes[fuzzer->buffer_count - 1]; i++)
        ((uint8_t *)mask.values)[i] &= 129;
    gs_forward_pass pass = {&layer, feature_maps, NULL, 1,
                            read_int(fuzzer, 0, 1) ? mask : (gs_image){0}};

    for (int32_t variant = -1; variant <= GS_VNNI; variant++) {
        layer.max_instruction_set = variant < 0 ? GS_BASELINE : variant;
        layer.weights = calloc(3 * (size_t)padded_channels * patch_size, sizeof *layer.weights);
        gs_pack_weights(weights, output_channels, channels, &layer);
        layer.use_winograd &= variant >= 0;
        memset(feature_maps[1].values, 0xBE, size);
        gs_progress progress = {0};
        pass.progress = variant >= 0 && read_int(fuzzer, 0, 1) ? &progress : NULL;
        gs_convolve(&pass, read_int(fuzzer, 0, 1));
        free(layer.weights);
        if (variant < 0)
            memcpy(expected, feature_maps[1].values, size);
        assert(!memcmp(expected, feature_maps[1].values, size));
    }
    assert(*(int16_t *)feature_maps[1].values >= layer.activation_min);
}

void fuzz_hog(fuzz_input *fuzzer) {
    int32_t cell_rows = read_int(fuzzer, 1, 6), cell_columns = read_int(fuzzer, 1, 12);
    gs_image crop = read_image(fuzzer, cell_rows * GS_HOG_CELL, cell_columns * GS_HOG_CELL, 4, 1);
    int32_t count = cell_rows * cell_columns * GS_HOG_BINS;
    int16_t *cells = memset(ALLOCATE(fuzzer, int16_t, count), -1, sizeof *cells * (size_t)count);
    gs_compute_hog(&crop, ALLOCATE(fuzzer, uint8_t, (crop.width + GS_PADDING_BYTES) * crop.height),
                   cells);
    for (int32_t i = 0; i < count; i++)
        assert(cells[i] >= 0);

    gs_hog_line line = {count / GS_HOG_BINS, read_int(fuzzer, 0, 1)};
    float noise = read_float(fuzzer, 1, 10), energy;
    gs_normalize_hog(&line, 1, noise, cells, &energy);
    assert(energy >= noise);
    for (int32_t i = 0; i < count; i++)
        assert(cells[i] >= 0);
}
