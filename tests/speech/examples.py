from itertools import pairwise

from hypothesis import strategies as st

from annotation.demo.synthetic.script import make_take
from annotation.domain.speech import Segment, Speech
from annotation.formats.textgrid import Tier, write_tiers

# It pauses for 0.2 s before “two” and before “sheep”, and the aligner can follow its synthetic voice.
TAKE = make_take(0, "bob sees two sheep")
BOB = Speech(
    (Segment("BOB", 0.5, 1.0),),
    (Segment("B", 0.5, 0.6), Segment("AA1", 0.6, 0.9), Segment("B", 0.9, 1.0)),
)
ME = Speech((Segment("ME", 1.5, 2.0),), (Segment("M", 1.5, 1.7), Segment("IY1", 1.7, 2.0)))
SHORT = """File type = "ooTextFile short"
"TextGrid"

0 2 <exists> 2
"TextTier" "pitch" 0 2 1
1 "120"
"IntervalTier" "phone" 0 2 3
1e-05 0.5004 "sp"
0.5 1 "ʃ" ! a comment, with "quotes" and 3
1 2 "" """
MLF = """#!MLF!#
"./tmp/tmp.rec"
0 5000000 sp -10.2 sp
5000000 6000000 B -3.5 BE
6000000 11025000 IY1 -8.0
11025000 11025000 sp -0.1 sp
.
"""


def textgrid(path, **speakers):
    tiers = [
        Tier(f"{name} - {kind}", segments)
        for name, speech in speakers.items()
        for kind, segments in (("phone", speech.phones), ("word", speech.words))
    ]
    write_tiers(path, tiers, 0, 3)
    return path


@st.composite
def tiers(draw, labels=("B", "AA1", "ʃ", 'a "b"', "item [2]", "x = 1 ! y", "two\nlines")):
    """Segments on a 10 ms grid, some touching, with times from a little before zero."""
    edges = sorted(draw(st.sets(st.integers(-50, 700), max_size=20)))
    spans = [span for span in pairwise(edges) if draw(st.booleans())]
    return tuple(Segment(draw(st.sampled_from(labels)), start / 100, end / 100) for start, end in spans)
