from typing import Any

from django import forms

from models_app.training.datasets import DataSelection


class NamesField(forms.MultipleChoiceField):
    """The ticked names. Training and evaluation check them, for the API and the commands too."""

    def valid_value(self, value: str) -> bool:
        return True


class RunForm(forms.Form):
    methods = NamesField(error_messages={"required": "Tick at least one method."})
    subjects = NamesField(required=False)
    tags = NamesField(required=False)
    extra_subjects = NamesField(required=False)
    release = forms.CharField(required=False)
    occluded = forms.BooleanField(required=False)
    train = forms.BooleanField(required=False)

    @property
    def ticked(self) -> dict[str, Any]:
        return {field.name: field.value() or "" for field in self}

    @property
    def selection(self) -> DataSelection:
        return DataSelection(**{name: self.cleaned_data[name] for name in vars(DataSelection())})


class ModelFileForm(forms.Form):
    file = forms.FileField(error_messages={"required": "Choose a model's zip file."})
