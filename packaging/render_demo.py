"""Renders the synthetic demo call with Piper's public-domain voices. Needs the `dev` extra."""

import av
import numpy as np
import soxr
from huggingface_hub import hf_hub_download
from piper import PiperVoice, SynthesisConfig

from callreview.audio.recording import MODEL_RATE, Floats
from callreview.settings import DEMO_CALL

AGENT, CUSTOMER = 0, 1
VOICES = ("en/en_US/john/medium/en_US-john-medium.onnx", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx")

# Who speaks, how long after the line before (negative: cutting in), and what they say.
SCRIPT = (
    (AGENT, 0.8, "Thank you for calling Copper Kettle Broadband. My name is Martin. How can I help you?"),
    (CUSTOMER, 0.6, "Hi there. My internet has been down since Monday, and nobody has called me back. I am really not happy."),
    (AGENT, 0.6, "May I have your account number?"),
    (CUSTOMER, 0.5, "Yes, it is six two four, eight one nine."),
    (AGENT, 12.0, "The notes say that an engineer came to the house on Tuesday morning and found nobody at home so the visit was closed and you will need to book another one."),
    (CUSTOMER, -4.6, "No that is simply not true because I stayed at home all day waiting for him and nobody came to the door."),
    (AGENT, 0.5, "Look, what the hell do you want me to do about it? Just book another visit."),
    (CUSTOMER, 0.9, "Excuse me, that is no way to speak to a customer."),
    (AGENT, 0.8, "You are right, and I apologize. I have booked an engineer for Friday at nine, and this month is free of charge."),
    (CUSTOMER, 0.6, "Oh, that is a relief. Thank you so much."),
    (AGENT, 0.5, "Thank you for calling. Goodbye."),
)  # fmt: skip


def load_voice(name: str) -> PiperVoice:
    return PiperVoice.load(*(hf_hub_download("rhasspy/piper-voices", file) for file in (name, f"{name}.json")))


def speak(voice: PiperVoice, text: str) -> Floats:
    sentences = voice.synthesize(text, SynthesisConfig(noise_scale=0.4, noise_w_scale=0.5))
    pause = np.zeros(voice.config.sample_rate // 6, np.float32)
    samples = np.concatenate([part for sentence in sentences for part in (pause, sentence.audio_float_array)][1:])
    return 0.5 * soxr.resample(samples, voice.config.sample_rate, MODEL_RATE)


def main() -> None:
    voices = [load_voice(name) for name in VOICES]
    call = np.random.default_rng(0).normal(0, 3e-4, (2, 180 * MODEL_RATE)).astype(np.float32)  # line noise
    end = 0
    for speaker, pause, text in SCRIPT:
        samples = speak(voices[speaker], text)
        start = end + round(pause * MODEL_RATE)
        call[speaker, start : start + len(samples)] += samples
        end = max(end, start + len(samples))
    with av.open(DEMO_CALL, "w") as container:
        container.metadata["comment"] = "Synthetic speech; the people and the company are invented."
        stream = container.add_stream("libopus", MODEL_RATE, layout="stereo", bit_rate=48_000)
        frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(call[:, : end + MODEL_RATE]), "fltp", "stereo")
        frame.sample_rate = MODEL_RATE
        container.mux([*stream.encode(frame), *stream.encode(None)])


if __name__ == "__main__":
    main()
