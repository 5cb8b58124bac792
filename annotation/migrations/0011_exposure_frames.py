import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("annotation", "0010_fill_exclusions")]

    operations = [
        migrations.AddField(
            model_name="exposure",
            name="appearance",
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name="exposures", to="annotation.appearance"),
        ),
        migrations.AddField(model_name="exposure", name="first_frame", field=models.IntegerField(default=0), preserve_default=False),
        migrations.AddField(model_name="exposure", name="frame_count", field=models.IntegerField(default=0), preserve_default=False),
    ]
