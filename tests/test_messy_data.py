"""Data as people keep it: copies, thin classes, other numberings, other depths."""

import json
import shutil

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from PIL import Image

import fuzzgan
from fuzzgan import FuzzGANError, Model
from fuzzgan.data.datasets import load_images
from fuzzgan.data.pictures import Framing
from fuzzgan.reading.classes import class_list
from fuzzgan.reading.decoding import store_images
from fuzzgan.reading.selection import ReadingSettings, select_all
from fuzzgan.reading.splits import split_up
from tests import models
from tests.making import decoded, stripes
from tests.users import CLASSES, SHAPE, trained, write_images

READING = ReadingSettings(
    held_out_share=0.3,
    validation_share=0.5,
    max_train=9999,
    max_train_unused=9999,
    max_held_out=999,
)
DATA = stripes(150, (1, *SHAPE), 3)
LENIENT = {"check.min_lift": -1, "check.max_gain": 1}


@pytest.fixture(scope="module")
def model():
    return Model(trained(DATA, 60), mean=0.1, std=0.2)


@pytest.fixture
def folders(tmp_path):
    write_images(tmp_path / "train", DATA[:90])
    write_images(tmp_path / "val", DATA[90:])
    return tmp_path


def notes_of(model, data, **options):
    return "\n".join(fuzzgan.check(model, data, **options).notes)


def test_leaks_and_images_of_two_classes_are_named_and_left_out(folders, model):
    a, b, _ = CLASSES
    for number in range(0, 60, 3):
        shutil.copy(folders / f"train/{a}/{number}.png", folders / f"val/{a}/leak{number}.png")
    shutil.copy(folders / f"train/{b}/1.png", folders / f"train/{a}/twin.png")
    found = fuzzgan.check(model, folders)
    assert (found.images["train"], found.images["validation"] + found.images["test"]) == (89, 60)
    twins, leaks = found.notes
    assert all(name in twins for name in ("two classes", f"{a}/twin.png", f"{b}/1.png"))
    assert all(words in leaks for words in ("also training images", "(20)", f"val/{a}/leak"))


def test_a_test_split_that_repeats_validation_is_shared_out(folders, model):
    shutil.copytree(folders / "val", folders / "test")
    assert fuzzgan.check(model, folders).images == {"train": 90, "validation": 40, "test": 20}


def test_held_out_images_that_are_all_leaked_are_refused(folders, model):
    shutil.rmtree(folders / "val")
    shutil.copytree(folders / "train", folders / "val")
    with pytest.raises(FuzzGANError, match=r"90 are copies: val/.* of train/"):
        fuzzgan.check(model, folders)


def test_a_leak_that_was_saved_anew_stays_out_of_the_store(tmp_path):
    smooth = F.interpolate(torch.rand(80, 3, 5, 5), (48, 48), mode="bilinear").permute(0, 2, 3, 1)
    images = [Image.fromarray(pixels) for pixels in (255 * smooth).byte().numpy()]
    for number, image in enumerate(images):
        folder = tmp_path / "in" / ("train" if number < 50 else "val") / "ab"[number % 2]
        folder.mkdir(parents=True, exist_ok=True)
        image.save(folder / f"{number}.png")
    images[0].save(tmp_path / "in/val/a/again.bmp")
    images[2].save(tmp_path / "in/val/a/again.jpg")
    images[1].resize((96, 96)).save(tmp_path / "in/val/b/again.png")
    splits = split_up(select_all(tmp_path / "in", None, READING), READING)
    manifest = store_images(tmp_path, splits, (3, 48, 48), Framing(mode="stretch", scaled=(48, 48)))
    assert {copy["image"]: copy["same_as"] for copy in manifest["near_copies"]} == {
        "val/a/again.bmp": "train/a/0.png",
        "val/a/again.jpg": "train/a/2.png",
        "val/b/again.png": "train/b/1.png",
    }
    data = load_images(tmp_path, manifest)
    assert len(data.validation) + len(data.test) == 30
    for split in ("validation", "test"):
        stored = getattr(data, split)
        for row, name in enumerate(data.names[split]):
            assert np.array_equal(stored.pixels[row].permute(1, 2, 0), images[int(name[6:-4])])
            assert "ab"[stored.labels[row]] == name[4]


