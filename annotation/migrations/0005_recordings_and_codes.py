import uuid

import django.utils.timezone
from django.db import migrations, models
from django.db.models import CASCADE


def _id() -> models.Field:
    return models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")


def _key() -> models.Field:
    return models.UUIDField(default=uuid.uuid4, editable=False, primary_key=True, serialize=False)


def _to(model: str, related_name: str, **options: bool) -> models.Field:
    return models.ForeignKey(f"annotation.{model}", CASCADE, related_name=related_name, **options)


_SOURCES = [
    ("none", "none yet"),
    ("file", "from a file"),
    ("aligned", "aligned"),
    ("guessed", "a guess"),
    ("synthetic", "synthetic"),
    ("hand", "marked by hand"),
]


class Migration(migrations.Migration):
    """The first of three steps, since PostgreSQL cannot change rows and their tables in one transaction."""

    dependencies = [("annotation", "0004_repair_codings")]

    operations = [
        migrations.CreateModel(
            "Recording",
            [
                ("key", _key()),
                ("study", _to("study", "recordings")),
                ("sha256", models.CharField(max_length=64)),
                ("frame_count", models.IntegerField()),
                ("duration", models.FloatField()),
                ("width", models.IntegerField()),
                ("height", models.IntegerField()),
                ("has_sound", models.BooleanField()),
                ("erased_at", models.DateTimeField(null=True)),
            ],
            options={"indexes": [models.Index("study", "sha256", name="recordings_by_digest")]},
        ),
        migrations.CreateModel(
            "Appearance",
            [
                ("key", _key()),
                ("recording", _to("recording", "appearances")),
                ("subject", _to("subject", "appearances")),
                ("name", models.CharField(max_length=120)),
                ("source_name", models.CharField(blank=True, max_length=255)),
                ("face_box", models.JSONField(null=True)),
                ("problem", models.TextField(blank=True)),
            ],
        ),
        migrations.CreateModel(
            "StoredSpeech",
            [
                (
                    "appearance",
                    models.OneToOneField(
                        "annotation.appearance", CASCADE, primary_key=True, related_name="speech", serialize=False
                    ),
                ),
                ("transcript", models.TextField(blank=True)),
                ("words", models.JSONField(default=list)),
                ("phones", models.JSONField(default=list)),
                ("source", models.CharField(choices=_SOURCES, default="none", max_length=10)),
                ("revision", models.IntegerField(default=0)),
                ("edited", models.BooleanField(default=False)),
                ("mapping_problem", models.TextField(blank=True)),
                ("misfit", models.TextField(blank=True)),
                ("wanted_at", models.DateTimeField(default=django.utils.timezone.now, null=True)),
                ("aligned_text", models.TextField(blank=True)),
                ("unknown_words", models.JSONField(default=dict)),
                ("file_digest", models.CharField(blank=True, max_length=64)),
                ("transcript_digest", models.CharField(blank=True, max_length=64)),
                ("question", models.TextField(blank=True)),
                ("readings", models.JSONField(default=dict)),
                ("answer", models.TextField(blank=True)),
            ],
        ),
        migrations.CreateModel(
            "Code",
            [
                ("id", _id()),
                ("study", _to("study", "codes")),
                ("code", models.CharField(max_length=40)),
                ("name", models.CharField(max_length=100)),
                ("group", models.CharField(max_length=100)),
                ("position", models.IntegerField()),
            ],
            options={
                "ordering": ["position"],
                "constraints": [models.UniqueConstraint("study", "code", name="one_row_a_code")],
            },
        ),
        migrations.CreateModel(
            "Withdrawal",
            [
                ("id", _id()),
                ("study", _to("study", "withdrawals")),
                ("digest", models.CharField(max_length=64)),
                ("at", models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={"constraints": [models.UniqueConstraint("study", "digest", name="one_withdrawal_a_code")]},
        ),
        migrations.AddField("clip", "appearance", _to("appearance", "clips", null=True)),
        migrations.AddField("clip", "recording", _to("recording", "clips", null=True)),
        migrations.AddField("clip", "is_excerpt", models.BooleanField(default=False)),
        migrations.AddField("clip", "first_frame", models.IntegerField(default=0)),
        migrations.AddField("clip", "start", models.FloatField(default=0)),
        migrations.AddField("speechedit", "appearance", _to("appearance", "speech_edits", null=True)),
        migrations.AddField("speechedit", "flags", models.JSONField(default=dict)),
        migrations.AlterField("speechedit", "source", models.CharField(choices=_SOURCES, max_length=10)),
    ]
