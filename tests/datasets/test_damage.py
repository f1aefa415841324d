"""A damaged, wrong or unsafe file fails the run if it lies in the folder. As a download, it is dropped."""

import shutil
import tarfile

import pytest

import fake_sources
from subband.errors import InputError, Unavailable

ARCHIVE = "mias/all-mias.tar.gz"
FILMS = fake_sources.mias()[0]["all-mias.tar.gz"]


def assert_dropped(mirror, name, served, content, cause):
    """With this content on the server, every run finds the data set unavailable, until the server is mended."""
    path = next((mirror.site.root / name).rglob(served))
    good = path.read_bytes()
    path.write_bytes(content(good))
    for _ in range(2):
        with pytest.raises(Unavailable, match=f"{mirror.site.url}.*{cause}.*not used"):
            mirror.load(name)
    assert not (mirror.data / path.relative_to(mirror.site.root)).exists()
    kept = mirror.kept()
    path.write_bytes(good)
    assert all(mirror.load(name).values())
    return kept


def test_one_changed_pixel_in_a_download(mirror):
    pixels = fake_sources.grey("case2/mr1/009", 96, 96)
    pixels[5, 5] ^= 1
    assert_dropped(mirror, "aanlib", "case2/mr1/009.gif", lambda _: fake_sources.encoded(pixels, "GIF"), "checksum")


def test_a_download_with_the_wrong_checksum(mirror):
    assert not assert_dropped(mirror, "ddsm", "A_1001*", lambda good: good + b"x", "wrong checksum")


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        (FILMS | {"mdb005.pgm": FILMS["mdb006.pgm"]}, "mdb005.pgm, has the wrong checksum"),
        ({name: content for name, content in FILMS.items() if name != "mdb030.pgm"}, "cannot be found there"),
        ({"films.tar": b"another layout"}, "cannot be found there"),
    ],
)
def test_nothing_is_used_of_an_archive_that_fails(mirror, members, cause):
    packed = fake_sources.pack(ARCHIVE, members)
    kept = assert_dropped(mirror, "mias", "*.gz", lambda _: packed, cause)
    assert kept == ([] if "checksum" in cause else ["all-mias.tar.gz.unused"])
    fake_sources.write(mirror.data / ARCHIVE, packed)
    shutil.rmtree(mirror.data / "mias/unpacked")
    with pytest.raises(InputError, match=f"{ARCHIVE}.*{cause}.*Delete"):
        mirror.load("mias")


