import numpy as np
import pytest

from annotation.demo.synthetic.script import make_take
from annotation.domain.errors import UserError
from annotation.media import stored
from annotation.media.cropping import read_crops
from annotation.media.crops import read_poses
from annotation.media.tracking import track
from annotation.media.tracking.networks import on_litert, on_opencv
from annotation.media.tracking.searching import FaceBox
from annotation.media.tracking.splitting import graph_of, split_mesh
from annotation.media.tracking.weights import NoWeights, weights
from tests.media.samples import indexed, prepared
from tests.media.scenes import NOSE, scene
from tests.numbered import write_numbered


def nose_x(folder, box=None):
    track(folder, box=box)
    return stored.read_points(folder)[:, NOSE, 0]


@pytest.mark.parametrize("subject", [0, 3])
def test_the_tracked_lips_follow_the_labels_of_the_drawn_face(tmp_path, subject):
    take = make_take(subject, 0)
    points = stored.read_points(prepared(tmp_path, take))
    gap, width = (np.linalg.norm(points[:, a] - points[:, b], axis=1) for a, b in ((13, 14), (61, 291)))
    assert np.mean((gap > 5) == take.labels.frames("25")) > 0.9
    assert width[take.labels.frames("18") == 1].max() < width[take.labels.frames("20") == 1].min()


def test_the_eyes_view_holds_still_while_the_head_sways(tmp_path):
    folder = prepared(tmp_path, make_take(1, "me"))
    assert np.ptp(stored.read_points(folder)[:, NOSE, 0]) > 2
    darkness = np.array([crop.mean(2) < 60 for crop in read_crops(folder, "eyes", 170)])[:, 42:62, 35:70]
    assert np.ptp([np.nonzero(pupil)[1].mean() for pupil in darkness]) < 1.5


def test_a_face_that_leaves_is_missing_and_is_found_again_elsewhere(tmp_path):
    x = nose_x(scene(tmp_path, (0, 220, lambda n: 20 if n < 12 else None if n < 25 else 420)))
    assert x[:12] == pytest.approx(100, abs=10)
    assert np.isnan(x[12:25]).all()
    assert x[25:] == pytest.approx(500, abs=10)


def test_a_fast_face_is_followed(tmp_path):
    x = nose_x(scene(tmp_path, (0, 220, lambda n: 11 * n)))
    assert x == pytest.approx(80 + 11 * np.arange(40), abs=10)


def test_a_bystander_is_not_taken_for_the_subject_who_has_left(tmp_path):
    subject, twin = (0, 275, lambda n: None if 10 <= n < 30 else 20), (0, 200, lambda n: 440)
    x = nose_x(scene(tmp_path, subject, twin))
    assert np.isnan(x[10:30]).all()
    assert np.delete(x, range(10, 30)) == pytest.approx(120, abs=10)


def test_a_newcomer_is_not_taken_for_the_chosen_person(tmp_path):
    folder = scene(
        tmp_path, (2, 220, lambda n: 20 if n < 8 else None), (3, 220, lambda n: 400 if n > 12 else None)
    )
    x = nose_x(folder, FaceBox(3, 20, 20, 160, 200))
    assert x[:8] == pytest.approx(100, abs=10)
    assert np.isnan(x[8:]).all()


def test_a_box_chooses_the_person_before_and_after_its_frame(tmp_path):
    folder = scene(tmp_path, (0, 300, lambda n: 10), (1, 176, lambda n: 300 + 4 * n))
    assert (nose_x(folder) < 200).all()
    stored.save_array(folder.features / "of-the-other.npy", np.zeros(1))
    x = nose_x(folder, FaceBox(25, 400, 20, 128, 150))
    assert x == pytest.approx(364 + 4 * np.arange(40), abs=8)
    assert not list(folder.features.iterdir())


def test_a_box_around_nothing_is_refused_and_the_old_points_stay(tmp_path):
    folder = scene(tmp_path, (0, 220, lambda n: 20), frames=5)
    before = nose_x(folder).copy()
    with pytest.raises(UserError, match="No face was found in the box"):
        track(folder, box=FaceBox(2, 450, 100, 120, 140))
    assert (stored.read_points(folder)[:, NOSE, 0] == before).all()


def test_a_face_a_thirtieth_of_the_picture_wide_is_found(tmp_path):
    x = nose_x(scene(tmp_path, (2, 88, lambda n: 900), frames=6, size=(1280, 720)))
    assert x == pytest.approx(932, abs=5)


def test_a_clip_without_a_face_is_tracked_as_empty(tmp_path):
    folder = indexed(tmp_path, write_numbered(tmp_path / "in.mp4", frames=10))
    assert np.isnan(nose_x(folder)).all()
    assert read_poses(folder) is None


def test_wrong_weights_are_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("FACSLAB_WEIGHTS", str(tmp_path))
    for name in ("face_detection_short_range", "face_landmark_with_attention"):
        (tmp_path / f"{name}.tflite").write_text("something else")
    folder = prepared(tmp_path, make_take(0, "me"), tracked=False)
    with pytest.raises(NoWeights, match="is not the file that the face tracker needs"):
        track(folder)
    assert not stored.is_tracked(folder)


def test_a_real_face_is_lost_when_it_leaves(tmp_path, shared):
    seen = ~np.isnan(nose_x(indexed(tmp_path, shared / "data/video/face_noface.mov")))
    assert 0.2 < seen.mean() < 0.9


def test_opencv_gives_what_litert_gives():
    pytest.importorskip("ai_edge_litert", reason="there is no LiteRT for this machine")
    mesh, random = split_mesh(weights().mesh), np.random.default_rng(0)
    for model in (weights().detector, mesh.trunk, *(refiner.model for refiner in mesh.refiners)):
        graph = graph_of(model)
        image = random.integers(0, 256, graph.Tensors(graph.Inputs(0)).ShapeAsNumpy()[1:], np.uint8)
        for ours, theirs in zip(
            on_opencv(model)(image, 1 / 255), on_litert(model)(image, 1 / 255), strict=True
        ):
            np.testing.assert_allclose(ours, theirs, atol=2e-3)


def test_weights_that_cannot_be_fetched_name_the_cause(tmp_path, monkeypatch):
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("FACSLAB_WEIGHTS", str(tmp_path / "offline"))
    for _ in range(2):
        with pytest.raises(NoWeights, match="No matching distribution found for mediapipe"):
            weights()
    (tmp_path / "mediapipe-0.10.21.whl").write_text("half a download")
    monkeypatch.setenv("FACSLAB_WEIGHTS", str(tmp_path))
    with pytest.raises(NoWeights, match=r"mediapipe-0\.10\.21\.whl is damaged"):
        weights()
    monkeypatch.setenv("FACSLAB_WEIGHTS", str(tmp_path / "mediapipe-0.10.21.whl" / "inside"))
    with pytest.raises(NoWeights, match="cannot be written"):
        weights()
