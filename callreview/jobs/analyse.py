"""From a source to its results, for the command line and the window's worker alike."""

import traceback
from collections.abc import Iterator
from pathlib import Path

from callreview.analysis.chats import read_chats
from callreview.analysis.judge import judge
from callreview.analysis.lessons import load_lessons
from callreview.analysis.pipeline import Provisional, observe_chat, observe_recording
from callreview.audio.decode import decode
from callreview.core.analysis import Result
from callreview.core.conversation import AgentChoice, Conversation
from callreview.core.errors import CallReviewError, CancelledError, UnreadableError
from callreview.core.progress import Progress
from callreview.core.source import Source
from callreview.engines.loaded import Engines


def analyse(
    source: Source,
    engines: Engines,
    progress: Progress,
    agent: AgentChoice | None = None,
    provisional: Provisional | None = None,
) -> Iterator[Result]:
    """One result for a recording; one for each chat in a file of chats."""
    lessons = load_lessons(engines.library)

    def result(identity: str, observed: Conversation) -> Result:
        return Result(source.path, identity, judge(observed, engines.settings, agent, lessons=lessons), observed)

    try:
        if source.is_chat:
            for chat in read_chats(source.path):
                if isinstance(chat, UnreadableError):
                    yield Result(source.path, error=str(chat))
                else:
                    yield result(chat.identity, observe_chat(chat, engines))
        else:
            progress("Reading", 0.0)
            recording = decode(source)
            yield result(source.identity(), observe_recording(recording, engines, progress, provisional))
    except UnreadableError as error:
        yield Result(source.path, error=str(error))
    except (CallReviewError, CancelledError, BrokenPipeError):
        raise
    except Exception as error:
        # One call's fault must not stop a batch. The error's message is left out: it may quote the call.
        place = traceback.extract_tb(error.__traceback__)[-1]
        where = f"{Path(place.filename).name}, line {place.lineno}"
        yield Result(source.path, error=f"internal error: {type(error).__name__} in {where}")
