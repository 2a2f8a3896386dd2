import gzip
import shutil
import tracemalloc
import unicodedata

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from torchvision import datasets, transforms

from benchmarks.lsun_archives import pack
from fuzzgan.core.errors import FuzzGANError
from fuzzgan.data.datasets import load_images
from fuzzgan.data.idx import FILES
from fuzzgan.data.pictures import Framing, open_picture, planes
from fuzzgan.reading.decoding import store_images
from fuzzgan.reading.selection import ReadingSettings, select_all
from fuzzgan.reading.splits import split_up
from tests.making import decoded, encoded, idx_files, stripes

READING = ReadingSettings(
    held_out_share=0.3,
    validation_share=0.5,
    max_train=9999,
    max_train_unused=9999,
    max_held_out=999,
)
PIXELS = np.random.default_rng(0).integers(0, 256, (12, 6, 8, 3), np.uint8)
LABELS = np.arange(12) % 3


def noise(count):
    return np.random.default_rng(count).integers(0, 256, (count, 6, 8, 3), np.uint8)


def put(root, *names):
    for number, name in enumerate(names):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(PIXELS[number % 12]).save(root / name, "PNG")


def listed(path, classes=None):
    images = select_all(path, classes, READING)
    return images.classes, dict(zip(images.names, images.labels.tolist(), strict=True))


def pixels_of(path, channels=3):
    images = decoded(select_all(path, None, READING), (channels, 6, 8))
    return images.pixels.permute(0, 2, 3, 1).numpy(), images.labels.tolist()


def test_folders_give_torchvisions_classes_and_pixels(tmp_path):
    put(tmp_path, "10/a.png", "2/b.PNG", "Zebra/deep/c.png", "apple/d.png", "été/é.png")
    Image.fromarray(PIXELS[0]).resize((31, 17)).save(tmp_path / "2/big.JPG")
    resize = transforms.Compose([transforms.Resize((6, 8)), transforms.PILToTensor()])
    theirs = datasets.ImageFolder(tmp_path, resize)
    expected = torch.stack([image for image, _ in theirs]).permute(0, 2, 3, 1)
    put(tmp_path, ".ipynb_checkpoints/x.png", "__MACOSX/x.png")
    for stray in (".DS_Store", "2/.DS_Store", "2/._b.PNG", "2/Thumbs.db", "notes.txt"):
        (tmp_path / stray).write_text("stray")
    pixels, labels = pixels_of(tmp_path)
    assert (listed(tmp_path)[0], labels) == (theirs.classes, theirs.targets)
    assert np.array_equal(pixels, expected)


def test_a_class_missing_from_one_split_shifts_nothing(tmp_path):
    decomposed = unicodedata.normalize("NFD", "é")
    put(tmp_path, "Train/a/1.png", "Train/é/2.png", f"valid/{decomposed}/3.png", "valid/b/4.png")
    put(tmp_path, "test/unlabelled.png")
    classes, labels = listed(tmp_path)
    assert (classes, list(labels.values())) == (["a", "b", "é"], [0, 2, 1, 2])
    assert list(listed(tmp_path, ["é", "x", "b", "a"])[1].values()) == [3, 0, 2, 0]
    with pytest.raises(FuzzGANError, match="not among the classes: b"):
        listed(tmp_path, ["a", "é"])


def test_splits_as_data_sets_name_them(tmp_path):
    put(tmp_path, "TrainSet/a/1.png", "TrainSet/b/2.png", "val2017/a/3.png", "test/unknown/4.png")
    images = select_all(tmp_path, None, READING)
    assert (images.classes, images.of_split("validation").names) == (
        ["a", "b"],
        ["val2017/a/3.png"],
    )
    assert images.listing.skipped == ["test/unknown/"]
    assert len(select_all(tmp_path / "test/unknown", None, READING, labelled=False)) == 1


