import django.db.models.deletion
import uuid
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        ('annotation', '0001_initial'),
    ]

    operations = [
        migrations.CreateModel(
            name='Effort',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('revision', models.IntegerField()),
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
                ('coding', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotation.coding')),
            ],
        ),
        migrations.CreateModel(
            name='Evaluation',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.UUIDField(default=uuid.uuid4, editable=False, unique=True)),
                ('method', models.CharField(max_length=40)),
                ('aus', models.JSONField(default=list)),
                ('clip_count', models.IntegerField(default=0)),
                ('frame_count', models.IntegerField(default=0)),
                ('model_labelled', models.BooleanField(default=False)),
                ('choice', models.JSONField(default=dict)),
                ('labels_digest', models.CharField(blank=True, max_length=64)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('retired', models.CharField(blank=True, max_length=200)),
                ('run', models.UUIDField()),
                ('occluded', models.BooleanField(default=False)),
                ('mean_f1', models.FloatField(null=True)),
                ('marks_saved', models.FloatField(null=True)),
                ('scores', models.JSONField()),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='%(class)ss', to='annotation.study')),
                ('subjects', models.ManyToManyField(related_name='%(class)ss', to='annotation.subject')),
            ],
            options={
                'ordering': ['-pk'],
                'abstract': False,
            },
        ),
        migrations.CreateModel(
            name='LearningCurve',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('points', models.JSONField()),
                ('clip_count', models.IntegerField()),
                ('by_subject', models.BooleanField()),
                ('model_labelled', models.BooleanField()),
                ('drawn_at', models.DateTimeField(auto_now=True)),
                ('study', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotation.study')),
            ],
        ),
        migrations.CreateModel(
            name='LipCheck',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('accuracy', models.JSONField()),
                ('clip_count', models.IntegerField()),
                ('subject_count', models.IntegerField()),
                ('checked_at', models.DateTimeField(auto_now=True)),
                ('study', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotation.study')),
            ],
        ),
        migrations.CreateModel(
            name='SpeechCount',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('source', models.CharField(max_length=20)),
                ('fingerprint', models.JSONField()),
                ('report', models.JSONField()),
                ('counted_at', models.DateTimeField(auto_now=True)),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotation.study')),
            ],
            options={
                'constraints': [models.UniqueConstraint(models.F('study'), models.F('source'), name='one_speech_count_a_source')],
            },
        ),
        migrations.CreateModel(
            name='TrainedModel',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.UUIDField(default=uuid.uuid4, editable=False, unique=True)),
                ('method', models.CharField(max_length=40)),
                ('aus', models.JSONField(default=list)),
                ('clip_count', models.IntegerField(default=0)),
                ('frame_count', models.IntegerField(default=0)),
                ('model_labelled', models.BooleanField(default=False)),
                ('choice', models.JSONField(default=dict)),
                ('labels_digest', models.CharField(blank=True, max_length=64)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('retired', models.CharField(blank=True, max_length=200)),
                ('source', models.CharField(choices=[('asked', 'trained on request'), ('background', 'retrained in the background'), ('loaded', 'loaded from a file')], default='asked', max_length=10)),
                ('submissions', models.JSONField(default=list)),
                ('marks', models.JSONField(default=dict)),
                ('graph', models.JSONField(null=True)),
                ('is_active', models.BooleanField(default=False)),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='%(class)ss', to='annotation.study')),
                ('subjects', models.ManyToManyField(related_name='%(class)ss', to='annotation.subject')),
            ],
            options={
                'ordering': ['-pk'],
                'abstract': False,
                'constraints': [models.UniqueConstraint(models.F('study'), condition=models.Q(('is_active', True)), name='one_active_model')],
            },
        ),
    ]
