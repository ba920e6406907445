import sqlite3
from contextlib import closing

import pytest

from callreview.analysis.judge import judge
from callreview.core.analysis import Result
from callreview.core.errors import CallReviewError
from callreview.core.progress import quiet
from callreview.core.source import Source
from callreview.library.library import Library
from callreview.settings import Settings
from tests.builders import GREETING, make_call, make_turn

CALL = make_call(make_turn(0, GREETING, 1, 4), make_turn(1, "This is bullshit.", 8, 9), raised=[(0, 1, 4, 0.3)])


@pytest.fixture
def library(tmp_path):
    with closing(Library(tmp_path / "library")) as opened:
        yield opened


@pytest.fixture
def source(tmp_path, library):
    (tmp_path / "a'; --.wav").write_bytes(b"audio")
    (entry,) = library.add([Source((tmp_path / "a'; --.wav",))])
    store(library, entry.source)
    return entry.source


def store(library, source):
    library.save(source, Result(source.path, source.identity(), judge(CALL, Settings()), CALL))


def test_an_analysis_reopens_whole(library, source):
    with closing(Library(library.folder)) as reopened:
        (entry,) = reopened.entries()
        assert (entry.source, entry.status, entry.score) == (source, "ok", pytest.approx(0.3))
        assert reopened.analysis(entry.call_id) == judge(CALL, Settings())


def test_the_choice_of_agent_changes_the_score_and_survives_a_new_analysis(library, source):
    library.choose_agent(source.identity(), "right")
    assert library.entry(source).suspicious
    store(library, source)
    assert library.entry(source).suspicious
    assert library.analysis(source.identity()).roles == ("customer", "agent")


def test_a_moved_file_keeps_its_analysis_and_a_changed_one_does_not(library, source):
    moved = Source((source.path.rename(source.path.with_name("b.wav")),))
    library.add([moved])
    assert library.recognise(moved, moved.identity())
    assert [(entry.source, entry.status) for entry in library.entries()] == [(moved, "ok")]

    moved.path.write_bytes(b"other audio")
    assert library.has_changed(moved)
    assert library.add([moved])[0].status is None


def test_a_recording_that_is_out_of_reach_keeps_its_analysis(library, source):
    source.path.unlink()
    assert not library.has_changed(source)
    library.add([source])
    library.save(source, Result(source.path, error="No such file or directory"))
    assert library.entry(source).status == "ok"


def test_new_settings_rescore_without_the_audio(library, source):
    (library.folder / "settings.toml").write_text("[conduct]\nraised_voice = 0.25\n")
    with closing(Library(library.folder)) as reopened:
        assert not reopened.entry(source).suspicious
        reopened.refresh(quiet)
        assert reopened.entry(source).suspicious


@pytest.mark.parametrize(
    ("text", "cause"),
    [("[timing]\nsilense = 3", "silense"), ("[timing]\nsilence = -1", "timing.silence"), ("[timing", "line 1|end of")],
)
def test_wrong_settings_name_their_cause(tmp_path, text, cause):
    (tmp_path / "settings.toml").write_text(text)
    with pytest.raises(CallReviewError, match=cause):
        Library(tmp_path)


def test_a_library_from_a_newer_version_is_left_alone(library):
    with closing(sqlite3.connect(library.folder / "library.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(CallReviewError, match="newer"):
        Library(library.folder)
