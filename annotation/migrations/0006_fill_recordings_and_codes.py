"""Each clip becomes the whole of an appearance. Both take its key, so no file has to move."""

from itertools import islice

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import F, OuterRef, Subquery
from django.utils.crypto import salted_hmac

from annotation.domain import facs


def fill(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    def rows(name: str):
        return apps.get_model("annotation", name)._base_manager.using(schema_editor.connection.alias)

    def add(name: str, made) -> None:
        model, made = rows(name).model, iter(made)
        while batch := [model(**fields) for fields in islice(made, 200)]:
            rows(name).bulk_create(batch)

    # Of identical videos, keep one that was prepared without a problem.
    recordings, appearances = {}, []
    of_recording = ("key", "study_id", "sha256", "frame_count", "duration", "width", "height", "has_sound")
    of_appearance = ("key", "subject_id", "name", "source_name", "face_box", "problem")
    clips = rows("Clip").order_by("pk").values(*{*of_recording, *of_appearance})
    for clip in sorted(clips, key=lambda clip: bool(clip["problem"])):
        same_video = clip["study_id"], clip["sha256"]
        recording = recordings.setdefault(same_video, {name: clip[name] for name in of_recording})
        appearances.append({name: clip[name] for name in of_appearance} | {"recording_id": recording["key"]})
    add("Recording", recordings.values())
    add("Appearance", appearances)
    recording = rows("Appearance").filter(pk=OuterRef("key")).values("recording")
    rows("Clip").update(appearance=F("key"), recording=Subquery(recording))

    kept = [field.name for field in rows("ClipSpeech").model._meta.concrete_fields if field.name != "clip"]
    speech = rows("ClipSpeech").values(*kept, appearance_id=F("clip__key"), transcript=F("clip__transcript"))
    add("StoredSpeech", speech.iterator(200))
    unaligned = rows("Clip").filter(speech=None).exclude(transcript="")
    add("StoredSpeech", unaligned.values("appearance_id", "transcript"))
    rows("SpeechEdit").update(appearance=Subquery(rows("Clip").filter(pk=OuterRef("clip")).values("key")))
    current = rows("ClipSpeech").values("clip", "revision", "misfit", "aligned_text", "unknown_words")
    for flags in current.exclude(misfit="", aligned_text=""):
        rows("SpeechEdit").filter(clip=flags.pop("clip"), revision=flags.pop("revision")).update(flags=flags)

    for study in rows("Study"):
        named = ((code, *facs.CODES[code][:2]) for code in study.aus)
        add(
            "Code",
            (dict(study=study, code=c, name=name, group=g, position=n) for n, (c, name, g) in enumerate(named)),
        )
        withdrawn = {
            salted_hmac("withdrawal", one.code.casefold(), str(study.seed), algorithm="sha256").hexdigest(): one
            for one in rows("Subject").filter(study=study, withdrawn_at__isnull=False)
        }
        add("Withdrawal", (dict(study=study, digest=d, at=one.withdrawn_at) for d, one in withdrawn.items()))


class Migration(migrations.Migration):
    dependencies = [("annotation", "0005_recordings_and_codes")]

    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
