import hashlib
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from django import forms

from annotation.domain import names
from annotation.domain.facs import Score
from annotation.formats.account import FACE, READ, SKIP, UNREADABLE, key_of
from annotation.formats.codes import Codes
from annotation.formats.drafts import UNITS
from annotation.imports import uploads
from annotation.imports.gathering import MAX_CODER_LENGTH
from annotation.models import LabelUpload

AS_READ = ("", "As the file suggests")
MAX_MENUS_OF_A_KIND = 100
# Beyond this, a subject or clip is typed.
MAX_IN_MENU = 300
_WORDS = {
    READ: "Read",
    SKIP: "Not read",
    UNREADABLE: "Cannot be read",
    FACE: "The clip's face",
    "au": "AUs or scores",
    "scores": "Scores, such as 6+12B",
    "person": "Whose face",
    "edge": "Start or stop",
    "modifier": "Intensity or side",
    "present": "Present or not",
    "media": "Video",
}
_UNIT_WORDS = {"_frame": ", in frames", "_s": ", in seconds", "_ms": ", in milliseconds"}
_OF_KIND = {
    "sheet": {
        "coder": "A coder's",
        "subject": "A subject's",
        "clip": "A clip's",
    },
    "name": {"coder": "A coder", "new": "A new subject"},
}


def in_words(kind: str, reading: str) -> str:
    if known := _OF_KIND.get(kind, {}).get(reading) or _WORDS.get(reading):
        return known
    if reading.startswith("@"):
        return f"By {reading[1:]}"
    if kind not in ("column", "tier", "setting"):
        return reading.replace("@", " by ")
    ending = next((ending for ending in _UNIT_WORDS if reading.endswith(ending)), "")
    words = reading.removesuffix(ending).replace("_", " ") + _UNIT_WORDS.get(ending, "")
    return words[:1].upper() + words[1:]


class ManyFiles(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.Field):
    """Empty files pass, since UNBC's for a neutral face are."""

    widget = ManyFiles


class UploadForm(forms.Form):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        # A form has an attribute of this name, so it cannot be declared.
        self.fields["files"] = FilesField(label="Files", error_messages={"required": "choose one or more."})


class PreviewForm(forms.Form):
    """A menu for each line of the account, and the choices that hold for all the files."""

    first_frame = forms.TypedChoiceField(
        label="Frames count from", choices=[AS_READ, (0, "0"), (1, "1")], coerce=int, empty_value=None
    )
    unit = forms.ChoiceField(label="Unit of onsets", choices=[AS_READ, *((u, u) for u in UNITS)])
    origin = forms.ChoiceField(
        label="The labels are",
        choices=[
            AS_READ,
            ("human", "by a person"),
            ("model", "model-labelled"),
            ("suggestion", "suggestions"),
        ],
    )
    subject = forms.CharField(max_length=names.MAX_LENGTH)
    clip = forms.CharField(max_length=names.MAX_LENGTH)
    coder = forms.CharField(max_length=MAX_CODER_LENGTH)
    threshold = forms.FloatField(label="Present from probability", min_value=0, max_value=1)
    skip_bad_rows = forms.BooleanField(label="Leave these out, and import the rest")
    overwrite = forms.BooleanField(label="Overwrite those changes")

    def __init__(self, upload: LabelUpload, data: Any = None) -> None:
        super().__init__(data, initial=upload.choices)
        self.upload = upload
        summary = uploads.summary_of(upload)
        has_threshold = summary and any(file["threshold"] is not None for file in summary["files"])
        if not has_threshold and upload.choices.get("threshold") is None:
            del self.fields["threshold"]
        self.general = [name for name in self.fields if name not in ("skip_bad_rows", "overwrite")]
        self.lines: dict[str, dict[str, Any]] = {}
        self.unlisted = 0
        of_kind: dict[str, int] = {}
        for line in (uploads.account_in(upload) or {}).get("lines", []):
            of_kind[line["kind"]] = of_kind.get(line["kind"], 0) + 1
            if of_kind[line["kind"]] > MAX_MENUS_OF_A_KIND:
                self.unlisted += 1
                continue
            # Named for its line, so that a page left open cannot change another one.
            identity = f"{key_of(line['kind'], line['name'])}={line['reading']}".encode(errors="replace")
            name = f"line-{hashlib.sha256(identity).hexdigest()[:12]}"
            self.lines[name] = line
            if line["options"]:
                self.fields[name] = forms.CharField(initial=line["reading"], widget=self._widget(line))
        for field in self.fields.values():
            field.required = False

    @cached_property
    def _more(self) -> dict[str, list[str]]:
        study = self.upload.study
        clips = study.clips.order_by("subject__code", "name").values_list("subject__code", "name")
        return {
            "": [],
            "codes": [Codes().heading_of(Score(au)) for au in study.aus],
            "subjects": list(study.subjects.values_list("code", flat=True)[: MAX_IN_MENU + 1]),
            "clips": ["/".join(key) for key in clips[: MAX_IN_MENU + 1]],
        }

    def _widget(self, line: dict[str, Any]) -> forms.Widget:
        label = {"aria-label": f"Read the {line['kind']} {line['name']} as"}
        more = self._more[line["more"]]
        if len(more) > MAX_IN_MENU and not line["reading"] and len(line["options"]) < 2:
            example = "Subject/clip" if line["more"] == "clips" else "Subject"
            return forms.TextInput(label | {"placeholder": f"{example}, or skip"})
        readings = dict.fromkeys([line["reading"], *line["options"]])
        choices: list[Any] = [(r, in_words(line["kind"], r) if r else "Choose…") for r in readings]
        if others := [(r, r) for r in more if r not in readings and len(more) <= MAX_IN_MENU]:
            choices.append((line["more"].capitalize(), others))
        return forms.Select(label, choices)

    def rows(self) -> Iterator[dict[str, Any]]:
        for name, line in self.lines.items():
            menu = self[name] if name in self.fields else in_words(line["kind"], line["reading"])
            yield line | {"menu": menu, "is_unread": line["reading"] == SKIP and not line["by"]}

    def choices(self) -> dict[str, Any]:
        """The upload's choices with what the form changes. A field that was not sent changes nothing."""
        found = dict(self.upload.choices)
        if "first_frame" in self.data:
            found |= {name: self.cleaned_data[name] for name in (*self.general, "skip_bad_rows")}
        readings = dict(found.get("readings", {}))
        for name, line in self.lines.items():
            if self.cleaned_data.get(name) not in (None, "", line["reading"]):
                readings[key_of(line["kind"], line["name"])] = self.cleaned_data[name]
        return _given(found | {"readings": readings})

    def changes_choices(self) -> bool:
        return self.choices() != _given(self.upload.choices)


def _given(choices: dict[str, Any]) -> dict[str, Any]:
    return {
        name: value for name, value in choices.items() if value is not False and value not in (None, "", {})
    }
