"""ELAN's annotation files. Times are whole milliseconds from the start of the media."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path
from urllib.parse import quote, unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from annotation.domain.clock import FrameClock
from annotation.domain.errors import UserError
from annotation.domain.speech import Segment
from annotation.formats import cells, tier_labels
from annotation.formats.drafts import ParsedFile, video_hints, video_name
from annotation.formats.safe_xml import Inspection
from annotation.formats.source import Names, Source
from annotation.formats.text import check_size
from annotation.formats.textgrid import Tier
from annotation.formats.tier_roles import LabelTier

MAX_BYTES = 30_000_000
MAX_XML = 2_000_000  # elements and attributes
_SOUND = re.compile(r"(?i)^audio|\.(wav|mp3|m4a|flac|aiff?|ogg)$")
_CONTROL_CHARACTERS = dict.fromkeys([*range(32), 0xFFFE, 0xFFFF], " ")  # XML cannot hold them


def media_start(clock: FrameClock) -> float:
    """ELAN counts from whichever comes first, the picture or the sound."""
    return min(float(clock.edges[0]), 0.0)


def read(path: Path, source: Source) -> ParsedFile:
    tiers, origins, estimated = read_tiers(path)
    hints = [hint for path in origins for hint in video_hints(path)]
    origins = {video_name(path): origin for path, origin in origins.items()}
    found = tier_labels.understand("ELAN", tiers, source, partial(zero_of, origins, source), hints)
    if estimated and found.drafts:
        found.notes.append(
            "Subdivisions with no times of their own share their parent's time equally, as in ELAN."
        )
    return found


def read_tiers(path: Path) -> tuple[list[LabelTier], dict[str, float], bool]:
    """The tiers, the time origin for each video's path, and whether any time was estimated."""
    check_size(path, MAX_BYTES)
    too_large = UserError("The file holds too much to be read. Export its AU tiers from ELAN as a new file.")
    try:
        with path.open("rb") as file:
            Inspection(too_large, MAX_XML, MAX_XML).look_through(file)
        document = ElementTree.parse(path).getroot()
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise UserError(f"The file is not an ELAN file that can be read: {str(error)[:80]}.") from error
    if document.tag != "ANNOTATION_DOCUMENT":
        raise UserError("The file is XML, but not an ELAN file.")
    tiers, estimated = _tiers(document)
    return tiers, _origins(document), estimated


def _origins(document: Element) -> dict[str, float]:
    """Where each video is when ELAN's time is 0. Sound files count only where there is no video."""
    media = [descriptor.attrib for descriptor in document.iterfind("HEADER/MEDIA_DESCRIPTOR")]
    videos = [m for m in media if not _SOUND.search(f"{m.get('MIME_TYPE', '')} {m.get('MEDIA_URL', '')}")]
    return {
        unquote(m.get("MEDIA_URL", "")): cells.milliseconds(m.get("TIME_ORIGIN") or "0")
        for m in reversed(videos or media)
    }


def zero_of(origins: dict[str, float], source: Source, clock: FrameClock, names: Collection[str]) -> float:
    videos = Names(origins)
    fitting = {origins[video] for name in names for video in videos.fitting(name)} or set(origins.values())
    if len(fitting) > 1:
        question = "it plays several videos, which start at different times. Which one is the clip?"
        fitting = {
            origins.get(
                source.decide("setting", f"video of {source.name.name}", "", list(origins), question), 0
            )
        }
    return media_start(clock) + min(fitting, default=0)


def _tiers(document: Element) -> tuple[list[LabelTier], bool]:
    """The tiers, and whether any time was estimated. One that cannot even be estimated is not a number."""
    slots: dict[str | None, float] = {
        slot.get("TIME_SLOT_ID"): cells.milliseconds(value)
        for slot in document.iterfind("TIME_ORDER/TIME_SLOT")
        if (value := slot.get("TIME_VALUE"))
    }
    aligned = len(slots)
    children = defaultdict(list)
    names = {tier.get("TIER_ID") for tier in document.iterfind("TIER")}
    for tier in document.iterfind("TIER"):
        children[tier.get("PARENT_REF") if tier.get("PARENT_REF") in names else None].append(tier)
    spans: dict[str | None, tuple[float, float]] = {}
    queue, tiers = children.pop(None, []), []
    for tier in queue:  # parents come before their children, which take their times
        queue += children.pop(tier.get("TIER_ID"), [])
        annotations = list(tier.iterfind("ANNOTATION/*"))
        if tier.get("PARENT_REF"):
            _share_out(annotations, slots)
        segments, undivided = _segments(annotations, slots, spans)
        name, person, coder, parent = (
            tier.get(key, "").strip() for key in ("TIER_ID", "PARTICIPANT", "ANNOTATOR", "PARENT_REF")
        )
        tiers.append(LabelTier(name, segments, person, coder, parent, undivided))
    if children:
        raise UserError("The file is damaged: some of its tiers are each other's parents.")
    return tiers, len(slots) > aligned or any(tier.undivided for tier in tiers)


