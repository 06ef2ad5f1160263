/* Runs the harness on seeded inputs, and prints a digest of all buffers after each run. */
#ifdef DIGESTS
#include <stdio.h>

#include "input.h"

int main(int argc, char **argv) {
    uint64_t state = 1;
    for (int run = argc > 1 ? atoi(argv[1]) : 0; run > 0; run--) {
        uint8_t bytes[512];
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = (uint8_t)((state = state * 6364136223846793005u + 1) >> 56);
        fuzz_input fuzzer = run_input(bytes, 2 + bytes[1] * 2u);
        uint32_t digest = 0;
        for (int i = 0; i < fuzzer.buffer_count; i++)
            for (size_t offset = 0; offset < fuzzer.sizes[i]; offset++)
                digest = digest * 16777619u + ((uint8_t *)fuzzer.buffers[i])[offset];
        printf("%08x\n", digest);
        free_buffers(&fuzzer);
    }
}
#endif
