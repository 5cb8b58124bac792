"""Where each clip of a study stands with its phonemes."""

from collections.abc import Iterator

from django.db.models import Case, Count, F, Q, QuerySet, TextField, Value, When

from annotation.models import Clip, Study
from annotation.models.speech import Source
from annotation.speech.aligning import HAS_SOUND, missing_in
from annotation.speech.dictionary import unknown_words
from annotation.speech.store import state_of

_FLAGGED = Q(appearance__speech__misfit__gt="") | Q(appearance__speech__mapping_problem__gt="")
_TRANSCRIPT_CHANGED = Q(appearance__speech__aligned_text__gt="", appearance__speech__transcript__gt="") & ~Q(
    appearance__speech__aligned_text=F("appearance__speech__transcript")
)
_NONE = Q(appearance__speech=None) | Q(appearance__speech__source=Source.NONE)
# A clip is in the first state that fits it.
_STATES = {
    "needs an answer": Q(appearance__speech__question__gt="", appearance__speech__answer=""),
    "waiting": Q(),  # depends on the study
    "no transcript": _NONE & HAS_SOUND,
    "no sound": _NONE,
    "flagged": _FLAGGED | _TRANSCRIPT_CHANGED,
    "edited": Q(appearance__speech__edited=True),
    "no speech": Q(appearance__speech__source=Source.GUESSED, appearance__speech__aligned_text=""),
    "a guess": Q(appearance__speech__source=Source.GUESSED),
    "aligned": Q(appearance__speech__source=Source.ALIGNED),
    "from a file": Q(appearance__speech__source=Source.FILE),
    "synthetic": Q(appearance__speech__source=Source.SYNTHETIC),
}
STATES = tuple(_STATES)
TRANSCRIPT_CHANGED = "The transcript has changed since, and the edited words and phonemes were kept."


def with_state(study: Study, clips: QuerySet[Clip]) -> QuerySet[Clip]:
    states = _STATES | {"waiting": missing_in(study)}
    note = Case(
        When(_STATES["needs an answer"], then="appearance__speech__question"),
        When(states["waiting"], then=Value("")),
        When(appearance__speech__misfit__gt="", then="appearance__speech__misfit"),
        When(appearance__speech__mapping_problem__gt="", then="appearance__speech__mapping_problem"),
        When(_TRANSCRIPT_CHANGED, then=Value(TRANSCRIPT_CHANGED)),
        default=Value(""),
        output_field=TextField(),
    )
    return clips.annotate(state=Case(*(When(q, then=Value(name)) for name, q in states.items())), note=note)


def clips_in_state(study: Study, state: str = "") -> QuerySet[Clip]:
    clips = with_state(study, study.clips.select_related("subject").order_by("subject__code", "name"))
    return clips.filter(Q(state=state)) if state else clips


def standing(clip: Clip) -> dict[str, str]:
    """One clip's state, and the note that goes with it."""
    this = with_state(clip.study, Clip.objects.filter(pk=clip.pk))
    return dict(this.values("state", "note").get())  # type: ignore[misc]


def advice(clip: Clip) -> str:
    """The clip's note, for someone who is not on its Phonemes page."""
    state, note = state_of(clip), standing(clip)["note"]
    return f"{note} Answer on the Phonemes page: {state.choices}." if state.is_asking else note


def counts(study: Study) -> dict[str, int]:
    """How many clips are in each state that any is in."""
    found = dict(with_state(study, study.clips.all()).values_list("state").annotate(Count("pk")))  # type: ignore[misc]
    return {state: found[state] for state in STATES if state in found}


def problems(study: Study) -> Iterator[str]:
    """A line for each thing that someone should look at."""
    for clip in clips_in_state(study).exclude(Q(note="")).filter(is_excerpt=False):
        yield f"{clip}: {advice(clip)}"
    for word, guess, *_ in unknown_words(study):
        yield f"“{word}” is in no dictionary, so it was taken for {guess or 'any sound'}."
