"""`callreview models`"""

from argparse import Namespace
from pathlib import Path

from callreview.cli.progress import ProgressLine
from callreview.core.errors import CallReviewError
from callreview.settings import models_folder
from callreview.weights.catalog import MODELS
from callreview.weights.store import ModelStore
from callreview.weights.trained import TRAINED, TrainedModels, lesson_name


def models(arguments: Namespace) -> int:
    store = ModelStore(models_folder())
    if arguments.action == "fetch":
        from callreview.cli.engines import ready_engines

        store.discard_damaged()
        ready_engines(arguments.library)
    elif arguments.action == "export":
        with ProgressLine() as progress:
            store.copy_to(ModelStore(Path(arguments.target)), progress)
        print(f"Models are in {arguments.target}. On the other machine, run `callreview models import` on that folder.")
        return 0
    elif arguments.action == "import":
        from callreview.audio.features import warm_up

        with ProgressLine() as progress:
            ModelStore(Path(arguments.target)).copy_to(store, progress)
            progress("Preparing the audio features", 0)
            warm_up()
    elif arguments.action == "rollback":
        trained = TrainedModels(arguments.library)
        # What was learnt from verdicts sits on top of a model, so it goes first.
        if not (trained.roll_back(lesson_name(arguments.target)) or trained.roll_back(arguments.target)):
            raise CallReviewError(f"the {arguments.target} model is the shipped one already")
    _list(store, TrainedModels(arguments.library))
    return 0


def _list(store: ModelStore, trained: TrainedModels) -> None:
    print(f"In {store.root}:")
    for model in MODELS:
        state = f"ready, {store.size(model) / 1e6:.0f} MB" if store.is_ready(model) else "missing"
        print(f"  {model.title:<14}{state:<16}{model.repository} ({model.licence})")
    print("Trained:")
    for name in TRAINED:
        versions = trained.versions(name)
        lessons = trained.versions(lesson_name(name))
        origin = f"this library's version {versions[-1]}" if versions else "as shipped"
        print(f"  {name:<14}{origin}{f', with version {lessons[-1]} of what verdicts taught' if lessons else ''}")
