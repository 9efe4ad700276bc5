"""Builds a configuration on a corpus, for a trial, an export or `ctxopt train` alike."""

from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial

from threadpoolctl import threadpool_limits

from ctxopt.cache import Cache, cache_key
from ctxopt.cache_cap import MODEL_KIND
from ctxopt.corpus.loading import CorpusFiles
from ctxopt.embedder.embedder import Embedder
from ctxopt.ingredients.assembly import Assembler, Part
from ctxopt.ingredients.configuration import Configuration, ModelSettings
from ctxopt.ingredients.corpora import Corpora
from ctxopt.ingredients.ingredient import Ingredient, Table
from ctxopt.ingredients.kept_tables import open_table, release_pages
from ctxopt.ingredients.search_assembly import SearchAssembler
from ctxopt.progress import Progress, no_progress, run_tasks

_LAYOUT = 3  # of a kept table's files


class ModelFactory(Corpora):
    """Makes embedders from one corpus."""

    settings: ModelSettings

    def __init__(self, files: CorpusFiles, settings: ModelSettings, cache: Cache) -> None:
        super().__init__(files, settings, cache)
        self._assembler = Assembler(settings.reading, cache)
        self._search_assembler = SearchAssembler(self)
        self._kept: dict[Ingredient, Part] = {}
        self.reused: set[str] = set()  # the keys of the tables that the cache already had

    def build(
        self,
        configuration: Configuration,
        progress: Progress = no_progress,
        *,
        keep: bool = False,
        workers: int = 1,
    ) -> Embedder:
        """Build a configuration, up to `workers` of its tables at a time.

        Tables come from the cache and go into it. A single one does so only with `keep`.
        """
        self.cores = workers * self.settings.training.threads
        if configuration.is_single and not keep:
            return self.of_table(configuration, configuration.ingredient.build(self, progress))
        configuration = configuration.completed(self.settings)
        for ingredient, part in self._kept.items():  # or a worker would hold all that it blended
            if ingredient not in configuration.shares:
                release_pages(part.table)
        for ingredient in configuration.ingredients:  # threads would each open the corpus
            ingredient.source(self, progress)
            if ingredient.is_for_search:
                ingredient.prepare(self)
        ingredients = configuration.ingredients
        if 1 < workers < len(ingredients):  # or the longest might run last, beside an idle core
            ingredients.sort(key=lambda each: 0 if self.has_kept(each) else -each.cost(self).work)
        tasks = [partial(self._kept_part, each) for each in ingredients]
        # BLAS's own threads would spin on the cores that the other tables need.
        with threadpool_limits(1, "blas") if min(workers, len(tasks)) > 1 else nullcontext():
            run_tasks(tasks, workers, progress, "models")
        parts = [self._kept[each] for each in configuration.ingredients]
        return self._assembled(configuration, parts)

    def of_table(self, configuration: Configuration, table: Table) -> Embedder:
        """Return the model of a single ingredient whose table has just been made."""
        part = Part("", table, configuration.ingredient.source(self).corpus)
        return self._assembled(configuration.completed(self.settings), [part])

    def has_kept(self, ingredient: Ingredient) -> bool:
        """Return whether an ingredient's table is in the cache, and so needs no training."""
        is_open = ingredient.completed(self.settings) in self._kept
        return is_open or self.cache.has(self._key(ingredient))

    def _assembled(self, configuration: Configuration, parts: Sequence[Part]) -> Embedder:
        assembler = self._search_assembler if configuration.is_for_search else self._assembler
        return assembler.embedder(configuration, parts)

    def _kept_part(self, ingredient: Ingredient, progress: Progress) -> Part:
        if ingredient not in self._kept:
            key = self._key(ingredient)
            if self.cache.has(key):
                self.reused.add(key)
            table = open_table(self.cache, key, partial(ingredient.build, self, progress))
            self._kept[ingredient] = Part(key, table, ingredient.source(self).corpus)
        return self._kept[ingredient]

    def _key(self, ingredient: Ingredient) -> str:
        ingredient = ingredient.completed(self.settings)
        words = ingredient.source(self).corpus.key
        return cache_key(MODEL_KIND, _LAYOUT, words, ingredient.version, ingredient.key(self))
