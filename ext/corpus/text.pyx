"""The loops over plain text. `scan` must agree with `read_text` in corpus/text.py."""

import numpy as np

from libc.stdint cimport INT32_MAX, int8_t, int32_t, int64_t, uint8_t

from corpus.lines cimport (
    Cursor, end_of_line, end_of_word, opens_document, skip_indent, skip_spaces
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
        start = end_of_word(start, end)
        words[token, 1] = start - origin
        token += 1
        start = skip_spaces(start, end)
    return token - first


def words_of_pieces(
    const int32_t[::1] pieces,
    const int64_t[::1] starts,
    const int32_t[::1] words,
    const int8_t[::1] may_end,
    const int8_t[::1] may_open,
):
    """Put words in the place of pieces. Piece p has words[starts[p]:starts[p + 1]].

    Return the words, how many stand before each piece and before the end, and for each word and
    the end whether a sentence opens: the word before may end one, and a piece there may open one.
    """
    before_array = np.zeros(pieces.shape[0] + 1, np.int64)
    cdef int64_t[::1] before = before_array
    cdef Py_ssize_t i, place, token = 0
    with nogil:
        for i in range(pieces.shape[0]):
            before[i + 1] = before[i] + starts[pieces[i] + 1] - starts[pieces[i]]
    token_array = np.empty(before[pieces.shape[0]], np.int32)
    opens_array = np.zeros(len(token_array) + 1, np.int8)
    cdef int32_t[::1] tokens = token_array
    cdef int8_t[::1] opens = opens_array
    with nogil:
        for i in range(pieces.shape[0]):
            opens[token] &= may_open[pieces[i]]
            for place in range(starts[pieces[i]], starts[pieces[i] + 1]):
                tokens[token] = words[place]
                token += 1
                opens[token] = may_end[place]
    return token_array, before_array, opens_array.view(bool)
