"""ELAN files as people make them."""

from xml.sax.saxutils import quoteattr


def tier(name, *annotations, **attributes):
    """An annotation is (start, end, label) in milliseconds, or (parent's id, label).

    A start or end that is a text names a slot without a time. The nth annotation of tier T has the id Tn.
    """
    return name, annotations, attributes


def eaf(*tiers, media=(("c2.mp4", 0),)):
    slots, body = {}, []

    def slot(time):
        slots[f"t{time}"] = "" if isinstance(time, str) else f' TIME_VALUE="{time}"'
        return f"t{time}"

    for name, annotations, attributes in tiers:
        body.append(f"<TIER TIER_ID={quoteattr(name)} {_written(attributes)}>")
        for n, (*where, label) in enumerate(annotations):
            if len(where) == 2:
                kind, place = (
                    "ALIGNABLE",
                    {"time_slot_ref1": slot(where[0]), "time_slot_ref2": slot(where[1])},
                )
            else:
                kind, place = "REF", {"annotation_ref": where[0]}
                if n and annotations[n - 1][0] == where[0]:
                    place["previous_annotation"] = f"{name}{n - 1}"
            body.append(
                f"<ANNOTATION><{kind}_ANNOTATION {_written(place | {'annotation_id': f'{name}{n}'})}>"
                f"<ANNOTATION_VALUE>{label}</ANNOTATION_VALUE></{kind}_ANNOTATION></ANNOTATION>"
            )
        body.append("</TIER>")
    header = "".join(f'<MEDIA_DESCRIPTOR MEDIA_URL="file:///{url}" TIME_ORIGIN="{at}"/>' for url, at in media)
    order = "".join(f'<TIME_SLOT TIME_SLOT_ID="{name}"{value}/>' for name, value in slots.items())
    return (
        f"<ANNOTATION_DOCUMENT><HEADER>{header}</HEADER><TIME_ORDER>{order}</TIME_ORDER>"
        f"{''.join(body)}</ANNOTATION_DOCUMENT>"
    )


def _written(attributes):
    return " ".join(f"{name.upper()}={quoteattr(value)}" for name, value in attributes.items())
