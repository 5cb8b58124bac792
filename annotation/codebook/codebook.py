"""The codes that a study uses, and the one writer of them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import deepcopy
from functools import cached_property
from typing import Any

import numpy as np
from django.core.exceptions import ValidationError
from django.db import transaction

from annotation.core import permissions
from annotation.core.permissions import Actor
from annotation.domain import facs, packing
from annotation.domain.codebook import clean_code, clean_key
from annotation.domain.errors import NotFound, UserError
from annotation.models import Code, Coding, Protocol, StoredInterval, Study, Submission
from annotation.models.codebook import MAX_CODES, MAX_DEFINITION_LENGTH

FIELDS = (
    *("code", "name", "group", "key", "definition", "kind", "excludes"),
    *("takes_side", "needs_intensity", "region", "retired"),
)
_STORED_FIELDS = (*FIELDS, "position", "edited")
OWN_GROUP = "Other codes"

Entry = Mapping[str, Any]
"""A code, and any of the other FIELDS."""


def rows_of(study: Study) -> list[Code]:
    """In order, with the retired ones."""
    return list(Code.everything.filter(study=study))


def row_of(study: Study, code: str) -> Code:
    return Draft(study).find(code)


def name_of(study: Study | None, code: str) -> str:
    """What the study calls it. A report can hold a code that the study no longer has."""
    names = study.code_names if study else {}
    return names.get(code) or (facs.CODES[code].name if code in facs.CODES else "")


def entry_of(row: Code) -> dict[str, Any]:
    return {name: getattr(row, name) for name in FIELDS}


class Draft:
    """A codebook that is being changed. Nothing is stored until `save`, which checks it as a whole."""

    def __init__(self, study: Study) -> None:
        self.study, self.rows = study, rows_of(study)
        self._stored = {row.pk: deepcopy(vars(row)) for row in self.rows}

    @property
    def codes(self) -> list[str]:
        return [row.code for row in self.rows]

    def get(self, written: str) -> Code | None:
        code = clean_code(written, self.codes)
        return next((row for row in self.rows if row.code == code), None)

    def find(self, written: str) -> Code:
        try:
            row = self.get(written)
        except UserError:
            row = None
        if row is None:
            raise NotFound(f"“{written[:40]}” is not in this study's codebook.")
        return row

    def add(self, written: str) -> Code:
        """At the end, or where its number belongs while the codes stand in the order of their numbers."""
        if len(self.rows) >= MAX_CODES:
            raise UserError(f"A codebook can have at most {MAX_CODES} codes.")
        row = Code(study=self.study, code=clean_code(written, self.codes), position=0)
        self.change(row, {"name": "", "group": ""})
        by_number = not row.is_own and self.codes == facs.in_order(self.codes)
        self.rows.append(row)
        if by_number:
            self.rows.sort(key=lambda row: facs.sort_key(row.code))
        partners = {code for pair in facs.EXCLUSIONS if row.code in pair for code in pair}
        self.exclude(row, partners.intersection(self.codes) - {row.code})
        return row

    def change(self, row: Code, fields: Entry) -> None:
        """All but the code and its exclusions. A name or group that is left empty is the usual one."""
        vars(row).update(
            {name: fields[name] for name in {*FIELDS}.intersection(fields) - {"code", "excludes"}}
        )
        usual = facs.CODES.get(row.code, facs.FacsCode(row.code.replace("_", " "), OWN_GROUP))
        row.name = " ".join(row.name.split()) or usual.name
        row.group = " ".join(row.group.split()) or usual.region
        row.key, row.definition = clean_key(row.key), row.definition.replace("\r\n", "\n").strip()
        row.region = facs.region_of(row.au) if row.is_own else ""
        if "\0" in row.name + row.group + row.definition:
            raise UserError(f"{row} has a control character in its text.")
        try:
            row.clean_fields(exclude=["study"])
            if len(row.definition) > MAX_DEFINITION_LENGTH:
                raise UserError(f"A definition can have at most {MAX_DEFINITION_LENGTH:,} characters.")
        except ValidationError as error:
            name, problems = next(iter(error.message_dict.items()))
            raise UserError(f"The {name} of {row}: {problems[0]}") from error

    def exclude(self, row: Code, written: Iterable[str]) -> None:
        """Make these the codes that cannot occur together with it."""
        try:
            others = {self.find(code).code for code in written}
        except NotFound as error:
            raise UserError(f"{row} cannot exclude it: {error}") from error
        if row.code in others:
            raise UserError(f"{row} cannot exclude itself.")
        for other in self.rows:
            kept = set(other.excludes) - {row.code}
            other.excludes = facs.in_order(kept | {row.code} if other.code in others else kept)
        row.excludes = facs.in_order(others)

    def respell(self, row: Code, written: str) -> None:
        others = [code for code in self.codes if code != row.code]
        if (code := clean_code(written, others)) in others:
            raise UserError(f"The codebook has {facs.label(code)} already.")
        if code != row.code:
            self._require_unused(row, "its code cannot be changed. Its name can")
            excluded = row.excludes
            self.exclude(row, ())
            row.code = code
            self.exclude(row, excluded)

    def remove(self, row: Code) -> None:
        self._require_unused(row, "it cannot be taken out. Retire it in the codebook instead")
        self.exclude(row, ())
        self.rows = [other for other in self.rows if other is not row]

    def _require_unused(self, row: Code, consequence: str) -> None:
        begun = Coding.objects.filter(clip__study=self.study).exclude(status=Coding.Status.NOT_STARTED)
        # That it was coded and never seen is a label too, which no file could bring back without the code.
        coded = begun.order_by().values_list("coded_aus", flat=True).distinct() if row.is_own else ()
        marks = StoredInterval.objects.filter(coding__in=begun.filter(is_packed=False), au=row.code)
        if marks.exists() or row.code in self._imported_codes or any(row.code in aus for aus in coded):
            raise UserError(f"{row} has labels in this study, so {consequence}.")

    @cached_property
    def _imported_codes(self) -> set[str]:
        packed = Submission.objects.filter(coding__clip__study=self.study, coding__is_packed=True)
        codes = [stored["code"] for stored in self._stored.values()]
        places = packing.joined(list(packed.values_list("rows", flat=True)), codes).columns
        return {codes[place] for place in np.flatnonzero(np.bincount(places + 1)[1:])}

    def order(self, written: Sequence[str]) -> None:
        """These take, in this order, the places that they hold between them."""
        moving = {row.code: row for row in map(self.find, written)}
        queue = iter(moving.values())
        self.rows = [next(queue) if row.code in moving else row for row in self.rows]

    def set_facs_codes(self, written: Iterable[str]) -> None:
        """The study's own codes, and retired ones that are not named, stay as they are."""
        codes = {facs.parse_score(code, self.codes).au for code in written}
        codes |= {facs.SPEECH} if self.study.protocol == Protocol.STANDARD else set()
        for row in self.rows:
            if row.code in codes:
                row.retired = False
            elif not row.is_own and not row.retired:
                self.remove(row)
        for code in facs.in_order(codes - set(self.codes)):
            self.add(code)

    def save(self) -> None:
        self.check()
        for position, row in enumerate(self.rows):
            row.position = position
        Code.everything.filter(pk__in=self._stored.keys() - {row.pk for row in self.rows}).delete()
        changed = [row for row in self.rows if row.pk and _differs(row, self._stored[row.pk])]
        Code.everything.bulk_update(changed, _STORED_FIELDS)
        Code.everything.bulk_create(row for row in self.rows if not row.pk)
        vars(self.study).pop("code_names", None)
        self.study.aus = [row.au for row in self.rows if not row.retired]

    def check(self) -> None:
        in_use = {row.code: row for row in self.rows if not row.retired}
        if not in_use:
            raise UserError("A study needs at least one AU or other code.")
        if self.study.protocol == Protocol.STANDARD and facs.SPEECH not in in_use:
            raise UserError("The standard protocol needs code 50, speech.")
        keys = Counter(row.key for row in in_use.values() if row.key)
        if twice := next((key for key, times in keys.items() if times > 1), None):
            first, second, *_ = (row for row in in_use.values() if row.key == twice)
            raise UserError(f"{first} and {second} cannot both have the key {twice}.")


