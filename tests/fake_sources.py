"""Small generated files in each source's official format. They hold no real image and no class signal.

`write_site` lays them out as a mirror serves them, and `write_data_dir` as a finished download.
Either needs the tables of `write_tables`, given to `load` as `tables`.
"""

import csv
import hashlib
import io
import tarfile
import zipfile
import zlib
from functools import cache
from itertools import product
from pathlib import Path

import cv2
import numpy as np
import PIL.Image
import pydicom

from subband.files import RESOURCES

FILM = 256  # side of a MIAS film


def write_site(root):
    for dataset, make in MAKERS.items():
        for name, content in make()[0].items():
            write(Path(root, dataset, name), pack(name, content) if isinstance(content, dict) else content)
    return Path(root)


def write_data_dir(root):
    for dataset, make in MAKERS.items():
        for name, content in make()[0].items():
            for member, data in (content if isinstance(content, dict) else {name: content}).items():
                write(Path(root, dataset, member), data)
    return Path(root)


def write_tables(root):
    """The real sources' file names, under an address that leads nowhere, and the generated cohorts."""
    with (RESOURCES / "sources.csv").open() as stream:
        sources = [f"{row['dataset']},{row['file']},only-on-a-mirror/" for row in csv.DictReader(stream)]
    write(Path(root, "sources.csv"), text(["dataset,file,url", *sources]))
    for make in MAKERS.values():
        for name, lines in make()[1].items():
            write(Path(root, "cohorts", name), text(lines))
    return Path(root)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


def pack(name, members):
    buffer = io.BytesIO()
    if name.endswith(".zip"):
        with zipfile.ZipFile(buffer, "w") as archive:
            for member, content in members.items():
                archive.writestr(zipfile.ZipInfo(member), content)
    else:
        with tarfile.open(fileobj=buffer, mode="w:gz", compresslevel=1) as archive:
            for member, content in members.items():
                entry = tarfile.TarInfo(member)
                entry.size = len(content)
                archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


def text(lines):
    return "".join(f"{line}\n" for line in lines).encode()


def sha256(content):
    return hashlib.sha256(content).hexdigest()


def texture(name, height, width):
    """Blotches and grain from 0 to 1, different for each name."""
    rng = np.random.default_rng(zlib.crc32(name.encode()))
    return 0.7 * cv2.resize(rng.random((9, 9)), (width, height)) + 0.3 * rng.random((height, width))


def grey(name, height, width):
    return (255 * texture(name, height, width)).astype(np.uint8)


def encoded(pixels, kind):
    buffer = io.BytesIO()
    PIL.Image.fromarray(pixels).save(buffer, kind)
    return buffer.getvalue()


def mammogram(name, height, width, wall_on_right):
    """Half an ellipse of tissue, with a bright muscle in the corner and a label on the bare film."""
    y, x = np.mgrid[0 : 1 : height * 1j, 0 : 1 : width * 1j]
    breast = (x / 0.72) ** 2 + ((y - 0.48) / 0.5) ** 2 < 1
    pixels = np.where(breast, 50 + 120 * texture(name, height, width), 0)
    pixels = np.where(x / 0.25 + y / 0.38 < 1, 205 + 20 * texture(name, height, width), pixels)
    pixels[(x > 0.86) & (x < 0.94) & (y > 0.05) & (y < 0.1)] = 240
    return np.ascontiguousarray(pixels[:, ::-1] if wall_on_right else pixels).astype(np.uint8)


@cache
def mias():
    """36 films: 12 of each class. mdb002 has two lesions, and mdb003 has no coordinates."""
    files, rows = {}, []
    for number in range(1, 37):
        film, odd = f"mdb{number:03}", number % 2
        files[f"{film}.pgm"] = encoded(mammogram(film, FILM, FILM, odd), "PPM")
        x = FILM - 60 - number if odd else 60 + number
        rows.append(f"{film} G " + ["CALC M {} {} 9", "NORM ", "CIRC B {} {} 20"][number % 3].format(x, 90 + number))
    rows[2:3] = ["mdb002 G CIRC B 80 150 12", "mdb003 G CALC M *NOTE 3* "]
    files["Info.txt"] = text(["GENERATED FILMS", "1st column: reference number.", "=====", "", *rows, "====="])
    table = ["file,sha256", *(f"{name},{sha256(content)}" for name, content in files.items())]
    return {"all-mias.tar.gz": files | {"Licence.txt": b"Generated.\n"}}, {"mias.csv": table}


@cache
def ddsm():
    """12 normal and 12 cancer thumbnails, the latter with an outline of red, black and red.

    As in the real ones, the palettes of the normal images are out of order.
    """
    files, table = {}, ["case,view,class,volume,sha256"]
    for number in range(1001, 1025):
        case, label = f"A_{number}_1", "normal" if number > 1012 else "cancer"
        view = "RIGHT_MLO" if number % 2 else "LEFT_MLO"
        pixels = mammogram(case, 182, 86, number % 2).clip(max=254)
        if label == "cancer":
            for radius, index in ((9, 255), (10, 0), (11, 255)):
                cv2.circle(pixels, (56 if number % 2 else 30, 80 + number % 20), radius, index)
        order = np.arange(256) if label == "cancer" else np.random.default_rng(number).permutation(256)
        picture, buffer = PIL.Image.fromarray(np.argsort(order).astype(np.uint8)[pixels]), io.BytesIO()
        picture.putpalette(np.reshape([*np.repeat(range(255), 3), 255, 0, 0], (256, 3))[order].ravel().tolist())
        picture.save(buffer, "GIF")
        path = f"thumbnails/{label}s/{label}_07/case{number}/{case}.{view}.LJPEG.1_highpass.gif"
        files[path] = buffer.getvalue()
        table.append(f"{case},{view},{label},7,{sha256(files[path])}")
    return files, {"ddsm.csv": table}


