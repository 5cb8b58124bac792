from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("annotation", "0026_recognition")]

    operations = [migrations.AddField("coding", "is_packed", models.BooleanField(default=False))]
