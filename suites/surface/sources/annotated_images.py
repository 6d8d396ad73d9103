"""Vision sources whose images come with boxes, masks, captions or other images."""

import json

import numpy as np
from media import images, mat, noise, png
from survey import Source, lines

from mscompat import case


def cityscapes():
    frames = [("train", "aachen", 0), ("train", "aachen", 1), ("train", "bochum", 0), ("train", "ulm", 0)]
    files = {}
    for seed, (part, city, n) in enumerate([*frames, ("val", "lindau", 0)]):
        stem = f"{part}/{city}/{city}_00000{n}_000019"
        files[f"leftImg8bit/{stem}_leftImg8bit.png"] = png(seed)
        files[f"gtFine/{stem}_gtFine_instanceIds.png"] = png(10 + seed, channels=1)
        files[f"gtFine/{stem}_gtFine_polygons.json"] = json.dumps({"objects": [{"label": "road"}]})
        files[f"gtCoarse/{stem}_gtCoarse_color.png"] = png(20 + seed, channels=4)
    return files


def coco():
    def annotation(n, image):
        box = {"id": n, "category_id": 3 + n % 2, "bbox": [n, 0.5, 2, 1.25], "iscrowd": 0, "area": 2.5 + n}
        shapes = {"segmentation": [[n, 0, 1, 1, 2, 0.5]], "keypoints": [n, 1, 2], "num_keypoints": 1}
        return {**box, **shapes, "image_id": image, "caption": f"photo {n}", "segments_info": [box]}

    ids = [9, 25, 4, 30]
    document = {
        "images": [{"id": n, "file_name": f"{n}.jpg"} for n in [*ids, 77]],  # 77 has no annotation
        "annotations": [annotation(n, image) for n, image in enumerate([*ids, 9])],
        "categories": [
            {"id": n, "name": name, "supercategory": "animal", "isthing": 1}
            for n, name in ((3, "dog"), (4, "cat"))
        ],
    }
    return {**images(f"{n}.jpg" for n in [*ids, 77]), "annotations.json": json.dumps(document)}


def div2k():
    train = [
        f"DIV2K_train_{kind.format(n)}.png" for kind in ("HR/000{}", "LR_bicubic/X2/000{}x2") for n in "1234"
    ]
    return images([*train, "DIV2K_valid_HR/0801.png", "DIV2K_valid_LR_mild/0801x4m.png"])


def flickr():
    captions = [f"{name}.jpg#{n}\tView {n} of {name} ." for name in (30, 4, 100, 7) for n in (0, 1)]
    return {**images(f"{name}.jpg" for name in (30, 4, 100, 7)), "captions.token": lines(*captions)}


def kitti():
    paths = [f"data_object_image_2/training/image_2/00000{n}.png" for n in range(4)]
    files = images([*paths, "data_object_image_2/testing/image_2/000000.png"])
    for n, kinds in enumerate([["Car"], ["Pedestrian", "Van"], ["Cyclist"], ["Truck"]]):
        objects = [f"{kind} 0.25 {n % 3} -1.5 1 2 3.5 4 1.5 1.75 4.25 {n} 1.5 20 -0.75" for kind in kinds]
        files[f"data_object_label_2/training/label_2/00000{n}.txt"] = lines(*objects)
    return files


def semantic_boundaries():
    from scipy.sparse import csc_matrix

    names = [f"2008_00000{n}" for n in range(4)]
    files = {
        **images(f"img/{name}.jpg" for name in names),
        "train.txt": lines(*names[1:]),
        "val.txt": names[0],
    }
    for seed, name in enumerate(names):
        boundaries = np.empty((20, 1), object)
        for at, mask in enumerate(noise(seed, 20, 2, 3)):
            boundaries[at, 0] = csc_matrix(mask > 200)
        files[f"cls/{name}.mat"] = mat(
            GTcls={"Boundaries": boundaries, "Segmentation": noise(seed, 2, 3) % 21}
        )
    return files


