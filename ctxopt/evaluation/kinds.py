"""The table of kinds of benchmark, by the name under which a study stores them."""

from ctxopt.evaluation.analogy import Analogies
from ctxopt.evaluation.benchmark import Benchmark
from ctxopt.evaluation.choice import Choices
from ctxopt.evaluation.function import UserFunction
from ctxopt.evaluation.groups import Groups
from ctxopt.evaluation.labels import Labels
from ctxopt.evaluation.retrieval import Retrieval
from ctxopt.evaluation.similarity import Similarity

KINDS: dict[str, type[Benchmark]] = {
    "similarity": Similarity,
    "analogy": Analogies,
    "choice": Choices,
    "groups": Groups,
    "labels": Labels,
    "retrieval": Retrieval,
    "function": UserFunction,
}
