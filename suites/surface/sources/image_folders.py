"""Vision sources that keep an image in each file, and give it a class."""

import json

import numpy as np
from media import images, jpeg, mat, png
from survey import Source, contents, lines, write

from mscompat import case
from observing import outcome
from pipelines import rows


def image_folder():
    files = images(["dog/2.jpg", "dog/10.jpg", "cat/b.png", "Zebra/a.JPEG", "loose.jpg"])
    return {**files, "cat/grey.jpg": jpeg(8, channels=1), "cat/alpha.png": png(9, channels=4)}


def caltech101():
    members = [("Faces", "Faces_2", 1), ("Faces", "Faces_2", 2), ("ant", "ant", 1), ("ant", "ant", 2)]
    paths = [f"101_ObjectCategories/{name}/image_000{n}.jpg" for name, _, n in members]
    files = images([*paths, "101_ObjectCategories/BACKGROUND_Google/image_0001.jpg"])
    for at, (_, name, n) in enumerate(members):
        files[f"Annotations/{name}/annotation_000{n}.mat"] = mat(obj_contour=np.eye(2) + at / 4)
    return files


def caltech256():
    return images(
        f"{n:03}.{name}/{n:03}_000{i}.jpg" for n, name in ((1, "bat"), (12, "cake")) for i in (1, 2)
    )


def celeba():
    names = [f"00000{n}.jpg" for n in range(1, 5)] + ["000005.png"]
    attributes = [f"{name} {1 - n % 2 * 2:2} {1 - n // 3 * 2:2}" for n, name in enumerate(names)]
    return {
        **images(names),
        "list_attr_celeba.txt": lines(5, "Bald Young", *attributes),
        "list_eval_partition.txt": lines(*(f"{name} {n % 3}" for n, name in enumerate(names))),
    }


def flowers102():
    paths = [f"{kind}_0000{n}.jpg" for kind in ("jpg/image", "segmim/segmim") for n in range(1, 6)]
    return {
        **images(paths),
        "imagelabels.mat": mat(labels=np.array([77, 1, 102, 1, 5], np.uint8)),
        "setid.mat": mat(trnid=[4, 1], tstid=[2, 5], valid=[3]),
    }


def food101():
    train, test = ["pizza/7", "pizza/12", "apple_pie/3"], ["apple_pie/4", "pizza/5"]
    return {
        **images(f"images/{name}.jpg" for name in train + test),
        "meta/classes.txt": lines("apple_pie", "pizza"),
        "meta/train.txt": lines(*train),
        "meta/test.txt": lines(*test),
    }


def lfw():
    folders = ("lfw", "lfw_funneled", "lfw-deepfunneled")
    paths = [f"{top}/{name}/{name}_000{n}.jpg" for top in folders for name in "ABC" for n in (1, 2)]
    return {
        **images(paths),
        "lfw-names.txt": lines("A\t2", "B\t2", "C\t2"),
        "people.txt": lines(2, 1, "C\t1", 1, "A\t1"),
        "peopleDevTrain.txt": lines(2, "C\t2", "A\t1"),
        "peopleDevTest.txt": lines(1, "B\t2"),
        "pairsDevTest.txt": lines(1, "B\t1\t2", "A\t2\tC\t1"),
    }


def lsun():
    folders = ["bedroom_train", "bedroom_val", "tower_train", "tower_val", "test"]
    return images([*(f"{folder}/1.jpg" for folder in folders), "tower_train/2.jpg"])


def manifest():
    members = [("TRAIN", ["dog"]), ("TRAIN", ["cat"]), ("EVAL", ["cat"]), ("TRAIN", ["cat", "owl"])]
    members.append(("train", ["owl"]))
    entries = [
        {
            "source": f"data/{n}.jpg",
            "usage": usage,
            "annotation": [{"type": "modelarts/image_classification", "name": name} for name in names],
        }
        for n, (usage, names) in enumerate(members)
    ]
    return {**images(f"{n}.jpg" for n in range(5)), "list.manifest": lines(*map(json.dumps, entries))}


def omniglot():
    characters = [
        "background/Greek/character01",
        "background/Greek/character02",
        "evaluation/Tengwar/character01",
    ]
    return images(f"images_{character}/0001_0{n}.png" for character in characters for n in (1, 2))


def places365():
    train = ["/a/alley/1.jpg", "/a/alley/2.jpg", "/b/barn/1.jpg", "/b/barn/2.jpg"]
    return {
        **images([*(f"data_256_standard{path}" for path in train), "val_large/Places365_val_1.jpg"]),
        "categories_places365.txt": lines("/a/alley 4", "/b/barn 40"),
        "places365_train_standard.txt": lines(*map("{} {}".format, train, (4, 4, 40, 40))),
        "places365_val.txt": lines("Places365_val_1.jpg 40"),
    }


