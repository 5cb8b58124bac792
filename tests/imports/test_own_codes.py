from pathlib import Path

import pytest

from annotation.models import Study
from tests import factories

OWN = ("gaze_away", "gaze", "AU18i", "no", "peak", "left")


@pytest.mark.parametrize("format", ["intervals", "frames", "eaf", "textgrid"])
def test_a_studys_own_codes_come_back_from_an_export_whatever_words_they_are(run, clips, format):
    Path("codes.csv").write_text("code,name,group\n" + "".join(f"{code},a {code},Own\n" for code in OWN))
    run("import speech codes.csv")
    clips[0].study = Study.objects.get()
    plain = [(code, n, n + 1) for n, code in enumerate(OWN)]
    factories.submitted(clips[0], "ana", [*plain, *((code, 20, 21, "present", "B", "L") for code in OWN)])
    out = "out" if format in ("eaf", "textgrid") else "out.csv"
    run(f"export speech {out} --format {format}")
    assert "Codings: 1 unchanged." in run(f"import speech {out}")
