"""Card masking on synthetic payment calls. Set CALLREVIEW_SYNTHETIC to a folder to keep what is rendered."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from numpy.random import default_rng

from callreview.analysis.masking.masks import mask_turns
from callreview.analysis.pipeline import observe_recording
from callreview.audio.decode import decode_file
from callreview.audio.recording import PHONE_RATE, Recording
from callreview.cli.engines import ready_engines
from callreview.settings import Masking, Settings
from callreview.training.assembly import mix_down
from tests.payments import surviving

RENDER = Path(__file__).parents[2] / "packaging" / "render_calls.py"


def measure(scratch, name="payments-test"):
    folder = Path(os.environ.get("CALLREVIEW_SYNTHETIC") or scratch)
    if not (folder / name).exists():
        subprocess.run([sys.executable, RENDER, folder, name], check=True)
    engines, paths = ready_engines(scratch), sorted((folder / name).glob("*.flac"))
    engines.follow(Settings(masking=Masking(card_data=False)))  # to tell what is masked from what is misheard
    engines.load()

    def one(path, mono):
        call, expect = decode_file(path), json.loads(path.with_suffix(".json").read_text())["expect"]
        if mono:
            sides = [call.samples(side, call.span, PHONE_RATE) for side in (0, 1)]
            call = Recording.from_floats(mix_down(sides, default_rng(int(path.stem))), rate=PHONE_RATE)
        heard = observe_recording(call, engines)
        masked = mask_turns(heard.turns, heard.language, Masking()).turns
        return [surviving(turns, expect["secret"], expect["keep"]) for turns in (masked, heard.turns)]

    for layout in ("stereo", "mono"):
        with ThreadPoolExecutor(2) as pool:
            found, unmasked = zip(*pool.map(one, paths, [layout == "mono"] * len(paths)), strict=True)
        kept, heard = ([each for call in calls for each in call.kept] for calls in (found, unmasked))
        leaks = sum(bool(call.leaked) for call in found)
        yield f"Payment calls, {layout}: with four card digits or a code left", f"{leaks} of {len(found)}", "0"
        yield f"Payment calls, {layout}: other numbers left whole and right", f"{sum(kept)} of {len(kept)}", "95%"
        yield f"Payment calls, {layout}: the same, of those heard right", f"{sum(kept)} of {sum(heard)}", ""
