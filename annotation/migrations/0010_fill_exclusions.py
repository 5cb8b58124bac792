from django.db import migrations

PAIRS = "24/25 26/27 18/28 8/24 5/43 5/45 51/52 53/54 55/56 57/58 61/62 63/64 65/66 61/65 61/66 62/65 62/66"


def fill(apps, schema_editor):
    """The exclusions of FACS, which were a constant, become part of each codebook."""
    codes = apps.get_model("annotation", "Code").objects.using(schema_editor.connection.alias)
    held = set(codes.values_list("study", "code"))
    pairs = [set(pair.split("/")) for pair in PAIRS.split()]
    for row in list(codes):
        partners = {code for pair in pairs if row.code in pair for code in pair} - {row.code}
        row.excludes = sorted((code for code in partners if (row.study_id, code) in held), key=int)
        row.save(update_fields=["excludes"])


class Migration(migrations.Migration):
    dependencies = [("annotation", "0009_what_a_code_says")]
    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