@pytest.mark.parametrize(
    ("name", "served"), [("mias", "*.gz"), ("emphysema", "slices.zip"), ("sunnybrook", "*Part2.zip")]
)
def test_half_a_download(mirror, name, served):
    assert_dropped(mirror, name, served, lambda good: good[: len(good) // 2], "")


def test_one_of_several_archives_has_another_layout(mirror):
    packed = fake_sources.pack(".zip", {"subject3/frame100.dcm": b""})
    assert_dropped(mirror, "sunnybrook", "*Part3.zip", lambda _: packed, "cannot be found there")
    assert [name[-9:] for name in mirror.site.requests] == ["Part1.zip", "Part2.zip", "Part3.zip", "Part3.zip"]
    assert not list(mirror.data.rglob("*.unused"))


def test_a_sound_archive_is_downloaded_once_when_an_earlier_one_has_another_layout(mirror):
    next(mirror.site.root.rglob("*Part1.zip")).write_bytes(fake_sources.pack(".zip", {"subject1/frame100.dcm": b""}))
    for _ in range(2):
        with pytest.raises(Unavailable, match=r"SC-HF-I-01.* should be in .*Part1.zip"):
            mirror.load("sunnybrook")
    assert len(mirror.site.requests) == 3


def test_two_series_in_an_archive_are_refused_unless_they_are_the_same(mirror):
    (mirror.tables / "cohorts/sunnybrook.csv").write_text("patient,class,instances\nSC-HF-I-01,HF-I,88")

    def with_second_series(content):
        members = {"SCD0000101/CINESAX_300/IM-0003-0088.dcm": fake_sources.dicom("first", 88)}
        members["SCD0000101/CINESAX_301/IM-0004-0088.dcm"] = fake_sources.dicom(content, 88)
        fake_sources.write(mirror.data / "sunnybrook/SCD_IMAGES_01.zip", fake_sources.pack(".zip", members))
        return mirror.load("sunnybrook", offline=True)["sunnybrook"]

    with pytest.raises(InputError, match=r"CINESAX_300.* and .*CINESAX_301.*which differ.*unpack"):
        with_second_series("second")
    assert mirror.kept() == ["SCD_IMAGES_01.zip"]
    assert len(with_second_series("first")) == 1


def test_an_unconfirmed_checksum_only_warns(mirror, caplog):
    sources = mirror.tables / "sources.csv"
    header, *rows = sources.read_text().splitlines()
    sources.write_bytes(fake_sources.text([f"{header},sha256", *(f"{row},{'0' * 64}" for row in rows)]))
    assert mirror.load("stare")["stare"]
    assert "all-images.zip: not the same as the copy on record" in caplog.text


def test_aanlib_is_checked_by_its_pixels(mirror, caplog):
    mirror.load("aanlib")
    cases = mirror.data / "aanlib/cases"
    (cases / "case1/mr1/008.gif").unlink()
    (cases / "case1/mr1/008.png").write_bytes(fake_sources.encoded(fake_sources.grey("case1/mr1/008", 96, 96), "PNG"))
    mirror.load("aanlib", offline=True)
    assert not caplog.text
    (cases / "case9/mr1/008.gif").write_bytes((cases / "case9/mr1/009.gif").read_bytes())
    mirror.load("aanlib")
    assert "case9/mr1/008.gif: not the same" in caplog.text
    (cases / "case2/mr1/008.gif").write_bytes((cases / "case2/mr1/009.gif").read_bytes())
    with pytest.raises(InputError, match=r"case2/mr1/008.gif has the wrong checksum"):
        mirror.load("aanlib")


@pytest.mark.parametrize(
    ("name", "pattern"),
    [
        ("mias", "mdb009.pgm"),
        ("mias", "Info.txt"),
        ("ddsm", "A_1020*"),
        ("stare", "im0002.ppm"),
        ("stare", "all-mg-codes.txt"),
        ("stare", "annotations.zip"),
        ("aanlib", "011.png"),
        ("emphysema", "patch3.tiff"),
        ("emphysema", "slice_labels.csv"),
        ("emphysema", "patch_labels.csv"),
        ("sunnybrook", "IM-0001-0100.dcm"),
    ],
)
def test_a_truncated_file_is_named_and_its_remedy_works(mirror, name, pattern):
    clean = mirror.load(name)
    path = next(mirror.data.rglob(pattern))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(InputError, match=f"{path.name}.*Delete it"):
        mirror.load(name)
    path.unlink()
    assert mirror.load(name) == clean


@pytest.mark.parametrize("archive", [ARCHIVE, "emphysema/slices.zip"])
def test_a_truncated_archive_placed_by_hand_is_a_failure(mirror, archive):
    content = (mirror.site.root / archive).read_bytes()
    fake_sources.write(mirror.data / archive, content[: len(content) // 2])
    with pytest.raises(InputError, match=f"{archive} is a damaged archive"):
        mirror.load(archive.partition("/")[0])


@pytest.mark.parametrize(
    ("name", "served", "content", "cause"),
    [
        ("emphysema", "patch_labels.csv", lambda good: b"1\n" + good, "37 lines for 36 patches"),
        ("emphysema", "slice_labels.csv", lambda good: b"slice,label\n" + good, "line 1: expected"),
        ("stare", "all-mg-codes.txt", lambda good: good.partition(b"\n")[2], "no line for im0001"),
        ("stare", "annotations.zip", lambda _: fake_sources.pack(".zip", {"im0002.fea.mg.txt": b"a b"}), "42 digits"),
        ("stare", "annotations.zip", lambda _: fake_sources.pack(".zip", {"findings.xls": b"a b"}), "holds no"),
    ],
)
def test_downloaded_labels_in_another_format(mirror, name, served, content, cause):
    assert_dropped(mirror, name, served, content, cause)


@pytest.mark.parametrize("archive", [ARCHIVE, "emphysema/slices.zip"])
@pytest.mark.parametrize("member", ["../escaped", "a/../../escaped", "..\\escaped", "{data}/escaped"])
def test_a_member_that_points_outside_refuses_the_whole_archive(mirror, tmp_path, archive, member):
    name, _, file = archive.partition("/")
    members = fake_sources.MAKERS[name]()[0][file] | {member.format(data=mirror.data): b"x"}
    fake_sources.write(mirror.data / archive, fake_sources.pack(file, members))
    with pytest.raises(InputError, match=f"{file} holds .*escaped.*points outside"):
        mirror.load(name)
    assert not list(tmp_path.rglob("*escaped"))
    assert not (mirror.data / name / "unpacked").exists()


def test_a_link_that_points_outside_is_refused(mirror):
    link = tarfile.TarInfo("mdb001.pgm")
    link.type, link.linkname = tarfile.SYMTYPE, "../../tables/sources.csv"
    with tarfile.open(mirror.site.root / ARCHIVE, "w:gz") as archive:
        archive.addfile(link)
    with pytest.raises(Unavailable, match="points outside"):
        mirror.load("mias")
    assert not mirror.kept()


def test_two_different_files_of_one_name_are_refused(mirror):
    clean = mirror.load("stare")
    copy = mirror.data / "stare/z/im0002.ppm"
    fake_sources.write(copy, (mirror.data / "stare/unpacked/im0002.ppm").read_bytes())
    assert mirror.load("stare") == clean
    copy.write_bytes((mirror.data / "stare/unpacked/im0003.ppm").read_bytes())
    with pytest.raises(InputError, match=r"z/im0002.ppm differ"):
        mirror.load("stare")
