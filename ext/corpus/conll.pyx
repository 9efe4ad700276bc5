"""Finds the cells of CoNLL in UTF-8.

It accepts a sentence only if `read_conll` in corpus/conll.py would read the same from it. It stops
at any other, without saying why: `read_conll` then reads that sentence or names its damage.
"""

import numpy as np

cimport cython
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint8_t

from corpus.lines cimport Cursor, end_of_line, opens_document, skip_indent, trim_spaces

cdef enum:
    ID = 0
    FORM = 1
    LEMMA = 2
    UPOS = 3
    HEAD = 6
    DEPREL = 7
    MIN_COLUMNS = 8
    MAX_COLUMNS = 10
    MAX_DIGITS = 8
    NOT_A_NUMBER = -1
    # The shortest line that adds to the output is "#newdoc". A row is longer.
    MIN_LINE_BYTES = 7

cdef struct Cell:
    Cursor start
    Cursor end


def scan(const uint8_t[::1] text, Py_ssize_t max_tokens):
    """Read up to the first sentence that is damaged or unusual.

    Return the start and end in the text of each token's form, lemma, tag and label, as an array of
    shape (tokens, 4, 2); each token's distance to its head; the tokens at which sentences and
    documents start; and the number of bytes that were read.
    """
    if text.shape[0] > INT32_MAX:
        raise ValueError("the text is too long for 32-bit offsets")
    cdef Scanner scanner = Scanner(text, max_tokens)
    cdef Py_ssize_t bytes_read
    with nogil:
        bytes_read = scanner.read_sentences()
    return (
        np.asarray(scanner.cells)[: scanner.tokens],
        np.asarray(scanner.heads)[: scanner.tokens],
        np.asarray(scanner.sentences)[: scanner.sentence_count],
        np.asarray(scanner.documents)[: scanner.document_count],
        bytes_read,
    )


@cython.final
@cython.internal
cdef class Scanner:
    """The state of one scan. The rows of the open sentence follow the accepted tokens."""

    cdef const uint8_t[::1] text
    cdef int32_t[:, :, ::1] cells
    cdef int32_t[::1] heads
    cdef int64_t[::1] sentences, documents
    cdef int32_t[::1] reached_from  # working space of `has_cycle`
    cdef Py_ssize_t max_tokens, tokens, sentence_count, document_count
    cdef Py_ssize_t length, blank_heads  # of the open sentence

    def __init__(self, const uint8_t[::1] text, Py_ssize_t max_tokens):
        capacity = text.shape[0] // MIN_LINE_BYTES + 1
        self.text = text
        self.max_tokens = max_tokens
        self.cells = np.empty((capacity, 4, 2), np.int32)
        self.heads = np.empty(capacity, np.int32)
        self.sentences = np.empty(capacity, np.int64)
        self.documents = np.empty(capacity, np.int64)
        self.reached_from = np.empty(capacity + 1, np.int32)

    cdef Py_ssize_t read_sentences(self) noexcept nogil:
        """Read sentences while they are accepted, and return where the last of them ends."""
        cdef Py_ssize_t size = self.text.shape[0], position = 0, accepted = 0
        cdef Cursor origin = &self.text[0]
        cdef Cursor start, end
        while position < size:
            end = end_of_line(origin + position, origin + size)
            start = skip_indent(origin + position, end)
            position = min(end - origin + 1, size)
            end = trim_spaces(start, end)
            if start == end:
                if not self.close_sentence():
                    return accepted
                accepted = position
            elif start[0] != c"#":
                if not self.read_row(start, end):
                    return accepted
            elif opens_document(start, end):
                self.documents[self.document_count] = self.tokens
                self.document_count += 1
        return size if self.close_sentence() else accepted

    cdef bint read_row(self, Cursor start, Cursor end) noexcept nogil:
        """Add a row to the open sentence, and return whether it is accepted."""
        cdef Cell[MAX_COLUMNS] row
        if not split_row(start, end, row):
            return False
        if to_number(row[ID]) != self.length + 1 or row[ID].start[0] == c"0":
            return is_range_or_empty_node(row[ID])

        cdef Py_ssize_t token = self.tokens + self.length
        if is_blank(row[HEAD]):
            self.heads[token] = 0
            self.blank_heads += 1
        else:
            self.heads[token] = to_number(row[HEAD])
        self.store(token, 0, row[FORM])
        self.store(token, 1, row[FORM] if is_blank(row[LEMMA]) else row[LEMMA])
        self.store(token, 2, row[UPOS])
        self.store(token, 3, row[DEPREL])
        self.length += 1
        return self.length <= self.max_tokens

    cdef inline void store(self, Py_ssize_t token, int column, Cell cell) noexcept nogil:
        self.cells[token, column, 0] = cell.start - &self.text[0]
        self.cells[token, column, 1] = cell.end - &self.text[0]

    cdef bint close_sentence(self) noexcept nogil:
        """Check the heads of the open sentence, and return whether it is accepted."""
        cdef int32_t* heads = &self.heads[self.tokens]
        cdef Py_ssize_t i
        if self.length == 0:
            return True
        if 0 < self.blank_heads < self.length:
            return False
        for i in range(self.length):
            if heads[i] == NOT_A_NUMBER or heads[i] > self.length:
                return False
        if has_cycle(heads, self.length, &self.reached_from[0]):
            return False

        for i in range(self.length):
            if heads[i]:
                heads[i] -= i + 1
        self.sentences[self.sentence_count] = self.tokens
        self.sentence_count += 1
        self.tokens += self.length
        self.length = self.blank_heads = 0
        return True


