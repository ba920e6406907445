"""Renders the synthetic demo call with Piper's public-domain voices. Needs the `dev` extra."""

import av
import numpy as np
from voices import speak

from callreview.audio.recording import MODEL_RATE
from callreview.settings import DEMO_CALL

AGENT, CUSTOMER = 0, 1
VOICES = ("john", "ljspeech")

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


def main() -> None:
    call = np.random.default_rng(0).normal(0, 3e-4, (2, 180 * MODEL_RATE)).astype(np.float32)  # line noise
    end = 0
    for speaker, pause, text in SCRIPT:
        samples = speak(VOICES[speaker], text, MODEL_RATE)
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
