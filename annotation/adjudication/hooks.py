"""The check before a consensus is submitted, and what the editor's side-by-side extension is given."""

from typing import Any

from django.urls import reverse

from annotation.adjudication import adjudication
from annotation.coding.editor_context import Visit
from annotation.core import hooks, permissions
from annotation.domain.agreement.statistics import PASS_MARK
from annotation.models import Coding, Role


@hooks.register("before_submit", "adjudication")
def check_consensus(user: permissions.Actor, coding: Coding) -> None:
    if coding.kind == Coding.Kind.CONSENSUS:
        adjudication.require_settled(user, coding)


@hooks.register("editor_extension", "side-by-side")
def extension(visit: Visit) -> dict[str, Any] | None:
    """Only addresses: the labels behind them pass through the gate when they are fetched."""
    kind = visit.coding.kind if visit.coding else None
    if "first" in visit.query:
        return _from_report(visit)
    if visit.coding and kind == Coding.Kind.CONSENSUS:
        return _adjudication(visit, visit.coding)
    if visit.coding and kind == Coding.Kind.PRACTICE:
        return _practice(visit, visit.coding)
    return None


def _from_report(visit: Visit) -> dict[str, Any]:
    study, query = visit.clip.study.name, visit.query
    links = {"Next clip with such disagreements": reverse("disagreements", args=[study], query=query)}
    if permissions.role_of(visit.user, visit.clip.study) == Role.LEAD:
        links["Adjudicate this clip"] = reverse("adjudicate", args=[study, visit.clip.pk])
    links["Back to the report"] = reverse("reliability", args=[study], query=query)
    if "within" in query:
        links = {"Back to the results": reverse("score-agreement", args=[study], query={"within": 1})}
    return {"mode": "report", "url": reverse("api:comparison", query=query), "links": links}


def _adjudication(visit: Visit, consensus: Coding) -> dict[str, Any] | None:
    study = visit.clip.study
    codings = list(
        adjudication.submitted_codings(permissions.visible_codings(visit.user).filter(clip=visit.clip))
    )
    if len(codings) < 2:
        return None
    first, *others = codings
    second = next((other for other in others if str(other.pk) == visit.query.get("against")), others[0])
    links = {
        f"Compare {first.coder} with {other.coder}": f"?coding={consensus.pk}&against={other.pk}"
        for other in others
        if other != second
    }
    following = None
    if permissions.role_of(visit.user, study) == Role.LEAD:
        links["All clips to adjudicate"] = reverse("adjudication", args=[study.name])
        following = adjudication.next_to_settle(visit.user, visit.clip)
    return {
        "mode": "adjudication",
        "url": reverse("api:comparison", query={"first": first.pk, "second": second.pk, "latest": True}),
        "decisions": reverse("api:decisions", args=[consensus.pk]),
        "outdated": adjudication.is_outdated(consensus),
        "links": links,
        "next": following
        and {"id": following.pk, "url": reverse("adjudicate", args=[study.name, following.pk])},
    }


def _practice(visit: Visit, practice: Coding) -> dict[str, Any] | None:
    gold = visit.clip.codings.filter(gold=True).first()
    if gold is None:
        return None
    return {
        "mode": "practice",
        "url": reverse("api:comparison", query={"first": gold.pk, "second": practice.pk, "latest": True}),
        "pass_mark": PASS_MARK,
        "links": {"All practice results": reverse("practice", args=[visit.clip.study.name, practice.coder])},
    }
