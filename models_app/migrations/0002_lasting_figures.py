from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def describe_what_was_made(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    alias = schema_editor.connection.alias
    subjects = apps.get_model("annotation", "Subject").objects.using(alias)
    for kind in ("TrainedModel", "Evaluation"):
        stored = apps.get_model("models_app", kind).objects.using(alias)
        for pk in stored.filter(retired="").values_list("pk", flat=True):
            own = subjects.filter(**{f"{kind.lower()}s": pk})
            stored.filter(pk=pk).update(subject_ids=dict(own.values_list("code", "pk")))
    evaluations = apps.get_model("models_app", "Evaluation").objects.using(alias)
    evaluations.filter(scores__held_out_by="clip").update(within_subject=True)


class Migration(migrations.Migration):
    dependencies = [("models_app", "0001_initial")]

    operations = [
        migrations.AddField("effort", "suggested_rows", models.BinaryField(null=True)),
        migrations.AddField("effort", "suggested_aus", models.JSONField(default=list)),
        migrations.AlterField(
            "effort",
            "group",
            models.IntegerField(
                choices=[(0, "Assisted"), (1, "Random sample without suggestions"), (2, "Other unassisted work")]
            ),
        ),
        migrations.AddField("trainedmodel", "subject_ids", models.JSONField(default=dict)),
        migrations.AddField("evaluation", "subject_ids", models.JSONField(default=dict)),
        migrations.AddField("evaluation", "within_subject", models.BooleanField(default=False)),
        migrations.RunPython(describe_what_was_made, migrations.RunPython.noop),
    ]
