"""What the text models make of the turns. Masking comes first: nothing later sees card data."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from callreview.analysis.masking import mask_turns
from callreview.core.conversation import Conversation, Turn
from callreview.engines.language import identify_language
from callreview.engines.loaded import Engines

_TURNS_FOR_ROLE = 12
_MOST_FROM_A_TURN = 4.0


def read(conversation: Conversation, unmasked: Sequence[Turn], engines: Engines) -> Conversation:
    """The conversation with its turns. This is the only way that text gets into one."""
    language = identify_language(" ".join(turn.text for turn in unmasked))
    turns = mask_turns(unmasked, english=language == "en")
    conversation = replace(conversation, language=language, turns=tuple(turns), versions=engines.versions)
    if not conversation.english:
        return conversation
    vectors = engines.text.embed([turn.text for turn in turns])
    sentiments = engines.sentiment.classify(vectors)
    by_customer, by_agent = engines.roles.probabilities(vectors).T
    evidence = np.clip(np.log((by_agent + 1e-6) / (by_customer + 1e-6)), -_MOST_FROM_A_TURN, _MOST_FROM_A_TURN)
    owners = np.array([turn.speaker for turn in turns])
    return replace(
        conversation,
        turns=tuple(replace(turn, sentiment=sentiment) for turn, sentiment in zip(turns, sentiments, strict=True)),
        speakers=tuple(
            replace(speaker, agent_evidence=round(float(evidence[owners == index][:_TURNS_FOR_ROLE].sum()), 2))
            for index, speaker in enumerate(conversation.speakers)
        ),
    )
