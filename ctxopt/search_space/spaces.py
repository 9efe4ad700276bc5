"""The table of search spaces, by the name that a study's `space` has."""

from collections.abc import Callable
from operator import attrgetter

from ctxopt.errors import CtxoptError, unknown
from ctxopt.search_space.auto import AutoSpace
from ctxopt.search_space.bags import BagSpace
from ctxopt.search_space.retrieval import RetrievalSpace
from ctxopt.search_space.settings import SpaceSettings
from ctxopt.search_space.space import SearchSpace, SomeSettings
from ctxopt.search_space.windows import WindowSpace

SPACES: dict[str, type[SearchSpace]] = {
    "auto": AutoSpace,
    "bags": BagSpace,
    "retrieval": RetrievalSpace,
    "windows": WindowSpace,
}


def space_type(settings: SpaceSettings) -> type[SearchSpace]:
    """Return the class of the space that the settings name."""
    if settings.space not in SPACES:
        raise unknown("space", settings.space, SPACES)
    return SPACES[settings.space]


def with_space(
    settings: SomeSettings, has_heads: Callable[[], bool], is_retrieval: bool
) -> SomeSettings:
    """Return a new study's settings with its space, and that space's defaults.

    A study that names no space searches bags, unless it has a budget, a source or a corpus
    without heads. Steered by a retrieval benchmark, it searches the blends that suit that.
    """
    has_bag_keys = any(attrgetter(key)(settings) for key in BagSpace.own_keys)
    asks_for_bags = has_bag_keys or settings.sampler in BagSpace.samplers
    is_open = "space" not in settings.model_fields_set and not asks_for_bags and not settings.grid
    if is_retrieval and (is_open or settings.space == "auto"):
        settings = settings.model_copy(update={"space": "retrieval"})
    elif is_open and (settings.budget or settings.pretrained or not has_heads()):
        settings = settings.model_copy(update={"space": "auto"})
    return space_type(settings).with_defaults(settings)


def check_space(settings: SpaceSettings) -> None:
    """Refuse a new study whose sampler or keys do not suit its space."""
    space = space_type(settings)
    if settings.sampler and settings.sampler not in space.samplers:
        raise unknown(f"sampler for {settings.space}", settings.sampler, space.samplers)
    for name, other in SPACES.items():
        for key in other.own_keys:
            if key not in space.own_keys and attrgetter(key)(settings):
                raise CtxoptError(f'{key} needs space = "{name}".')
    space.check(settings)
