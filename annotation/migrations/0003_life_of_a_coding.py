import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('annotation', '0002_runs_and_release_contents'),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name='coding',
            name='former_kind',
            field=models.CharField(blank=True, choices=[('primary', 'Primary'), ('second', 'Second'), ('consensus', 'Consensus'), ('practice', 'Practice'), ('suggestion', 'Suggestion'), ('discarded', 'Discarded')], max_length=10),
        ),
        migrations.AddField(
            model_name='submission',
            name='coder',
            field=models.CharField(default='', max_length=150),
        ),
        migrations.AddField(
            model_name='submission',
            name='user',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to=settings.AUTH_USER_MODEL),
        ),
        migrations.AlterField(
            model_name='coding',
            name='kind',
            field=models.CharField(choices=[('primary', 'Primary'), ('second', 'Second'), ('consensus', 'Consensus'), ('practice', 'Practice'), ('suggestion', 'Suggestion'), ('discarded', 'Discarded')], max_length=10),
        ),
        migrations.AlterField(
            model_name='coding',
            name='status',
            field=models.CharField(choices=[('not started', 'Not Started'), ('in progress', 'In Progress'), ('submitted', 'Submitted'), ('suggested', 'Suggested'), ('discarded', 'Discarded')], default='not started', max_length=12),
        ),
        migrations.AlterField(
            model_name='edit',
            name='kind',
            field=models.CharField(choices=[('edit', 'Edit'), ('undo', 'Undo'), ('redo', 'Redo'), ('restore', 'Restore'), ('prefill', 'Prefill'), ('import', 'Import'), ('submit', 'Submit'), ('reopen', 'Reopen'), ('reassign', 'Reassign'), ('discard', 'Discard'), ('reinstate', 'Reinstate')], max_length=10),
        ),
    ]