def test_a_token_validation_split_is_pooled_with_the_test_split(tmp_path):
    sizes = {"train": 50, "val": 4, "test": 96}
    arrays = {
        f"{k}_{s}": v
        for s, n in sizes.items()
        for k, v in (("x", noise(n)), ("y", np.arange(n) % 3))
    }
    np.savez(tmp_path / "d.npz", **arrays)
    splits = split_up(select_all(tmp_path / "d.npz", None, READING), READING)
    assert [len(split) for split in splits.parts.values()] == [50, 50, 50]


def test_a_class_may_be_called_train(tmp_path):
    put(tmp_path, "bus/1.png", "train/2.png", "train/night/3.png")
    assert listed(tmp_path) == (
        ["bus", "train"],
        {"bus/1.png": 0, "train/2.png": 1, "train/night/3.png": 1},
    )


def test_a_circle_of_links_adds_no_images(tmp_path):
    put(tmp_path, "a/1.png", "b/2.png")
    (tmp_path / "a/again").symlink_to(tmp_path / "a")
    assert len(listed(tmp_path)[1]) == 2


def saved(tmp_path, image, name="x.png", **options):
    image.save(tmp_path / name, **options)
    return np.asarray(open_picture(tmp_path / name, lambda _: 65535))


def test_each_mode_gives_what_a_person_sees(tmp_path):
    levels = np.array([[0, 257, 32896, 65535]], np.uint16)
    for name in ("x.png", "x.tiff", "x.pgm"):
        assert saved(tmp_path, Image.fromarray(levels), name).tolist() == [[0, 1, 128, 255]]
    alpha = np.array([[[9, 9, 9, 0], [255, 0, 0, 255], [0, 0, 0, 51]]], np.uint8)
    assert saved(tmp_path, Image.fromarray(alpha)).tolist() == [[[255] * 3, [255, 0, 0], [204] * 3]]
    palette = Image.new("P", (2, 1))
    palette.putpalette([10, 20, 30, 40, 50, 60])
    palette.putpixel((1, 0), 1)
    assert saved(tmp_path, palette).tolist() == [[[10, 20, 30], [40, 50, 60]]]
    assert saved(tmp_path, palette, transparency=0).tolist() == [[[255] * 3, [40, 50, 60]]]
    cyan = Image.new("CMYK", (1, 1), (255, 0, 0, 0))
    assert saved(tmp_path, cyan, "x.tiff").tolist() == [[[0, 255, 255]]]
    framing = Framing(mode="stretch", scaled=(1, 1))
    assert planes(Image.new("L", (1, 1), 7), (3, 1, 1), framing).ravel().tolist() == [7] * 3


