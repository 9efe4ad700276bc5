"""Draws quality against CPU time for ctxopt, gensim and fastText, all on the same tokens.

Each point is a whole command on one thread, from a file of tokens to saved vectors. Ours start from
an empty cache. Quality is the mean of the benchmarks' scores, on the pairs that all cover.
"""

from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory
from typing import Annotated

import typer
from default_blend import common_scores
from matplotlib import pyplot, rc_context
from matplotlib.ticker import LogLocator
from racing import FASTTEXT, GENSIM, Command, Race
from reruns import print_table
from timing import CTXOPT, timed

SKIP_GRAM, PEERS_EPOCHS = "gensim, skip-gram", 5
SIDES = "counts:window:size=2,position=left+window:size=2,position=right"
OURS = {
    "counts, 60": "counts:window:size=2 dim=60",
    "counts, 120": "counts:window:size=2 dim=120",
    "counts by side, 250": f"{SIDES} dim=250",
    "default blend": "auto",
}
COLOURS = {
    "ctxopt, with lemmas": "#0b4f8a",
    "ctxopt": "#2f8fd8",
    "fastText": "#2e8b57",
    SKIP_GRAM: "#d9730d",
    "gensim, CBOW": "#a33b3b",
}
Points = dict[str, dict[str, tuple[float, float]]]
"""By tool and label, the CPU seconds and the quality."""


def peers(race: Race) -> dict[tuple[str, str], Command]:
    """Return each peer at its defaults, and with fewer or more epochs."""
    kinds = {
        "gensim, CBOW": (GENSIM, {}, "epochs", (2, 5, 10)),
        SKIP_GRAM: (GENSIM, {"sg": 1}, "epochs", (2, 5, 10)),
        "fastText": (FASTTEXT, {}, "epoch", (1, 5)),
    }
    commands = {}
    for tool, (script, options, key, epochs) in kinds.items():
        for count in epochs:
            label, own = ("default", {}) if count == PEERS_EPOCHS else (str(count), {key: count})
            commands[tool, label] = race.peer(script, options | own)
    return commands


def train_ours(tokens: Path, contexts: str, flags: list[str], out: Path) -> float:
    with TemporaryDirectory() as cache:
        train = "env", f"CTXOPT_CACHE={cache}", *CTXOPT, "train", f"--corpus={tokens}"
        flags = [*flags, "--no-tokenise", "--min-count=5", f"--contexts={contexts}"]
        return timed(*train, *flags, "-o", f"{out}/").cpu_seconds


def draw(points: Points, title: str, path: Path) -> None:
    figure, axes = pyplot.subplots(figsize=(7.2, 4), layout="constrained")
    for tool, colour in COLOURS.items():
        axes.plot(*zip(*points[tool].values(), strict=True), "o-", color=colour, label=tool)
        for label, place in points[tool].items():
            if label.startswith("default"):
                axes.plot(*place, "o", color=colour, markersize=12, fillstyle="none")
    axes.plot([], "o", color="grey", markersize=12, fillstyle="none", label="a tool's default")
    axes.set(xscale="log", xlabel="CPU seconds of the whole command", title=title)
    axes.set_ylabel("correlation with people's ratings")
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside right center", frameon=False)
    with rc_context({"svg.fonttype": "none"}):
        figure.savefig(path, metadata={"Date": None})


def main(
    raw: str,
    benchmarks: list[str],
    figure: Path = Path("quality-by-time.svg"),
    language: str = "en",
    keep: Annotated[Path | None, typer.Option(help="Keep and reuse the peers' runs here.")] = None,
) -> None:
    """Run it on one core, as with `taskset -c 0`."""
    with TemporaryDirectory() as temporary:
        folder = (keep or Path(temporary)).absolute()
        race = Race(raw, benchmarks, folder, {"reading.language": language})
        paths, seconds = {}, {}
        for point, command in peers(race).items():
            paths[point], _, seconds[point] = race.train_once(command, seed=1)
        units = {"ctxopt": "form", "ctxopt, with lemmas": "lemma"}
        for tool, unit in units.items():
            for label, contexts in OURS.items():
                out = paths[tool, label] = Path(temporary, str(len(paths)))
                flags = [f"--unit={unit}", f"--language={language}"]
                seconds[tool, label] = train_ours(race.tokens_file(), contexts, flags, out)
        scores = common_scores({point: [paths[point]] for point in paths}, benchmarks, language)

    points: Points = {tool: {} for tool in COLOURS}
    rows = []
    for (tool, label), own in scores.items():
        points[tool][label] = seconds[tool, label], mean(own.values())
        figures = (f"{score:.3f}" for score in [*own.values(), mean(own.values())])
        rows.append([tool, label, f"{seconds[tool, label]:.1f}", *figures])
    print_table(raw, ["", "epochs or model", "CPU seconds", *own, "mean"], rows)
    their_seconds, their_quality = points[SKIP_GRAM]["default"]
    reaching = [time for time, quality in points["ctxopt"].values() if quality >= their_quality]
    if reaching:
        print(
            f"ctxopt passes gensim's skip-gram {their_seconds / min(reaching):.0f} times as fast."
        )
    draw(points, f"Word vectors from {race.tokens:,} tokens", figure)


if __name__ == "__main__":
    typer.run(main)
