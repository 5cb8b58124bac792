"""Looking through XML before it is parsed into objects, which take many times the room of the file."""

from collections import Counter
from collections.abc import Collection, Mapping
from typing import IO, Any
from xml.parsers import expat

from annotation.domain.errors import UserError

_CHUNK_BYTES = 1_000_000


class Inspection:
    """Counts the elements and attributes of all the documents that it is shown, and refuses too many.

    A reader takes the elements named in `records` one at a time. So it holds `at_once` only one of them,
    and all that lies outside them.
    """

    def __init__(
        self, too_large: UserError, in_all: int, at_once: int, records: Collection[str] = ()
    ) -> None:
        self.too_large, self.left, self.room, self.records = too_large, in_all, at_once, records
        self.outside: Counter[str] = Counter()
        self._depth_in_record = self._record_size = 0

    def look_through(self, file: IO[bytes]) -> None:
        """What is not well formed is left for the real parser, which stops at the same place."""
        parser = expat.ParserCreate()
        parser.StartDoctypeDeclHandler = _refuse_doctype
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        self._depth_in_record = self._record_size = 0
        try:
            while chunk := file.read(_CHUNK_BYTES):
                before = self.left
                parser.Parse(chunk)
                if self.left == before and len(chunk) == _CHUNK_BYTES:  # one tag with endless attributes
                    raise self.too_large
        except expat.ExpatError:
            return

    def _start(self, name: str, attributes: Mapping[str, str]) -> None:
        size = 1 + len(attributes)
        self.left -= size
        if self._depth_in_record or (name := name.rpartition(":")[2]) in self.records:
            self._depth_in_record += 1
            self._record_size += size
        else:
            self.room -= size
            self.outside[name] += 1
        if self.left < 0 or self._record_size > self.room:
            raise self.too_large

    def _end(self, name: str) -> None:
        self._depth_in_record = max(self._depth_in_record - 1, 0)
        if not self._depth_in_record:
            self._record_size = 0


def _refuse_doctype(*_: Any) -> None:
    raise UserError("The file has a DTD, which could name other files, so it is not read.")
