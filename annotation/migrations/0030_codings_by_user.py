import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('annotation', '0029_spanish_and_german'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AlterField(
            model_name='coding',
            name='user',
            field=models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='codings', to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddIndex(
            model_name='coding',
            index=models.Index(models.F('user'), models.F('clip'), models.F('kind'), name='codings_by_user'),
        ),
    ]
