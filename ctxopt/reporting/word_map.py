"""A map of words: their places in a plane, and one HTML page that shows them with no network."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader

from ctxopt.embedder.neighbour_lists import Listed
from ctxopt.embedder.vectors import Matrix, unit_rows
from ctxopt.reporting.neighbours import legend

_LEAST_FOR_TSNE = 10  # different vectors
_PERPLEXITY = 15


def plane_points(vectors: Matrix) -> Matrix:
    """Return a point between (0, 0) and (1, 1) for each vector, by t-SNE, or by PCA for a few."""
    from sklearn.decomposition import PCA
    from sklearn.manifold import TSNE

    # Between rows of length 1, distance ranks as the cosine does. Both methods need two columns.
    distinct, places = np.unique(unit_rows(vectors), axis=0, return_inverse=True)
    distinct = np.pad(distinct, [(0, 0), (0, 1)])
    if len(distinct) == 1:
        return np.full((len(vectors), 2), 0.5, np.float32)
    if len(distinct) < _LEAST_FOR_TSNE:
        method = PCA(2, svd_solver="full")
    else:
        perplexity = min(_PERPLEXITY, (len(distinct) - 1) / 3)
        method = TSNE(perplexity=perplexity, max_iter=600, angle=0.7, random_state=0)
    points = method.fit_transform(distinct)[places.ravel()]
    points -= (points.min(axis=0) + points.max(axis=0)) / 2
    return np.asarray(points / np.ptp(points, axis=0).max() + 0.5, np.float32)


def render_map(
    title: str,
    lists: Sequence[Listed],
    points: Matrix,
    place_of_row: Mapping[int, int],
    forms: Mapping[str, int],
) -> str:
    """Return the page. `place_of_row` and `forms` lead to places among the lists."""

    def described(listed: Listed, point: list[float]) -> dict[str, Any]:
        entry = listed.entry
        near = [
            [n.word, round(n.cosine, 3), n.count, n.support, n.mark, place_of_row.get(row)]
            for n, row in zip(entry.neighbours, listed.rows, strict=True)
        ]
        x, y = (round(each, 5) for each in point)
        facts = {"word": entry.word, "count": entry.count, "mark": entry.mark, "note": entry.note}
        return facts | {"x": x, "y": y, "near": near}

    environment = Environment(loader=PackageLoader("ctxopt.reporting", "."), autoescape=True)
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    return environment.get_template("word_map.html").render(
        title=title,
        notes=legend([each.entry for each in lists]),
        data={"words": list(map(described, lists, points.tolist())), "forms": list(forms.items())},
    )
