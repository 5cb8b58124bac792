"""ELAN's annotation files. Times are whole milliseconds from the start of the media."""

from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from urllib.parse import quote, unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from annotation.domain.clock import FrameClock
from annotation.domain.errors import UserError
from annotation.domain.speech import Segment
from annotation.formats import au_tiers, cells
from annotation.formats.drafts import Choices, ParsedFile
from annotation.formats.safe_xml import Inspection
from annotation.formats.text import check_size
from annotation.formats.textgrid import Tier

MAX_BYTES = 30_000_000
MAX_XML = 2_000_000  # elements and attributes
_CONTROL_CHARACTERS = dict.fromkeys([*range(32), 0xFFFE, 0xFFFF], " ")  # XML cannot hold them


def media_start(clock: FrameClock) -> float:
    """ELAN counts from whichever comes first, the picture or the sound."""
    return min(float(clock.edges[0]), 0.0)


def read(path: Path, choices: Choices) -> ParsedFile:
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
    media = document.find("HEADER/MEDIA_DESCRIPTOR")
    video = {} if media is None else media.attrib
    tiers = _tiers(document, cells.milliseconds(video.get("TIME_ORIGIN", "0")))
    found = au_tiers.understand("ELAN", tiers, choices, media_start)
    found.clip_hint = PurePosixPath(unquote(video.get("MEDIA_URL", ""))).stem
    return found


def _tiers(document: Element, origin: float) -> list[Tier]:
    slots = {
        slot.get("TIME_SLOT_ID"): origin + cells.milliseconds(value)
        for slot in document.iterfind("TIME_ORDER/TIME_SLOT")
        if (value := slot.get("TIME_VALUE"))
    }
    annotations = {a.get("ANNOTATION_ID"): a for a in document.iterfind("TIER/ANNOTATION/*")}

    def segment(annotation: Element) -> Segment:
        """A subdivision with no times of its own gets the time -1, which no clip has."""
        aligned = annotation
        for _ in range(10):  # references may chain, and in a damaged file go round in a circle
            aligned = annotations.get(aligned.get("ANNOTATION_REF", ""), aligned)
        start, end = (slots.get(aligned.get(f"TIME_SLOT_REF{n}", ""), -1.0) for n in (1, 2))
        return Segment(annotation.findtext("ANNOTATION_VALUE", ""), start, end)

    return [
        Tier(_name(tier), tuple(map(segment, tier.iterfind("ANNOTATION/*"))))
        for tier in document.iterfind("TIER")
    ]


def _name(tier: Element) -> str:
    name, annotator = tier.get("TIER_ID", ""), tier.get("ANNOTATOR")
    return f"{name}@{annotator}" if annotator and "@" not in name else name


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
