from django.db import migrations, models
from django.db.models import CASCADE


class Migration(migrations.Migration):
    dependencies = [("annotation", "0006_fill_recordings_and_codes")]

    operations = [
        migrations.DeleteModel("ClipSpeech"),
        migrations.RemoveConstraint("speechedit", "one_speech_edit_a_revision"),
        migrations.RemoveField("speechedit", "clip"),
        *(
            migrations.AlterField(model, name, models.ForeignKey(f"annotation.{name}", CASCADE, related_name=related))
            for model, name, related in (
                ("speechedit", "appearance", "speech_edits"),
                ("clip", "appearance", "clips"),
                ("clip", "recording", "clips"),
            )
        ),
        migrations.AddConstraint(
            "speechedit", models.UniqueConstraint("appearance", "revision", name="one_speech_edit_a_version")
        ),
        *(
            migrations.RemoveField("clip", name)
            for name in ("source_name", "sha256", "width", "height", "has_sound", "face_box", "problem")
        ),
        migrations.RemoveField("study", "aus"),
    ]
