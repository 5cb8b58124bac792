"""The combinations that a study keeps, which can then be asked for by name."""

from collections.abc import Sequence
from typing import NamedTuple

from django.db import transaction

from annotation.core import permissions
from annotation.core.permissions import Actor
from annotation.domain.errors import UserError
from annotation.domain.results.combinations import Combination, parse_combination, parse_combinations
from annotation.models import SavedCombination, Study


class Saved(NamedTuple):
    """It has a `problem` when the codebook has since lost one of its codes."""

    text: str
    name: str = ""
    problem: str = ""


def saved_in(study: Study) -> list[Saved]:
    return [_read(study, text) for text in study.combinations.values_list("text", flat=True)]


def _read(study: Study, text: str) -> Saved:
    try:
        parse_combinations([text], study.aus)
    except UserError as error:
        return Saved(text, problem=str(error))
    return Saved(text, parse_combination(text, study.aus).name)


def usable_in(study: Study) -> list[str]:
    return [saved.text for saved in saved_in(study) if not saved.problem]


def spelled_out(study: Study, texts: Sequence[str]) -> list[str]:
    """With the name of a saved combination replaced by its text."""
    by_name = {saved.name.casefold(): saved.text for saved in saved_in(study) if saved.name} if texts else {}
    return [by_name.get(text.strip().casefold(), text) for text in texts]


def combinations_of(study: Study, texts: Sequence[str]) -> list[Combination]:
    """Each of the study's codes, then these."""
    return parse_combinations(spelled_out(study, texts), study.aus)


@transaction.atomic
def save(user: Actor, study: Study, text: str) -> Combination:
    permissions.require(user, study, permissions.LEADS)
    new, others = parse_combination(text, study.aus), usable_in(study)
    if new not in parse_combinations(others, study.aus):
        parse_combinations([*others, text], study.aus)
        SavedCombination.objects.create(study=study, text=" ".join(text.split()))
    return new


def forget(user: Actor, study: Study, text: str) -> None:
    permissions.require(user, study, permissions.LEADS)
    study.combinations.filter(text=text).delete()
