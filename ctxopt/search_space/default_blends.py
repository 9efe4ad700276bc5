"""The names that stand for a default blend, which is fitted to a corpus."""

from collections.abc import Callable

from ctxopt.ingredients.configuration import Configuration
from ctxopt.ingredients.factory import ModelFactory
from ctxopt.progress import Progress
from ctxopt.search_space.candidates import AUTO, default_blend
from ctxopt.search_space.search_candidates import AUTO_SEARCH, default_search_blend

DEFAULT_BLENDS: dict[str, Callable[[ModelFactory, Progress], Configuration]] = {
    AUTO: default_blend,
    AUTO_SEARCH: default_search_blend,
}
