"""Finds the words of plain text in UTF-8. It must agree with `read_text` in corpus/text.py."""

import numpy as np

from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint8_t

from corpus.lines cimport (
    Cursor, end_of_line, opens_document, skip_indent, skip_spaces, space_length
)


def scan(const uint8_t[::1] text, Py_ssize_t max_tokens):
    """Read up to the first line with over `max_tokens` words.

    Return each word's start and end in the text, the tokens at which sentences and documents
    start, and the number of bytes that were read.
    """
    cdef Py_ssize_t size = text.shape[0]
    if size > INT32_MAX:
        raise ValueError("the text is too long for 32-bit offsets")
    # A word takes at least one byte, and one more parts it from the next.
    capacity = size // 2 + 1
    word_array = np.empty((capacity, 2), np.int32)
    sentence_array = np.empty(capacity, np.int64)
    document_array = np.empty(capacity, np.int64)
    cdef int32_t[:, ::1] words = word_array
    cdef int64_t[::1] sentences = sentence_array, documents = document_array
    cdef Py_ssize_t tokens = 0, sentence_count = 0, document_count = 0, position = 0, length
    cdef Cursor origin = &text[0]
    cdef Cursor start, end
    with nogil:
        while position < size:
            end = end_of_line(origin + position, origin + size)
            start = skip_indent(origin + position, end)
            if opens_document(start, end):
                documents[document_count] = tokens
                document_count += 1
            else:
                length = split_line(origin, start, end, words, tokens)
                if length > max_tokens:
                    break
                if length:
                    sentences[sentence_count] = tokens
                    sentence_count += 1
                    tokens += length
            position = min(end - origin + 1, size)
    return (
        word_array[:tokens],
        sentence_array[:sentence_count],
        document_array[:document_count],
        position,
    )


cdef inline Py_ssize_t split_line(
    Cursor origin, Cursor start, Cursor end, int32_t[:, ::1] words, Py_ssize_t first
) noexcept nogil:
    """Write the words of a line from row `first` on, and return how many there are."""
    cdef Py_ssize_t token = first
    start = skip_spaces(start, end)
    while start < end:
        words[token, 0] = start - origin
        while start < end and not space_length(start, end):
            start += 1
        words[token, 1] = start - origin
        token += 1
        start = skip_spaces(start, end)
    return token - first
