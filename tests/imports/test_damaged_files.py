"""Whatever a file holds, reading it gives labels or a message."""

import contextlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.domain.errors import UserError
from annotation.domain.labels import Labels
from tests.imports import test_other_tools as tools
from tests.imports.elan_files import eaf, tier
from tests.imports.reading import CLOCK, read

EAF = """<ANNOTATION_DOCUMENT><HEADER><MEDIA_DESCRIPTOR MEDIA_URL="v.mp4" TIME_ORIGIN="0"/></HEADER>
<TIME_ORDER><TIME_SLOT TIME_SLOT_ID="s" TIME_VALUE="40"/><TIME_SLOT TIME_SLOT_ID="e" TIME_VALUE="400"/>
</TIME_ORDER><TIER TIER_ID="AU12"><ANNOTATION>
<ALIGNABLE_ANNOTATION ANNOTATION_ID="a" TIME_SLOT_REF1="s" TIME_SLOT_REF2="e">
<ANNOTATION_VALUE>12B apex 3</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION></TIER>
</ANNOTATION_DOCUMENT>"""
SAMPLES = {
    "intervals.csv": "clip,au,onset,offset,apex,state,origin\nc,L1B+2,1,5,2,,model\nc,4,,,,absent,model\n",
    "times.csv": "au,start,end,apex\n1,0.1,0:01.5,0.3\n",
    "frames.csv": "frame,AU1,L12,AU1_intensity,AU1_side\n0,1,3,B,L\n1,0,R12C,,\n",
    "timed.csv": "time,score\n0.0,1+2\n0.04,0\n",
    "s_au4.txt": "1,0\n2,3\n",
    "bp4d.csv": "0,1,2,3\n1,0,9,9\n2,1,1,9\n",
    "openface.csv": "frame, success, AU01_r, AU01_c\n1, 1, 1.5, 1\n",
    "pyfeat.csv": "FaceRectX,AU01,input,frame\n1,0.7,v.mp4,0\n",
    "subjects.csv": "subject,age,site\ns1,3,x\n",
    "elan.txt": "AU1\t\t0.1\t0.5\tB\nFACS\t\t00:00:00.600\t00:00:00.900\t2+4\n",
    "columns.txt": "Begin Time - ss.msec\tEnd Time - ss.msec\tAU1\n0.1\t0.5\tx\n",
    "a.eaf": EAF,
    "children.eaf": eaf(
        tier("FACS@M", (0, 400, "6+12"), participant="M"),
        tier("int", (0, "m", "B+C"), ("m", 400, "2"), parent_ref="FACS@M"),
        tier("phase", ("FACS@M0", "onset"), ("FACS@M0", "apex"), parent_ref="FACS@M"),
    ),
    "boris.tsv": tools.BORIS_EVENTS,
    "boris.csv": tools.BORIS_PAIRS,
    "a.boris": json.dumps(tools.BORIS_PROJECT),
    "observer.txt": tools.OBSERVER,
    "interact.txt": tools.INTERACT,
    "datavyu.csv": tools.DATAVYU,
    "wide.csv": "clip,start,duration,AU6,AU12L,present\nc,0.2,0.2,B,x,1\n,0.6,0.1,,3,0\n",
    "stamped.csv": "frame,face_id,timestamp,success,AU01_c\n1,0,0,1,1\n2,0,0.1,1,0\n",
    "several.txt": "AU1\tP\t100\t500\t400\t2\ta.eaf\nAU2\tP\t100\t500\t400\tx\tb.eaf\n",
    "a.TextGrid": 'File type = "ooTextFile"\n"TextGrid"\n0 2 <exists> 1\n'
    '"IntervalTier" "AU12@a" 0 2 2\n0 0.5 "L12B apex 3"\n0.5 2 "unscorable"\n',
}
PIECES = [
    *',;\t\n"\0-+.:09<&é²',
    "",
    "9" * 9,
    "1e99",
    "nan",
    "absent",
    "not coded",
    "frame",
    "au",
    "AU1",
    "M55",
]
DAMAGE = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 6), st.sampled_from(PIECES)), max_size=4)


@given(DAMAGE)
@pytest.mark.parametrize("name", SAMPLES)
def test_a_damaged_file_is_read_or_refused(tmp_path_factory, name, damage):
    text = SAMPLES[name]
    for share, length, piece in damage:
        at = int(share * len(text))
        text = text[:at] + piece + text[at + length :]
    with contextlib.suppress(UserError) if damage else contextlib.nullcontext():
        files, _ = read(tmp_path_factory.getbasetemp() / name, text, settle=not damage)
        for draft in (draft for found in files for draft in found.drafts):
            assert isinstance(draft.labels(CLOCK), Labels)
