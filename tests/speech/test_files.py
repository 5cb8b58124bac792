import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from annotation import speech
from annotation.domain.errors import UserError
from annotation.domain.speech import Segment, Speech
from annotation.domain.tiers import SpeechChange
from annotation.jobs import runner
from annotation.speech import overview, store
from tests.factories import bare_clip, client_of
from tests.speech.examples import BOB, ME, MLF, textgrid

PAGE = "/studies/speech/phonemes/s1/c1/"


def store_named(clip, path, **options):
    return speech.store_file(clip, path, path.name, **options)


def relabel(user, clip):
    state = store.state_of(clip)
    old = state.speech.phones[0]
    change = SpeechChange(Speech(phones=(old,)), Speech(phones=(old._replace(label="P"),)))
    return store.edit(user, clip, state.revision, change).speech


def test_a_textgrid_beside_a_video_is_kept_as_written_and_not_aligned_over(clip, tmp_path):
    textgrid(tmp_path / "c1.TextGrid", Ana=BOB)
    (tmp_path / "c1.LAB").write_text("Bob!\r\n", "utf-16")
    assert [store_named(clip, tmp_path / name) for name in ("c1.LAB", "c1.TextGrid")] == ["", ""]
    assert speech.align_later(clip.study) == []
    clip.refresh_from_db()
    assert (speech.speech_of(clip), clip.transcript) == (BOB, "Bob!")


def test_the_same_file_changes_nothing_and_a_changed_one_spares_edits(clip, coder, tmp_path):
    path = textgrid(tmp_path / "c1.TextGrid", Ana=BOB)
    store_named(clip, path)
    edited = relabel(coder, clip)
    assert store_named(clip, path) == ""
    textgrid(path, Ana=ME)
    assert "would overwrite edits" in store_named(clip, path)
    assert speech.speech_of(clip) == edited
    store_named(clip, path, overwrite=True)
    assert speech.speech_of(clip) == ME


def test_a_changed_transcript_file_spares_a_typed_transcript(clip, coder, tmp_path):
    client_of(coder).post(PAGE, {"transcript": "as typed"})
    (tmp_path / "c1.txt").write_text("from the file")
    assert "edited transcript" in store_named(clip, tmp_path / "c1.txt")
    assert clip.transcript == "as typed"


def test_the_page_asks_which_speaker_and_can_answer_for_other_clips_too(clip, lead, tmp_path):
    path, other = textgrid(tmp_path / "two.TextGrid", Ana=BOB, Ben=ME), bare_clip(clip.study, name="c2")
    speech.store_file(other, path, path.name)
    client = client_of(lead)
    asking = client.post(PAGE, {"file": SimpleUploadedFile(path.name, path.read_bytes())}, follow=True)
    assert 'Ben <span class="muted">ME</span>' in asking.text
    runner.drain(kind="align")
    assert speech.speech_of(clip) is None
    client.post(PAGE, {"answer": "Ben", "everywhere": "on"})
    assert speech.speech_of(clip) == speech.speech_of(other) == ME


def test_an_mlf_waits_for_its_rate_which_the_command_can_give(study, tmp_path, capsys):
    clip = bare_clip(study)
    (tmp_path / "c1.mlf").write_text(MLF)
    store_named(clip, tmp_path / "c1.mlf")
    assert "sampling rate" in next(overview.problems(study))
    call_command("align", "speech", sample_rate="11025")
    assert "Clips: 1 from a file." in capsys.readouterr().out
    assert speech.speech_of(clip).words[1].start == pytest.approx(0.5125 * 11000 / 11025)


def test_the_api_takes_a_file_with_its_answer_and_refuses_a_wrong_one(clip, lead, coder):
    def send(user, **more):
        file = SimpleUploadedFile("c1.mlf", MLF.encode())
        return client_of(user).post(f"/api/clips/{clip.pk}/speech/file/", {"file": file, **more})

    assert send(coder).status_code == 403
    assert "must be one of" in send(lead, answer="44100").json()["detail"]
    assert "sampling rate" in send(lead).json()["note"]
    assert send(lead, answer="16000").json() == {"note": ""}
    assert speech.speech_of(clip).words[1].start == pytest.approx(0.5125)


@pytest.mark.parametrize(
    ("written", "note"),
    [
        (Speech(BOB.words), "words but no phones"),
        (Speech(phones=(Segment("B", 8, 9),)), "speech up to 9.0 s, but the clip lasts 2.6 s"),
        (
            Speech(phones=(Segment("zhong1", 0, 1), Segment("guo2", 1, 2), Segment("ren2", 2, 3))),
            "not ARPAbet, IPA or SAMPA",
        ),
    ],
)
def test_a_file_that_will_not_serve_the_models_is_flagged(clip, tmp_path, written, note):
    speech.store_file(clip, textgrid(tmp_path / "file", Ana=written), "c1.TextGrid")
    standing = overview.standing(clip)
    assert (standing["state"], note in standing["note"]) == ("flagged", True)


def test_a_refusal_names_the_file_and_keeps_what_was_there(spoken_clip, tmp_path):
    before, path = speech.speech_of(spoken_clip), textgrid(tmp_path / "file", Ana=BOB)
    path.write_text(path.read_text()[:-90])
    with pytest.raises(UserError, match=r"c1\.TextGrid: .* cut short"):
        speech.store_file(spoken_clip, path, "c1.TextGrid")
    assert speech.speech_of(spoken_clip) == before


def test_a_study_in_another_language_loses_its_english_alignments(spoken_clip, lead):
    client_of(lead).patch("/api/studies/speech/", {"language": "other"}, "application/json")
    runner.drain(kind="align")
    assert speech.speech_of(spoken_clip) is None