def test_thin_classes_are_named(folders):
    for number, place in enumerate(("train/lone", "val/unseen")):
        (folders / place).mkdir()
        Image.new("L", SHAPE[::-1], number).save(folders / place / "x.png")
    (folders / "train/empty").mkdir()
    notes = notes_of(models.plain(1, 6), folders, settings=LENIENT)
    for phrase in ("not tested: empty", "can learn: unseen", "to learn: lone (1)", "scored: lone"):
        assert phrase in notes


@pytest.mark.parametrize("each", [1, 2, 7])
def test_a_short_stretch_is_drawn_from_all_classes(tmp_path, each):
    labels = np.arange(1000).repeat(each)
    np.savez(tmp_path / "d.npz", x=np.zeros((len(labels), 2, 2), np.uint8), y=labels)
    drawn = select_all(tmp_path / "d.npz", None, READING).mixed()[:100].labels
    assert (len(set(drawn)), len(set(drawn // 100))) == (100, 10)


@pytest.mark.parametrize("numbers", [(1, 2, 3), (2, 10, 300), (0, 1, 2)])
def test_numbered_labels_are_read_by_the_models_outputs(tmp_path, model, numbers):
    np.savez(path := tmp_path / "d.npz", x=DATA.pixels, y=np.array(numbers)[DATA.labels])
    found = fuzzgan.check(model, path)
    assert (found.classes, found.accuracy > 0.95) == (list(map(str, numbers)), True)
    assert any("not output indices" in note for note in found.notes) == bool(numbers[0])
    assert fuzzgan.check(model, path, classes=["a", "b", "c"]).accuracy == found.accuracy


def table(folder, text, *files, name="t.csv"):
    for file in files:
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        Image.new("L", (2, 2)).save(folder / file)
    (folder / name).write_text(text)
    images = select_all(folder / name, None, READING)
    return images.classes, dict(zip(images.names, images.labels.tolist(), strict=True))


def test_ids_need_neither_folder_nor_extension(tmp_path):
    files = ("images/a1.jpg", "images/007.png", "images/v1.2.png", "images/deep/b.png")
    text = "id,label\na1,x\n7,y\nv1.2,x\nb.png,y"
    assert table(tmp_path, text, *files) == (["x", "y"], dict(zip(files, [0, 1] * 2, strict=True)))


def test_an_id_in_two_folders_goes_by_the_tables_name_or_is_refused(tmp_path):
    text, files = "id,label\n1,x", ("train/1.png", "test/1.png")
    assert table(tmp_path, text, *files, name="trainLabels.csv")[1] == {"train/1.png": 0}
    with pytest.raises(FuzzGANError, match=r"Line 2 .* any of test/1\.png, train/1\.png"):
        table(tmp_path, text)


@pytest.mark.parametrize(
    "text",
    [
        "image,z,a,m\na,0,1,0\nb,1,0,0",
        ",filename,age, z, a, m\n0,a.png,31,0.0,1.0,0.0\n1,b.png,50,1.0,0.0,0.0",
        "id,z,a,m,notes\na,0,1,0,\nb,1,0,0,",
        "id,z,a,m\na,0.0e+00,1.0e+00,0.0e+00\nb,1.0e+00,0.0e+00,0.0e+00",
        "image_id;z;a;m\na;FALSE;TRUE;FALSE\nb;TRUE;FALSE;FALSE",
    ],
)
def test_a_column_for_each_class_keeps_their_order(tmp_path, text):
    assert table(tmp_path, text, "a.png", "b.png") == (["z", "a", "m"], {"a.png": 1, "b.png": 0})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("image,x,y\na,1,1\nb,0,1", "Line 2 .* 1 under x, 1 under y"),
        ("image,x,y\na,1,0\nb,0,0", "Line 3 .* has no class"),
        ("image,x,y\na,1,0\nb,0,1\nc,NA,NA", "Line 4 .* NA under x"),
        *((f"id,label\na,0\nb,{mark}\nc,1\nd,2", "missing one on line 3") for mark in ("NA", "-1")),
    ],
)
def test_a_row_without_one_class_is_named(tmp_path, text, message):
    with pytest.raises(FuzzGANError, match=message):
        table(tmp_path, text, *(f"{name}.png" for name in "abcd"))


def test_splits_without_classes_are_not_two_classes(tmp_path):
    table(tmp_path, "id,label\n1,x", "Training/1.png", "Testing/2.png")
    with pytest.raises(FuzzGANError, match="Testing, Training look like splits"):
        select_all(tmp_path, None, READING)
    assert len(select_all(tmp_path, ["Training", "Testing"], READING)) == 2
    assert select_all(tmp_path, None, READING, False).of_split("test").names == ["Testing/2.png"]


@pytest.mark.parametrize("as_files", [True, False])
@pytest.mark.parametrize(
    ("kind", "white"),
    [("u2", 4095), ("u2", 1023), ("u2", 65535), ("u2", 255), ("i4", 255), ("f4", 255), ("f4", 1)],
)
def test_white_is_worked_out_from_all_images(tmp_path, kind, white, as_files):
    """The held-out image is dark, and must stay so."""
    expected = np.array([[[0, 128, 255]], [[0, 1, 12]]], np.uint8)
    bright, dark = (expected * (white / 255) + 0.5 * (kind != "f4")).astype(kind)
    np.savez(path := tmp_path / "d.npz", x_train=[bright], y_train=[0], x_val=[dark], y_val=[0])
    if as_files:
        for split, values in (("train", bright), ("val", dark)):
            (tmp_path / split / "a").mkdir(parents=True)
            Image.fromarray(values).save(tmp_path / split / "a/x.tif")
    images = select_all(tmp_path if as_files else path, None, READING)
    assert np.array_equal(decoded(images[1:], (1, 1, 3)).pixels[0, 0], expected[1])
    assert np.array_equal(decoded(images, (1, 1, 3)).pixels[:, 0], expected)


def test_a_guessed_white_is_said_and_darkness_is_not_blamed_on_the_normalisation(tmp_path, model):
    np.savez(path := tmp_path / "d.npz", x=DATA.pixels.numpy().astype("u2") * 16, y=DATA.labels)
    assert "4095 is white" in notes_of(model, path)
    with pytest.raises(FuzzGANError, match="nearly black") as caught:
        fuzzgan.check(model, path, settings={"reading.white": 65535})
    assert "--mean" not in str(caught.value)


@pytest.mark.parametrize(
    "text",
    [
        "b\na, the first\nc\n",
        'b, "a, the first", c\n',
        "b;a, the first;c",
        "0,b\n1,a, the first\n2,c",
        "b,\na, the first,\nc",
        json.dumps({"classes": ["b", "a, the first", "c"]}),
        "{0: 'b',\n 1: 'a, the first',\n 2: 'c'}",
        json.dumps(["b", "a, the first", "c"], indent=2),
        json.dumps({"2": "c", "0": "b", "1": "a, the first"}),
        json.dumps({"a, the first": 1, "b": 0, "c": 2}),
        json.dumps({"model_type": "vit", "id2label": {"0": "b", "1": "a, the first", "2": "c"}}),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_list_of_classes_as_people_save_it(tmp_path, text, encoding):
    (path := tmp_path / "classes").write_text(text, encoding)
    assert class_list(path) == class_list(str(path)) == ["b", "a, the first", "c"]


def test_a_list_of_classes_as_people_type_it():
    assert class_list([0, 1]) == class_list("0,1") == class_list([*np.arange(2)]) == ["0", "1"]
    assert class_list({"1": 0, "10": 1, "2": 2}) == ["1", "10", "2"]
    assert len(class_list(",".join(f"class {n}" for n in range(1000)))) == 1000
    for bad in ("gone.txt", '{"a": 0, "b": 2}', "[1, 2", "a,a", [["a"], ["b"]], 3):
        with pytest.raises(FuzzGANError, match="list of classes"):
            class_list(bad)


def faces(count):
    return F.interpolate(torch.rand(count, 1, 4, 4), SHAPE, mode="bilinear")


def x_rays(count):
    """A body that fills the frame from top to bottom, between black margins."""
    return F.pad(0.3 + 0.7 * faces(count)[..., 3:-3], (3, 3))


@pytest.mark.parametrize(
    ("draw", "recipe"),
    [
        (lambda _: DATA.pixels / 255, "drawings"),
        (lambda _: 1 - DATA.pixels / 255, "drawings"),
        (faces, "photos"),
        (x_rays, "photos"),
        (lambda count: F.pad(0.3 + 0.7 * faces(count)[..., 2:-2, 3:-3], (3, 3, 2, 2)), "photos"),
    ],
)
def test_small_grey_images_are_drawings_only_if_they_look_it(tmp_path, draw, recipe):
    np.savez(tmp_path / "d.npz", x=draw(len(DATA)), y=DATA.labels)
    assert fuzzgan.check(models.plain(1), tmp_path / "d.npz", settings=LENIENT).recipe == recipe


def test_copies_in_another_format_are_named_by_check_too(folders, model):
    a, b, _ = CLASSES
    Image.open(folders / f"train/{a}/0.png").save(folders / f"val/{a}/leak.bmp")
    Image.open(folders / f"train/{b}/1.png").save(folders / f"train/{a}/twin.bmp")
    found = fuzzgan.check(model, folders)
    assert (found.images["train"], found.sample) == (89, 60)
    assert all(name in "".join(found.notes) for name in ("leak.bmp", "twin.bmp"))


def test_a_leak_is_found_outside_the_sample_of_training_images(folders):
    shutil.copytree(folders / f"train/{CLASSES[0]}", folders / f"val/{CLASSES[0]}/again")
    reading = READING.model_copy(update={"max_train": 6})
    assert len(split_up(select_all(folders, None, reading), reading).copies) == 30


def test_a_renamed_file_is_the_same_data(tmp_path):
    for name in ("a.npz", "b.npz"):
        np.savez(tmp_path / name, x=DATA.pixels, y=DATA.labels)
    digests = {split_up(select_all(p, None, READING), READING).digest for p in tmp_path.iterdir()}
    assert len(digests) == 1


def test_a_class_may_be_called_target(tmp_path):
    text = "id,clutter,target,water\na,0,1,0\nb,0,0,1"
    assert table(tmp_path, text, "a.png", "b.png")[1] == {"a.png": 1, "b.png": 2}


@pytest.mark.parametrize("places", [("TrainImages", "Holdout"), ("train/images", "test/images")])
def test_other_splits_without_classes_are_told_the_cause(tmp_path, model, places):
    table(tmp_path, "id,label\n0,x", *(f"{place}/{n}.png" for n, place in enumerate(places)))
    with pytest.raises(FuzzGANError, match="nothing gives their"):
        fuzzgan.check(model, tmp_path, settings={"rule.search": "edit"})


def test_a_slight_overshoot_does_not_change_white(tmp_path):
    np.savez(tmp_path / "d.npz", x=[[[-0.4, 100, 255.6]]], y=[0])
    images = select_all(tmp_path / "d.npz", None, READING)
    assert decoded(images, (1, 1, 3)).pixels.flatten().tolist() == [0, 100, 255]


@pytest.mark.parametrize(("lone", "held_out"), [(10, 0), (150, 45)])
def test_a_lone_image_is_for_training_unless_most_are_lone(tmp_path, lone, held_out):
    np.savez(tmp_path / "d.npz", x=DATA.pixels, y=np.arange(150).clip(max=lone))
    splits = split_up(select_all(tmp_path / "d.npz", None, READING), READING)
    assert ((splits["validation"] + splits["test"]).labels < lone).sum() == held_out
