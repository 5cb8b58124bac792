"""A study with one clip whose labels and suggestions can be recognised wherever they turn up."""

import io
import re
import zipfile

import av
from django.contrib.messages import get_messages
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import Value
from django.db.models.functions import Concat

from annotation.adjudication import adjudication
from annotation.blinding import blinding
from annotation.coder_training import trainees
from annotation.coding import checkout, editing
from annotation.domain.labels import Interval, Labels
from annotation.domain.speech import Segment, Speech
from annotation.exports import downloads
from annotation.exports.run import ExportOptions
from annotation.imports import uploads
from annotation.jobs import jobs, runner
from annotation.models import Appearance, Clip, Job, Link, Study
from annotation.models.speech import Source, SpeechEdit, StoredSpeech
from annotation.people import people
from annotation.releases import making
from annotation.speech import store
from annotation.studies import studies
from models_app.evaluation import evaluating
from models_app.training import training
from tests.factories import clip_with, excerpt_of, member, submitted
from tests.lab import hand_in

STUDY, CLIP, WORDS = "guarded", "hiddenclip", "plantedwords"
CONDITION = "scalding"
LABEL, SUGGESTION = ("27", 101, 113), ("22", 57, 69)
_SIGNS = re.compile(
    "|".join(
        [
            WORDS,
            *(
                rf"(?<![\w.]){onset}[^\d.]{{1,24}}{offset}(?![\w.])"
                for _, onset, offset in (LABEL, SUGGESTION)
            ),
            # A link to a frame of either, as on a sheet of crops.
            r"frames?[=/](10[1-9]|11[0-3]|5[7-9]|6\d)\b",
        ]
    )
)


def texts_in(response):
    body = b"".join(response) if response.streaming else response.content
    if zipfile.is_zipfile(io.BytesIO(body)):
        archive = zipfile.ZipFile(io.BytesIO(body))
        return [f"{name} {archive.read(name).decode(errors='ignore')}" for name in archive.namelist()]
    return (
        []
        if response.get("Content-Type", "").startswith(("image/jpeg", "image/png", "video", "audio"))
        else [body.decode(errors="ignore")]
    )


def planted_sign(response):
    """What gives the hidden labels away in an answer. A download of labels may not even name their clip."""
    is_model = "/models/" in response.request["PATH_INFO"]
    is_download = "attachment" in response.get("Content-Disposition", "") and not is_model
    for text in texts_in(response):
        if found := _SIGNS.search(text) or (is_download and re.search(CLIP, text)):
            return found[0]
    return None


def condition_sign(response):
    """What tells the condition in an answer or in its headers: a planted word, or any sound."""
    kind = response.get("Content-Type", "")
    if kind.startswith(("audio", "video")):
        with av.open(io.BytesIO(response.getvalue())) as media:
            return "sound" if media.streams.audio else None
    texts = [*texts_in(response), *response.headers.values()]
    texts += [str(message) for message in get_messages(response.wsgi_request)]
    return next((found[0] for text in texts if (found := re.search(f"(?i){CONDITION}\\w*", text))), None)


