"""Imitations of other tools' files, written from what their documentation and source say of them."""

import json

import numpy as np
import pytest

from annotation.domain.clock import FrameClock
from annotation.domain.errors import UserError
from tests.imports.reading import CLOCK, codings_in, labels_in, understood, unread

BORIS_EVENTS = """Observation id\tfirst
Time offset (s)\t0.0
variable\tvalue
Time\tMedia file path\tTotal length\tFPS\tSubject\tBehavior\tBehavioral category\tModifier 1\tComment\tStatus
0.200\tC:/v/c2.mp4\t2.0\t25.0\tkid\tAU12\t\tB|left\t\tSTART
0.300\tC:/v/c2.mp4\t2.0\t25.0\tkid\tlooks\t\t\t\tSTART
0.400\tC:/v/c2.mp4\t2.0\t25.0\tkid\tAU12\t\tB|left\t\tSTOP
0.810\tC:/v/c2.mp4\t2.0\t25.0\tkid\tAU45\t\tNone\t\tPOINT
"""
BORIS_PAIRS = """\
Observation id,Media file name,Subject,Behavior,Modifier #1,Behavior type,Start (s),Stop (s),\
Duration (s)
first,c2.mp4,No focal subject,AU12 smile,"B,left",STATE,0.200,0.400,0.200
first,c2.mp4,No focal subject,AU45,,POINT,0.810,0.810,NA
"""
BORIS_PROJECT = {
    "behaviors_conf": {
        "0": {"code": "AU12", "type": "State event"},
        "1": {"code": "AU45", "type": "Point event"},
    },
    "observations": {
        "first": {
            "file": {"1": ["/v/c2.mp4"], "2": []},
            "events": [
                [0.2, "", "AU12", "B|L", ""],
                [0.4, "", "AU12", "B|L", ""],
                [0.81, "", "AU45", "", "", 20],
            ],
        }
    },
}
OBSERVER = """"Number of header lines:";"2"
Time_Relative_hms;Time_Relative_sf;Duration_sf;Observation;Event_Log;Subject;Behavior;Modifier_1;\
Modifier_2;Event_Type
00:00:00;0,2;0,2;c2;Log 1;Child;AU12;B;Left;State start
00:00:00;0,4;0;c2;Log 1;Child;AU12;B;Left;State stop
00:00:00;0,81;0;c2;Log 1;Child;AU45;;;State point
"""
INTERACT = """Level\tOnset\tOffset\tMemo\tMouth\tEyes\tGaze
2\t00:00:00:00\t00:00:02:00\tc2\t\t\t
3\t00:00:00:05\t00:00:00:09\t\tLAU12B\t\t
3\t00:00:00:20\t00:00:00:20\t\t\tAU45\t
3\t00:00:00:00\t00:00:01:00\t\t\t\taway
"""
DATAVYU = """\
face.ordinal,face.onset,face.offset,face.code01,face.side,gaze.ordinal,gaze.onset,gaze.offset,gaze.where
1,200,400,AU12B,l,1,0,1000,toy
2,00:00:00:800,00:00:00:840,AU45,,,,,
"""


@pytest.mark.parametrize(
    ("name", "content", "format"),
    [
        ("a.tsv", BORIS_EVENTS, "BORIS"),
        ("a.csv", BORIS_PAIRS, "BORIS"),
        ("a.boris", json.dumps(BORIS_PROJECT), "BORIS"),
        ("a.txt", OBSERVER, "Observer XT"),
        (
            "a.txt",
            OBSERVER.replace("00:00:00;0,4;0;c2;Log 1;Child;AU12;B;Left;State stop\n", ""),
            "Observer XT",
        ),
        ("a.txt", INTERACT, "INTERACT"),
        ("a.csv", DATAVYU, "Datavyu"),
    ],
)
def test_each_coding_tool_gives_the_same_events(tmp_path, name, content, format):
    assert codings_in(tmp_path / name, content) == {"": "L12B 5-9, 45 20-20"}
    assert understood(tmp_path / name).format == format


def test_other_behaviour_is_reported_and_can_be_given_a_code(tmp_path):
    assert "looks" in unread(tmp_path / "a.tsv", BORIS_EVENTS)
    content = BORIS_PAIRS.replace("AU12 smile", "grin")
    assert codings_in(tmp_path / "a.csv", content, readings={"label:grin": "12"}) == {
        "": "L12B 5-9, 45 20-20"
    }


@pytest.mark.parametrize(
    ("content", "question"),
    [
        (BORIS_PAIRS + "second,c2.mp4,,AU12,,STATE,1.0,1.2,0.2\n", "Is “second” a coder"),
        (BORIS_PAIRS + "first,c3.mp4,,AU12,,STATE,1.0,1.2,0.2\n", "its time runs on from c2"),
        (BORIS_EVENTS.replace("(s)\t0.0", "(s)\t0.2"), "time offset of 0.2 s"),
        (OBSERVER.replace("Child;AU45", "Mother;AU45"), "Whose face is “Mother”"),
        ("a.onset,a.offset,a.au,b.onset,b.offset,b.au\n0,200,12,400,600,12\n", "would make one coding"),
    ],
)
def test_several_people_coders_or_clocks_are_not_merged(tmp_path, content, question):
    with pytest.raises(UserError, match=question):
        codings_in(tmp_path / "a.txt", content)


