import csv
import io
from pathlib import Path

import pytest

from tests import factories
from tests.lab import timed_clip

EVENTS = [
    ("25", 5, 9, "present", "B"),
    ("25", 10, 14, "present", "C"),
    ("25", 15, 19, "unscorable"),
    ("25", 20, 24),
]


@pytest.fixture
def noted(study):
    coding = factories.submitted(timed_clip(study), "ana", EVENTS)
    coding.notes.create(frame=12, text='=faint,\n"or" not')
    coding.notes.create(frame=90, text="hand")


def rows_in(name):
    return list(csv.DictReader(io.StringIO(Path(name).read_text(encoding="utf-8"))))


def test_intervals_come_with_seconds_event_numbers_and_notes(noted, run):
    run("export speech out.csv --format intervals")
    rows = rows_in("out.csv")
    names = ("onset_s", "offset_s", "duration_s", "event", "notes")
    assert [tuple(map(row.get, names)) for row in rows if row["au"] == "25"] == [
        ("0.2", "0.4", "0.2", "1", ""),
        ("0.4", "0.6", "0.2", "1", 'frame 12: =faint, "or" not'),
        ("0.6", "0.8", "0.2", "", ""),
        ("0.8", "1.0", "0.2", "2", ""),
    ]
    assert [row["notes"] for row in rows[:2]] == ["frame 90: hand", ""]


@pytest.mark.parametrize("option", ["", "--mark-speech"])
def test_such_a_table_is_imported_as_it_was(noted, study, run, option):
    run(f"export speech out.csv --format intervals {option}")
    study.clips.get().codings.all().delete()
    run("import speech out.csv")
    run(f"export speech again.csv --format intervals {option}")
    assert rows_in("again.csv") == [row | {"notes": ""} for row in rows_in("out.csv")]
