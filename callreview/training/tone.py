"""Training the raised-voice model."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import xgboost
from safetensors.numpy import save_file
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression

from callreview.audio.features import FEATURES
from callreview.audio.recording import Floats
from callreview.core.errors import CallReviewError
from callreview.engines import tone
from callreview.engines.odds import USUAL_CHANCES
from callreview.training.task import Task
from callreview.training.tone_data import CORPORA_FILE, Speech, acted_speech, calm_speech
from callreview.training.voices import Voice, load_voices

_CALLS_A_VOICE, _DEV_CALLS_A_VOICE, _CALM_STRETCHES_A_VOICE = 20, 40, 3
_LAYER_WIDTH, _DIMENSIONS = 2048, 160  # blocks 7 and 8
_EPOCHS = 6
_TREES = {"objective": "binary:logistic", "max_depth": 4, "eta": 0.07, "subsample": 0.7, "colsample_bytree": 0.25}
_ROUNDS = 400
_FALSE_ALARMS = 0.01


def train(task: Task, folder: Path) -> None:
    from callreview.training.lstm import fit_lstm

    voices, dev_voices = (load_voices(task.paths, {split}, task.engines.pool) for split in ("train", "dev"))
    (folder / CORPORA_FILE).write_text("\n".join(sorted({voice.corpus for voice in voices})), encoding="utf-8")
    projection = _fit_projection(task, voices)
    condense = partial(tone.project, projection=projection.astype(np.float32))
    speech = acted_speech(task, voices, _CALLS_A_VOICE * len(voices), condense, seed=1)
    speech += calm_speech(task, _CALM_STRETCHES_A_VOICE * len(voices), condense)
    dev = acted_speech(task, dev_voices, _DEV_CALLS_A_VOICE * len(dev_voices), condense, seed=2)

    rows = [(phrase, usual) for side in speech for usual in [tone.usual_voice(side.phrases)] for phrase in side.phrases]
    labels = [target for side in speech for target in side.targets]
    if not any(labels) or not any(target for side in dev for target in side.targets):
        raise CallReviewError("both the train and the dev split need clips whose emotion is `anger`")
    fit_lstm(
        [tone.against(phrase, usual) for phrase, usual in rows],
        labels,
        _EPOCHS,
        folder / tone.LSTM_FILE,
        task.progress,
    )
    task.progress("Training the trees", 0)
    table = xgboost.DMatrix(np.stack([tone.statistics(phrase, usual) for phrase, usual in rows]), labels)
    (folder / tone.TREES_FILE).write_bytes(xgboost.train(_TREES, table, _ROUNDS).save_raw("json"))

    save_file({"projection": projection, "blend": np.zeros(3)}, folder / tone.TONE_FILE)
    save_file({"projection": projection, "blend": _fit_blend(tone.LstmAndTrees(folder), dev)}, folder / tone.TONE_FILE)


def _fit_projection(task: Task, voices: Sequence[Voice]) -> Floats:
    """The main directions in which whole phrases differ; single frames differ mostly in what is said."""
    speech = acted_speech(task, voices, 2 * len(voices), lambda encoding: encoding.highest(_LAYER_WIDTH), seed=0)
    means = np.stack([phrase[:, len(FEATURES) :].mean(axis=0) for side in speech for phrase in side.phrases])
    scale = means.std(axis=0)
    principal = PCA(min(_DIMENSIONS, len(means) - 1), random_state=0).fit(means / scale)
    return np.ascontiguousarray(principal.components_.T / scale[:, None], np.float16)


def _fit_blend(model: tone.LstmAndTrees, dev: Sequence[Speech]) -> Floats:
    """Weights for the two opinions, shifted so that 0.5 is passed by one calm speaker in a hundred."""
    opinions = [model.opinions(side.phrases)[0] for side in dev]
    labels = np.array([target for side in dev for target in side.targets])
    known = (labels == 0) | (labels > 0.9)
    weights = LogisticRegression().fit(np.concatenate(opinions)[known], labels[known].astype(bool)).coef_[0]
    calm = (np.concatenate(opinions) @ weights)[labels == 0]
    return np.append(weights, -np.quantile(calm, 1 - _FALSE_ALARMS / USUAL_CHANCES))