@cache
def stare():
    """Six kinds of image, six of each. im0037 has a diagnosis and no image; im0001 has no annotation."""
    kinds = [
        ("0\t\tNormal\t\t", ()),
        ("7\t\tBackground Diabetic Retinopathy", (9,)),
        ("7 10\t   Background Diabetic Retinopathy AND Hypertensive Retinopathy", (9, 13)),
        ("11\tCoats', Not Isolated Telangiectasia\"", (13, 14)),
        ("14\t        Drusen, large", (6,)),
        ("0  Normal?", ()),
    ]
    images, annotations, lines = {}, {}, []
    for number, (diagnosis, places) in enumerate(kinds * 6, 1):
        image = f"im{number:04}"
        lines.append(f"{image}\t{diagnosis}")
        images[f"{image}.ppm"] = encoded((texture(image, 121, 140)[..., None] * (250, 150, 70)).astype("u1"), "PPM")
        if number > 1:
            digits = "".join("2" if place in places else "1" for place in range(1, 43))
            annotations[f"{image}.fea.mg.txt"] = text([digits])
    files = {
        "all-images.zip": images,
        "all-mg-codes.txt": text([*lines, "im0037\t0\tNormal"]),
        "annotations.zip": annotations,
    }
    return files, {"stare.csv": ["image", *(name.removesuffix(".ppm") for name in images)]}


@cache
def aanlib():
    """Four classes of three cases, three slices each. Case 12 is served as PNG."""
    files, cases, checksums = {}, ["case,series,class,slices"], ["slice,pixel_sha256,confirmed"]
    for case, label in enumerate(["normal", "alzheimer", "herpes", "carcinoma"] * 3, 1):
        cases.append(f"{case},mr1,{label},8-9 11")
        for number in (8, 9, 11):
            name, kind = f"case{case}/mr1/{number:03}", "png" if case == 12 else "gif"
            files[f"cases/{name}.{kind}"] = encoded(grey(name, 96, 96), kind)
            checksums.append(f"{name},{sha256(grey(name, 96, 96).tobytes())},{'yes' if case < 7 else 'no'}")
    return files, {"aanlib.csv": cases, "aanlib_checksums.csv": checksums}


def hounsfield(name, side):
    pixels = (550 * texture(name, side, side) - 1050).astype(np.int16)
    if name.startswith("subject"):
        pixels[np.hypot(*(np.indices(pixels.shape) - side / 2)) > side / 2] = -3024
    return cv2.imencode(".tiff", pixels, [cv2.IMWRITE_TIFF_COMPRESSION, 1])[1].tobytes()


@cache
def emphysema():
    """Twelve subjects with three slices and three patches each."""
    slices, patches, slice_labels, patch_labels, subjects = {}, {}, [], [], []
    for patch, (subject, level) in enumerate(product(range(1, 13), ("top", "middle", "bottom")), 1):
        name = f"subject{subject}_{level}"
        slices[f"slices/{name}.tiff"] = hounsfield(name, 96)
        patches[f"patches/patch{patch}.tiff"] = hounsfield(f"patch{patch}", 61)
        slice_labels.append(f"{name},{subject % 4 + 1}")
        patch_labels.append(subject % 3 + 1)
        subjects.append(f"subject{subject}")
    files = {
        "slices.zip": slices,
        "patches.zip": patches,
        "slice_labels.csv": text(slice_labels),
        "patch_labels.csv": text(patch_labels),
        "patch_subjects.csv": text(subjects),
    }
    table = [f"{Path(name).name},{sha256(content)}" for name, content in (slices | patches).items()]
    return files, {"emphysema.csv": ["file,sha256", *table]}


def dicom(patient, instance):
    frame = pydicom.Dataset()
    frame.SOPClassUID, frame.Modality = pydicom.uid.MRImageStorage, "MR"
    frame.SOPInstanceUID = pydicom.uid.generate_uid(entropy_srcs=[patient, str(instance)])
    frame.PatientID, frame.InstanceNumber = patient, instance
    pixels = (900 * texture(f"{patient}{instance}", 96, 96)).astype(np.int16)
    frame.set_pixel_data(pixels, "MONOCHROME2", 16, generate_instance_uid=False)
    buffer = io.BytesIO()
    frame.save_as(buffer, enforce_file_format=True)
    return buffer.getvalue()


@cache
def sunnybrook():
    """Four classes of three subjects, three frames each, among frames that no cohort needs."""
    files, table = {}, ["patient,class,instances"]
    for part, label in product((1, 2, 3), ("HF-I", "HF-NI", "HYP", "N")):
        top, patient = f"Sunnybrook Cardiac MR Database DICOMPart{part}", f"SC-{label}-{part:02}"
        folder = f"{top}/DataDICOM/" + (f"SC-{label}-{part}" if part == 2 else f"{patient}/DICOM")
        members = files.setdefault(f"{top}.zip", {})
        for instance in (1, 88, 100, 108):
            members[f"__MACOSX/{folder}/IM-0001-{instance:04}.dcm"] = b"a resource fork"
            members[f"{folder}/IM-0001-{instance:04}.dcm"] = dicom(patient, instance)
        table.append(f"{patient},{label},88 100 108")
    return files, {"sunnybrook.csv": table}


# Each gives (the served files, where an archive is a dictionary of its members; the cohort tables' lines).
MAKERS = {make.__name__: make for make in (mias, ddsm, stare, aanlib, emphysema, sunnybrook)}
