"""Draws the chart of docs/performance.md from its first table."""

from matplotlib import rc_context
from matplotlib.figure import Figure
from measure import ROOT, Table


def draw(times: Table) -> None:
    figure = Figure(figsize=(8, 3.4), layout="constrained")
    axes = figure.subplots()
    for offset, (column, label) in enumerate(
        [(0, "truewheel"), (3, "uv install (checks no hash)"), (2, "best Python verifier")]
    ):
        places = [index + 0.27 * (offset - 1) for index in range(len(times))]
        axes.bar_label(
            axes.bar(places, [row[column] / row[1] for row in times.values()], 0.27, label=label), fmt="%.1f", size=8
        )
    axes.set_xticks(range(len(times)), [pin.split("==")[0].removeprefix("pulumi-") for pin in times])
    axes.set_ylabel("Time as a multiple of the floor")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "fixed"}):
        figure.savefig(ROOT / "docs/performance.svg", metadata={"Date": None, "Creator": None})
