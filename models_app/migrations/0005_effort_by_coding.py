import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('annotation', '0009_indexentry'),
        ('models_app', '0004_evaluation_labels_digest_trainedmodel_choice_and_more'),
    ]

    operations = [
        migrations.DeleteModel(name='Effort'),
        migrations.CreateModel(
            name='Effort',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('group', models.IntegerField(choices=[(0, 'Assisted'), (1, 'Drawn to go without suggestions'), (2, 'Other unassisted work')])),
                ('active_seconds', models.FloatField()),
                ('video_seconds', models.FloatField()),
                ('edits', models.IntegerField()),
                ('seen_share', models.FloatField()),
                ('kept', models.IntegerField()),
                ('moved', models.IntegerField()),
                ('deleted', models.IntegerField()),
                ('added', models.IntegerField()),
                ('shared_frames', models.IntegerField()),
                ('marked_frames', models.IntegerField()),
                ('revision', models.IntegerField()),
                ('coding', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotation.coding')),
            ],
        ),
    ]
