from typing import Any

from django import forms

from annotation.models import Release, Study
from annotation.models.transfers import MAX_REASON_LENGTH
from annotation.releases import making


class ReleaseForm(forms.ModelForm):
    attributes = forms.MultipleChoiceField(
        required=False,
        widget=forms.CheckboxSelectMultiple,
        label="Include these attributes of the subjects",
        help_text="Tick only those that they agreed to share.",
    )

    class Meta:
        model = Release
        fields = ["name", "notes", "with_clips", "with_faces"]
        widgets = {"notes": forms.Textarea({"rows": 3})}
        labels = {
            "with_clips": "Include the videos",
            "with_faces": "Include an aligned crop of the face for each frame",
        }
        help_texts = {
            "name": "Such as 1.0. A release never changes afterwards.",
            "notes": "For the data card: the licence, how to cite, what is new.",
        }

    def __init__(self, study: Study, data: Any) -> None:
        super().__init__(data)
        if names := making.attribute_names(study):
            self.fields["attributes"].choices = [(name, name) for name in names]  # type: ignore[attr-defined]
        else:
            del self.fields["attributes"]


class RetireForm(forms.Form):
    reason = forms.CharField(max_length=MAX_REASON_LENGTH)
    erase = forms.BooleanField(required=False, label="Also erase its file and frozen labels, for good")
