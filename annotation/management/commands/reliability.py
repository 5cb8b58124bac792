import json
from argparse import ArgumentParser
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder

from annotation.core import permissions
from annotation.management.base import FacslabCommand
from annotation.reliability import writing
from annotation.reliability.report import Report, Section, reliability

COLUMNS = ("AU", "both", "first only", "second only", "neither", "left out", "MCC", "kappa", "F1")


class Command(FacslabCommand):
    help = "Show how well the coders of a study agree, for each AU."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study")
        parser.add_argument("--json", action="store_true", dest="as_json", help="print every figure as JSON")

    def handle(self, *, study: str, as_json: bool, **_: Any) -> str:
        report = reliability(None, permissions.study_for(None, study))
        if as_json:
            return json.dumps(writing.as_json(report), indent=2, cls=DjangoJSONEncoder)
        sections = {"Independent pairs": report.independent, "Assisted pairs": report.assisted}
        tables = [f"{title}\n{_table(report, section)}" for title, section in sections.items() if section]
        nothing = [f"No clip of {study} has been submitted by two coders yet.", *map(str, report.copies)]
        return "\n\n".join(tables) or " ".join(nothing)


def _table(report: Report, section: Section) -> str:
    width = max(3, *map(len, section.aus))
    lines = [_line(COLUMNS, width)]
    for au, row in section.aus.items():
        counts = (row.both, row.first_only, row.second_only, row.neither, row.not_coded + row.unscorable)
        scores = ("undefined" if value is None else f"{value:.4f}" for value in (row.mcc, row.kappa, row.f1))
        lines.append(
            f"{_line((au, *counts, *scores), width)}  {row.undefined.get('mcc', row.verdict)}".rstrip()
        )
    return "\n".join([*lines, "", writing.methods(report, section)])


def _line(cells: tuple, first_width: int) -> str:
    return f"{cells[0]:<{first_width}}" + "".join(f"{cell:>12}" for cell in cells[1:])