def test_exif_turns_a_photo_upright(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    assert np.array_equal(
        saved(tmp_path, Image.fromarray(PIXELS[0]), exif=exif), np.rot90(PIXELS[0], -1)
    )


def test_cropping_keeps_the_centre():
    image = Image.fromarray(np.array([[0, 0, 9, 9, 0, 0]] * 2, np.uint8))
    assert planes(image, (1, 2, 2), Framing(mode="cover", scaled=(2, 2))).tolist() == [
        [[9, 9], [9, 9]]
    ]


def test_every_corrupt_image_is_named(tmp_path):
    put(tmp_path, "a/good.png", "a/cut.png", "b/good.png")
    (tmp_path / "a/cut.png").write_bytes((tmp_path / "a/cut.png").read_bytes()[:80])
    (tmp_path / "b/page.jpg").write_text("<html>")
    with pytest.raises(FuzzGANError, match=r"(?s)a/cut\.png.*b/page\.jpg"):
        pixels_of(tmp_path)


@pytest.mark.parametrize(
    "text",
    [
        "path,label\ni/a.png,cat\ni/b.png,NA\n",
        "\ufeffLabel ;File Name;note\r\ncat;i\\a.png;x\r\n;;\r\n NA ; i/b.png ;\r\n",
        'My photos\n\n,image,class\n0,"i/a.png",cat\n1,i/b.png,NA\n1,i/b.png,NA',
        "i/a.png\tcat\ni/b.png\tNA",
    ],
)
def test_a_table_as_people_save_it(tmp_path, text):
    put(tmp_path, "i/a.png", "i/b.png")
    (tmp_path / "t.csv").write_bytes(text.encode())
    assert listed(tmp_path / "t.csv") == (["NA", "cat"], {"i/a.png": 1, "i/b.png": 0})


def test_whole_numbers_are_output_indices(tmp_path):
    put(tmp_path, "a.png", "b.png")
    (table := tmp_path / "t.csv").write_text("path,label\na.png,10\nb.png,2.0")
    classes, labels = listed(table)
    assert (len(classes), labels) == (11, {"a.png": 10, "b.png": 2})
    assert listed(table, ["2", "10"])[1] == {"a.png": 1, "b.png": 0}
    assert listed(table, list("abcdefghijk"))[1] == labels


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b"name,kind\na.png,cat", "headings path, label"),
        (b"path,label\na.png,cat\ngone.png,cat", r"Line 3 .*gone\.png"),
        (b"path,label\na.png,", "Line 2 .* no label"),
        (b"path,label\na.png,cat\na.png,dog", "second label"),
        (b"path,label\na.png,cat\nb.png,Cat", "Cat, cat"),
        (b"path,label,split\na.png,cat,1", "split '1'"),
        (b"path,label\na.png,caf\xe9", "UTF-8"),
        (b"path,label\n", "no images"),
    ],
)
def test_a_bad_table_says_why(tmp_path, text, message):
    put(tmp_path, "a.png", "b.png")
    (tmp_path / "t.csv").write_bytes(text)
    with pytest.raises(FuzzGANError, match=message):
        listed(tmp_path / "t.csv")


@pytest.mark.parametrize(
    "arrays",
    [
        {"images": PIXELS, "labels": LABELS},
        {"X": PIXELS.transpose(0, 3, 1, 2) / 255, "y": np.eye(3)[LABELS]},
        {"arr_0": np.asfortranarray(PIXELS).astype(np.float32), "arr_1": LABELS[:, None]},
        {"x": PIXELS.astype(np.uint16) * 257, "y": np.array(["a", "b", "c"])[LABELS]},
        {"x_train": PIXELS[:8], "y_train": LABELS[:8], "x_test": PIXELS[8:], "y_test": LABELS[8:]},
    ],
)
def test_an_npz_in_any_layout(tmp_path, arrays):
    np.savez_compressed(tmp_path / "d.npz", **arrays)
    pixels, labels = pixels_of(tmp_path / "d.npz")
    assert np.array_equal(pixels, PIXELS)
    assert labels == LABELS.tolist()


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"x": PIXELS / 127.5 - 1, "y": LABELS}, "--mean and --std"),
        ({"x": PIXELS, "y": LABELS[:5]}, "12 images"),
        ({"x": PIXELS.reshape(12, -1), "y": LABELS}, r"\(N, H, W\)"),
        ({"x": PIXELS, "y": LABELS.astype(object)}, "Python objects"),
        ({"x": PIXELS, "y": LABELS - 1}, "whole numbers"),
        ({"pictures": PIXELS, "y": LABELS}, "holds pictures, y"),
    ],
)
def test_a_bad_npz_says_why(tmp_path, arrays, message):
    np.savez(tmp_path / "d.npz", **arrays)
    with pytest.raises(FuzzGANError, match=message):
        pixels_of(tmp_path / "d.npz")


