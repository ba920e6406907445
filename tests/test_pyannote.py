"""The published pipelines are gated, so this runs pyannote's own SpeakerDiarization on two tiny models made here.

They tell a low voice from a high one, and nothing more.
"""

import json

import numpy as np
import pytest
import pytorch_lightning
import torch
from pyannote.audio import Model
from pyannote.audio.core.task import Problem, Resolution, Specifications

from callreview.analysis.regions import Activity
from callreview.analysis.sides import split_channel
from callreview.core.errors import ModelError
from callreview.core.spans import Span, intersect, total
from callreview.engines.loaded import Engines
from callreview.settings import Engines as EngineSettings
from callreview.settings import Settings
from tests.builders import analysed, make_recording, make_turn, sine

FRAME = 320


class Bands(Model):
    dimension = 2

    def __init__(self, sample_rate=16000, num_channels=1, task=None):
        super().__init__(sample_rate, num_channels, task)
        self.specifications = Specifications(
            Problem.MULTI_LABEL_CLASSIFICATION,
            Resolution.FRAME,
            5.0,
            classes=["low", "high"],
            permutation_invariant=True,
        )

    def num_frames(self, num_samples):
        return num_samples // FRAME

    def receptive_field_size(self, num_frames=1):
        return FRAME * num_frames

    def receptive_field_center(self, frame=0):
        return FRAME * frame + FRAME // 2

    def forward(self, waveforms):
        spectrum = torch.fft.rfft(waveforms[:, 0].unfold(1, FRAME, FRAME)).abs()
        return (torch.stack([spectrum[..., :12].amax(-1), spectrum[..., 12:].amax(-1)], -1) > 1).float()


class Embedding(Bands):
    def forward(self, waveforms, weights=None):
        bands = super().forward(waveforms)
        return (bands if weights is None else bands * weights[..., None]).mean(1) + 1e-3


@pytest.fixture(scope="module")
def chosen(tmp_path_factory, engines):
    folder = tmp_path_factory.mktemp("pipeline")
    for name, model in (("segmentation", Bands()), ("embedding", Embedding())):
        checkpoint = {
            "state_dict": {},
            "hyper_parameters": {},
            "pytorch-lightning_version": pytorch_lightning.__version__,
        }
        model.on_save_checkpoint(checkpoint)
        (folder / name).mkdir()
        torch.save(checkpoint, folder / name / "pytorch_model.bin")
    (folder / "plda").mkdir()
    np.savez(folder / "plda" / "xvec_transform.npz", mean1=np.zeros(2), mean2=np.zeros(2), lda=np.eye(2))
    np.savez(folder / "plda" / "plda.npz", mu=np.zeros(2), tr=np.eye(2), psi=np.ones(2))
    parts = {name: f"$model/{name}" for name in ("segmentation", "embedding", "plda")}
    parts |= {"clustering": "AgglomerativeClustering", "embedding_exclude_overlap": True}
    config = {
        "pipeline": {"name": "pyannote.audio.pipelines.SpeakerDiarization", "params": parts},
        "params": {
            "segmentation": {"threshold": 0.5, "min_duration_off": 0.0},
            "clustering": {"method": "centroid", "min_cluster_size": 2, "threshold": 0.7},
        },
    }
    (folder / "config.yaml").write_text(json.dumps(config))
    return with_pipeline(folder)


def with_pipeline(folder):
    return Engines(Settings(engines=EngineSettings(diarizer="pyannote", pyannote_pipeline=str(folder))), folder)


def test_its_speakers_and_their_overlap_reach_the_sides(chosen):
    low, high = np.pad(sine(300, 12), (0, 8 * 8000)), np.pad(sine(1500, 12), (8 * 8000, 0))
    recording = make_recording(low + high)
    words = list(make_turn(0, "a b c d e f g h i j", 0, 20).words)
    floors, doubtful = chosen.diarizer.diarize(recording, np.zeros((0, 0)), words)
    assert doubtful == [pytest.approx((8, 12), abs=0.2)]
    first, second = split_channel(0, words, Activity([Span(0, 20)], np.zeros(0), 1.0), floors)
    assert (first.words[:4], second.words[-4:]) == (words[:4], words[-4:])
    assert total(intersect(first.speech, second.speech)) == pytest.approx(4, abs=0.2)


def test_a_real_mono_call_goes_through_it(chosen, data):
    conversation = analysed(chosen, data / "calls" / "harper-valley" / "0091a706.mono.wav").conversation
    assert conversation.versions["diarizer"] == "pyannote"
    assert "account balance" in " ".join(turn.text for turn in conversation.turns)


def test_a_folder_without_a_pipeline_is_told(tmp_path):
    with pytest.raises(ModelError, match="cannot be loaded"):
        _ = with_pipeline(tmp_path).diarizer