def rendered_sst2():
    """One class only, as the reader numbers the classes in the file system's order."""
    return images(f"{part}/positive/{n}.png" for part in ("train", "valid", "test") for n in (0, 1))


def sun397():
    classes = ["/a/abbey", "/b/balcony/exterior"]
    paths = [f"{name[1:]}/sun_{letter}.jpg" for name in classes for letter in "ab"]
    return {**images(paths), "ClassName.txt": lines(*classes)}


DECODE = {"decode": True}
SOURCES = {
    "ImageFolderDataset": Source(
        "ImageFolderDataset",
        image_folder,
        DECODE,
        {"extensions": [".png", ".JPEG"]},
        {"class_indexing": {"dog": 7, "Zebra": 3}},
    ),
    "Caltech101Dataset": Source(
        "Caltech101Dataset", caltech101, {"target_type": "all", **DECODE}, {"target_type": "annotation"}
    ),
    "Caltech256Dataset": Source("Caltech256Dataset", caltech256, DECODE),
    "CelebADataset": Source("CelebADataset", celeba, {"usage": "valid", **DECODE}, {"extensions": [".png"]}),
    "Flowers102Dataset": Source(
        "Flowers102Dataset", flowers102, {"task": "Segmentation", "usage": "train", **DECODE}
    ),
    "Food101Dataset": Source("Food101Dataset", food101, {"usage": "test", **DECODE}),
    "LFWDataset": Source(
        "LFWDataset",
        lfw,
        {"usage": "10fold", "image_set": "original", **DECODE},
        {"task": "pairs", "usage": "test", "image_set": "deepfunneled"},
    ),
    "LSUNDataset": Source(
        "LSUNDataset", lsun, {"usage": "valid", "classes": ["tower"], **DECODE}, classes=["bedroom", "tower"]
    ),
    "ManifestDataset": Source(
        "ManifestDataset",
        manifest,
        {"usage": "eval", **DECODE},
        {"class_indexing": {"owl": 7, "dog": 3}},
        dataset_file="data/list.manifest",
    ),
    "OmniglotDataset": Source("OmniglotDataset", omniglot, {"background": False, **DECODE}),
    "Places365Dataset": Source("Places365Dataset", places365, {"usage": "val", "small": False, **DECODE}),
    "RenderedSST2Dataset": Source(
        "RenderedSST2Dataset", rendered_sst2, {"usage": "val", **DECODE}, listed=True
    ),
    "SUN397Dataset": Source("SUN397Dataset", sun397, DECODE),
}


@case(each=SOURCES)
def read(source):
    return source.survey()


@case
def decrypt_comes_before_decode():
    def decrypt(path):
        with open(path, "rb") as file:
            return file.read()[::-1]

    write({path: content[::-1] for path, content in images(["cat/1.jpg", "dog/1.png"]).items()})
    source = Source("ImageFolderDataset", shuffle=False, decode=True)
    return {"with": contents(source.open(decrypt=decrypt)), "without": outcome(lambda: rows(source.open()))}


@case
def stray_entries_in_an_image_folder():
    strays = {"cat/notes.txt": "no image", "cat/deeper/1.jpg": jpeg(3), "empty/deeper/1.jpg": jpeg(4)}
    write({**images(["cat/1.jpg", "dog/1.jpg", ".hidden/1.jpg"]), **strays})
    source = Source("ImageFolderDataset", shuffle=False)
    return {
        "jpg only": contents(source.open(extensions=[".jpg"])),
        "size": source.open().get_dataset_size(),
        "classes": source.open().num_classes(),
        "every file": outcome(lambda: contents(source.open())),
        "decoded": outcome(lambda: contents(source.open(decode=True))),
    }


@case
def class_indexing_of_an_image_folder():
    write(images(["cat/1.jpg", "dog/1.jpg", "owl/1.jpg"]))
    source, given = Source("ImageFolderDataset", shuffle=False), {"owl": 0, "cat": 5}
    found, chosen = source.open(), source.open(class_indexing=given)
    found.get_class_indexing().update(cat=9)
    return {
        "after editing the answer": [row["label"] for row in rows(found)],
        "given": [chosen.get_class_indexing(), chosen.num_classes()],
        "through other operations": source.open().batch(2).get_class_indexing(),
        "absent class": outcome(lambda: contents(source.open(class_indexing={"cat": 0, "emu": 1}))),
    }