def sbu():
    """The reader only derives file names from the addresses. One of the photos was never downloaded."""
    return {
        **images(f"sbu_images/m_33_{n}_ab.jpg" for n in (0, 1, 3, 4)),
        "SBU_captioned_photo_dataset_urls.txt": lines(
            *(f"http://photo.example.com/33/{n}_ab.jpg" for n in range(5))
        ),
        "SBU_captioned_photo_dataset_captions.txt": lines(*(f"Photo number {n}" for n in range(5))),
    }


def voc():
    def tag(name, *children):
        return f"<{name}>{''.join(map(str, children))}</{name}>"

    def thing(name, n):
        box = map(tag, ("xmin", "ymin", "xmax", "ymax"), (1 + n, 2, 7.5, 9))
        flags = tag("truncated", n % 2), tag("difficult", n // 2)
        return tag("object", tag("name", name), *flags, tag("bndbox", *box))

    names = [f"2007_00000{n}" for n in range(4)]
    files = images(
        kind.format(name) for kind in ("JPEGImages/{}.jpg", "SegmentationClass/{}.png") for name in names
    )
    for n, kinds in enumerate([["dog"], ["person", "cat"], ["cat"], ["dog"]]):
        files[f"Annotations/{names[n]}.xml"] = tag("annotation", *(thing(kind, n) for kind in kinds))
    files["ImageSets/Main/train.txt"] = lines(*names[::-1])
    return {**files, "ImageSets/Segmentation/val.txt": lines(*names[:2])}


def wider_face():
    parts = {
        "train": ["0--Parade/a.jpg", "1--Handshaking/b.jpg"],
        "val": ["0--Parade/c.jpg", "1--Handshaking/d.jpg"],
    }
    unlabelled = ["0--Parade/e.jpg", "1--Handshaking/f.jpg"]
    paths = [f"WIDER_{part}/images/{name}" for part in parts for name in parts[part]]
    files = images([*paths, *(f"WIDER_test/images/{name}" for name in unlabelled)])
    for part, names in parts.items():
        faces = [lines(name, n, *[f"{n} 2 30 40 2 1 0 1 {n} 0 "] * n) for n, name in enumerate(names, 1)]
        files[f"wider_face_split/wider_face_{part}_bbx_gt.txt"] = "".join(faces)
    return {**files, "wider_face_split/wider_face_test_filelist.txt": lines(*unlabelled)}


DECODE = {"decode": True}
SOURCES = {
    "CityscapesDataset": Source(
        "CityscapesDataset",
        cityscapes,
        {"usage": "val", "task": "polygon"},
        {"usage": "val", "quality_mode": "coarse", "task": "color", **DECODE},
    ),
    "CocoDataset": Source(
        "CocoDataset",
        coco,
        {"task": "Stuff", "num_samples": 2, **DECODE},
        {"task": "Panoptic", "num_samples": 2},
        {"task": "Keypoint", "num_samples": 2},
        {"task": "Captioning", "num_samples": 2, "extra_metadata": True},
        annotation_file="data/annotations.json",
    ),
    "DIV2KDataset": Source(
        "DIV2KDataset", div2k, {"usage": "valid", "downgrade": "mild", "scale": 4, **DECODE}
    ),
    "FlickrDataset": Source("FlickrDataset", flickr, DECODE, annotation_file="data/captions.token"),
    "KITTIDataset": Source("KITTIDataset", kitti, {"usage": "test", **DECODE}),
    "SBDataset": Source("SBDataset", semantic_boundaries, {"task": "Segmentation", "usage": "val", **DECODE}),
    "SBUDataset": Source("SBUDataset", sbu, DECODE),
    "VOCDataset": Source(
        "VOCDataset",
        voc,
        {"class_indexing": {"cat": 5}},
        {"task": "Segmentation", "usage": "val", **DECODE},
        task="Detection",
    ),
    "WIDERFaceDataset": Source("WIDERFaceDataset", wider_face, {"usage": "test", **DECODE}, dies_on="CRLF"),
}


@case(each=SOURCES)
def read(source):
    return source.survey()
