"""What a user should know about their data, in a sentence each."""

from collections import defaultdict

import numpy as np

from fuzzgan.core.errors import some
from fuzzgan.data.images import SPLITS
from fuzzgan.reading.selection import Selection
from fuzzgan.reading.splits import LEAKED, REPEATED, TWO_CLASSES, Copy, Splits, has_splits

# A judge learns nothing of a class from fewer.
MIN_CLASS_IMAGES = 5
COPIES = {
    LEAKED: "Held-out images that are also training images are left out of every score",
    REPEATED: "Images that are held out twice count once",
    TWO_CLASSES: "Images that are filed under two classes are left out",
}


def copy_notes(copies: list[Copy]) -> list[str]:
    found = defaultdict(list)
    for copy in copies:
        found[copy.reason].append(f"{copy.image} is {copy.same_as}")
    return [f"{COPIES[why]} ({len(pairs):,}): {some(pairs, 3)}." for why, pairs in found.items()]


def _class_notes(splits: Splits) -> list[str]:
    classes = np.array(splits["train"].classes, object)
    train, validation, test = (
        np.bincount(splits[name].labels, minlength=len(classes)) for name in SPLITS
    )
    present, few = train + validation + test > 0, (train > 0) & (train < MIN_CLASS_IMAGES)
    counted = np.array([f"{name} ({n})" for name, n in zip(classes, train, strict=True)], object)
    groups = {
        "Classes with no images, which are not tested": classes[~present],
        "Classes with no training image, which no judge can learn": classes[present & (train == 0)],
        "Classes with too few training images for a judge to learn": counted[few],
        "Classes with no validation image, on which no judge is scored": classes[
            present & (validation == 0)
        ],
        "Classes with no test image, on which no repair is scored": classes[present & (test == 0)],
    }
    return [f"{title}: {some(names)}." for title, names in groups.items() if len(names)]


def reading_notes(images: Selection) -> list[str]:
    """Guesses that could be the cause of a low accuracy."""
    notes = []
    if white := images.levels.guessed:
        notes.append(
            f"The brightest pixel suggests that {white:g} is white. If it is another value, such "
            "as 65535, give --set reading.white=VALUE."
        )
    if images.listing.numbered and len(images):
        part, row, index = images.rows[images.labels.argmax()].tolist()
        if (label := images.listing.parts[part].labels[row]) != str(index):
            notes.append(f"The labels are not output indices: {label} is read as output {index}.")
    return notes


def data_notes(images: Selection, splits: Splits) -> list[str]:
    notes = []
    if not has_splits(images) and splits.trains:
        notes.append(
            "The data has no held-out split, so one was cut from it. If the model was trained on "
            "those images, its accuracy here is too high."
        )
    elif not has_splits(images):
        notes.append(
            "The data has no splits, so all of it is searched. If the model was trained on these "
            "images, it will look sturdier than it is."
        )
    if skipped := images.listing.skipped:
        notes.append(f"Left out, as no labelled images: {some(skipped, 4)}.")
    return (
        notes
        + copy_notes(splits.copies)
        + (_class_notes(splits) if splits.trains else [])
        + reading_notes(images)
    )
