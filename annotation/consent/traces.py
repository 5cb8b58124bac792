"""The one answer to what holds a person, a clip or a study. Things in the bin count."""

from dataclasses import dataclass
from functools import cached_property

from django.db.models import Q, QuerySet

from annotation.models import Clip, Recording, Release, Study, Subject
from annotation.recordings import linked
from annotation.releases.using import people_in

Thing = Clip | Subject | Study


@dataclass
class Traces:
    """With `withdrawing`, a subject stands for the person: namesakes in the bin, and all video of them."""

    thing: Thing
    withdrawing: bool = False

    @property
    def study(self) -> Study:
        return self.thing if isinstance(self.thing, Study) else self.thing.study

    @property
    def subjects(self) -> QuerySet[Subject]:
        subjects = Subject.everything.filter(study=self.study)
        if isinstance(self.thing, Subject):
            return subjects.filter(Q(code=self.thing.code) if self.withdrawing else Q(pk=self.thing.pk))
        return subjects if isinstance(self.thing, Study) else subjects.none()

    @property
    def clips(self) -> QuerySet[Clip]:
        own = Q(pk=self.thing.pk) if isinstance(self.thing, Clip) else Q(subject__in=self.subjects)
        return Clip.everything.filter(own)

    @property
    def recordings(self) -> QuerySet[Recording]:
        return Recording.objects.filter(pk__in=self.clips.values("recording"))

    @property
    def sharing_video(self) -> QuerySet[Clip]:
        """The other clips of the same recordings."""
        same = Clip.everything.filter(recording__in=self.recordings, recording__erased_at=None)
        return same.exclude(pk__in=self.clips).select_related("subject").order_by("subject__code", "name")

    @property
    def linked_videos(self) -> list[str]:
        """The lab's own files that erasing would end the use of. Only the lab can delete them."""
        kept = Clip.everything.none() if self.withdrawing else self.sharing_video
        return linked.paths_of(self.recordings.exclude(pk__in=kept.values("recording")))

    @cached_property
    def releases(self) -> list[Release]:
        releases = self.study.releases.filter(erased=False)
        if isinstance(self.thing, Study):
            return list(releases)
        if self.withdrawing:
            return [release for release in releases if people_in(release).filter(pk__in=self.subjects)]
        return list(releases.filter(Q(clips__clip__in=self.clips) | Q(subjects__in=self.subjects)).distinct())
