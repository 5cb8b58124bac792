"""Serving part of a file, without which a browser cannot seek in a video."""

import re
from pathlib import Path

from django.http import FileResponse, HttpResponse, HttpResponseBase

# Players ask for everything from a point on and then stop reading. A short answer frees the connection.
_LONGEST_ANSWER = 4 * 2**20


def ranged_response(path: Path, content_type: str, header: str) -> HttpResponseBase:
    """Any Range header but a single range of bytes is ignored, as HTTP allows."""
    headers = {"Accept-Ranges": "bytes"}
    asked = re.fullmatch(r"bytes=([0-9]{0,18})-([0-9]{0,18})", header)
    if not asked or not any(asked.groups()):
        return FileResponse(path.open("rb"), content_type=content_type, headers=headers)
    size = path.stat().st_size
    first = int(asked[1]) if asked[1] else max(0, size - int(asked[2]))
    last = int(asked[2]) if all(asked.groups()) else size
    last = min(last, size - 1, first + _LONGEST_ANSWER - 1)
    if first > last:
        return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
    with path.open("rb") as file:
        file.seek(first)
        content = file.read(last - first + 1)
    headers["Content-Range"] = f"bytes {first}-{last}/{size}"
    return HttpResponse(content, content_type, status=206, headers=headers)
