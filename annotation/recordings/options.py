"""What a user can say about recordings that their files do not say."""

import re
from dataclasses import dataclass
from fractions import Fraction

from annotation.domain.errors import UserError
from annotation.media.stored import SOUND_FILE

MIN_RATE, MAX_RATE = Fraction(1, 10), 1000
_NUMBER = "[1-9][0-9]?"


@dataclass(frozen=True)
class FootageOptions:
    """Text is as it was typed, and empty to leave it to facslab."""

    names: str = ""
    subject: str = ""
    picture_rate: str = ""
    sound_track: str = ""
    sound_channel: str = ""
    link: bool = False  # leave the videos where they are

    def __post_init__(self) -> None:
        plain = self.names.replace("{subject}", "", 1).replace("{clip}", "", 1)
        if self.names and ("{subject}" not in self.names or re.search("[{}]", plain) or plain.count("*") > 2):
            raise UserError(
                "A pattern for names has {subject} once, {clip} at most once, and * at most twice, "
                "as in {subject}_{clip}."
            )
        if not re.fullmatch(f"|{SOUND_FILE}|{_NUMBER}", self.sound_track):
            raise UserError(
                f"The sound track is a number from 1, or “{SOUND_FILE}” for the file beside the video."
            )
        if not re.fullmatch(f"|left|right|mix|{_NUMBER}", self.sound_channel):
            raise UserError("The sound channel is left, right, mix or a number from 1.")
        if self.picture_rate and not MIN_RATE <= self.rate <= MAX_RATE:
            raise UserError(
                f"The pictures' rate is from 0.1 to {MAX_RATE} a second, such as 25 or 30000/1001."
            )

    @property
    def rate(self) -> Fraction:
        """0 when none was given."""
        text = self.picture_rate.strip().replace(",", ".")
        is_number = re.fullmatch(r"[0-9]{1,6}(\.[0-9]{1,9}|/[1-9][0-9]{0,5})?", text)
        return Fraction(text).limit_denominator(1001) if is_number else Fraction(0)