def _share_out(annotations: list[Element], slots: dict[str | None, float]) -> None:
    """Give times to the unaligned slots between two aligned ones."""
    following = {a.get("TIME_SLOT_REF1"): a.get("TIME_SLOT_REF2") for a in annotations}
    for start in [slot for slot in following if slot in slots]:
        chain = [following.pop(start)]
        while chain[-1] not in slots and chain[-1] in following:
            chain.append(following.pop(chain[-1]))
        if chain[-1] in slots:
            step = (slots[chain[-1]] - slots[start]) / len(chain)
            slots.update({slot: slots[start] + step * n for n, slot in enumerate(chain[:-1], 1)})


def _segments(
    annotations: list[Element], slots: dict[str | None, float], spans: dict[str | None, tuple[float, float]]
) -> tuple[tuple[Segment, ...], tuple[Segment, ...]]:
    siblings = defaultdict(list)
    for annotation in annotations:
        siblings[annotation.get("ANNOTATION_REF") or annotation].append(annotation)
    segments, undivided = [], []
    for parent, group in siblings.items():
        own = (slots.get(group[0].get(f"TIME_SLOT_REF{n}"), math.nan) for n in (1, 2))
        start, end = spans.get(parent, (math.nan, math.nan)) if isinstance(parent, str) else own
        after = {annotation.get("PREVIOUS_ANNOTATION"): annotation for annotation in group}
        ordered, last = [], None
        while last in after:
            ordered.append(after.pop(last))
            last = ordered[-1].get("ANNOTATION_ID")
        edges = [start + (end - start) * n / len(group) for n in range(len(group))] + [end]
        for n, annotation in enumerate(ordered if len(ordered) == len(group) else group):
            label = annotation.findtext("ANNOTATION_VALUE", "")
            spans[annotation.get("ANNOTATION_ID")] = edges[n], edges[n + 1]
            segments.append(Segment(label, edges[n], edges[n + 1]))
            undivided.append(Segment(label, start, end))
    return tuple(segments), tuple(undivided if len(siblings) < len(annotations) else ())


def write(path: Path, tiers: Sequence[Tier], clock: FrameClock, video: str, date: str) -> None:
    """`video` is the name of the clip's file, which ELAN looks for beside this one."""
    document = Element("ANNOTATION_DOCUMENT", AUTHOR="facslab", DATE=date, FORMAT="3.0", VERSION="3.0")
    document.set("xmlns:xsi", "http://www.w3.org/2001/XMLSchema-instance")
    document.set("xsi:noNamespaceSchemaLocation", "http://www.mpi.nl/tools/elan/EAFv3.0.xsd")
    header = SubElement(document, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    link = {"MEDIA_URL": f"file:///{quote(video)}", "RELATIVE_MEDIA_URL": f"./{quote(video)}"}
    SubElement(header, "MEDIA_DESCRIPTOR", link, MIME_TYPE="video/*")
    order = SubElement(document, "TIME_ORDER")
    zero = media_start(clock)
    slots: list[tuple[int, Element, str]] = []
    for tier in tiers:
        name = tier.name.translate(_CONTROL_CHARACTERS)
        parent = SubElement(document, "TIER", LINGUISTIC_TYPE_REF="default-lt", TIER_ID=name)
        for label, *times in tier.segments:
            wrapper = SubElement(parent, "ANNOTATION")
            annotation = SubElement(wrapper, "ALIGNABLE_ANNOTATION", ANNOTATION_ID=f"a{len(slots) // 2 + 1}")
            SubElement(annotation, "ANNOTATION_VALUE").text = label.translate(_CONTROL_CHARACTERS)
            for n, time in enumerate(times, 1):
                slots.append((max(round((time - zero) * 1000), 0), annotation, f"TIME_SLOT_REF{n}"))
    for n, (time, annotation, attribute) in enumerate(sorted(slots, key=lambda slot: slot[0]), 1):
        SubElement(order, "TIME_SLOT", TIME_SLOT_ID=f"ts{n}", TIME_VALUE=str(time))
        annotation.set(attribute, f"ts{n}")
    SubElement(header, "PROPERTY", NAME="lastUsedAnnotationId").text = str(len(slots) // 2)
    SubElement(document, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID="default-lt", TIME_ALIGNABLE="true")
    ElementTree.indent(document)
    ElementTree.ElementTree(document).write(path, encoding="UTF-8", xml_declaration=True)
