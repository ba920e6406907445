"""A small library of made-up calls, whose ids are a to d."""

from callreview.core.analysis import Result
from callreview.core.source import Source
from callreview.library.library import Library
from tests.builders import GREETING, make_call, make_turn

HOSTILE = '=HYPERLINK("x") <b>bold</b> <script>alert(1)</script> {\\an8} --> a&b'
CALLS = {
    "external-204-2025550143-20260304-090000-1772614800.1": make_call(
        make_turn(0, f"{GREETING} This call is recorded.", 1),
        make_turn(1, "I want a refund, this is bullshit.", 10),
        make_turn(0, "Your refund is on its way.", 20),
        make_turn(0, "Goodbye.", 55),
        duration=60.0,
    ),
    "external-207-2025550143-20260310-090000-1773133200.2": make_call(
        make_turn(0, "Thank you for calling, how can I help?", 1),
        make_turn(1, "Hello, it has not come.", 10),
        make_turn(0, "You are an idiot.", 20),
        make_turn(1, "Let me speak to your manager, I want a refund.", 30),
        make_turn(0, "Goodbye.", 40),
        duration=120.0,
    ),
    "=1+1 &lt;i&gt; ext 204 20260316-090000": make_call(
        make_turn(0, GREETING, 1),
        make_turn(1, "I'm Zoë and I can't pay. 我要退款", 10),
        make_turn(1, HOSTILE, 20),
        duration=30.0,
    ),
    "20260317-090000": make_call(duration=3.0),
}


def stock(folder):
    library = Library(folder / "library")
    (folder / "roster.csv").write_text("extension,person,team\n204,Dana Reed,Billing\n207,Sam Hale,Sales\n")
    library.import_table("roster", folder / "roster.csv", None)
    for call_id, (name, call) in zip("abcd", CALLS.items(), strict=True):
        source = Source((folder / f"{name}.wav",))
        source.path.write_text(call_id)
        library.add([source])
        library.save(source, Result(source.path, call_id, observed=call))
    return library
