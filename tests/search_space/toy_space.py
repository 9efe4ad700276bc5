"""A search space for the tests: how far ahead the context stands."""

from optuna.distributions import CategoricalDistribution

from ctxopt.search_space.space import SearchSpace


class DistanceSpace(SearchSpace):
    samplers = ("grid", "random")
    tables = ("means",)

    @classmethod
    def default_baselines(cls, settings):
        return ["ahead:1"]

    @property
    def distributions(self):
        return {"distance": CategoricalDistribution([1, 2, 3, 4])}

    def configuration(self, params):
        return self.settings.configuration(f"ahead:{params['distance']}")
