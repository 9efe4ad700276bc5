"""Memory that is allocated without the GIL."""

from libc.stdlib cimport realloc


cdef inline void* resized(void* block, size_t size) except NULL nogil:
    """Return `realloc(block, size)`. On a MemoryError the block is left as it was."""
    cdef void* moved = realloc(block, size)
    if moved == NULL:
        with gil:
            raise MemoryError()
    return moved
