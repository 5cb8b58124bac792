import openpyxl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from annotation.codebook import codebook, rules, table
from annotation.domain.errors import UserError
from annotation.imports import uploads
from annotation.models import Study
from annotation.studies import studies
from tests.factories import client_of, member

PLAIN = "code,name,group\ngaze_away,détourne le regard,Gaze\nAU25,mouth open,Mouth\n"


def imported(study, text, **options):
    return table.add_upload(None, study, SimpleUploadedFile("codes.csv", text.encode()), **options)


def entries(study):
    return [codebook.entry_of(row) for row in codebook.rows_of(study)]


def described(study):
    imported(study, PLAIN)
    details = {"key": "Shift+G", "definition": '=Eyes leave\nthe partner, for "good"', "kind": "point"}
    codebook.change_code(None, study, "gaze_away", details | {"excludes": ["18"], "region": "Eyes"})
    codebook.change_code(None, study, "24", {"excludes": [], "takes_side": False, "needs_intensity": True})
    codebook.move_group(None, study, "Gaze", -1)
    return study


def test_a_table_adds_to_the_codes_and_again_changes_nothing(study):
    assert imported(study, PLAIN) == "Codes added: gaze_away. Codes updated: AU 25."
    assert study.aus == ["18", "20", "22", "24", "25", "26", "27", "gaze_away"]
    assert imported(study, PLAIN) == "The study has all of these codes."
    assert ("24", "25") in rules.exclusions(study)


def test_a_table_as_a_spreadsheet_saves_it_gives_the_same_codes(db, tmp_path):
    rows = [
        ["Our codes"],
        [],
        [" Code ", "Name", "Category"],
        *(r.split(",") for r in PLAIN.splitlines()[1:]),
    ]
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(tmp_path / "codes.xlsx")
    (tmp_path / "clean.csv").write_bytes(PLAIN.encode())
    (tmp_path / "excel.csv").write_bytes("\r\n".join([*map(";".join, rows), ";;"]).encode("cp1252"))
    (tmp_path / "wide.txt").write_bytes("\n".join(map("\t".join, rows)).encode("utf-16"))
    for path in list(tmp_path.iterdir()):
        call_command("import", path.name, path)
        assert list(Study.objects.get(name=path.name).codes.values_list("code", "name", "group")) == [
            ("gaze_away", "détourne le regard", "Gaze"),
            ("25", "mouth open", "Mouth"),
        ]


def test_a_codebook_given_on_the_import_page_leads_to_the_codebook(study, lead):
    upload = uploads.receive(lead, study, [SimpleUploadedFile("codes.csv", PLAIN.encode())], {})
    uploads.confirm(upload, overwrite=False)
    assert "détourne le regard" in client_of(lead).get(upload.get_absolute_url(), follow=True).text


def test_a_label_table_is_not_taken_for_a_codebook(study):
    with pytest.raises(UserError, match="Labels go in under Import labels"):
        imported(study, "subject,clip,code,name,onset,offset\ns1,c1,12,ana,1,2\n")


def test_a_codebook_and_labels_that_use_it_are_imported_together_or_not_at_all(study, clip, lead):
    def upload(clip_name):
        labels = f"subject,clip,coder,au,onset,offset\ns1,{clip_name},ana,Gaze_Away,3,9\n"
        files = [
            SimpleUploadedFile(name, text.encode()) for name, text in (("a.csv", labels), ("b.csv", PLAIN))
        ]
        return uploads.receive(lead, study, files, {})

    assert uploads.summary_of(upload("missing")) is None
    previewed = upload("c1")
    assert "Codes added: gaze_away" in previewed.preview["notes"][0]
    assert "gaze_away" not in study.codes.aus()
    uploads.confirm(previewed, overwrite=False)
    assert study.codes.get(code="gaze_away").group == "Gaze"
    assert clip.codings.get().labels().events("gaze_away") == [(3, 9)]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("gaze away,,,", "Row 3: “gaze away” cannot be a code"),
        ("Groom,,,", "Row 3: groom is there twice"),
        ("bark,,long,", "Row 3: “long” is not point or duration"),
        ("bark,,,howl", "Row 3: bark cannot exclude it: “howl” is not in"),
        ("bark,short, loud,,point", "Row 3: it has more cells"),
        (f"bark,{'x' * 101},,", "Row 3: The name of bark: .* at most 100"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_added(study, rows, cause):
    before = entries(study)
    with pytest.raises(UserError, match=f"codes.csv: {cause}"):
        imported(study, f"code,name,kind,excludes\ngroom,,,\n{rows}\n")
    assert entries(study) == before


def test_a_table_replaces_an_edit_only_when_asked_and_says_what_it_did_not_read(study):
    imported(study, PLAIN)
    codebook.change_code(None, study, "gaze_away", {"name": "averts"})
    changed = "code,name,colour\ngaze_away,looks away,red\n25,parted,blue\n"
    told = imported(study, changed)
    assert "overwriting was not asked for: gaze_away" in told
    assert "not read: “colour”" in told
    assert [codebook.name_of(study, code) for code in ("gaze_away", "25")] == ["averts", "parted"]
    imported(study, changed, overwrite=True)
    assert codebook.name_of(study, "gaze_away") == "looks away"


def test_a_downloaded_codebook_comes_back_as_it_was(study, lead):
    codebook.change_code(None, described(study), "20", {"retired": True})
    other = studies.create_study(lead, "other", ["25"])
    file = SimpleUploadedFile("codebook.csv", client_of(lead).get(f"/api/studies/{study}/codebook/").content)
    answer = client_of(lead).post("/api/studies/other/codebook/", {"file": file, "overwrite": True})
    assert answer.status_code == 200
    assert entries(other) == entries(study)


def test_a_codebook_is_copied_only_from_a_study_that_one_belongs_to(study):
    other = studies.create_study(None, "other", ["25"])
    client = client_of(member(other, "eve", "lead"))

    def copy():
        body = {"study": study.name, "overwrite": True}
        return client.post("/api/studies/other/codebook/copy/", body, "application/json").status_code

    assert copy() == 404
    member(described(study), "eve")
    assert copy() == 200
    assert entries(other) == entries(study)
