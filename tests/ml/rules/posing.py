"""Tracked faces made to order, by moving the points of one that is at rest."""

from itertools import count

import numpy as np
from scipy.spatial.transform import Rotation

from annotation.domain.clock import FrameClock
from annotation.media import stored
from annotation.media.folder import ClipFolder
from models_app.ml.base import ClipData
from models_app.ml.caching import cache_path
from models_app.ml.features import geometry, measures
from models_app.ml.methods.priors.table import TABLE
from models_app.ml.methods.rules import paper
from models_app.ml.methods.rules.model import Rules
from models_app.ml.metrics import HeldOut
from tests.media.tracks import store_points


class Poser:
    def __init__(self, tracked, root):
        self.root, self.numbers = root, count()
        # From straight ahead and in millimetres, so that a pose can be written in them.
        span = np.linalg.norm(tracked[33] - tracked[263])
        self.rest = (tracked - tracked.mean(axis=0)) @ geometry.head_axes(tracked[None])[0].T
        self.rest *= geometry.EYE_SPAN / span

    def posed(self, **moves):
        """`I=(-3, 2)` moves that point 3 mm to the subject's right and 2 mm down."""
        mesh = self.rest.copy()
        for name, move in moves.items():
            mesh[list(set(geometry.POINTS[name])), :2] += move
        return mesh

    def length(self, distance):
        return geometry.distances(geometry.named_points(self.rest[None]))[0, geometry.COLUMN[distance]]

    def recording(self, meshes, rate=25, **fields):
        name = f"c{next(self.numbers)}"
        folder, clock = ClipFolder(self.root / name, self.root), FrameClock.steady(len(meshes), rate)
        store_points(folder, np.array(meshes, np.float32) + 200)
        stored.save_array(folder.root / stored.CLOCK, clock.edges)
        self._measure(folder)
        return ClipData("s1", name, folder, clock, **fields)

    def _measure(self, folder):
        """There is no picture, so the skin looks as relaxed skin does, and an open mouth is dark."""
        values = measures.from_points(stored.read_points(folder)[:], (400, 400))
        for name in measures.PLACES:
            if not measures.MEASURES[name].start:
                values[:, measures.COLUMN[name]] += TABLE.norms.mean[measures.COLUMN[name]]
        gap = values[:, measures.COLUMN["gap between the lips"]]
        values[:, measures.COLUMN["dark between the lips"]] = np.maximum(gap - 3, 0)
        stored.save_array(cache_path(folder, measures.NAMED_MEASURES.name), values)

    def showing(self, mesh, seconds=1, rate=25, **fields):
        """Two seconds of rest, the pose, and another second of rest."""
        frames = [self.rest] * 2 * rate + [mesh] * round(seconds * rate) + [self.rest] * rate
        return self.recording(frames, rate, **fields)


def turned(mesh, pitch=0, yaw=0, roll=0):
    return Rotation.from_euler("xyz", [pitch, yaw, roll], degrees=True).apply(mesh)


def events(recording, method=Rules, aus=tuple(paper.RULES)):
    labels = HeldOut.by(method(None, aus), recording).labels
    return {au: labels.events(au) for au in aus if labels.events(au)}