def _differs(row: Code, stored: Mapping[str, Any]) -> bool:
    return any(getattr(row, name) != stored[name] for name in _STORED_FIELDS)


@contextmanager
def changing(user: Actor, study: Study) -> Iterator[Draft]:
    """The codebook, which is stored whole or not at all."""
    permissions.require(user, study, permissions.LEADS)
    with transaction.atomic():
        Study.everything.select_for_update(no_key=True).get(pk=study.pk)
        yield (draft := Draft(study))
        draft.save()


def set_codes(study: Study, written: Iterable[str]) -> None:
    with changing(None, study) as draft:
        draft.set_facs_codes(written)


def add_code(user: Actor, study: Study, entry: Entry) -> Code:
    with changing(user, study) as draft:
        if known := draft.get(entry["code"]):
            raise UserError(f"The codebook has {known} already{', retired' * known.retired}.")
        return _describe(draft, draft.add(entry["code"]), entry)


def change_code(user: Actor, study: Study, code: str, fields: Entry) -> Code:
    with changing(user, study) as draft:
        row = draft.find(code)
        draft.respell(row, fields.get("code", row.code))
        return _describe(draft, row, fields)


def _describe(draft: Draft, row: Code, fields: Entry) -> Code:
    draft.change(row, fields)
    draft.exclude(row, fields.get("excludes", row.excludes))
    row.edited = True
    return row


def add_facs_codes(user: Actor, study: Study, codes: Iterable[str]) -> None:
    with changing(user, study) as draft:
        for code in facs.in_order(codes):
            (draft.get(code) or draft.add(code)).retired = False


def remove_code(user: Actor, study: Study, code: str) -> None:
    with changing(user, study) as draft:
        draft.remove(draft.find(code))


def order_codes(user: Actor, study: Study, codes: Sequence[str]) -> None:
    with changing(user, study) as draft:
        draft.order(codes)


def move_code(user: Actor, study: Study, code: str, by: int) -> None:
    """Within its group."""
    with changing(user, study) as draft:
        row, groups = draft.find(code), by_group(row for row in draft.rows if not row.retired)
        own = groups.get(row.group, [])
        if row in own and 0 <= (place := own.index(row) + by) < len(own):
            own.insert(place, own.pop(place - by))
            draft.order([row.code for rows in groups.values() for row in rows])


def move_group(user: Actor, study: Study, group: str, by: int) -> None:
    with changing(user, study) as draft:
        groups = by_group(row for row in draft.rows if not row.retired)
        names = list(groups)
        if group in groups and 0 <= (place := names.index(group) + by) < len(names):
            names.insert(place, names.pop(place - by))
            draft.order([row.code for name in names for row in groups[name]])


def by_group(rows: Iterable[Code]) -> dict[str, list[Code]]:
    """As the editor shows them: a group stands where its first code does."""
    groups: dict[str, list[Code]] = {}
    for row in rows:
        groups.setdefault(row.group, []).append(row)
    return groups
