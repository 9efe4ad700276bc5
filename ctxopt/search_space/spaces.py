"""The table of search spaces, by the name that a study's `space` has."""

from operator import attrgetter

from ctxopt.errors import CtxoptError, unknown
from ctxopt.search_space.bags import BagSpace
from ctxopt.search_space.settings import SpaceSettings
from ctxopt.search_space.space import SearchSpace
from ctxopt.search_space.windows import WindowSpace

SPACES: dict[str, type[SearchSpace]] = {
    "bags": BagSpace,
    "windows": WindowSpace,
}


def space_type(settings: SpaceSettings) -> type[SearchSpace]:
    """Return the class of the space that the settings name."""
    if settings.space not in SPACES:
        raise unknown("space", settings.space, SPACES)
    return SPACES[settings.space]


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
