"""The C through which kernels get memory, and learn in time that it is running out.

A kernel cannot raise, so a failed allocation is fatal. Work that can grow large therefore asks `has_memory` between its
steps, which keeps a margin for the next of them.
"""

ACCOUNT = '''\
cdef extern from *:
    """
    #include <stdlib.h>
    #if defined(_WIN32)
        #include <intrin.h>
        #include <malloc.h>
        #define SIZE_OF_BLOCK _msize
        #define ADD_TO_ACCOUNT(units) _InterlockedExchangeAdd(&units_held, units)
        /* Declared here, since the macros of windows.h take such names as `near` and `small`. */
        struct machine_memory { unsigned long length, load; unsigned long long physical, others[6]; };
        __declspec(dllimport) int __stdcall GlobalMemoryStatusEx(struct machine_memory *status);
        static double machine_bytes(void) {
            struct machine_memory status = {sizeof status};
            return GlobalMemoryStatusEx(&status) ? (double)status.physical : HUGE_VAL;
        }
        #define MACHINE_BYTES machine_bytes()
    #else
        #include <unistd.h>
        #if defined(__APPLE__)
            #include <malloc/malloc.h>
            #define SIZE_OF_BLOCK malloc_size
        #else
            #include <malloc.h>
            #define SIZE_OF_BLOCK malloc_usable_size
        #endif
        #define ADD_TO_ACCOUNT(units) __atomic_fetch_add(&units_held, units, __ATOMIC_RELAXED)
        #define MACHINE_BYTES ((double)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE))
    #endif
    #define ACCOUNT_UNIT 16  /* bytes, since a long may have only 32 bits */
    #define UNASKED_BYTES 32e6  /* this much is taken for granted */
    #define MARGIN_BYTES 64e6

    static volatile long units_held;
    static double allowed_bytes = 1e300;
    static void allow_memory(double bytes) { allowed_bytes = bytes; }
    static double memory_held(void) { return (double)ADD_TO_ACCOUNT(0) * ACCOUNT_UNIT; }
    static int has_memory(double more) {
        double held = memory_held(), probed = more + held / 2 + MARGIN_BYTES;
        void *volatile probe;
        if (held + more < UNASKED_BYTES) return 1;
        if (held + more > MACHINE_BYTES / 2 || held + more > allowed_bytes / 2) return 0;
        if (probed >= (double)PY_SSIZE_T_MAX) return 0;
        if (!(probe = malloc((size_t)probed))) return 0;
        free(probe);
        return 1;
    }
    """
    void allow_memory(double bytes) noexcept nogil
    double memory_held() noexcept nogil
    bint has_memory(double more) noexcept nogil
'''
MEMORY = '''\
cdef extern from *:
    """
    static long units_of(void *block) { return block ? (long)(SIZE_OF_BLOCK(block) / ACCOUNT_UNIT) : 0; }
    Py_NO_INLINE static void release(void *block) {
        if (!block) return;
        ADD_TO_ACCOUNT(-units_of(block));
        free(block);
    }
    Py_NO_INLINE static void *resized(void *block, size_t bytes) {
        long before = units_of(block);
        block = realloc(block, bytes ? bytes : 1);
        if (!block) Py_FatalError("navplugin: out of memory");
        ADD_TO_ACCOUNT(units_of(block) - before);
        return block;
    }
    Py_NO_INLINE static void *zeroed(size_t bytes) { return memset(resized(NULL, bytes), 0, bytes); }
    """
    void free "release"(void *block) noexcept nogil
    void *resized(void *block, size_t bytes) noexcept nogil
    void *zeroed(size_t bytes) noexcept nogil
'''
