"""SplitMix64 (Steele, Lea and Flood 2014), whose n-th number is a function of seed and n."""

from libc.stdint cimport uint64_t


cdef inline uint64_t random_bits(uint64_t seed, uint64_t n) noexcept nogil:
    cdef uint64_t z = seed + n * 0x9E3779B97F4A7C15ULL
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9ULL
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBULL
    return z ^ (z >> 31)


cdef inline float uniform(uint64_t bits) noexcept nogil:
    """A number in [0, 1) from the low 24 bits."""
    return <int>(bits & 0xFFFFFF) * <float>(1.0 / 16777216)
