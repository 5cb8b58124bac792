from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def describe_releases(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    alias = schema_editor.connection.alias
    subjects = apps.get_model("annotation", "Subject").objects.using(alias)
    clips = apps.get_model("annotation", "ReleasedClip").objects.using(alias)
    for release in apps.get_model("annotation", "Release").objects.using(alias).exclude(sha256=""):
        ids = dict(subjects.filter(releases=release).values_list("code", "pk"))
        rows = clips.filter(release=release).values_list("clip__subject", "subject", "fold").distinct()
        release.folds = {str(owner): fold for pk, code, fold in rows if (owner := pk or ids.get(code))}
        release.attributes = None
        release.save(using=alias, update_fields=["folds", "attributes"])


class Migration(migrations.Migration):
    dependencies = [("annotation", "0001_initial")]

    operations = [
        migrations.AddField("job", "run", models.UUIDField(null=True)),
        migrations.AddField("release", "attributes", models.JSONField(default=list, null=True)),
        migrations.AddField("release", "folds", models.JSONField(default=dict)),
        migrations.RunPython(describe_releases, migrations.RunPython.noop),
    ]
