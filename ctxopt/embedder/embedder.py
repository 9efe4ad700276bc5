"""The `Embedder`: what a configuration builds, a benchmark scores, and an application loads."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from ctxopt.embedder.analyser import Analyser, ModelAnalyser, WordFileAnalyser
from ctxopt.embedder.bm25 import Bm25
from ctxopt.embedder.lookup import NOT_FOUND, Positions, WordLookup
from ctxopt.embedder.nearest import NearestRows, Query
from ctxopt.embedder.notebook import model_html
from ctxopt.embedder.provenance import Provenance
from ctxopt.embedder.search_analyser import SearchAnalyser
from ctxopt.embedder.vectors import Matrix, StrPath, Vectors, unit_rows
from ctxopt.embedder.vocabulary import Vocabulary
from ctxopt.embedder.word_rules import WordRules
from ctxopt.errors import CtxoptError

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from ctxopt.embedder.encoder import Encoder
    from ctxopt.embedder.index import Index
    from ctxopt.embedder.passages import Passages

NO_CONTEXT_VECTORS = (
    "Only a single model without post-processing has context vectors, and they are not saved."
)


class Rows(Protocol):
    """A matrix, or a blend that computes the rows that are asked for."""

    @property
    def shape(self) -> tuple[int, ...]:
        """The number of rows and of dimensions."""

    def __getitem__(self, rows: Positions | slice, /) -> Matrix: ...


class Embedder:
    """Gives vectors for words and texts. Get one from `load`, `train` or `Study.model`.

    `word in model` says whether a word has a vector of its own, and so needs no guess.

    Attributes:
        dim: The length of each vector.
        configuration: The text by which `train` makes it again from the same corpus.
        unit: What the words of `vectors` are. A blend that mixes units has forms.
        seconds: The time that its tables took to train, whether now or earlier.
        updates: The pairs that they were trained on, over all epochs.
        losses: The loss per pair in each epoch. A blend has none.
        kernel: The instruction set that trained it.
    """

    def __init__(
        self,
        analyser: Analyser,
        rows: Rows,
        provenance: Provenance | None = None,
        context_vectors: Callable[[], Vectors] | None = None,
        bm25: Bm25 | None = None,
        noise: Matrix | None = None,
    ) -> None:
        self.analyser = analyser
        self.lookup = analyser.lookup
        self.rows = rows
        self.provenance = provenance or Provenance()
        self._context_vectors = context_vectors
        self.bm25 = bm25
        self.reused_tables = 0  # how many `train` found in the cache, whose `seconds` are earlier
        self.noise = noise  # of each row, from which its support is estimated

        self.dim = rows.shape[1]
        self.configuration = self.provenance.configuration
        self.unit = self.lookup.unit if isinstance(self.lookup, Vocabulary) else "form"
        training = self.provenance.training
        self.seconds, self.updates = training.seconds, training.updates
        self.losses, self.kernel = training.losses, training.kernel

    def __repr__(self) -> str:
        return f"<Embedder of {len(self.lookup.words):,} words in {self.dim} dimensions>"

    def _repr_html_(self) -> str:
        return model_html(len(self.lookup.words), self.dim, self.provenance)

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        matrix = np.asarray(self._matrix)
        return Embedder, (self.analyser, matrix, self.provenance, None, self.bm25, self.noise)

    def __contains__(self, word: str) -> bool:
        return self.lookup.find_typed(word) != NOT_FOUND

    def encode(self, texts: str | Iterable[str]) -> Matrix:
        """Return a vector for each text: the sum of its words', in which rare ones weigh most.

        Args:
            texts: One text, or any number of them. No text is cut short.

        Returns:
            A float32 array with a row of length 1 for each text, or that row alone for a single
            string. A text with nothing known or guessed gets zeros.

        Raises:
            CtxoptError: One of them is not a string.

        Example:
            >>> ctxopt.train("corpus.conllu", "obj").encode(["verb0 noun1", "?!"]).shape
            (2, 100)
        """
        self.check_has_vectors()
        if isinstance(texts, str):
            vector: Matrix = self._encoder.encode([texts])[0]
            return vector
        listed = list(texts) if isinstance(texts, Iterable) else [texts]
        if not all(issubclass(kind, str) for kind in set(map(type, listed))):
            place, text = next(each for each in enumerate(listed) if not isinstance(each[1], str))
            raise CtxoptError(f"encode takes strings, but text {place} is {repr(text)[:40]}.")
        return self._encoder.encode(listed)

    def vector(self, word: str) -> Matrix:
        """Return the vector of a word or a phrase, as a user types it.

        A word that the corpus lacked is taken for an inflection or a slip of the keyboard, or else
        gets the mean of the words that are spelled most like it.

        Args:
            word: Any form, in any case.

        Returns:
            A float32 array of `dim` numbers.

        Raises:
            CtxoptError: It is like nothing known. `encode` gives zeros for such a string.

        Example:
            >>> ctxopt.train("corpus.conllu", "obj").vector("Verbs0").shape
            (100,)
        """
        weights = self.weights_of(word)
        rows = self.rows[np.array(list(weights))]
        shares = np.array(list(weights.values()), np.float32)
        if len(rows) == 1:
            return np.asarray(rows[0])
        return np.asarray(unit_rows(shares @ rows) * (shares @ np.linalg.norm(rows, axis=1)))

    def neighbours(self, word: str | ArrayLike, count: int = 10) -> list[tuple[str, float]]:
        """Return the words whose vectors are nearest to a word's, or to any vector.

        Args:
            word: What `vector` takes, or `dim` numbers.
            count: How many to return.

        Returns:
            (word, cosine) pairs, the nearest first. They are words that were learned from the
            corpus, with one form of each lemma and none of the word's own. A misspelling's nearest
            neighbour is the word that it was taken for.

        Raises:
            CtxoptError: The word is like nothing known, or the vector has another length.

        Example:
            >>> len(ctxopt.train("corpus.conllu", "obj").neighbours("Verb0", count=3))
            3
        """
        ((rows, cosines),) = self.nearest.rank([self.query(word)], count)
        words = [self.lookup.words[row] for row in rows.tolist()]
        return list(zip(words, cosines.tolist(), strict=True))

    def index(self, documents: Iterable[str] | Mapping[Any, str]) -> "Index":
        """Prepare documents for `search`. They need not be those that the model was trained on.

        Args:
            documents: Texts, which are known by their positions. Or texts by id, as in a dict or
                a pandas Series. A long one is cut into passages, and is found by its best.

        Returns:
            The index, which holds the texts and their vectors.

        Raises:
            CtxoptError: A document is not a string, an id stands twice, or there are none.

        Example:
            >>> model = ctxopt.train("corpus.conllu", "auto:search")
            >>> model.index(["verb0 noun1", "a ferry"]).search("ferries", count=1)[0].id
            1
        """
        from ctxopt.embedder.passages import Passages

        if isinstance(documents, str) or not isinstance(documents, Iterable):
            raise CtxoptError("index takes a list of texts, or a dict of them by id.")
        named: Iterable[tuple[Hashable, str]]
        named = documents.items() if hasattr(documents, "items") else enumerate(documents)
        return self.index_passages(Passages.of(named))

    def save(self, folder: StrPath, format: str = "ctxopt") -> None:
        """Write the model as a folder, which appears whole or not at all.

        Args:
            folder: A new or empty folder, or one that holds an earlier model.
            format: `ctxopt`, which `load` gives back whole. Or `model2vec`, which that package and
                sentence-transformers load, and which knows no word that the corpus lacked.

        Raises:
            CtxoptError: The folder holds anything else, or cannot be written.

        Example:
            >>> ctxopt.train("corpus.conllu", "obj").save("objects/")
        """
        from ctxopt.embedder.folder import save

        save(self, Path(folder), format)

    @cached_property
    def vectors(self) -> Vectors:
        """The vector of each entry of the vocabulary, the commonest first."""
        return Vectors(self.lookup.words, self._matrix)

    def form_vectors(self, forms: Sequence[str] | None = None) -> Vectors:
        """Return vectors by word form. A model of lemmas gives a form its commonest lemma's.

        Args:
            forms: The forms that are wanted, in lower case. The default is all of the corpus's,
                and then each lemma that never occurs as a form.

        Returns:
            The vectors of those forms that were trained, directly or by their lemma.

        Example:
            >>> ctxopt.train("corpus.conllu", "obj unit=lemma").form_vectors(["verb0"]).words
            ['verb0']
        """
        if forms is None and self.unit == "form":
            return self.vectors
        rows = self.form_rows(forms)
        # Each row is computed once, so that a lemma's forms are equal to the last digit.
        distinct, places = np.unique(np.array(list(rows.values()), np.int64), return_inverse=True)
        return Vectors(list(rows), self.rows[distinct][places])

    def context_vectors(self) -> Vectors:
        """Return the vectors of the contexts, under names such as `stars_obj`."""
        if self._context_vectors is None:
            raise CtxoptError(NO_CONTEXT_VECTORS)
        return self._context_vectors()

    @property
    def context_matrix(self) -> Matrix:
        """The matrix of `context_vectors()`."""
        return self.context_vectors().matrix

    # What follows serves the rest of ctxopt, and is not public.

    @classmethod
    def of_vectors(
        cls,
        vectors: Vectors,
        language: str | None = None,
        lemma_rows: Positions | None = None,
        rules: WordRules | None = None,
    ) -> "Embedder":
        """Return a word file as an embedder that guesses nothing. See `WordLookup`."""
        rules = rules or WordRules(language, whole_tokens=True)
        return cls(WordFileAnalyser(WordLookup(vectors.words, lemma_rows), rules), vectors.matrix)

    def check_has_vectors(self) -> None:
        """Refuse a model that is BM25 alone."""
        if not self.dim:
            raise CtxoptError(
                "bm25 alone matches words, and has no vectors. Such a model can only search, and "
                "is saved only as a folder in the format ctxopt."
            )

    def index_passages(self, passages: "Passages") -> "Index":
        """Return the index of documents that have been cut."""
        from ctxopt.embedder.encoder import unit_sums
        from ctxopt.embedder.index import Index, length_factors
        from ctxopt.embedder.passages import Passages

        if not passages.ids:
            raise CtxoptError("There are no documents to search.")
        analyser = self.analyser
        if not isinstance(analyser, SearchAnalyser):
            return Index(passages, self.encode(passages.texts), self.encode)
        words = passages.words(analyser.rules)
        vectors = np.zeros((len(passages.texts), 0), np.float32)
        if self.dim:
            weights = analyser.pooled(words.terms.counts, analyser.single_words(words.names))
            vectors = unit_sums(weights, self._matrix)
            vectors *= length_factors(np.diff(words.terms.starts))[:, None]
        scores = words.term_scores(self.bm25) if self.bm25 else None
        without_words = Passages(passages.ids, passages.firsts, passages.texts)  # to save memory
        return Index(without_words, vectors, self.encode, self.bm25, scores)

    def word_file(self, *, by_form: bool = False, forms: Sequence[str] | None = None) -> "Embedder":
        """Return what is left of the model in a file of its `vectors` or its `form_vectors`."""
        self.check_has_vectors()
        rules = self.lookup.rules if isinstance(self.lookup, Vocabulary) else None
        if not by_form:
            return Embedder.of_vectors(self.vectors, lemma_rows=self.lookup.lemma_rows, rules=rules)
        families = self.lookup.families[list(self.form_rows(forms).values())]
        return Embedder.of_vectors(self.form_vectors(forms), lemma_rows=families, rules=rules)

    def form_rows(self, forms: Sequence[str] | None = None) -> dict[str, int]:
        """Return the row of each form that has one."""
        known = self.lookup.known if isinstance(self.lookup, Vocabulary) else self.vectors.row_of
        return known if forms is None else {form: known[form] for form in forms if form in known}

    def weighted_sums(self, weights: "csr_array") -> Matrix:
        """Return the vectors for an analyser's weights. A blend computes no other rows."""
        used = np.unique(weights.indices).astype(np.int64)
        return np.asarray(weights[:, used] @ self.rows[used], np.float32)

    def text_vectors(self, texts: Sequence[str]) -> Matrix:
        """Return what `encode` does, without compiled code. A word file gives plain means."""
        sums = self.weighted_sums(self.analyser.texts(texts))
        return sums if self.analyser.is_word_file else unit_rows(sums)

    @cached_property
    def _matrix(self) -> Matrix:
        self.rows = self.rows[:]  # and a blend's members can be freed
        return self.rows

    @cached_property
    def nearest(self) -> NearestRows:
        """What ranks the model's words."""
        return NearestRows(self._matrix, self.lookup)

    @cached_property
    def _encoder(self) -> "Encoder":
        from ctxopt.embedder.encoder import Encoder

        return Encoder(self.analyser, self._matrix)

    def weights_of(self, word: str) -> dict[int, float]:
        """Return the rows that a word's vector is made of, the weightiest first."""
        self.check_has_vectors()
        if not isinstance(word, str):
            raise CtxoptError(f"A word is a string, not {repr(word)[:40]}.")
        if (row := self.lookup.find_typed(word)) != NOT_FOUND:
            return {row: 1}
        weights = self.analyser.words([word])
        if weights.nnz:
            order = np.argsort(-weights.data, kind="stable")
            return dict(
                zip(weights.indices[order].tolist(), weights.data[order].tolist(), strict=True)
            )
        message = f"There is no vector for {word[:100]!r}"
        if isinstance(self.analyser, SearchAnalyser) and not self.analyser.rules.of_text(word):
            raise CtxoptError(f"{message}: a model for search leaves out stop words and marks.")
        if isinstance(self.analyser, ModelAnalyser):
            raise CtxoptError(f"{message}: the model knows no word that is spelled like it.")
        near = get_close_matches(word, self.lookup.words, 5)
        raise CtxoptError(f"{message}. Words spelled like it: {', '.join(near) or 'none'}.")

    def query(self, word: str | ArrayLike) -> Query:
        """Return what `nearest` takes. A slip or a compound is a form of no row."""
        if not isinstance(word, str):
            return Query(self._checked_vector(word))
        main_row, *others = self.weights_of(word)
        is_form = word in self or (not others and self.analyser.guess_kind(word) != "slip")
        return Query(self.vector(word), main_row if is_form else NOT_FOUND, main_row)

    def _checked_vector(self, given: ArrayLike) -> Matrix:
        try:
            vector = np.asarray(given, np.float32).ravel()
        except (TypeError, ValueError):
            vector = np.empty(0, np.float32)
        if len(vector) != self.dim or not np.isfinite(vector).all():
            raise CtxoptError(f"Give a word, or a vector of {self.dim} finite numbers.")
        if not vector.any():
            raise CtxoptError("A vector of zeros has no neighbours.")
        return vector


def nearest_neighbours(
    vectors: Vectors | Embedder, word: str | ArrayLike, count: int = 10
) -> list[tuple[str, float]]:
    """Return the words whose vectors are nearest to a word's, or to any vector.

    Args:
        vectors: The vectors to search, or a model.
        word: A vector, or a word. If that is not there as spelled, case and tag are ignored.
        count: How many neighbours to return.

    Returns:
        (word, cosine) pairs, the nearest first, without the word itself.

    Raises:
        CtxoptError: The word has no vector. The message offers words spelled like it.

    Example:
        >>> matrix = np.float32([[1, 0], [2, 0], [0, 1]])
        >>> nearest_neighbours(Vectors(["cat", "kitten", "tax"], matrix), "Cat", 1)
        [('kitten', 1.0)]
    """
    model = vectors if isinstance(vectors, Embedder) else Embedder.of_vectors(vectors)
    return model.neighbours(word, count)
