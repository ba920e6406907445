"""The selectable recogniser, for languages that Parakeet lacks: Whisper, through transformers."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from threading import Lock

from callreview.audio.recording import MODEL_RATE, Floats
from callreview.core.conversation import Word
from callreview.core.errors import ModelError
from callreview.engines.encoder import SpeechEncoder
from callreview.engines.recogniser import Hints, Recogniser, Recognition, Speech
from callreview.settings import Engines

_CHUNKS_FOR_LANGUAGE = 3
_TOKENS_A_SECOND, _MOST_TOKENS, _PROMPT_LETTERS = 14, 340, 200  # it can repeat a phrase until it is stopped


class WhisperRecogniser(Recogniser):
    """Parakeet's encoder still runs, for the voice models."""

    def __init__(self, folder: Path, encoder: SpeechEncoder, settings: Engines) -> None:
        from transformers import logging, pipeline

        logging.set_verbosity_error()
        logging.disable_progress_bar()
        try:
            self._pipeline = pipeline("automatic-speech-recognition", str(folder), device=settings.device)
            self._languages = {
                number: token[2:-2] for token, number in self._pipeline.model.generation_config.lang_to_id.items()
            }
        except Exception as error:  # each file format has its own
            raise ModelError(
                f"{folder} holds no multilingual Whisper model: delete it and run `callreview models fetch`"
            ) from error
        if settings.language and settings.language not in self._languages.values():
            raise ModelError(f"Whisper knows no language `{settings.language}`; use a code such as `tr` or `ja`")
        self._encoder, self._language, self._one_at_a_time = encoder, settings.language, Lock()

    def language(self, chunks: Iterable[Floats]) -> str | None:
        """Decided once for the call: chunk by chunk, a short answer would come out in another language."""
        if self._language or not (samples := list(islice(chunks, _CHUNKS_FOR_LANGUAGE))):
            return self._language or None
        model = self._pipeline.model
        features = self._pipeline.feature_extractor(samples, sampling_rate=MODEL_RATE, return_tensors="pt")
        with self._one_at_a_time:
            votes = model.detect_language(features.input_features.to(model.device, model.dtype)).tolist()
        return self._languages[max(votes, key=votes.count)]

    def recognise(self, speech: Speech, hints: Hints) -> Recognition:
        samples = speech.samples[round(speech.lead * MODEL_RATE) :]  # it is told the language
        length = len(samples) / MODEL_RATE
        options = {"language": hints.language, "task": "transcribe", "num_beams": 1}
        options["max_new_tokens"] = min(_MOST_TOKENS, 12 + round(_TOKENS_A_SECOND * length))
        with self._one_at_a_time:
            if hints.vocabulary:
                prompt = ", ".join(hints.vocabulary)[:_PROMPT_LETTERS]
                ids = self._pipeline.tokenizer.get_prompt_ids(prompt, return_tensors="pt")[:90]
                options["prompt_ids"] = ids.to(self._pipeline.device)
            found = self._pipeline(samples, return_timestamps="word", generate_kwargs=options)["chunks"]
        words = []
        for each in found:
            start, end = each["timestamp"]
            if any(map(str.isalnum, each["text"])) and start is not None and start < length:
                words.append(Word("".join(each["text"].split()), start, min(length, end or length)))
        return Recognition(words, self._encoder.encode(speech.mel))
