/* 128-bit vectors for both WebAssembly and native builds.
 *
 * The compilers' vector extensions provide arithmetic and comparison. The few operations that they
 * lack, or compile poorly, are wrapped here, so that other files are architecture-independent. */
#ifndef GLYPHSPOT_SIMD_H
#define GLYPHSPOT_SIMD_H

#include <stdint.h>
#include <string.h>

typedef uint8_t u8x16 __attribute__((vector_size(16)));
typedef uint16_t u16x8 __attribute__((vector_size(16)));
typedef int16_t i16x8 __attribute__((vector_size(16)));
typedef uint32_t u32x4 __attribute__((vector_size(16)));
typedef int32_t i32x4 __attribute__((vector_size(16)));
typedef uint64_t u64x2 __attribute__((vector_size(16)));
typedef float f32x4 __attribute__((vector_size(16)));

#if defined(__wasm_simd128__)
#include <wasm_simd128.h>
#define SELECT_BY_ARCHITECTURE(wasm, sse2, neon) (wasm)
#define AS_NATIVE(vector) ((v128_t)(vector))
#elif defined(__SSE2__)
#include <emmintrin.h>
#define SELECT_BY_ARCHITECTURE(wasm, sse2, neon) (sse2)
#define AS_NATIVE(vector) ((__m128i)(vector))
#elif defined(__aarch64__)
#include <arm_neon.h>
#define SELECT_BY_ARCHITECTURE(wasm, sse2, neon) (neon)
#else
#error "glyphspot needs WebAssembly SIMD, SSE2 or 64-bit Arm"
#endif

/* For loops of up to 24 iterations. Clang does not unroll at all if given too high a count. */
#ifdef __clang__
#define UNROLLED _Pragma("unroll")
#else
#define UNROLLED _Pragma("GCC unroll 24")
#endif

static inline u8x16 load(const void *source) {
    u8x16 vector;
    memcpy(&vector, source, sizeof vector);
    return vector;
}

static inline void store(void *destination, u8x16 vector) {
    memcpy(destination, &vector, sizeof vector);
}

static inline uint32_t load32(const void *source) {
    uint32_t value;
    memcpy(&value, source, sizeof value);
    return value;
}

/* Broadcasts the 4 bytes at `source` to every 32-bit lane. */
static inline u8x16 load_splat32(const void *source) {
    uint32_t lane = load32(source);
    return (u8x16)(u32x4){lane, lane, lane, lane};
}

/* Eight bytes from each address. */
static inline u8x16 load_halves(const void *first, const void *second) {
    uint64_t low, high;
    memcpy(&low, first, sizeof low);
    memcpy(&high, second, sizeof high);
    return (u8x16)(u64x2){low, high};
}

static inline u16x8 widen_low(u8x16 a) {
    return (u16x8)SELECT_BY_ARCHITECTURE(wasm_u16x8_extend_low_u8x16(AS_NATIVE(a)),
                                         _mm_unpacklo_epi8(AS_NATIVE(a), _mm_setzero_si128()),
                                         vmovl_u8(vget_low_u8((uint8x16_t)a)));
}

static inline u16x8 widen_high(u8x16 a) {
    return (u16x8)SELECT_BY_ARCHITECTURE(wasm_u16x8_extend_high_u8x16(AS_NATIVE(a)),
                                         _mm_unpackhi_epi8(AS_NATIVE(a), _mm_setzero_si128()),
                                         vmovl_high_u8((uint8x16_t)a));
}

/* Multiplies lane by lane and adds adjacent pairs. */
static inline i32x4 dot_pairs(i16x8 a, i16x8 b) {
    return (i32x4)SELECT_BY_ARCHITECTURE(
        wasm_i32x4_dot_i16x8(AS_NATIVE(a), AS_NATIVE(b)),
        _mm_madd_epi16(AS_NATIVE(a), AS_NATIVE(b)),
        vpaddq_s32(vmull_s16(vget_low_s16((int16x8_t)a), vget_low_s16((int16x8_t)b)),
                   vmull_high_s16((int16x8_t)a, (int16x8_t)b)));
}

static inline i16x8 narrow_to_i16(i32x4 low, i32x4 high) {
    return (i16x8)SELECT_BY_ARCHITECTURE(
        wasm_i16x8_narrow_i32x4(AS_NATIVE(low), AS_NATIVE(high)),
        _mm_packs_epi32(AS_NATIVE(low), AS_NATIVE(high)),
        vcombine_s16(vqmovn_s32((int32x4_t)low), vqmovn_s32((int32x4_t)high)));
}

static inline u8x16 narrow_to_u8(i16x8 low, i16x8 high) {
    return (u8x16)SELECT_BY_ARCHITECTURE(
        wasm_u8x16_narrow_i16x8(AS_NATIVE(low), AS_NATIVE(high)),
        _mm_packus_epi16(AS_NATIVE(low), AS_NATIVE(high)),
        vcombine_u8(vqmovun_s16((int16x8_t)low), vqmovun_s16((int16x8_t)high)));
}

static inline i16x8 add_saturated_i16(i16x8 a, i16x8 b) {
    return (i16x8)SELECT_BY_ARCHITECTURE(wasm_i16x8_add_sat(AS_NATIVE(a), AS_NATIVE(b)),
                                         _mm_adds_epi16(AS_NATIVE(a), AS_NATIVE(b)),
                                         vqaddq_s16((int16x8_t)a, (int16x8_t)b));
}