class Planted:
    def __init__(self, folder):
        self.study = study = studies.create_study(None, STUDY)
        self.owner = member(study, "owner", "lead")
        self.clip = clip_with(study, folder, CLIP)
        other = clip_with(study, folder, "openclip")
        other.subject = studies.subject_called(study, "s2")
        other.save()
        submitted(other, "earlier", [("25", 5, 30)])
        study.subjects.update(allows_sharing=True)
        self.people = {
            "blind coder": member(study, "blindcoder"),
            "blind lead": member(study, "blindlead", "lead"),
            "trainee": member(study, "trainee"),
            "coder": member(study, "idle"),
            "sighted lead": member(study, "sighted", "lead"),
            "outsider": member(studies.create_study(None, "elsewhere"), "outsider", "lead"),
        }
        self._label()
        self._derive()
        trainees.give_practice(self.owner, study, "trainee")
        for name in ("blind coder", "blind lead"):
            checkout.start_blind(self.people[name], self.clip)

    def _label(self):
        clip, owner = self.clip, self.owner
        self.first = submitted(clip, "ana", [LABEL])
        self.second = submitted(clip, "ben", [LABEL, ("25", 5, 30)], "second")
        self.note = self.first.notes.create(author=owner, frame=1, text=WORDS)
        self.consensus = adjudication.consensus_of(owner, clip)
        adjudication.decide(owner, self.consensus, *LABEL, reason=WORDS)
        adjudication.decide(owner, self.consensus, "25", 5, 30)
        trainees.set_gold(owner, hand_in(owner, self.consensus), True)
        Job.objects.all().delete()

    def _derive(self):
        """Everything that is made from labels and kept."""
        study, owner = self.study, self.owner
        self.model = training.train(study)
        (self.evaluation,) = evaluating.evaluate(study)
        Job.objects.all().delete()
        editing.store_suggestions(
            [(self.clip, Labels(self.clip.frame_count, (Interval(*SUGGESTION),)))], "fusion"
        )
        self.release = making.start(owner, study, "v1")
        table = "subject,clip,coder,au,onset,offset\ns1,{},cy,{},{},{}\n".format(CLIP, *LABEL)
        self.upload = uploads.receive(owner, study, [SimpleUploadedFile("labels.csv", table.encode())], {})
        self.export = downloads.start(owner, study, ExportOptions("intervals", "all"))
        runner.drain()
        assert not Job.objects.exclude(state=Job.State.DONE).values_list("kind", "message")
        people.invite(owner, study, "viewer")

    def with_a_condition(self, coder):
        """Turns the switches on, and writes the condition wherever a lab might. Returns more `values`."""
        study, clip = Study.objects.get(pk=self.study.pk), Clip.objects.get(pk=self.clip.pk)
        studies.change_study(None, study, **dict.fromkeys(blinding.CONDITION_SWITCHES, True))
        trial = excerpt_of(clip, 30, 90, f"{CONDITION}trial")
        study.subjects.update(code=Concat(Value(f"{CONDITION}subject"), "code"), attributes={"a": CONDITION})
        study.subjects.filter(pk=clip.subject_id).update(neutral_clip=clip, neutral_frame=0)
        studies.change_clip(None, clip, f"{CONDITION}clip")
        said = (Segment(f"{CONDITION}word", trial.start, trial.start + 0.5),)
        store.store_speech(clip, Speech(said, ()), Source.FILE)
        SpeechEdit.objects.update(summary=f"{CONDITION}history")
        StoredSpeech.objects.update(misfit=f"{CONDITION}misfit", unknown_words={f"{CONDITION}unknown": "AH"})
        study.pronunciations.create(word=f"{CONDITION}entry", phones="AH")
        study.clips.update(transcript=f"{CONDITION}said", logged_as=CONDITION, attributes={"a": CONDITION})
        studies.tag_clips(None, study, study.clips.all(), f"{CONDITION}tag")
        Appearance.objects.update(source_name=f"{CONDITION}.mp4", problem=f"{CONDITION}problem")
        job = jobs.enqueue("track_face", clip=clip, user=coder)
        Job.objects.filter(pk=job.pk).update(message=f"{CONDITION}message", state=Job.State.FAILED)
        own = trial.codings.create(user=coder, coder=coder.username, kind="primary", assigned=True)
        return {
            "subject": [clip.subject.alias],
            "clip": [trial.alias],
            "clip_id": [trial.pk, clip.pk],
            "coding_id": [own.pk],
            "job_id": [job.pk],
            "member": [coder.username],
        }

    def values(self):
        """What to put into each named part of an address."""
        suggestions = self.clip.codings.get(kind="suggestion")
        return {
            "study": [STUDY, "elsewhere"],
            "subject": ["s1"],
            "clip": [CLIP],
            "clip_id": [self.clip.pk],
            "coding_id": [self.first.pk, self.consensus.pk, suggestions.pk],
            "note_id": [self.note.pk],
            "job_id": [self.export.pk, self.upload.job_id],
            "upload_id": [self.upload.pk],
            "release_id": [self.release.pk],
            "model_id": [self.model.pk],
            "evaluation_id": [self.evaluation.pk],
            "link_id": [Link.objects.get().pk],
            "frame": [1],
            "member": ["trainee"],
            "report_file": ["table.csv"],
            "word": ["bin"],
            "token": ["guessed"],
            "version": ["any"],
            "name": ["main.js", "25"],
        }

    def query(self):
        """Parameters that ask for the hidden labels, for any route that reads them."""
        codings = {"coding": self.first.pk, "first": self.first.pk, "second": self.second.pk}
        return codings | {"au": LABEL[0], "clip": self.clip.pk}
