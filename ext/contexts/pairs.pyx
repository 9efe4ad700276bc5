"""The inner loops of building an index of pairs."""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint32_t


def pairs_of_arcs(
    const int32_t[::1] words,
    const int32_t[::1] heads,
    const int32_t[::1] modifiers,
    const int32_t[::1] labels,
    const int32_t[:, :, ::1] suffixes,
):
    """Return the word and the context key of both pairs of each arc, for each of its bags.

    `suffixes[label, bag]` holds the suffix of the modifier as a context and then that of the head,
    or -1 past the label's last bag. A key has the suffix in its high half and the word in its low.
    The pairs are sorted by the position of their word, by a stable counting sort.
    """
    if not heads.shape[0] == modifiers.shape[0] == labels.shape[0] or suffixes.shape[2] != 2:
        raise ValueError("the arrays of the arcs do not fit together")
    cdef int32_t[::1] bags = (np.asarray(suffixes)[:, :, 0] >= 0).sum(axis=1, dtype=np.int32)
    cdef int64_t[::1] next_pair = np.zeros(words.shape[0] + 1, np.int64)  # of each token
    cdef Py_ssize_t arc, bag, token, head, modifier, pair
    with nogil:
        for arc in range(labels.shape[0]):
            check_id(heads[arc], words.shape[0])
            check_id(modifiers[arc], words.shape[0])
            check_id(labels[arc], bags.shape[0])
            next_pair[heads[arc] + 1] += bags[labels[arc]]
            next_pair[modifiers[arc] + 1] += bags[labels[arc]]
        for token in range(words.shape[0]):
            next_pair[token + 1] += next_pair[token]

    word_array = np.empty(next_pair[words.shape[0]], np.int32)
    key_array = np.empty(len(word_array), np.int64)
    cdef int32_t[::1] pair_words = word_array
    cdef int64_t[::1] keys = key_array
    with nogil:
        for arc in range(labels.shape[0]):
            head, modifier = heads[arc], modifiers[arc]
            for bag in range(bags[labels[arc]]):
                pair = next_pair[head]
                next_pair[head] += 1
                pair_words[pair] = words[head]
                keys[pair] = context_key(suffixes[labels[arc], bag, 0], words[modifier])

                pair = next_pair[modifier]
                next_pair[modifier] += 1
                pair_words[pair] = words[modifier]
                keys[pair] = context_key(suffixes[labels[arc], bag, 1], words[head])
    return word_array, key_array


def keep_pairs(
    const int32_t[:, ::1] pairs, Py_ssize_t words, const int32_t[::1] new_ids, int64_t[::1] counts
):
    """Return the (word, context) rows with a word below `words` and a new id that is not -1.

    The contexts get their new ids, and each kept pair is added to `counts` under that id.
    """
    if pairs.shape[1] != 2:
        raise ValueError("a pair is a word and a context")
    kept_array = np.empty((pairs.shape[0], 2), np.int32)
    cdef int32_t[:, ::1] kept = kept_array
    cdef Py_ssize_t i, count = 0
    cdef int32_t context
    with nogil:
        for i in range(pairs.shape[0]):
            check_id(pairs[i, 1], new_ids.shape[0])
            context = new_ids[pairs[i, 1]]
            kept[count, 0], kept[count, 1] = pairs[i, 0], context
            count += (context >= 0) & (pairs[i, 0] < words)
        for i in range(count):
            check_id(kept[i, 1], counts.shape[0])
            counts[kept[i, 1]] += 1
    return kept_array[:count]


cdef inline int64_t context_key(int32_t suffix, uint32_t word) noexcept nogil:
    return <int64_t>suffix << 32 | word


cdef inline int check_id(Py_ssize_t id, Py_ssize_t limit) except -1 nogil:
    if not 0 <= id < limit:
        raise ValueError("an id is outside its table")
    return 0
