import pytest

from annotation.studies import studies
from tests import factories
from tests.imports.conftest import run
from tests.lab import timed_clip

AUS = ["4", "6", "7", "9", "10", "12", "43"]


@pytest.fixture
def study(db):
    return studies.create_study(None, "pain", aus=AUS)


@pytest.fixture
def trials(study):
    """Two subjects with trials of 4 s at 25 frames a second. P2's warm trial has not been coded."""
    made = {
        (subject, name): timed_clip(study, subject, name, attributes={"condition": name[:-1]})
        for subject, name in (
            ("P1", "hot1"),
            ("P1", "hot2"),
            ("P1", "warm1"),
            ("P2", "hot1"),
            ("P2", "warm1"),
        )
    }
    study.subjects.filter(code="P1").update(attributes={"age group": "old"})
    frown = [("4", 25, 49, "present", "B"), ("4", 50, 74, "present", "D")]
    squint = [("6", 50, 99, "present", "C"), ("7", 50, 59, "present", "E"), ("43", 50, 54)]
    factories.submitted(made["P1", "hot1"], "ana", [*frown, *squint, ("12", 40, 59)])
    factories.submitted(
        made["P1", "hot2"], "ana", [("4", 0, 49, "unscorable"), ("4", 75, 99, "present", "A")]
    )
    factories.submitted(made["P1", "warm1"], "ana", [("6", 0, 99, "unscorable")])
    factories.submitted(made["P2", "hot1"], "net", [("4", 0, 9, "present", "E")], origin="model")
    return made


@pytest.fixture
def site(lead, trials):
    return factories.client_of(lead)