cdef inline bint split_row(Cursor start, Cursor end, Cell* row) noexcept nogil:
    """Split a line at its tabs, and return whether it has as many columns as CoNLL allows."""
    cdef Py_ssize_t column = 0, i
    cdef Cursor cursor = start
    # Tabs fall unpredictably, so they are counted and not branched on.
    while cursor < end and column < MAX_COLUMNS:
        row[column].end = cursor
        column += cursor[0] == c"\t"
        cursor += 1
    if not MIN_COLUMNS <= column + 1 <= MAX_COLUMNS:
        return False
    row[column].end = end
    row[0].start = start
    for i in range(1, MIN_COLUMNS):
        row[i].start = row[i - 1].end + 1
    return True


cdef inline bint is_blank(Cell cell) noexcept nogil:
    return cell.start == cell.end or (cell.end - cell.start == 1 and cell.start[0] == c"_")


cdef inline int32_t to_number(Cell cell) noexcept nogil:
    """Return the value of a cell of ASCII digits, or NOT_A_NUMBER."""
    cdef int32_t value = 0
    cdef Py_ssize_t i
    if not 1 <= cell.end - cell.start <= MAX_DIGITS:
        return NOT_A_NUMBER
    for i in range(cell.end - cell.start):
        if not c"0" <= cell.start[i] <= c"9":
            return NOT_A_NUMBER
        value = 10 * value + (cell.start[i] - c"0")
    return value


cdef bint is_range_or_empty_node(Cell cell) noexcept nogil:
    """Return whether an id is like `2-3` or `5.1`."""
    cdef Cursor mark = cell.start
    while mark < cell.end and mark[0] != c"-" and mark[0] != c".":
        mark += 1
    if mark == cell.end or to_number(Cell(cell.start, mark)) == NOT_A_NUMBER:
        return False
    return to_number(Cell(mark + 1, cell.end)) != NOT_A_NUMBER


cdef bint has_cycle(const int32_t* heads, Py_ssize_t length, int32_t* reached_from) noexcept nogil:
    """Return whether a word is its own ancestor. Heads count from 1, and 0 is the root."""
    cdef Py_ssize_t start, word
    reached_from[0] = -1
    for word in range(1, length + 1):
        reached_from[word] = 0
    for start in range(1, length + 1):
        word = start
        while not reached_from[word]:
            reached_from[word] = start
            word = heads[word - 1]
        if reached_from[word] == start:
            return True
    return False
