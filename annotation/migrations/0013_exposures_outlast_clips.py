import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("annotation", "0012_fill_exposure_frames")]

    operations = [
        migrations.AlterField(
            model_name="exposure",
            name="appearance",
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name="exposures", to="annotation.appearance"),
        ),
        migrations.AlterField(
            model_name="exposure",
            name="clip",
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="exposures", to="annotation.clip"),
        ),
    ]