def test_a_boris_observation_of_two_videos_is_shared_out(tmp_path):
    observation = {
        "file": {"1": ["a.mp4", "b.mp4"]},
        "media_info": {"length": {"a.mp4": 2.0}},
        "independent_variables": {"coder": "ana"},
        "events": [[time, "", "AU12", "", ""] for time in (0.2, 0.4, 2.8, 3.0)],
    }
    content = json.dumps(BORIS_PROJECT | {"observations": {"o": observation}})
    assert codings_in(tmp_path / "a.boris", content) == {"a ana": "12 5-9", "b ana": "12 20-24"}


@pytest.mark.parametrize(
    ("content", "format"),
    [
        ("frame,timestamp,success,AU12_c\n1,0,1,1\n2,0.04,1,-nan(ind)\n3,0.08,1,0\n", "OpenFace"),
        ("frame,FaceRectX,AU12,frame\n0,1,0.8,0\n1,,,1\n2,1,0.1,2\n", "py-feat"),
        ("frame_idx,frame_time_in_ms,au_12\n0,0,1\n2,80,0\n", "LibreFace"),
        (
            "Filename\tD:\\c2.mp4\n\nVideo Time\tAction Unit 12 - Lip\tAction Unit 12 - Left - Lip\n"
            "00:00:00.000\t0.7\t0\n00:00:00.040\tFIND_FAILED\t0\n00:00:00.080\tNotActive\t1\n",
            "FaceReader",
        ),
        (
            "Timestamp,FrameNo,FaceRect X,AU12 Evidence\n0,0,1,1.4\n40,1,,\n80,2,1,-2\n",
            "iMotions FACET",
        ),
        (
            "#INFO,\nTimestamp,Brow Furrow,Lip Press,Smile\n0,0,0,93\n10,,,\n40,0,0,NA\n80,0,0,4\n",
            "iMotions Affdex",
        ),
    ],
)
def test_each_detector_gives_suggestions_and_nothing_where_it_lost_the_face(tmp_path, content, format):
    assert labels_in(tmp_path / "a.txt", content).frames("12")[:4].tolist() == [1, -1, 0, -1]
    found = understood(tmp_path / "a.txt")
    assert (found.format, found.drafts[0].whose.origin) == (format, "suggestion")


def openface(rate, count, present):
    rows = (f"{n + 1},{n / rate:.3f},1,{int(n in present)}\n" for n in range(count))
    return "frame,timestamp,success,AU12_c\n" + "".join(rows)


@pytest.mark.parametrize(("rate", "present"), [(10, range(4, 8)), (25, range(10, 20)), (50, range(20, 40))])
def test_a_detector_that_saw_a_copy_at_another_rate_is_placed_by_its_timestamps(tmp_path, rate, present):
    frames = labels_in(tmp_path / "a.csv", openface(rate, 2 * rate, present), CLOCK).frames("12")
    assert frames.tolist() == [0] * 10 + [1] * 10 + [0] * 30


def test_a_detector_that_saw_every_frame_of_an_unsteady_video_is_placed_by_frame(tmp_path):
    clock = FrameClock(np.append(0, np.cumsum([0.02] * 25 + [0.06] * 25)))
    assert labels_in(tmp_path / "a.csv", openface(25, 50, range(10, 20)), clock).events("12") == [(10, 19)]


def test_of_several_faces_the_user_says_which_is_the_subjects(tmp_path):
    file = tmp_path / "a.csv"
    with pytest.raises(UserError, match="Whose face is “face 1”"):
        labels_in(file, "frame,face_id,success,AU12_c\n1,0,1,0\n1,1,1,1\n")
    assert labels_in(file, readings={"name:face 1": "face", "name:*": "skip"}).events("12") == [(0, 0)]
    with pytest.raises(UserError, match="several faces in 1 of its frames"):
        labels_in(file, "FaceRectX,FaceScore,AU12,frame\n10,0.6,0.9,0\n90,0.9,0.1,0\n90,0.9,0.1,1\n")
    for face, frames in (("clearest", [0, 0]), ("leftmost", [1, -1])):
        assert labels_in(file, readings={"setting:face": face}).frames("12")[:2].tolist() == frames


def test_a_detectors_table_without_aus_is_refused(tmp_path):
    with pytest.raises(UserError, match="FaceReader, but has no AU column"):
        labels_in(tmp_path / "a.txt", "Video Time\tNeutral\tHappy\n00:00:00.000\t0.2\t0.7\n")
