"""Short ways to set up people, clips and codings."""

from django.contrib.auth.models import User
from django.test import Client

from annotation.coding import editing
from annotation.domain.labels import Interval, Labels
from annotation.models import Clip, Coding, Membership
from annotation.studies import studies
from tests.processes import PASSWORD


def member(study, name, role="coder"):
    user = User.objects.filter(username=name).first() or User.objects.create_user(name, password=PASSWORD)
    Membership.objects.update_or_create(study=study, user=user, defaults={"role": role})
    return user


def client_of(user):
    client = Client()
    client.force_login(user)
    return client


def bare_clip(study, subject="s1", name="c1", frames=100, **fields):
    """A clip with no media, for tests of labels alone."""
    return Clip.objects.create(
        study=study,
        subject=studies.subject_called(study, subject),
        name=name,
        frame_count=frames,
        duration=frames / 25,
        **fields,
    )


def submitted(clip, coder, events, kind="primary", **fields):
    """An imported coding of all the study's AUs, from (au, onset, offset, ...) tuples."""
    coding = Coding(clip=clip, coder=coder, kind=kind, **fields)
    labels = Labels(clip.frame_count, tuple(Interval(*event) for event in events), frozenset(clip.study.aus))
    editing.store_imported(None, [(coding, labels)])
    return coding
