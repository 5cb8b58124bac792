from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("annotation", "0024_repeat_codings")]

    operations = [
        migrations.RenameModel("Draw", "Eligibility"),
        migrations.AlterField(
            "eligibility", "clip", models.OneToOneField("annotation.clip", models.CASCADE, related_name="eligibility")
        ),
    ]
