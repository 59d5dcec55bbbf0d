"""Draws the plots of docs/methods/when-it-helps.md into a folder: python examples/when_it_helps.py [FOLDER]"""

import sys
from pathlib import Path

import numpy as np
from matplotlib import pyplot, ticker

import askless

STYLES = {"halving": {"color": "#1f6fb2"}, "random": {"color": "0.4", "linestyle": "--"}}


def answering(rows, truth, batch=1, **methods):
    """After each batch of answers: the learner, and the rows that it has asked."""
    learner, asked = askless.Learner(rows, classify="y", classes=[False, True], **methods), []
    while questions := learner.ask(batch):
        learner.tell(questions.ids, truth[questions.ids])
        asked += list(questions)
        yield learner, asked


def threshold(axes):
    def needed(size, strategy, seed):
        values = np.random.default_rng(seed).permutation(size)
        cut = 1 + seed * 7919 % (size - 1)
        neighbours = set(np.flatnonzero((values == cut - 1) | (values == cut)))
        rows = np.sqrt(values).reshape(-1, 1)
        steps = answering(rows, values >= cut, model="threshold", strategy=strategy, seed=seed)
        return next(len(asked) for _, asked in steps if neighbours <= set(asked))

    sizes = [15, 31, 63, 127, 255]
    for strategy, style in STYLES.items():
        means = [np.mean([needed(size, strategy, seed) for seed in range(10)]) for size in sizes]
        axes.plot(sizes, means, marker="o", label=strategy, **style)
    axes.set(xlabel="rows in the pool", ylabel="questions, mean of 10")


def halfspace(axes):
    rows = np.random.default_rng(0).normal(size=(30_000, 10))
    truth = rows @ np.linspace(-1, 1, 10) > 0.3
    for (strategy, style), batch, last in zip(STYLES.items(), [1, 10], [100, 700], strict=True):
        curve = {}
        for learner, asked in answering(rows[:20_000], truth, batch, model="halfspace", strategy=strategy):
            if len(asked) % (5 * batch if len(asked) > 50 else 10) == 0:
                curve[len(asked)] = np.mean(learner.predict(rows[20_000:])["y_predicted"] != truth[20_000:])
            if len(asked) == last:
                break
        axes.semilogy(curve.keys(), curve.values(), label=strategy, **style)
    axes.yaxis.set_major_formatter(ticker.FuncFormatter(lambda error, _: f"{100 * error:g}%"))
    axes.set(xlabel="answers", ylabel="error on new rows")


def xor(both):
    rows = np.random.default_rng(0).uniform(-1, 1, size=(2000, 2))
    truth = rows[:, 0] * rows[:, 1] > 0
    for axes, model, strategy in zip(both, ["svm:c=100,gamma=0.1", "auto"], ["margin", "auto"], strict=True):
        learner = askless.Learner(rows, classify="y", model=model, strategy=strategy)
        # Both start from one row in each of three quadrants.
        corners = [(0.6, 0.6), (-0.6, 0.6), (0.6, -0.6)]
        asked = [int(np.linalg.norm(rows - corner, axis=1).argmin()) for corner in corners]
        learner.tell(asked, truth[asked])
        while len(asked) < 30:
            asked += list(learner.ask(1))
            learner.tell(asked[-1:], truth[asked[-1:]])
        wrong = learner.predict(rows)["y_predicted"] != truth
        axes.scatter(*rows.T, s=5, c=np.where(wrong, "#d1495b", np.where(truth, "#c6dbef", "#e3e3e3")))
        axes.scatter(*rows[asked].T, s=28, c=np.where(truth[asked], "#1f6fb2", "white"), edgecolors="black")
        axes.set(
            title=f"{strategy}: {wrong.mean():.0%} wrong (red) after 30 answers",
            aspect=1,
            xticks=[],
            yticks=[],
        )


def circle(axes):
    def needed(size, strategy, odd):
        angles = np.arange(size) * 2 * np.pi / size
        rows = np.column_stack([np.cos(angles), np.sin(angles)])
        steps = answering(rows, np.arange(size) == odd, model="halfspace", strategy=strategy)
        return next(len(asked) for _, asked in steps if odd in asked)

    sizes = [8, 16, 24, 32]
    for strategy, style in STYLES.items():
        worst = [max(needed(size, strategy, odd) for odd in range(size)) for size in sizes]
        axes.plot(
            sizes, worst, marker="o", label=strategy, linewidth=4 if strategy == "halving" else 1.5, **style
        )
    axes.set(xlabel="points on the circle", ylabel="questions, at worst", ylim=0)


def main(folder):
    folder.mkdir(parents=True, exist_ok=True)
    for draw in (threshold, halfspace, xor, circle):
        figure, axes = pyplot.subplots(
            ncols=2 if draw is xor else 1, figsize=(7.5, 3.6), layout="constrained"
        )
        draw(axes)
        if draw is not xor:
            axes.spines[["top", "right"]].set_visible(False)
            axes.legend(frameon=False)
        figure.savefig(folder / f"{draw.__name__}.png", dpi=100)


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "docs/images"))