def test_idx_files_packed_or_not(tmp_path):
    for part, content in idx_files(train=20, test=8).items():
        (tmp_path / f"{FILES[part]}.gz").write_bytes(gzip.compress(content))
        if part.startswith("train"):
            (tmp_path / FILES[part]).write_bytes(content)
    train = select_all(tmp_path, None, READING).of_split("train")
    assert torch.equal(decoded(train, (1, 12, 12)).pixels, stripes(20, (1, 12, 12), 4).pixels)
    (file := tmp_path / FILES["train_images"]).write_bytes(file.read_bytes()[:-1])
    with pytest.raises(FuzzGANError, match="cut short"):
        pixels_of(tmp_path)


def test_lsun_lmdbs(tmp_path):
    for name, colour, count in (("b_train", 200, 5), ("a_train", 50, 4), ("b_val", 200, 2)):
        record = encoded(torch.full((3, 6, 8), colour, dtype=torch.uint8), "WEBP", lossless=True)
        pack(tmp_path / "zips", f"{name}_lmdb", [record] * count)
        shutil.unpack_archive(tmp_path / f"zips/{name}_lmdb.zip", tmp_path)
    pixels, labels = pixels_of(tmp_path)
    assert labels == [0] * 4 + [1] * 7
    assert pixels.mean((1, 2, 3)).tolist() == [50] * 4 + [200] * 7


@given(counts=st.lists(st.integers(4, 60), min_size=2, max_size=5))
def test_splits_share_nothing_and_keep_the_classes_in_proportion(tmp_path_factory, counts):
    labels = np.repeat(np.arange(len(counts)), counts)
    np.savez(path := tmp_path_factory.mktemp("d") / "d.npz", x=noise(len(labels)), y=labels)
    splits = split_up(select_all(path, None, READING), READING)
    assert sorted(row for s in splits.parts.values() for row in s.rows[:, 1]) == list(
        range(len(labels))
    )
    kept = np.bincount(splits["train"].labels, minlength=len(counts))
    assert np.abs(kept - 0.7 * np.array(counts)).max() <= 1.5


def stored(folder, path, shape=(3, 6, 8)):
    splits = split_up(select_all(path, None, READING), READING)
    return store_images(folder, splits, shape, Framing(mode="stretch", scaled=shape[1:]))


def test_the_store_keeps_each_image_with_its_name_and_follows_changes(tmp_path):
    put(root := tmp_path / "in", *(f"{'abc'[n % 3]}/{n}.png" for n in range(12)))
    manifest = stored(tmp_path, root)
    for split in ("train", "validation", "test"):
        images = getattr(data := load_images(tmp_path, manifest), split)
        numbers = [int(name[2:-4]) for name in data.names[split]]
        assert np.array_equal(images.pixels.permute(0, 2, 3, 1), PIXELS[numbers])
        assert images.labels.tolist() == LABELS[numbers].tolist()
    (root / "a/0.png").touch()
    assert stored(tmp_path, root) == manifest
    Image.fromarray(noise(1)[0]).save(root / "a/0.png")
    assert stored(tmp_path, root)["store"] != manifest["store"]


def test_grey_images_keep_one_channel_for_a_colour_model(tmp_path):
    np.savez(tmp_path / "d.npz", x=PIXELS[..., 0], y=LABELS)
    assert load_images(tmp_path, stored(tmp_path, tmp_path / "d.npz")).shape == (1, 6, 8)


def test_data_never_has_to_fit_in_memory(tmp_path):
    images = np.full((6000, 128, 128), 7, np.uint8)
    images[:, :16, :16] += np.random.default_rng(0).integers(0, 200, (6000, 1, 16), np.uint8)
    images[:, 16:32] += (
        np.random.default_rng(1).integers(0, 200, (6000, 1, 8), np.uint8).repeat(16, 2)
    )
    np.savez_compressed(tmp_path / "d.npz", x=images, y=np.arange(6000) % 2)
    tracemalloc.start()
    data = load_images(tmp_path, stored(tmp_path, tmp_path / "d.npz", (1, 128, 128)))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < images.size / 3
    assert (len(data.train), int(data.test.pixels[-1].min())) == (4200, 7)
