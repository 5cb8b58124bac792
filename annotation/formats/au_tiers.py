"""Writing AU labels as tiers in time, as TextGrids and ELAN files hold them.

A tier is named for its AU. Where a file has several coders, their tiers end in `@coder`. The tier `about`
says who coded, with what origin and under which protocol.
"""

from collections.abc import Sequence

from annotation.domain import facs, packing
from annotation.domain.clock import FrameClock
from annotation.domain.labels import PRESENT, STATES
from annotation.domain.speech import Segment
from annotation.formats.coded import Exported
from annotation.formats.textgrid import Tier


def tiers_of(codings: Sequence[Exported], aus: Sequence[str], protocol: str, clock: FrameClock) -> list[Tier]:
    """The tiers for one clip's codings."""
    tiers = []
    for coding in codings:
        suffix = f"@{coding.coder}" if len(codings) > 1 else ""
        for au, lane in coding.lanes(aus).items():
            segments = (
                Segment(_label(au, state, intensity, side, apex), *clock.seconds_of(onset, offset))
                for _, state, intensity, side, _, onset, offset, apex in lane.tolist()
            )
            tiers.append(Tier(f"{facs.label(au)}{suffix}", tuple(segments)))
        about = f"protocol: {protocol}; origin: {coding.origin}; coder: {coding.coder}"
        tiers.append(Tier(f"about{suffix}", (Segment(about, *clock.seconds_of(0, clock.frame_count - 1)),)))
    return tiers


def _label(au: str, state: int, intensity: int, side: int, apex: int) -> str:
    if STATES[state] != PRESENT:
        return STATES[state]
    score = f"{packing.SIDE_NAMES[side]}{au}{packing.INTENSITY_NAMES[intensity]}"
    return score if apex < 0 else f"{score} apex {apex}"
