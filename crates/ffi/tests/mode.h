// The floating-point control register. C has no portable way to turn on traps or flush-to-zero.
#pragma once

#include <stdint.h>

#ifdef __x86_64__
#include <xmmintrin.h>

// A set bit of TRAPS turns a trap off. FLUSH is flush-to-zero and denormals-are-zero.
enum { TRAPS = 0x1F80, FLUSH = 0x8040, ROUND_DOWN = 0x2000, STATUS_FLAGS = 0x3F };

static inline uint64_t get_mode(void) {
    return _mm_getcsr() & ~STATUS_FLAGS;
}

static inline void set_mode(uint64_t mode) {
    _mm_setcsr((unsigned)mode);
}
#else
// On aarch64, a set bit of TRAPS turns a trap on.
enum { TRAPS = 0x9F00, FLUSH = 1 << 24, ROUND_DOWN = 1 << 23 };

static inline uint64_t get_mode(void) {
    uint64_t mode;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
}

static inline void set_mode(uint64_t mode) {
    __asm__ volatile("msr fpcr, %0" : : "r"(mode) : "memory");
}
#endif
