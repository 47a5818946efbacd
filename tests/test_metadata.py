from pathlib import Path

import numpy as np
import pytest
import pyvips
import tifffile
from pictures import gap, load, save, scene
from PIL import ExifTags, Image, ImageOps

GPS = ExifTags.IFD.GPSInfo
XMP = (
    b'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    b'<rdf:Description xmlns:tiff="t" xmlns:photoshop="p" tiff:Orientation="6" photoshop:City="Porto"/>'
    b"</rdf:RDF></x:xmpmeta>"
)


def exif(orientation=1):
    tags = Image.Exif()
    tags.update({274: orientation, 271: "Maker", 282: 300.0, 283: 300.0, 296: 2, GPS: {1: "N", 2: (41.0, 9.0, 0.0)}})
    return tags


@pytest.fixture(scope="module")
def display_p3():
    return pyvips.Image.profile_load("p3")


@pytest.mark.parametrize("orientation", range(1, 9))
def test_rotation_is_applied_once(cli, orientation):
    save(scene(), "a.jpg", exif=exif(orientation), quality=98)
    cli("upscale", "a.jpg")
    with Image.open("a.jpg") as before, Image.open("a_x4.jpg") as after:
        assert after.getexif().get(274, 1) == 1
        assert gap(after, np.array(ImageOps.exif_transpose(before))) < 4


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "avif"])
def test_upscale_keeps_profile_and_metadata(cli, display_p3, suffix):
    save(scene(), "a.jpg", exif=exif(6), icc_profile=display_p3, xmp=XMP)
    cli("upscale", "a.jpg", "-o", f"out.{suffix}")
    with Image.open(f"out.{suffix}") as result:
        assert result.info["icc_profile"] == display_p3
        assert (result.getexif()[271], result.getexif()[282]) == ("Maker", 1200)
        assert result.getexif().get_ifd(GPS)[1] == "N"
        assert ImageOps.exif_transpose(result).size == (96, 160)
    assert b"Porto" in pyvips.Image.new_from_file(f"out.{suffix}").get("xmp-data")


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "bmp"])
def test_printed_size_stays(cli, suffix):
    cli("upscale", save(scene(), f"a.{suffix}", dpi=(150, 150)), "--scale", 3)
    with Image.open(f"a_x3.{suffix}") as result:
        assert [float(value) for value in result.info["dpi"]] == pytest.approx([450, 450], abs=0.5)


def test_imagej_pixel_size_is_rescaled(cli):
    stack = np.stack([scene(seed=seed)[..., 0] for seed in range(6)]).reshape(3, 2, 24, 40)
    tifffile.imwrite(
        "a.tif", stack, imagej=True, resolution=(2.5, 2.5), metadata={"unit": "um", "axes": "ZCYX", "spacing": 3}
    )
    cli("upscale", "a.tif")
    with tifffile.TiffFile("a_x4.tif") as file:
        assert (file.imagej_metadata["unit"], file.imagej_metadata["spacing"]) == ("um", 3)
        assert (file.pages.first.resolution, file.pages.first.resolutionunit) == ((10, 10), 1)
        assert file.asarray().shape == (3, 2, 96, 160)


def test_ome_pixel_size_is_rescaled(cli):
    stack = np.stack([scene(seed=seed)[..., 0] for seed in range(2)]).astype(np.uint16)
    sizes = {"PhysicalSizeX": 0.5, "PhysicalSizeY": 0.25, "PhysicalSizeZ": 2.0}
    tifffile.imwrite("a.ome.tif", stack, metadata={"axes": "ZYX", **sizes})
    cli("upscale", "a.ome.tif", "-o", "out.ome.tif", "--scale", 2)
    with tifffile.TiffFile("out.ome.tif") as file:
        pixels = tifffile.xml2dict(file.ome_metadata)["OME"]["Image"]["Pixels"]
        assert [pixels[key] for key in (*sizes, "SizeX", "SizeY")] == [0.25, 0.125, 2.0, 80, 48]
        assert file.asarray().shape == (2, 48, 80)


@pytest.mark.parametrize("suffix", ["png", "jpg", "webp", "tif", "pdf"])
def test_screen_drops_location(cli, suffix):
    save(scene(), "a.jpg", exif=exif(), xmp=XMP)
    assert cli("screen", "a.jpg", "--no-crop", "-o", f"out.{suffix}").status == 0
    content = Path(f"out.{suffix}").read_bytes()
    assert not any(secret in content for secret in (b"Porto", b"Maker", b"Exif", b"eXIf", b"EXIF"))


def test_screen_writes_srgb(cli, display_p3):
    save(np.full((48, 48, 3), (200, 80, 60), np.uint8), "a.png", icc_profile=display_p3)
    cli("screen", "a.png", "--no-crop", "--tone", 0)
    with Image.open("a_screen.png") as result:
        assert "icc_profile" not in result.info
    assert load("a_screen.png")[24, 24].tolist() == pytest.approx([216, 69, 50], abs=3)
