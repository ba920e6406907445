"""From a source to its results, for the command line and the window's worker alike."""

import traceback
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from callreview.analysis.chats import holds_chats, read_chats
from callreview.analysis.judge import judge
from callreview.analysis.lessons import load_lessons
from callreview.analysis.pipeline import Provisional, observe_chat, observe_recording
from callreview.audio.decode import decode
from callreview.core.analysis import Result
from callreview.core.conversation import AgentChoice, Metadata
from callreview.core.errors import CallReviewError, CancelledError, UnreadableError
from callreview.core.progress import Progress
from callreview.core.source import Source
from callreview.engines.loaded import Engines
from callreview.origin.fields import first_known


def analyse(source: Source, engines: Engines, progress: Progress, agent: AgentChoice | None = None) -> Iterator[Result]:
    """Judged at once, for a front end that stores nothing."""
    lessons, directory = load_lessons(engines.library), engines.directory
    for result in observe(source, engines, progress):
        if result.observed:
            metadata = directory.named(directory.find(source, result.observed.metadata))
            described = replace(result.observed, metadata=metadata)
            result = replace(result, analysis=judge(described, engines.settings, agent, lessons=lessons))
        yield result


def observe(
    source: Source,
    engines: Engines,
    progress: Progress,
    provisional: Provisional | None = None,
    identity: str | None = None,
) -> Iterator[Result]:
    """One result for a recording; one for each chat in a file of chats."""
    try:
        if holds_chats(source):
            beside = engines.directory.beside(source) if source.is_vcon else Metadata()
            for chat in read_chats(source):
                if isinstance(chat, UnreadableError):
                    yield Result(source.path, error=str(chat))
                else:
                    observed = observe_chat(chat, engines)
                    observed = replace(observed, metadata=first_known(observed.metadata, beside))
                    yield Result(source.path, chat.identity, observed=observed)
        else:
            progress("Reading", 0.0)
            observed = observe_recording(decode(source), engines, progress, provisional)
            observed = replace(observed, metadata=engines.directory.beside(source))
            yield Result(source.path, identity or source.identity(), observed=observed)
    except UnreadableError as error:
        yield Result(source.path, error=str(error))
    except (CallReviewError, CancelledError, BrokenPipeError):
        raise
    except Exception as error:
        # One call's fault must not stop a batch. The error's message is left out: it may quote the call.
        place = traceback.extract_tb(error.__traceback__)[-1]
        where = f"{Path(place.filename).name}, line {place.lineno}"
        yield Result(source.path, error=f"internal error: {type(error).__name__} in {where}")
