"""Sums over ranks under many sets of weights, which a bootstrap of Spearman's ρ is made of."""

import numpy as np

from libc.stdint cimport int64_t


def rank_moments(
    const int64_t[::1] x_places, const int64_t[::1] y_places, const double[:, ::1] weights
):
    """Return the weighted sums of xy, xx and yy, where x and y are ranks less their mean.

    An item's place is that of its value among the distinct ones, in order. `weights` has a row for
    each item, and each column gives one entry of each sum.
    """
    if not x_places.shape[0] == y_places.shape[0] == weights.shape[0]:
        raise ValueError("each item needs two places and a row of weights")
    x_array, x_squares = centred_ranks(x_places, weights)
    y_array, y_squares = centred_ranks(y_places, weights)
    product_array = np.zeros(weights.shape[1])
    cdef const double[:, ::1] x = x_array, y = y_array
    cdef double[::1] products = product_array
    cdef Py_ssize_t item, x_place, y_place, column
    with nogil:
        for item in range(weights.shape[0]):
            x_place, y_place = x_places[item], y_places[item]
            for column in range(weights.shape[1]):
                products[column] += weights[item, column] * x[x_place, column] * y[y_place, column]
    return product_array, x_squares, y_squares


cdef tuple centred_ranks(const int64_t[::1] places, const double[:, ::1] weights):
    """Return the rank of each place less the mean rank, and the weighted sums of their squares."""
    rank_array = np.zeros((np.max(places, initial=0) + 1, weights.shape[1]))
    square_array = np.zeros(weights.shape[1])
    cdef double[:, ::1] ranks = rank_array
    cdef double[::1] squares = square_array, below = np.zeros(weights.shape[1])
    cdef Py_ssize_t item, place, column
    cdef double tied, rank
    with nogil:
        for item in range(weights.shape[0]):
            place = places[item]
            for column in range(weights.shape[1]):
                ranks[place, column] += weights[item, column]  # for now, the weight of its ties
                below[column] -= weights[item, column] / 2
        for place in range(ranks.shape[0]):
            for column in range(weights.shape[1]):
                tied = ranks[place, column]
                rank = below[column] + tied / 2
                ranks[place, column] = rank
                squares[column] += tied * rank * rank
                below[column] += tied
    return rank_array, square_array
