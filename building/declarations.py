"""The C behind the dialect: its types, and the Cython text that the weaver fills in for each struct and list."""

C_TYPES = {
    "int": "int",
    "float": "double",
    "bool": "bint",
    "Byte": "unsigned char",
    "Short": "short",
    "Long": "long long",
    "Unsigned": "unsigned int",
    "Single": "float",
}
PREAMBLE = """\
from libc.math cimport ceil, fabs, floor, sqrt
from libc.string cimport memcmp, memset
"""
# A hint for each cache line of some bytes. No processor faults on one, whatever the address.
PREFETCH = '''\
cdef extern from *:
    """
    #if defined(_MSC_VER) && !defined(__clang__)
        #define prefetch(address, size) ((void)0)
    #else
        static inline __attribute__((always_inline)) void prefetch(long long address, int size) {
            for (int offset = 0; offset < size; offset += 64) __builtin_prefetch((char *)(size_t)address + offset);
            __builtin_prefetch((char *)(size_t)address + size - 1);
            __asm__ __volatile__("");  /* or GCC finds that a kernel which only prefetches does nothing, and drops it */
        }
    #endif
    """
    void prefetch(long long address, int size) noexcept nogil
'''
# Stages through which a value that threads share is made once.
ATOMICS = '''\
cdef extern from *:
    """
    #if defined(_MSC_VER) && !defined(__clang__)
        #include <intrin.h>
        #if defined(_M_ARM64)
            #define stage_of(stage) ((int)__ldar32((volatile unsigned *)(stage)))
        #else
            #define stage_of(stage) (*(volatile int *)(stage))
        #endif
        #define advance_stage(stage, from) (_InterlockedCompareExchange((long *)(stage), (from) + 1, from) == (from))
    #else
        #define stage_of(stage) __atomic_load_n(stage, __ATOMIC_ACQUIRE)
        #define advance_stage(stage, from) __sync_bool_compare_and_swap(stage, from, (from) + 1)
    #endif
    """
    int stage_of(int *stage) noexcept nogil
    bint advance_stage(int *stage, int known) noexcept nogil
'''
# C rounds a quotient towards zero, and Python rounds it down.
DIVISION = """\
cdef inline long long floored_quotient(long long value, long long divisor) noexcept nogil:
    return value // divisor - (value % divisor != 0 and (value ^ divisor) < 0)

cdef inline long long floored_remainder(long long value, long long divisor) noexcept nogil:
    cdef long long rest = value % divisor
    return rest + divisor if rest != 0 and (value ^ divisor) < 0 else rest
"""
LIST_STRUCT = """\
cdef struct {name}_list:{place}
    {name}* items{place}
    int size
    int capacity
"""
LIST = """\
cdef inline void reserve_{name}({name}_list* values, int size) noexcept nogil:
    if size > values.capacity:
        values.capacity = max(size, 2 * values.capacity, 8)
        values.items = <{name}*>resized(values.items, values.capacity * sizeof({name}))

cdef inline void append_{name}({name}_list* values, {name} value) noexcept nogil:
    reserve_{name}(values, values.size + 1)
    values.items[values.size] = value
    values.size += 1

cdef inline {name} pop_{name}({name}_list* values) noexcept nogil:
    values.size -= 1
    return values.items[values.size]

cdef inline void resize_{name}({name}_list* values, int size) noexcept nogil:
    reserve_{name}(values, size)
    if size > values.size:
        memset(values.items + values.size, 0, (size - values.size) * sizeof({name}))
    values.size = size
"""
BLANK = """\
cdef inline {name} blank_{name}() noexcept nogil:
    cdef {name} value
    memset(&value, 0, sizeof({name}))
    return value
"""
