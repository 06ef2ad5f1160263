/* The libFuzzer entry point: the first byte selects a group of functions of glyphspot.h. */
#include "input.h"

fuzz_input run_input(const uint8_t *bytes, size_t size) {
    static void (*const TARGETS[])(fuzz_input *) = {fuzz_detector, fuzz_detector, fuzz_resampling,
                                                    fuzz_convolution, fuzz_hog};
    fuzz_input fuzzer = {.bytes = bytes + 1, .size = size - 1};
    TARGETS[bytes[0] % (sizeof TARGETS / sizeof *TARGETS)](&fuzzer);
    return fuzzer;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    if (size >= 2) {
        fuzz_input fuzzer = run_input(bytes, size);
        free_buffers(&fuzzer);
    }
    return 0;
}
