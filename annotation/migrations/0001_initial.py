import annotation.models.studies
import django.db.models.deletion
import django.utils.timezone
import uuid
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name='Clip',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('binned_at', models.DateTimeField(editable=False, null=True)),
                ('erasing', models.BooleanField(default=False, editable=False)),
                ('name', models.CharField(max_length=120)),
                ('key', models.UUIDField(default=uuid.uuid4, editable=False, unique=True)),
                ('transcript', models.TextField(blank=True, max_length=500000)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('source_name', models.CharField(blank=True, max_length=255)),
                ('sha256', models.CharField(blank=True, max_length=64)),
                ('frame_count', models.IntegerField(default=0)),
                ('duration', models.FloatField(default=0)),
                ('width', models.IntegerField(default=0)),
                ('height', models.IntegerField(default=0)),
                ('has_sound', models.BooleanField(default=False)),
                ('face_box', models.JSONField(null=True)),
                ('problem', models.TextField(blank=True)),
                ('is_check', models.BooleanField(default=False)),
                ('unassisted', models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name='FailedLogin',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=150)),
                ('address', models.CharField(max_length=64)),
                ('at', models.DateTimeField(auto_now_add=True)),
            ],
        ),
        migrations.CreateModel(
            name='ClipSpeech',
            fields=[
                ('clip', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='speech', serialize=False, to='annotation.clip')),
                ('words', models.JSONField(default=list)),
                ('phones', models.JSONField(default=list)),
                ('source', models.CharField(choices=[('none', 'none yet'), ('file', 'from a file'), ('aligned', 'aligned'), ('guessed', 'a guess'), ('synthetic', 'synthetic'), ('hand', 'drawn by hand')], default='none', max_length=10)),
                ('revision', models.IntegerField(default=0)),
                ('edited', models.BooleanField(default=False)),
                ('mapping_problem', models.TextField(blank=True)),
                ('misfit', models.TextField(blank=True)),
                ('wanted_at', models.DateTimeField(default=django.utils.timezone.now, null=True)),
                ('aligned_text', models.TextField(blank=True)),
                ('unknown_words', models.JSONField(default=dict)),
                ('file_digest', models.CharField(blank=True, max_length=64)),
                ('transcript_digest', models.CharField(blank=True, max_length=64)),
                ('question', models.TextField(blank=True)),
                ('readings', models.JSONField(default=dict)),
                ('answer', models.TextField(blank=True)),
            ],
        ),
        migrations.CreateModel(
            name='Coding',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('coder', models.CharField(max_length=150)),
                ('kind', models.CharField(choices=[('primary', 'Primary'), ('second', 'Second'), ('consensus', 'Consensus'), ('practice', 'Practice'), ('suggestion', 'Suggestion')], max_length=10)),
                ('origin', models.CharField(choices=[('human', 'Human'), ('model', 'model-labelled'), ('suggestion', 'Suggestion')], default='human', max_length=10)),
                ('status', models.CharField(choices=[('not started', 'Not Started'), ('in progress', 'In Progress'), ('submitted', 'Submitted'), ('suggested', 'Suggested')], default='not started', max_length=12)),
                ('assigned', models.BooleanField(default=False)),
                ('imported', models.BooleanField(default=False)),
                ('blind', models.BooleanField(default=False)),
                ('assisted_by', models.CharField(blank=True, max_length=150)),
                ('gold', models.BooleanField(default=False)),
                ('revision', models.IntegerField(default=0)),
                ('coded_aus', models.JSONField(default=list)),
                ('active_seconds', models.FloatField(default=0)),
                ('seen_spans', models.JSONField(default=list)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('submitted_at', models.DateTimeField(null=True)),
                ('clip', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='codings', to='annotation.clip')),
                ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='codings', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Decision',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('au', models.CharField(max_length=3)),
                ('onset', models.IntegerField()),
                ('offset', models.IntegerField()),
                ('reason', models.CharField(blank=True, max_length=500)),
                ('at', models.DateTimeField(auto_now=True)),
                ('consensus', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='decisions', to='annotation.coding')),
                ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Draw',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('for_check', models.BooleanField()),
                ('for_unassisted', models.BooleanField()),
                ('clip', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='draw', to='annotation.clip')),
            ],
        ),
        migrations.CreateModel(
            name='Edit',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('revision', models.IntegerField()),
                ('request_id', models.CharField(blank=True, max_length=64)),
                ('kind', models.CharField(choices=[('edit', 'Edit'), ('undo', 'Undo'), ('redo', 'Redo'), ('restore', 'Restore'), ('prefill', 'Prefill'), ('import', 'Import'), ('submit', 'Submit'), ('reopen', 'Reopen')], max_length=10)),
                ('change', models.JSONField()),
                ('reason', models.CharField(blank=True, max_length=500)),
                ('at', models.DateTimeField(default=django.utils.timezone.now)),
                ('coding', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='edits', to='annotation.coding')),
                ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
            options={
                'ordering': ['revision'],
            },
        ),
        migrations.CreateModel(
            name='Exposure',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('at', models.DateTimeField(default=django.utils.timezone.now)),
                ('clip', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='exposures', to='annotation.clip')),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='exposures', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Job',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(max_length=40)),
                ('title', models.CharField(max_length=100)),
                ('arguments', models.JSONField(default=dict)),
                ('queue', models.CharField(max_length=10)),
                ('priority', models.IntegerField(default=0)),
                ('state', models.CharField(choices=[('waiting', 'Waiting'), ('running', 'Running'), ('done', 'Done'), ('failed', 'Failed'), ('cancelled', 'Cancelled')], default='waiting', max_length=10)),
                ('attempt', models.IntegerField(default=0)),
                ('progress', models.FloatField(default=0)),
                ('message', models.TextField(blank=True)),
                ('result', models.JSONField(null=True)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('due_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('heartbeat_at', models.DateTimeField(null=True)),
                ('finished_at', models.DateTimeField(null=True)),
                ('clip', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='jobs', to='annotation.clip')),
                ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='KeyChoice',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('keys', models.JSONField(default=dict)),
                ('user', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Note',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('frame', models.PositiveIntegerField()),
                ('text', models.CharField(max_length=2000)),
                ('author', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('coding', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='notes', to='annotation.coding')),
            ],
            options={
                'ordering': ['frame', 'pk'],
            },
        ),
        migrations.CreateModel(
            name='Release',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=120)),
                ('key', models.UUIDField(default=uuid.uuid4, editable=False)),
                ('notes', models.TextField(blank=True, max_length=5000)),
                ('with_clips', models.BooleanField(default=False)),
                ('with_faces', models.BooleanField(default=False)),
                ('state', models.CharField(choices=[('building', 'Building'), ('ready', 'Ready'), ('retired', 'Retired')], default='building', max_length=10)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('facts', models.JSONField(default=dict)),
                ('sha256', models.CharField(blank=True, max_length=64)),
                ('size', models.BigIntegerField(default=0)),
                ('retired_at', models.DateTimeField(null=True)),
                ('retired_because', models.CharField(blank=True, max_length=500)),
                ('erased', models.BooleanField(default=False)),
                ('job', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='annotation.job')),
            ],
            options={
                'ordering': ['-pk'],
            },
        ),
        migrations.CreateModel(
            name='ReleasedClip',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('subject', models.CharField(max_length=120)),
                ('name', models.CharField(max_length=120)),
                ('origin', models.CharField(max_length=10)),
                ('fold', models.IntegerField()),
                ('frame_count', models.IntegerField()),
                ('coded_aus', models.JSONField()),
                ('rows', models.BinaryField()),
                ('clip', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='annotation.clip')),
                ('release', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='clips', to='annotation.release')),
            ],
        ),
        migrations.CreateModel(
            name='SpeechEdit',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('revision', models.IntegerField()),
                ('summary', models.CharField(max_length=200)),
                ('change', models.JSONField()),
                ('source', models.CharField(choices=[('none', 'none yet'), ('file', 'from a file'), ('aligned', 'aligned'), ('guessed', 'a guess'), ('synthetic', 'synthetic'), ('hand', 'drawn by hand')], max_length=10)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('clip', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='speech_edits', to='annotation.clip')),
                ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='StoredInterval',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('au', models.CharField(max_length=3)),
                ('onset', models.IntegerField()),
                ('offset', models.IntegerField()),
                ('state', models.CharField(max_length=10)),
                ('intensity', models.CharField(blank=True, max_length=1)),
                ('side', models.CharField(blank=True, max_length=1)),
                ('apex', models.IntegerField(null=True)),
                ('provenance', models.CharField(max_length=10)),
                ('coding', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='intervals', to='annotation.coding')),
            ],
        ),
        migrations.CreateModel(
            name='Study',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('binned_at', models.DateTimeField(editable=False, null=True)),
                ('erasing', models.BooleanField(default=False, editable=False)),
                ('name', models.CharField(max_length=120)),
                ('description', models.TextField(blank=True, max_length=5000)),
                ('aus', models.JSONField(default=list)),
                ('protocol', models.CharField(choices=[('articulatory', 'Articulatory: speech movements are scored frame by frame'), ('standard', 'Standard: during speech, score 50 and not 25, 26 or 27')], default='articulatory', max_length=20)),
                ('on_withdrawal', models.CharField(choices=[('erase', 'Erase their clips and labels'), ('retain', 'Retain what they gave, but stop coding, training on and sharing it')], default='erase', max_length=10)),
                ('seed', models.IntegerField(default=annotation.models.studies.new_seed)),
                ('synthetic', models.BooleanField(default=False)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
            ],
            options={
                'ordering': ['name'],
                'constraints': [models.UniqueConstraint(models.F('name'), condition=models.Q(('binned_at', None)), name='one_study_a_name')],
            },
        ),
        migrations.AddField(
            model_name='release',
            name='study',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='releases', to='annotation.study'),
        ),
        migrations.CreateModel(
            name='Pronunciation',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('word', models.CharField(max_length=100)),
                ('phones', models.CharField(max_length=200)),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='pronunciations', to='annotation.study')),
            ],
            options={
                'ordering': ['word'],
            },
        ),
        migrations.CreateModel(
            name='Plan',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('check_share', models.FloatField(default=0.1)),
                ('unassisted_share', models.FloatField(default=0.1)),
                ('coders', models.ManyToManyField(related_name='+', to=settings.AUTH_USER_MODEL)),
                ('study', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotation.study')),
            ],
        ),
        migrations.CreateModel(
            name='Membership',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('role', models.CharField(choices=[('lead', 'Lead'), ('coder', 'Coder'), ('viewer', 'Viewer')], default='coder', max_length=10)),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='memberships', to=settings.AUTH_USER_MODEL)),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='memberships', to='annotation.study')),
            ],
        ),
        migrations.CreateModel(
            name='Link',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('digest', models.CharField(max_length=64, unique=True)),
                ('role', models.CharField(blank=True, choices=[('lead', 'Lead'), ('coder', 'Coder'), ('viewer', 'Viewer')], max_length=10)),
                ('expires_at', models.DateTimeField()),
                ('made_by', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='links', to='annotation.study')),
            ],
        ),
        migrations.CreateModel(
            name='LabelUpload',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.UUIDField(default=uuid.uuid4, editable=False)),
                ('names', models.JSONField()),
                ('size', models.BigIntegerField()),
                ('choices', models.JSONField(default=dict)),
                ('preview', models.JSONField(null=True)),
                ('stored', models.BooleanField(default=False)),
                ('created_at', models.DateTimeField(auto_now_add=True)),
                ('job', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='annotation.job')),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='label_uploads', to='annotation.study')),
            ],
        ),
        migrations.AddField(
            model_name='job',
            name='study',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='jobs', to='annotation.study'),
        ),
        migrations.AddField(
            model_name='clip',
            name='study',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='clips', to='annotation.study'),
        ),
        migrations.CreateModel(
            name='Subject',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('binned_at', models.DateTimeField(editable=False, null=True)),
                ('erasing', models.BooleanField(default=False, editable=False)),
                ('code', models.CharField(max_length=120)),
                ('attributes', models.JSONField(blank=True, default=dict)),
                ('neutral_frame', models.IntegerField(null=True)),
                ('allows_coding', models.BooleanField(default=True)),
                ('allows_training', models.BooleanField(default=True)),
                ('allows_sharing', models.BooleanField(default=False)),
                ('withdrawn_at', models.DateTimeField(editable=False, null=True)),
                ('neutral_clip', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='annotation.clip')),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='subjects', to='annotation.study')),
            ],
            options={
                'ordering': ['code'],
            },
        ),
        migrations.AddField(
            model_name='release',
            name='left_out',
            field=models.ManyToManyField(related_name='+', to='annotation.subject'),
        ),
        migrations.AddField(
            model_name='release',
            name='subjects',
            field=models.ManyToManyField(related_name='releases', to='annotation.subject'),
        ),
        migrations.CreateModel(
            name='IndexEntry',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=40)),
                ('data', models.BinaryField()),
                ('subject', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='index_entries', to='annotation.subject')),
            ],
        ),
        migrations.AddField(
            model_name='clip',
            name='subject',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='clips', to='annotation.subject'),
        ),
        migrations.CreateModel(
            name='Submission',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('revision', models.IntegerField()),
                ('is_first', models.BooleanField()),
                ('is_current', models.BooleanField(default=True)),
                ('at', models.DateTimeField(default=django.utils.timezone.now)),
                ('frame_count', models.IntegerField()),
                ('coded_aus', models.JSONField()),
                ('rows', models.BinaryField()),
                ('coding', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='submissions', to='annotation.coding')),
            ],
        ),
        migrations.CreateModel(
            name='Tag',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=120)),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='tags', to='annotation.study')),
            ],
            options={
                'ordering': ['name'],
            },
        ),
        migrations.AddField(
            model_name='clip',
            name='tags',
            field=models.ManyToManyField(blank=True, related_name='clips', to='annotation.tag'),
        ),
        migrations.CreateModel(
            name='Upload',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('key', models.UUIDField(default=uuid.uuid4, editable=False, unique=True)),
                ('subject', models.CharField(max_length=120)),
                ('name', models.CharField(max_length=255)),
                ('size', models.BigIntegerField()),
                ('modified', models.BigIntegerField(default=0)),
                ('touched_at', models.DateTimeField(auto_now=True)),
                ('job', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='annotation.job')),
                ('study', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='uploads', to='annotation.study')),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.AddIndex(
            model_name='coding',
            index=models.Index(models.F('clip'), models.F('kind'), models.F('status'), name='codings_by_clip'),
        ),
        migrations.AddConstraint(
            model_name='coding',
            constraint=models.UniqueConstraint(models.F('clip'), models.F('kind'), condition=models.Q(('kind__in', ['primary', 'consensus'])), name='one_primary_and_consensus'),
        ),
        migrations.AddConstraint(
            model_name='coding',
            constraint=models.UniqueConstraint(models.F('clip'), models.F('coder'), condition=models.Q(('kind__in', ['primary', 'second', 'practice'])), name='one_coding_a_coder'),
        ),
        migrations.AddConstraint(
            model_name='decision',
            constraint=models.UniqueConstraint(fields=('consensus', 'au', 'onset', 'offset'), name='one_decision_a_place'),
        ),
        migrations.AddIndex(
            model_name='edit',
            index=models.Index(models.F('coding'), models.F('request_id'), name='edits_by_request'),
        ),
        migrations.AddConstraint(
            model_name='edit',
            constraint=models.UniqueConstraint(fields=('coding', 'revision'), name='one_edit_a_revision'),
        ),
        migrations.AddConstraint(
            model_name='exposure',
            constraint=models.UniqueConstraint(models.F('user'), models.F('clip'), name='one_exposure_a_clip'),
        ),
        migrations.AddIndex(
            model_name='releasedclip',
            index=models.Index(models.F('release'), models.F('clip'), name='released_by_clip'),
        ),
        migrations.AddConstraint(
            model_name='speechedit',
            constraint=models.UniqueConstraint(models.F('clip'), models.F('revision'), name='one_speech_edit_a_revision'),
        ),
        migrations.AddConstraint(
            model_name='storedinterval',
            constraint=models.UniqueConstraint(fields=('coding', 'au', 'onset'), name='one_interval_an_onset'),
        ),
        migrations.AddConstraint(
            model_name='pronunciation',
            constraint=models.UniqueConstraint(models.F('study'), models.F('word'), name='one_pronunciation_a_word'),
        ),
        migrations.AddConstraint(
            model_name='membership',
            constraint=models.UniqueConstraint(models.F('user'), models.F('study'), name='one_role_a_study'),
        ),
        migrations.AddIndex(
            model_name='job',
            index=models.Index(fields=['state', 'queue', '-priority', 'id'], name='jobs_to_claim'),
        ),
        migrations.AddIndex(
            model_name='job',
            index=models.Index(fields=['study', 'state'], name='jobs_by_study'),
        ),
        migrations.AddConstraint(
            model_name='subject',
            constraint=models.UniqueConstraint(models.F('study'), models.F('code'), condition=models.Q(('binned_at', None)), name='one_subject_a_code'),
        ),
        migrations.AddConstraint(
            model_name='release',
            constraint=models.UniqueConstraint(models.F('study'), models.F('name'), name='one_release_a_name'),
        ),
        migrations.AddConstraint(
            model_name='indexentry',
            constraint=models.UniqueConstraint(models.F('name'), models.F('subject'), name='one_index_entry_a_name'),
        ),
        migrations.AddConstraint(
            model_name='tag',
            constraint=models.UniqueConstraint(models.F('study'), models.F('name'), name='one_tag_a_name'),
        ),
        migrations.AddConstraint(
            model_name='clip',
            constraint=models.UniqueConstraint(models.F('subject'), models.F('name'), condition=models.Q(('binned_at', None)), name='one_clip_a_name'),
        ),
    ]
