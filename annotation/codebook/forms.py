from typing import Any

from django import forms

from annotation.core.views import field_of
from annotation.domain import facs
from annotation.models import Code

_REGION_TITLES = {"Head": "Head or body"}


class CodeForm(forms.Form):
    code = field_of(Code, "code", help_text="As it is typed and exported, such as gaze_away or EAD101.")
    name = field_of(Code, "name", required=False, help_text="A few words, shown beside the code.")
    group = field_of(
        Code,
        "group",
        required=False,
        widget=forms.TextInput({"list": "groups"}),
        help_text="A group's lanes stand together, and can be coded in one pass.",
    )
    key = field_of(Code, "key", help_text="Such as G or Shift+G. Left empty, an AU has its usual key.")
    definition = field_of(
        Code, "definition", widget=forms.Textarea({"rows": 3}), help_text="Coders see it in the editor."
    )
    kind = forms.ChoiceField(label="An event is", choices=Code.Kind.choices, widget=forms.RadioSelect)
    takes_side = forms.BooleanField(required=False, label="It can have a side")
    needs_intensity = forms.BooleanField(required=False, label="Every event needs an intensity")
    region = forms.ChoiceField(
        label="Where it shows",
        choices=[(region, _REGION_TITLES.get(region, region)) for region in facs.OWN_REGIONS],
        help_text="Crops show this part, and models learn the code from it.",
    )
    excludes = forms.MultipleChoiceField(
        required=False, label="It cannot occur together with", widget=forms.CheckboxSelectMultiple
    )

    def __init__(self, data: Any, row: Code, others: list[Code]) -> None:
        super().__init__(data, initial=vars(row))
        self.fields["excludes"].choices = [(other.code, str(other)) for other in others]  # type: ignore[attr-defined]
        if not row.is_own:
            del self.fields["region"]


class FacsCodesForm(forms.Form):
    aus = forms.MultipleChoiceField(
        label="Action units",
        choices=[(code, code) for code in facs.CODES],
        error_messages={"required": "Tick at least one."},
    )


class MoveForm(forms.Form):
    code = forms.CharField(required=False)
    group = forms.CharField(required=False)
    by = forms.TypedChoiceField(choices=[(-1, "up"), (1, "down")], coerce=int)


class ActionForm(forms.Form):
    action = forms.ChoiceField(choices=[(name, name) for name in ("retire", "bring back", "remove")])


class UploadForm(forms.Form):
    file = forms.FileField()
    overwrite = forms.BooleanField(required=False)


class CopyForm(forms.Form):
    study = forms.CharField()
    overwrite = forms.BooleanField(required=False)
