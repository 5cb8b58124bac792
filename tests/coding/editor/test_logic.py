"""The editor's pure modules, run in the browser and checked against the server's own label rules."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.domain import facs
from annotation.domain.labels import FRAME_VALUES, STATES, Change, Interval, Labels, replay
from annotation.domain.speech import Segment, Speech
from annotation.domain.tiers import SpeechChange
from tests.speech.examples import tiers

pytestmark = pytest.mark.browser
COUNT = 24

frames = st.integers(0, COUNT - 1)
spans = st.tuples(frames, frames).map(sorted)
covers = st.builds(
    lambda span, state, provenance: Interval("12", *span, state, provenance=provenance)._asdict(),
    spans,
    st.sampled_from(STATES),
    st.sampled_from(["drawn", "suggested"]),
)
steps = st.one_of(
    st.tuples(st.sampled_from(["mark", "paint"]), covers),
    st.tuples(st.sampled_from(["erase", "merge", "accept", "reject"]), spans).map(lambda s: (s[0], *s[1])),
    st.tuples(spans, st.sampled_from("ABC")).map(lambda s: ("restyle", *s[0], {"intensity": s[1]})),
    st.tuples(st.sampled_from(["split", "toggleApex"]), frames),
    st.tuples(st.just("moveEnd"), frames, st.sampled_from(["onset", "offset"]), frames, st.just(COUNT)),
    st.tuples(st.just("slide"), frames, st.integers(-COUNT, COUNT), st.just(COUNT)),
)
sessions = st.lists(steps, min_size=4, max_size=14)

PLAY = """(steps) => {
    const labels = new m.Labels([], []);
    return steps.map(([name, ...given]) => {
        const idle = ["moveEnd", "slide"].includes(name) && !labels.at("12", given[0]);
        const change = labels.changeFor(["12"], (lane) => (idle ? lane : m[name](lane, ...given)));
        labels.apply(change);
        return { change, lane: labels.lane("12") };
    });
}"""


@pytest.fixture(scope="module")
def run(chromium, live_server):
    page = chromium.new_page()
    page.goto(f"{live_server.url}/static/icon.svg")
    names = [f"labels/{name}" for name in ("intervals", "labels", "score", "segments", "unseen")]
    names += [
        "saving/stacks",
        "saving/shown",
        "commands/keys",
        "clock",
        "timeline/ruler",
        "timeline/viewport",
    ]
    load = "async (all) => { window.m = {}; for (const n of all) Object.assign(m, await import(n)); }"
    page.evaluate(load, [f"/static/editor/{name}.js" for name in names])
    yield page.evaluate
    page.close()


def intervals(rows):
    return tuple(Interval(**row) for row in rows)


def labels_of(rows):
    return Labels(COUNT, intervals(rows), frozenset(["12"]))


@given(sessions)
def test_every_edit_is_one_that_the_server_replays_to_the_same_labels(run, session):
    changes = []
    for played in run(PLAY, session):
        changes.append(Change(intervals(played["change"]["remove"]), intervals(played["change"]["add"])))
        assert replay(COUNT, changes).intervals == intervals(played["lane"])


@given(sessions)
def test_each_edit_changes_the_frames_that_it_names_and_no_others(run, session):
    before = labels_of([])
    for (name, *given_), played in zip(session, run(PLAY, session), strict=True):
        after, expected = labels_of(played["lane"]), before.frames("12")
        if name in ("mark", "paint"):
            cover = Interval(**given_[0])
            expected[cover.onset : cover.offset + 1] = FRAME_VALUES[cover.state]
            for i in before.intervals if (name, cover.state) == ("mark", "present") else ():
                if i.state == "unscorable" and cover.onset < i.onset and i.offset < cover.offset:
                    expected[i.onset : i.offset + 1] = FRAME_VALUES[i.state]
        elif name == "erase":
            expected[given_[0] : given_[1] + 1] = 0
        elif name == "restyle":
            graded, span = before.intensities("12"), slice(given_[0], given_[1] + 1)
            graded[span] = (expected[span] == 1) * ("ABC".index(given_[2]["intensity"]) + 1)
            assert after.intensities("12").tolist() == graded.tolist()
        if name in ("moveEnd", "slide"):
            assert len(after.intervals) == len(before.intervals)
        elif name == "merge":
            assert np.all((after.frames("12") == expected) | ((after.frames("12") == 1) & (expected == 0)))
        elif name == "reject":
            assert np.all((after.frames("12") == expected) | (after.frames("12") == 0))
        else:
            assert after.frames("12").tolist() == expected.tolist()
        before = after


@given(sessions)
def test_undo_passes_over_a_submission_and_goes_back_through_every_state_and_redo_returns(run, session):
    travel = """(played) => {
        const labels = new m.Labels(played.at(-1).lane, []);
        const work = { inverse: m.inverse, isEmpty: m.isEmpty };
        const log = played.map(({ change }) => ({ work, change, kind: "edit" }));
        log.push({ work, change: { remove: [], add: [], coded: { 12: true } }, kind: "submit" });
        return ["undo", "redo"].map((kind) => {
            const states = [];
            for (let step; (step = new m.Stacks(log).next[kind].at(-1)); states.push(labels.lane("12"))) {
                log.push({ work, change: labels.rebased(step.change), kind });
                labels.apply(log.at(-1).change);
            }
            return states;
        });
    }"""
    played = run(PLAY, session)
    states = [[], *(step["lane"] for step in played if step["change"]["add"] or step["change"]["remove"])]
    assert run(travel, played) == [states[-2::-1], states[1:]]


@given(sessions, sessions)
def test_edits_from_another_tab_fit_on_any_labels(run, mine, theirs):
    rebase = """([mine, theirs]) => {
        const labels = new m.Labels(theirs.at(-1).lane, []);
        for (const { change } of mine) labels.apply(labels.rebased(change));
        return labels.lane("12");
    }"""
    played = run(PLAY, mine)
    merged = labels_of(run(rebase, [played, run(PLAY, theirs)]))
    assert set(intervals(played[-1]["lane"])) <= set(merged.intervals)


scores = st.builds(
    facs.Score,
    st.sampled_from(sorted(facs.CODES)),
    st.sampled_from(["", *facs.SIDES]),
    st.sampled_from(["", *facs.INTENSITIES]),
)


@given(st.lists(scores, unique_by=lambda score: score.au, max_size=5), st.sampled_from(["+", " + ", ","]))
def test_a_typed_score_reads_as_it_does_on_the_server(run, written, joint):
    parts = [f"{score.side}{score.au}{score.intensity}" for score in written]
    read = run("(given) => m.parseScore(...given)", [joint.join(parts).lower(), list(facs.CODES)])
    assert [facs.Score(**score) for score in read] == [facs.parse_score(part) for part in parts]


def test_a_studys_own_codes_are_typed_as_the_server_reads_them(run):
    codes = ["12", "18", "EAD101", "AU18i", "gaze_away", "ear", "Rear"]
    parts = [
        "LEAD101B",
        "ead101",
        "18i",
        "au18i",
        "gaze_awayc",
        "Rear",
        "rear",
        "Lear",
        "AU 12b",
        "AU18",
        "A12A",
    ]
    read = run("([parts, codes]) => parts.flatMap((part) => m.parseScore(part, codes))", [parts, codes])
    assert [facs.Score(**score) for score in read] == [facs.parse_score(part, codes) for part in parts]
    assert run("() => [['1', '2'], ['1', 'ear']].map(m.auLabel)") == ["AU 1, 2", "AU 1, ear"]


@pytest.mark.parametrize(
    ("pressed", "name"),
    [
        pytest.param({"key": "&", "code": "Digit1"}, "1", id="French digit"),
        pytest.param({"key": "a", "code": "KeyQ"}, "A", id="French letter"),
        pytest.param({"key": "z", "code": "KeyY", "ctrlKey": True}, "Ctrl+Z", id="German undo"),
        pytest.param({"key": "?", "code": "Minus", "shiftKey": True}, "?", id="German help"),
        pytest.param({"key": "?", "code": "Digit7", "shiftKey": True}, "?", id="Russian help"),
        pytest.param({"key": "ы", "code": "KeyS"}, "S", id="Russian letter"),
        pytest.param({"key": "ю", "code": "Period"}, ".", id="Russian full stop"),
        pytest.param({"key": "Dead", "code": "KeyU", "altKey": True}, "Alt+U", id="Mac Alt"),
        pytest.param({"key": "z", "code": "KeyZ", "metaKey": True}, "Ctrl+Z", id="Mac undo"),
    ],
)
def test_keys_mean_the_same_on_other_keyboards(run, pressed, name):
    assert run("(press) => m.keyName(press)", pressed) == name


def test_every_au_of_a_preset_has_a_key_of_its_own(run):
    keys = run("() => m.AU_KEYS")
    assert {au for preset in facs.PRESETS.values() for au in preset} <= keys.keys() <= set(facs.CODES)
    assert len(set(keys.values())) == len(keys)
    assert [keys[au] for au in ("1", "4", "10", "12", "25")] == ["1", "4", "0", "3", "I"]


def test_merging_leaves_an_unscorable_range_between_two_events(run):
    lane = [
        Interval("12", 1, 2),
        Interval("12", 4, 5),
        Interval("12", 7, 8, "unscorable"),
        Interval("12", 9, 9),
    ]
    merged = run("(lane) => m.merge(lane, 0, 20)", [i._asdict() for i in lane])
    assert intervals(merged) == (Interval("12", 1, 5), *lane[2:])


@given(sessions, spans)
def test_an_event_is_stored_between_the_ends_that_the_coder_gave_and_takes_in_no_suggestion(
    run, session, span
):
    lane = run(PLAY, session)[-1]["lane"]
    event = Interval("12", *span, intensity="B", apex=span[0])
    after = labels_of(run("(given) => m.markEvent(...given)", [lane, event._asdict()]))

    def own_frames(rows):
        own = (i for i in rows if i.state == "present" and i.provenance != "suggested")
        return {frame for i in own for frame in range(i.onset, i.offset + 1)}

    marked = {frame for frame in range(span[0], span[1] + 1) if after.frames("12")[frame] != -2}
    assert own_frames(after.intervals) == own_frames(intervals(lane)) | marked
    assert {after.intensities("12")[frame] for frame in marked} == {2}
    assert span[0] in marked & {i.apex for i in after.intervals}


@given(sessions, st.sets(frames))
def test_a_suggestion_is_either_seen_in_full_or_asked_about(run, session, seen):
    ask = """([lane, seen, count]) => {
        const shown = new m.Shown("none", count);
        shown.add("12", seen);
        const found = m.doubts(new m.Labels(lane, []), shown, ["12"], ["12"], 0);
        return [found.lanes.length, m.leftNotCoded(lane, [...found.suggestions, ...found.stretches])];
    }"""
    lane = run(PLAY, session)[-1]["lane"]
    whole_lane_asked, rest = run(ask, [lane, sorted(seen), COUNT])
    own = {i for i in intervals(lane) if i.provenance != "suggested"}
    assert own <= set(labels_of(rest).intervals)
    if not whole_lane_asked:
        unsaid = Labels(COUNT, tuple(own)).frames_outside("12") & (labels_of(rest).frames("12") != -1)
        assert set(np.flatnonzero(unsaid)) <= seen


def as_json(**tiers):
    return {tier: [segment._asdict() for segment in tiers.get(tier, ())] for tier in ("words", "phones")}


def as_speech(tiers):
    return Speech(*(tuple(Segment(**row) for row in tiers[tier]) for tier in ("words", "phones")))


@pytest.mark.parametrize(
    ("boundary", "to", "moved"), [(0.004, -0.006, (0, 2.998)), (2.998, 3.008, (0.004, 3))]
)
def test_a_phoneme_is_not_moved_out_of_the_clip(run, boundary, to, moved):
    tiers = as_json(phones=[Segment("B", 0.004, 2.998)])
    change = run("(given) => m.moved(...given)", [tiers, boundary, to, 3])
    assert as_speech(change["add"]).phones == (Segment("B", *moved),)


@given(tiers(), tiers(), tiers())
def test_a_change_to_phonemes_from_another_tab_fits_on_any_others(run, removed, added, theirs):
    given_ = [as_json(phones=theirs), {"remove": as_json(phones=removed), "add": as_json(phones=added)}]
    change = run("(given) => m.rebased(...given)", given_)
    merged = SpeechChange(as_speech(change["remove"]), as_speech(change["add"])).applied_to(
        Speech((), theirs)
    )
    apart = {s for s in theirs if all(s.end <= o.start or o.end <= s.start for o in (*removed, *added))}
    assert {*added, *apart} <= set(merged.phones)


@pytest.mark.parametrize(("seconds", "second_tick"), [(2, [5, "0:00.20"]), (600, [1500, "1:00"])])
def test_the_ruler_gives_frames_and_times_at_any_zoom(run, seconds, second_tick):
    tick = """(seconds) => {
        const clock = new m.Clock(Float64Array.from({ length: 25 * seconds + 1 }, (_, n) => n / 25));
        const viewport = Object.assign(new m.Viewport(clock), { width: 1000 });
        const { frame, time } = m.ticks(clock, viewport.view(24))[1];
        return [frame, time];
    }"""
    assert run(tick, seconds) == second_tick
