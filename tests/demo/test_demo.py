import numpy as np
from django.utils import timezone

from annotation import speech
from annotation.demo import demo, pain
from annotation.demo.synthetic.script import SENTENCES, make_take
from annotation.demo.synthetic.voice import speak
from annotation.demo.synthetic.writing import write_clip
from annotation.jobs import runner
from annotation.media import stored
from annotation.models import Coding, Job, Study
from tests.factories import client_of


def test_the_button_makes_coded_and_pre_filled_clips_and_a_release_once(lead, monkeypatch):
    monkeypatch.setattr(demo, "SUBJECTS", 1)
    client = client_of(lead)
    for _ in range(2):
        waiting = client.post("/demo/", follow=True)
        assert "Making the sample study" in waiting.text
        runner.drain(kind="sample_study")
        runner.drain(kind="prepare_clip", clip__name="take3")
        Job.objects.update(due_at=timezone.now())
        runner.drain(kind="suggest")
        assert ">pre-filled</span>" in client.get(waiting.request["PATH_INFO"], follow=True).text
    clips = Study.objects.get(synthetic=True).clips.order_by("name")
    kinds = [sorted(clip.codings.values_list("kind", "gold")) for clip in clips]
    assert kinds == [[("primary", False), ("second", False)], [("primary", True)], [("suggestion", False)]]
    runner.drain(kind="release")
    runner.drain(kind="sample_models")
    assert clips[0].study.releases.get().state == "ready"
    assert Job.objects.filter(kind__in=["train", "evaluate"]).count() == 2
    first, second = (clips[0].codings.get(kind=kind).labels() for kind in (Coding.Kind.PRIMARY, "second"))
    assert first == make_take(0, 0).labels != second
    assert [word.label for word in speech.speech_of(clips[2]).words] == SENTENCES[2].split()
    assert stored.read_sound(clips[2].folder) is not None


def test_the_pain_sample_opens_on_results_that_rise_with_the_heat(lead, monkeypatch):
    monkeypatch.setattr(pain, "SUBJECTS", 1)
    client = client_of(lead)
    for _ in range(2):
        waiting = client.post("/demo/", {"kind": "pain"}).url
        runner.drain(kind="sample_study")
    assert client.get(waiting).context["job"].kind == "prepare_clip"
    Job.objects.exclude(kind="sample_study").delete()
    summary = client.get(waiting, follow=True).context["summary"]
    assert (summary.chosen.name, summary.labels.coded_count, len(summary.labels.codings)) == ("PSPI", 5, 6)
    means = dict(
        zip((group.name for group in summary.groups), summary.means(summary.chosen).mean, strict=True)
    )
    assert means["cool"] < means["mild"] < means["painful"]
    assert client.get("/api/studies/sample-pain/results/agreement/").json()["clips"] == 3
    assert demo.start(lead).study.name == "sample"


def test_the_voice_sounds_during_the_words_and_not_around_them():
    take = make_take(1, 0)
    sound = np.abs(speak(take, 16000))
    assert sound[: round(16000 * take.speech.words[0].start)].max() < 300
    assert all(sound[round(16000 * w.start) : round(16000 * w.end)].max() > 3000 for w in take.speech.words)


def test_a_take_is_the_same_file_every_time(tmp_path):
    one, two = (write_clip(tmp_path / name, make_take(2, "me")).read_bytes() for name in ("a.mp4", "b.mp4"))
    assert one == two
