from typing import Any

from django import forms
from django.forms.utils import flatatt
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from annotation.core.views import field_of
from annotation.models import Clip, Study, Subject
from annotation.studies.studies import MAX_ATTRIBUTE_LENGTH
from annotation.trials.planning import MAX_TRIALS
from annotation.trials.sources import SECONDS_LIMITS, SKIP_LIMITS
from annotation.trials.wholes import recordings_of


class LongSelect(forms.Select):
    """Django renders a template for each option, which takes seconds for a large study's recordings."""

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        rows = ((key, " selected" * (str(key) == str(value)), label) for key, label in self.choices)
        options = format_html_join("", '<option value="{}"{}>{}</option>', rows)
        return format_html(
            '<select name="{}"{}>{}</select>', name, flatatt(self.attrs | (attrs or {})), options
        )


class TrialsForm(forms.Form):
    """Without `store`, it asks for a preview."""

    unchosen = ""
    recording = forms.ModelChoiceField(Clip.objects.none(), required=False, widget=LongSelect)
    store = forms.BooleanField(required=False)
    overwrite = forms.BooleanField(required=False, label="Change them, and keep each label on its frames")
    skip_bad_rows = forms.BooleanField(required=False, label="Leave these rows out")

    def __init__(self, study: Study, *arguments: Any) -> None:
        super().__init__(*arguments)
        recording = self.fields["recording"]
        assert isinstance(recording, forms.ModelChoiceField)
        recording.queryset = recordings = recordings_of(study)
        names = recordings.values_list("pk", "subject__code", "name")
        recording.widget.choices = [
            ("", self.unchosen),
            *((pk, f"{code}/{name}") for pk, code, name in names),
        ]


class FileForm(TrialsForm):
    unchosen = "As the file says"
    file = forms.FileField(
        label="Log, TextGrid or ELAN file",
        widget=forms.FileInput({"accept": ".csv,.tsv,.txt,.xlsx,.TextGrid,.textgrid,.eaf"}),
    )


class SampleForm(TrialsForm):
    unchosen = "All that have no trials"
    length = forms.FloatField(label="Seconds to code", initial=10, **SECONDS_LIMITS)
    every = forms.FloatField(label="Out of every", initial=60, **SECONDS_LIMITS)
    skip = forms.FloatField(label="From second", initial=0, **SKIP_LIMITS)


class ReadingForm(forms.Form):
    """What the lead has chosen for one column or setting."""

    key = forms.CharField(required=False)
    reading = forms.CharField(required=False)


ReadingFormSet = forms.formset_factory(ReadingForm, max_num=MAX_TRIALS, absolute_max=MAX_TRIALS)


class MarkForm(forms.Form):
    first = forms.IntegerField(label="First frame", min_value=0)
    last = forms.IntegerField(label="Last frame", min_value=0)
    name = field_of(Clip, "name")
    condition = forms.CharField(required=False, max_length=MAX_ATTRIBUTE_LENGTH // 2)


class MoveForm(forms.Form):
    subject = field_of(Subject, "code")
