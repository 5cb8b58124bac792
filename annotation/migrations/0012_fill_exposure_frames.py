"""Apart from the changes of schema, which PostgreSQL refuses in the same transaction."""

from typing import Any

from django.db import migrations
from django.db.models import OuterRef, Subquery


def fill(apps: Any, schema_editor: Any) -> None:
    alias = schema_editor.connection.alias
    clip = apps.get_model("annotation", "Clip")._base_manager.using(alias).filter(pk=OuterRef("clip"))
    frames = {field: Subquery(clip.values(field)) for field in ("appearance", "first_frame", "frame_count")}
    apps.get_model("annotation", "Exposure").objects.using(alias).update(**frames)


class Migration(migrations.Migration):
    dependencies = [("annotation", "0011_exposure_frames")]

    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