static inline i16x8 max_i16(i16x8 a, i16x8 b) {
    return (i16x8)SELECT_BY_ARCHITECTURE(wasm_i16x8_max(AS_NATIVE(a), AS_NATIVE(b)),
                                         _mm_max_epi16(AS_NATIVE(a), AS_NATIVE(b)),
                                         vmaxq_s16((int16x8_t)a, (int16x8_t)b));
}

/* Rounds values within +-2^22 by adding a magic number that aligns the units with the mantissa's
 * last bit: WebAssembly's own conversion must saturate, and costs several instructions. */
#define ROUNDING_MAGIC 0x1.8p23f
#define ROUNDING_MAGIC_BITS 0x4B400000u
static inline i32x4 round_to_i32(f32x4 a) {
    return (i32x4)((u32x4)(a + ROUNDING_MAGIC) - ROUNDING_MAGIC_BITS);
}

static inline f32x4 sqrt_f32(f32x4 a) {
    return (f32x4)SELECT_BY_ARCHITECTURE(wasm_f32x4_sqrt(AS_NATIVE(a)), _mm_sqrt_ps((__m128)a),
                                         vsqrtq_f32((float32x4_t)a));
}

/* (a + b + 1) / 2 */
static inline u8x16 average_u8(u8x16 a, u8x16 b) {
    return (u8x16)SELECT_BY_ARCHITECTURE(wasm_u8x16_avgr(AS_NATIVE(a), AS_NATIVE(b)),
                                         _mm_avg_epu8(AS_NATIVE(a), AS_NATIVE(b)),
                                         vrhaddq_u8((uint8x16_t)a, (uint8x16_t)b));
}

static inline u8x16 splat_u8(uint8_t value) { return (u8x16){0} + value; }

static inline u8x16 min_u8(u8x16 a, u8x16 b) {
    return (u8x16)SELECT_BY_ARCHITECTURE(wasm_u8x16_min(AS_NATIVE(a), AS_NATIVE(b)),
                                         _mm_min_epu8(AS_NATIVE(a), AS_NATIVE(b)),
                                         vminq_u8((uint8x16_t)a, (uint8x16_t)b));
}

static inline u8x16 max_u8(u8x16 a, u8x16 b) {
    return (u8x16)SELECT_BY_ARCHITECTURE(wasm_u8x16_max(AS_NATIVE(a), AS_NATIVE(b)),
                                         _mm_max_epu8(AS_NATIVE(a), AS_NATIVE(b)),
                                         vmaxq_u8((uint8x16_t)a, (uint8x16_t)b));
}

/* max(a - b, 0) */
static inline u8x16 subtract_saturated_u8(u8x16 a, u8x16 b) {
    return (u8x16)SELECT_BY_ARCHITECTURE(wasm_u8x16_sub_sat(AS_NATIVE(a), AS_NATIVE(b)),
                                         _mm_subs_epu8(AS_NATIVE(a), AS_NATIVE(b)),
                                         vqsubq_u8((uint8x16_t)a, (uint8x16_t)b));
}

/* 255 where a >= b, and else 0. */
static inline u8x16 compare_ge_u8(u8x16 a, u8x16 b) { return (u8x16)(a >= b); }

static const u8x16 LANE_BITS = {1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};

/* Bit i is set where lane i of the comparison result `mask` is true. */
static inline uint32_t get_lane_bitmask(u8x16 mask) {
    return (uint32_t)SELECT_BY_ARCHITECTURE(
        wasm_i8x16_bitmask(AS_NATIVE(mask)), _mm_movemask_epi8(AS_NATIVE(mask)),
        vaddv_u8(vget_low_u8((uint8x16_t)(mask & LANE_BITS))) |
            vaddv_u8(vget_high_u8((uint8x16_t)(mask & LANE_BITS))) << 8);
}

/* The inverse of `get_lane_bitmask`. */
static inline u8x16 expand_lane_bitmask(uint32_t bitmask) {
    const uint64_t byte_broadcast = 0x0101010101010101u;
    u8x16 broadcast =
        (u8x16)(u64x2){(bitmask & 255) * byte_broadcast, (bitmask >> 8 & 255) * byte_broadcast};
    return (u8x16)((broadcast & LANE_BITS) == LANE_BITS);
}

/* Sets the lowest min(count, 16) bits. */
static inline uint32_t make_prefix_bitmask(int32_t count) {
    return (1u << (count < 16 ? count : 16)) - 1;
}

/* 255 in the first min(count, 16) lanes, and else 0. */
static inline u8x16 make_prefix_mask(int32_t count) {
    const u8x16 lane_indices = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return ~compare_ge_u8(lane_indices, splat_u8((uint8_t)(count < 16 ? count : 16)));
}

/* Clears `clear_bits` and sets `set_bits` in `count` bytes, accessing up to 15 bytes further. */
static inline void update_bits(uint8_t *bytes, int32_t count, uint8_t clear_bits,
                               uint8_t set_bits) {
    for (int32_t i = 0; i < count; i += 16) {
        u8x16 mask = make_prefix_mask(count - i);
        store(bytes + i, (load(bytes + i) & ~(mask & clear_bits)) | (mask & set_bits));
    }
}

#endif
