"""The plots of the page on work saved. One that would be empty is None."""

from annotation.core.plots.bars import Bar, bars
from annotation.core.plots.drawing import Drawing
from annotation.core.plots.lines import Series, lines
from models_app.models import LearningCurve
from models_app.work_saved.curve import Point
from models_app.work_saved.report import Closeness, WorkSavedReport

PACE = "Active minutes for each minute of video"


def plots(report: WorkSavedReport) -> dict[str, Drawing | None]:
    return {
        "pace": _pace(report),
        "outcomes": _outcomes(report.assisted_closeness),
        "stages": _stages(report),
        "curve": _curve(report.curve),
    }


def _pace(report: WorkSavedReport) -> Drawing | None:
    groups = {"Assisted": report.assisted, "Random sample": report.sampled, "Other unassisted": report.other}
    items = [Bar(name, work.pace) for name, work in groups.items() if work.pace]
    return bars(items, title="Coding time", axis=PACE, number=",.1f") if items else None


def _outcomes(closeness: Closeness | None) -> Drawing | None:
    if closeness is None:
        return None
    items = [Bar(name.capitalize(), 100 * getattr(closeness, name)) for name in ("kept", "moved", "deleted")]
    axis = f"Percent of {closeness.suggestions:,} suggested events"
    return bars(items, title="What became of the suggestions", axis=axis, limits=(0, 100), number=".0f")


def _stages(report: WorkSavedReport) -> Drawing | None:
    codings = [stage.codings for stage in report.stages]
    series = [
        Series("Assisted", codings, [stage.assisted.pace for stage in report.stages]),
        Series("Random sample", codings, [stage.sampled.pace for stage in report.stages]),
    ]
    if not any(pace for one in series for pace in one.ys):
        return None
    return lines(
        series, title="Coding time as the lab goes on", x_axis="Codings submitted", y_axis="Minutes a minute"
    )


def _curve(curve: LearningCurve | None) -> Drawing | None:
    if curve is None:
        return None
    points = [Point(**point) for point in curve.points]
    clips = [point.clips for point in points]
    series = [
        Series("Mean F1", clips, [point.mean_f1 for point in points]),
        Series("Marks saved", clips, [point.marks_saved for point in points]),
    ]
    if any(point.unassisted_mean_f1 not in (None, point.mean_f1) for point in points):
        series.append(Series("F1, unassisted", clips, [point.unassisted_mean_f1 for point in points]))
    axis = f"Held-out score{', model-labelled' * curve.model_labelled}"
    return lines(series, title="Learning curve", x_axis="Coded clips learned from", y_axis=axis)
