"""Synthetic speech from Piper's public-domain voices. Needs the `dev` extra."""

from functools import cache

import numpy as np
import soxr
from huggingface_hub import hf_hub_download
from piper import PiperVoice, SynthesisConfig

from callreview.audio.recording import Floats


@cache
def _voice(name: str) -> PiperVoice:
    model = f"en/en_US/{name}/medium/en_US-{name}-medium.onnx"
    return PiperVoice.load(*(hf_hub_download("rhasspy/piper-voices", file) for file in (model, f"{model}.json")))


def speak(name: str, text: str, rate: int) -> Floats:
    voice = _voice(name)
    sentences = voice.synthesize(text, SynthesisConfig(noise_scale=0.4, noise_w_scale=0.5))
    pause = np.zeros(voice.config.sample_rate // 6, np.float32)
    samples = np.concatenate([part for sentence in sentences for part in (pause, sentence.audio_float_array)][1:])
    return 0.5 * soxr.resample(samples, voice.config.sample_rate, rate)
