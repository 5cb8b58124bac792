"""The report as JSON, as a table, and as a paragraph for a paper's methods."""

from dataclasses import asdict, fields
from typing import Any

from annotation.blinding.methods import sentence as blinding_sentence
from annotation.domain import facs
from annotation.domain.agreement.interval import RESAMPLES, TOO_LITTLE, UNCERTAIN
from annotation.domain.agreement.statistics import PASS_MARK
from annotation.domain.agreement.summary import AuAgreement
from annotation.domain.agreement.tally import TOLERANCES
from annotation.formats.csvfile import csv_text
from annotation.models import Protocol
from annotation.reliability.report import Report, Section

_NOTHING = dict.fromkeys(("mcc", "kappa", "f1")) | dict.fromkeys(
    ("both", "first_only", "second_only", "neither"), 0
)
_MEASURES = [
    field.name for field in fields(AuAgreement) if field.name not in ("tolerance", "undefined", "verdict")
]
_PROTOCOLS = {
    Protocol.ARTICULATORY: "speech movements were scored frame by frame",
    Protocol.STANDARD: "AU 25, 26 and 27 were not scored during speech",
}


def as_json(report: Report) -> dict[str, Any]:
    """The independent pairs at the top level, and the assisted ones in the same shape under `assisted`."""
    top = _section_json(report, report.independent) or {
        "aus": dict.fromkeys(report.study.aus, _NOTHING),
        "pairs": 0,
    }
    return {
        **top,
        "protocol": report.study.protocol,
        "assisted": _section_json(report, report.assisted),
        "copies": [asdict(copy) for copy in report.copies],
    }


def _section_json(report: Report, section: Section | None) -> dict[str, Any] | None:
    return {**asdict(section), "methods": methods(report, section)} if section else None


def as_csv(report: Report, section: Section) -> str:
    about = {
        "protocol": report.study.protocol,
        "pairs": "assisted" if section is report.assisted else "independent",
        "labels": "model-labelled" if section.model_labelled else "human",
    }
    header = [
        "au",
        *_MEASURES,
        *(f"mcc_within_{name}_s" for name in TOLERANCES),
        "undefined",
        *about,
        "verdict",
    ]
    rows = (
        [
            au,
            *(getattr(row, name) for name in _MEASURES),
            *(scores.mcc for scores in row.tolerance.values()),
            " ".join(dict.fromkeys(row.undefined.values())),
            *about.values(),
            row.verdict,
        ]
        for au, row in section.aus.items()
    )
    return csv_text(header, rows)


def methods(report: Report, section: Section) -> str:
    rows = section.aus.values()
    left_out = sum(row.not_coded + row.unscorable for row in rows)
    sentences = [
        f"Clips were coded for {facs.listed(section.aus)} under the {report.study.protocol} protocol: "
        f"{_PROTOCOLS[Protocol(report.study.protocol)]}.",
        f"Of {_count(report.study_clips, 'clip')}, {section.clips:,} "
        f"({section.clips / report.study_clips:.0%}; "
        f"{_count(section.subjects, 'subject')}, {section.seconds / 60:,.1f} minutes) had two or more codings"
        f"{_selection(report)}, giving {_count(section.pairs, 'pair')}.",
        _who_coded(report, section),
        blinding_sentence(report.study),
        *map(str, report.copies),
        "Agreement was computed from first submissions, before adjudication, for each AU over the frames "
        f"that both codings scored, pooled over pairs; {left_out:,} frame-by-AU scores were left out as not "
        "coded or unscorable.",
        "We report the Matthews correlation coefficient (MCC), Cohen's kappa and positive agreement.",
        f"Where given, 95% intervals are from {RESAMPLES:,} Bayesian bootstrap resamples of "
        f"{section.resampled}, widened for small samples.",
        "Events of an AU were matched one to one by longest overlap.",
        any(row.graded for row in rows)
        and "Intensity agreement is ICC(3,1) and ICC(2,1) over the frames that both codings graded.",
        *_results(section),
    ]
    return " ".join(sentence for sentence in sentences if sentence)


def _selection(report: Report) -> str:
    chosen = report.filters
    parts = [
        chosen.subject and f"subject {chosen.subject}",
        chosen.tag and f"tag {chosen.tag}",
        *(f"coder {name}" for name in (chosen.coder, chosen.other) if name),
        chosen.since and f"submitted from {chosen.since}",
        chosen.until and f"submitted up to {chosen.until}",
    ]
    named = ", ".join(part for part in parts if part)
    return named and f" within the selection ({named})"


def _who_coded(report: Report, section: Section) -> str:
    if section is report.assisted:
        who = "In each pair a coder had seen a model's suggestions or other labels, which inflates agreement."
    else:
        who = "The codings of each pair were independent, and neither started from suggestions."
    if section.model_labelled:
        who += " Some or all are model-labelled, so these figures are not agreement between human coders."
    return who


def _results(section: Section) -> list[str]:
    values = {au: row.mcc for au, row in section.aus.items() if row.mcc is not None}
    below = [au for au, value in values.items() if value < PASS_MARK]
    undefined = [au for au in section.aus if au not in values]
    sentences = []
    if values:
        verdict = (
            f"was below {PASS_MARK:.2f} for {facs.listed(below)}"
            if below
            else f"none was below {PASS_MARK:.2f}"
        )
        low, high = f"{min(values.values()):.2f}", f"{max(values.values()):.2f}"
        spread = f"was {low}" if low == high else f"ranged from {low} to {high}"
        sentences.append(f"MCC {spread}, and {verdict}.")
    doubts = {
        UNCERTAIN: f"The interval reached below {PASS_MARK:.2f}",
        TOO_LITTLE: "There was too little data to judge",
    }
    for kind, doubt in doubts.items():
        if aus := [au for au, row in section.aus.items() if row.verdict == kind]:
            sentences.append(f"{doubt} for {facs.listed(aus)}.")
    if undefined:
        sentences.append(f"MCC was undefined for {facs.listed(undefined)}.")
    if section.facs_index is not None:
        events = _count(section.facial_events, "facial event")
        sentences.append(f"The mean FACS agreement index was {section.facs_index:.2f} over {events}.")
    return sentences


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
