"""Measuring the whole greeting check, and each of its parts alone."""

from dataclasses import replace

import numpy as np

from callreview.analysis.judge import judge
from callreview.analysis.pipeline import observe_recording
from callreview.training.hearing import each
from callreview.training.scripted import find_scripted
from callreview.training.task import Report, Task


def evaluate(task: Task) -> Report:
    calls = [call for call in find_scripted(task.paths) if call.expect.greeting]
    task.engines.load()
    settings = task.engines.settings

    def one(index: int) -> list[bool | None]:
        call = calls[index]
        conversation = observe_recording(call.recording(), task.engines)
        analysis = judge(conversation, settings)
        unheard = tuple(replace(speaker, opening=()) for speaker in conversation.speakers)
        spotted = [
            window.score
            for each, role in zip(conversation.speakers, analysis.roles, strict=True)
            if role == "agent"
            for window in each.opening
        ]
        return [
            analysis.greeting.found,
            judge(replace(conversation, speakers=unheard), settings).greeting.found,
            max(spotted, default=0) >= settings.greeting.spotter,
        ]

    found = list(each(task, "Analysing openings", len(calls), one))
    truth = [call.expect.greeting == "yes" for call in calls]
    return {
        name: {
            "calls": len(calls),
            "right": float(np.mean([row[column] == true for row, true in zip(found, truth, strict=True)])),
            "wrongly_missing": sum(true and row[column] is False for row, true in zip(found, truth, strict=True)),
            "wrongly_found": sum(not true and row[column] is True for row, true in zip(found, truth, strict=True)),
            "cannot_tell": sum(row[column] is None for row in found),
        }
        for column, name in enumerate(("transcript and spotter", "transcript alone", "spotter alone") if calls else ())
    }
