"""Builds the extensions in ext/. The package's metadata is in pyproject.toml."""

from glob import glob

from Cython.Build import cythonize
from setuptools import Extension, setup

# No -march: each kernel names its instruction set, and one is chosen at run time.
# No -ffast-math: the sigmoid rounds by adding and subtracting a constant.
# -fno-wrapv undoes a flag of Python's that costs address arithmetic in the inner loops.
FLAGS = ["-O3", "-g0", "-fno-wrapv", "-ffp-contract=fast", "-fno-math-errno"]
KERNELS = "ext/training/kernels"
KERNEL_SOURCES = sorted(glob(f"{KERNELS}/*.c"))
DIRECTIVES = {"boundscheck": False, "wraparound": False, "initializedcheck": False}


def extension(name: str, sources: list[str]) -> Extension:
    return Extension(
        name,
        sources,
        include_dirs=["ext", KERNELS],
        depends=glob("ext/**/*.h", recursive=True),
        extra_compile_args=FLAGS,
    )


setup(
    ext_modules=cythonize(
        [
            extension("ctxopt._strings", ["ext/strings.pyx"]),
            extension("ctxopt.contexts._counts", ["ext/contexts/counts.pyx"]),
            extension("ctxopt.contexts._keys", ["ext/contexts/keys.pyx"]),
            extension("ctxopt.contexts._pairs", ["ext/contexts/pairs.pyx"]),
            extension("ctxopt.contexts._streams", ["ext/contexts/streams.pyx"]),
            extension("ctxopt.corpus._conll", ["ext/corpus/conll.pyx"]),
            extension("ctxopt.corpus._text", ["ext/corpus/text.pyx"]),
            extension("ctxopt.embedder._pooling", ["ext/embedder/pooling.pyx"]),
            extension("ctxopt.evaluation._ranks", ["ext/evaluation/ranks.pyx"]),
            extension("ctxopt.training._rows", ["ext/training/rows.pyx"]),
            extension("ctxopt.training._products", ["ext/training/products.pyx", *KERNEL_SOURCES]),
            extension("ctxopt.training._sgns", ["ext/training/sgns.pyx", *KERNEL_SOURCES]),
        ],
        build_dir="build",
        include_path=["ext"],
        compiler_directives={"language_level": 3, **DIRECTIVES},
    )
)
