"""Accuracy against speed."""

from pathlib import Path

from mmmetallo.files import atomic_path
from mmmetallo.training.benchmark.rows import Row


def write_plot(path: Path, rows: list[Row]) -> None:
    from matplotlib.figure import Figure

    score = next(title for title in ("mAP", "mIoU", "IoU") if title in rows[0])
    figure = Figure(figsize=(8, 5), dpi=150, layout="constrained")
    axes = figure.subplots()
    points: list = []
    names = []
    scored = [row for row in rows if row[score].mean is not None]
    for index, row in enumerate(sorted(scored, key=lambda row: -row[score].mean)):
        marker = "osD^"[index // 10 % 4]  # there are ten colours
        accuracy = row[score]
        points.append(axes.errorbar(row["FPS"].mean, accuracy.mean, accuracy.deviation, fmt=marker))
        names.append(row["Model"].replace("$", r"\$"))
    axes.set(xlabel="Images a second", ylabel=score)
    axes.set_xlim(0, 1.08 * max(row["FPS"].mean for row in rows))
    axes.grid(alpha=0.3)
    figure.legend(points, names, loc="outside right upper", frameon=False, fontsize="small")
    with atomic_path(path) as partial:
        figure.savefig(partial)
