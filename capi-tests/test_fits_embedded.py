"""ASDF in FITS, as stdatamodels writes it: opened directly, saved, and converted."""

import io
import json
import shutil
import sys
from pathlib import Path

import asdf
import libasdf
import numpy as np
import pytest
from astropy import coordinates, units
from astropy.io import fits
from astropy.modeling import models
from fits_support import Converter, assert_same, noise
from gwcs import WCS, CelestialFrame, Frame2D
from stdatamodels import asdf_in_fits
from stdatamodels.jwst import datamodels

sys.path.append(str(Path(__file__).parent.parent / "python/tests"))
import servers  # noqa: E402

CASES = Path(__file__).parent.parent / "tests/data/cases"
SHAPE = (40, 50)
SCI = np.arange(2000, dtype="f4").reshape(SHAPE) / 4
DQ = noise("u4", SHAPE)


def sky_wcs():
    transform = (
        (models.Shift(-24.5) & models.Shift(-19.5))
        | (models.Scale(1e-4) & models.Scale(1e-4))
        | models.Pix2Sky_TAN()
        | models.RotateNative2Celestial(83.8, -5.4, 180)
    )
    detector = Frame2D(name="detector", unit=(units.pix, units.pix))
    return WCS(
        transform, detector, CelestialFrame(reference_frame=coordinates.ICRS(), name="world")
    )


@pytest.fixture(scope="session")
def saved_product(tmp_path_factory):
    model = datamodels.ImageModel(data=SCI, dq=DQ, err=SCI + 1)
    model.meta.instrument.name, model.meta.exposure.exposure_time = "NIRCAM", 10.5
    model.meta.wcs = sky_wcs()
    return Path(model.save(tmp_path_factory.mktemp("product") / "cal.fits"))


@pytest.fixture
def product(saved_product, tmp_path):
    return Path(shutil.copy(saved_product, tmp_path))


@pytest.fixture
def convert(run, installation, tmp_path):
    return Converter(run, installation.prefix / "bin/asdf", tmp_path)


def assert_is_the_product(tree):
    assert_same(np.asarray(tree["data"]), SCI)
    assert_same(np.asarray(tree["dq"]), DQ)
    assert tree["meta"]["instrument"]["name"] == "NIRCAM"


def assert_is_plain(path):
    assert b"source: fits:" not in path.read_bytes().split(b"\n...\n")[0]
    with asdf.open(path, validate_checksums=True) as file:
        assert_is_the_product(file)
        assert file["meta"]["wcs"](3, 4) == sky_wcs()(3, 4)
    with datamodels.open(path) as model:
        assert_same(model.err, SCI + 1)


def test_c_gets_arrays_metadata_and_sky_coordinates(build, product):
    before = product.read_bytes()
    printed = build("embedded.c").run(product, DQ[7, 9], valgrind=True, cwd=product.parent).stdout
    np.testing.assert_allclose(np.array(printed.split(), float), sky_wcs()(3, 4), 0, 1e-11)
    assert product.read_bytes() == before
    assert_is_plain(product.parent / "saved.asdf")


def test_python_opens_a_path_or_a_stream_and_saves_elsewhere(product, tmp_path):
    for origin in [product, io.BytesIO(product.read_bytes())]:
        with libasdf.open(origin) as file:
            assert_is_the_product(file)
            assert_same(file["dq"][3:9, ::-2], DQ[3:9, ::-2])
            libasdf.write(tmp_path / "plain.asdf", file.tree)
        assert_is_plain(tmp_path / "plain.asdf")


def test_the_reading_commands_open_it(program, product):
    assert "NIRCAM" in program("info", product).stdout
    assert "NIRCAM" in program("events", "--verbose", product).stdout
    assert (
        "nominal" in program("search", "--key", "pointing_q", CASES / "embedded_tree.fits").stdout
    )
    assert json.loads(program("get", "--json", product, "dq").stdout) == DQ.tolist()
    piped = program("get", "-", "meta/instrument/name", input=product.read_bytes(), text=False)
    assert piped.stdout == b"NIRCAM\n"
    program("verify-checksums", product)
    program("rewrite", product, "plain.asdf", "--compress=zlib")
    assert_is_plain(product.parent / "plain.asdf")
    program("diff", product, "plain.asdf", "--ignore", "asdf_library")


def test_a_cutout_has_the_pixels_and_their_sky(program, product):
    ra, dec = sky_wcs()(20, 10)
    program("cutout", product, "stamp.asdf", f"--ra={ra}", f"--dec={dec}", "--size", "5")
    with asdf.open(product.parent / "stamp.asdf") as file:
        assert_same(file["data"][:], SCI[8:13, 18:23])
        assert_same(file["dq"][:], DQ[8:13, 18:23])
        np.testing.assert_allclose(file["meta"]["wcs"](2, 2), (ra, dec), 0, 1e-11)


def test_a_save_onto_the_fits_file_is_refused(program, product):
    before = product.read_bytes()
    for words in [
        ("set", product, "meta/x", "1"),
        ("rewrite", product, product, "--force"),
    ]:
        assert "FITS" in program(*words, status=1).stderr
    with libasdf.open(product) as file, pytest.raises(libasdf.Error, match="FITS"):
        libasdf.write(product, file.tree)
    assert product.read_bytes() == before


def test_fits_without_a_tree_points_to_from_fits(program):
    assert "asdf from-fits" in program("info", CASES / "stokes_third.fits", status=1).stderr


def embed(path, tree, *hdus):
    """Writes `hdus` and a tree in which each number stands for the HDU at that position."""
    hdus = fits.HDUList([fits.PrimaryHDU(), *hdus])
    asdf_in_fits.write(path, {key: hdus[number].data for key, number in tree.items()}, hdus)


def test_the_hdu_as_it_is_now_gives_the_values(program, tmp_path):
    path = tmp_path / "in.fits"
    hdus = [fits.ImageHDU(noise("i2"), name="SCI", ver=version) for version in (1, 2, 3)]
    embed(path, {"a": 1, "b": 2, "c": 3, "unnamed": 4}, *hdus, fits.ImageHDU(noise("i1")))
    with fits.open(path, mode="update", do_not_scale_image_data=True) as hdus:
        hdus[1].header.update(BSCALE=0.5, BZERO=3, BLANK=0)
        hdus[2].data = noise("f8", (3, 4))
        hdus[3] = fits.CompImageHDU(noise("u2"), name="SCI", tile_shape=(8, 9))
        hdus[3].ver = 3
    program("rewrite", path, "plain.asdf")
    with fits.open(path) as hdus, libasdf.open(path) as ours:
        with asdf.open(tmp_path / "plain.asdf") as saved:
            for number, key in enumerate(["a", "b", "c", "unnamed"], 1):
                assert_same(ours[key][1:30:3, 2:], hdus[number].data[1:30:3, 2:])
                assert_same(saved[key][:], hdus[number].data)


def test_a_url_gives_a_tile_for_few_of_its_bytes(tmp_path, monkeypatch):
    servers.isolate(monkeypatch, tmp_path)
    pixels = noise("u2", (1500, 1500))
    hdus = [fits.ImageHDU(pixels.copy()), fits.CompImageHDU(pixels.copy(), tile_shape=(100, 100))]
    embed(tmp_path / "in.fits", {"shifted": 1, "packed": 2}, *hdus)
    with servers.Server(tmp_path) as server, libasdf.open(f"{server.url}/in.fits") as file:
        for key in ["shifted", "packed"]:
            assert_same(file[key][790:820, 380:430], pixels[790:820, 380:430])
        assert len(server.seen) < 12
        assert server.fetched() < pixels.nbytes / 4
        assert_same(file["packed"][:], pixels)


def test_a_missing_hdu_spoils_only_its_array(program, product):
    with fits.open(product, mode="update") as hdus:
        del hdus["ERR"]
    assert 'no HDU for "fits:ERR,1"' in program("get", "--json", product, "err", status=1).stderr
    assert "fits:ERR,1" in program("rewrite", product, "plain.asdf", status=1).stderr
    with libasdf.open(product) as file:
        assert_is_the_product(file)


def test_a_table_hdu_gives_its_physical_records(convert, tmp_path):
    dtype = datamodels.SpecModel().get_dtype("spec_table")
    rows = np.zeros(3, dtype)
    rows["WAVELENGTH"], rows["DQ"] = [1.5, 2.5, 3.5], [0, 2**31, 2**32 - 1]
    model = datamodels.MultiSpecModel()
    model.spec.extend([datamodels.SpecModel(spec_table=rows[start:].copy()) for start in (0, 1)])
    convert.load(Path(model.save(tmp_path / "x1d.fits")).read_bytes())
    for opened in [libasdf.open(convert.fits), asdf.open(convert.asdf)]:
        with opened as file:
            table = np.asarray(file["spec"][1]["spec_table"])
            for name in ["WAVELENGTH", "DQ"]:
                assert table[name].tolist() == rows[name][1:].tolist()


def test_from_fits_puts_the_tree_at_the_root(convert, product):
    assert convert.load(product.read_bytes()) == ""
    assert_is_plain(convert.asdf)
    with asdf.open(convert.asdf) as file:
        paths = [hdu.get("data_path") for hdu in file["fits"]["hdus"]]
        assert paths[:4] == [None, "/data", "/dq", "/err"]
    convert("rewrite", convert.asdf, convert.asdf, "--compress=lz4")
    convert("set", convert.asdf, "mine", "1")
    convert.assert_comes_back()


def test_edits_of_the_tree_and_its_arrays_go_back(convert, product):
    convert.load(product.read_bytes())
    convert("set", convert.asdf, "meta/origin_note", "edited")
    with asdf.open(convert.asdf) as file:
        file["dq"] = DQ[::-1]
        file.write_to(convert.folder / "edited.asdf")
    (convert.folder / "edited.asdf").replace(convert.asdf)
    hdus = convert.export()
    assert hdus[-1].stored["NAXIS1"] < 20_000
    with datamodels.open(convert.out) as model:
        assert_same(model.dq, DQ[::-1])
        assert model.meta.origin_note == "edited"
        assert model.meta.wcs(3, 4) == sky_wcs()(3, 4)


def test_keys_that_the_layout_needs_are_displaced(convert, tmp_path):
    hdus = fits.ImageHDU(noise("i2"), name="FIRST"), fits.ImageHDU(noise("f4"), name="SECOND")
    embed(tmp_path / "made.fits", {"first": 1, "data": 2, "fits": 2}, *hdus)
    assert "fits/displaced/data" in convert.load((tmp_path / "made.fits").read_bytes())
    with convert.tree() as file:
        assert_same(file["data"], noise("i2"))
        assert_same(file["first"], noise("i2"))
        assert_same(file["fits"]["displaced"]["data"], noise("f4"))
        assert_same(file["fits"]["displaced"]["fits"], noise("f4"))


def test_a_damaged_tree_is_carried(convert, program):
    content = (CASES / "embedded_tree.fits").read_bytes().replace(b"nominal}", b"nominal]")
    assert "its ASDF tree is carried as opaque bytes" in convert.load(content)
    assert "line " in program("info", convert.fits, status=1).stderr


def test_a_save_does_not_vouch_for_a_damaged_hdu(program, product):
    with fits.open(product) as hdus:
        hdus.writeto(product.parent / "summed.fits", checksum=True)
    content = (product.parent / "summed.fits").read_bytes()
    program("rewrite", "summed.fits", "plain.asdf")
    product.write_bytes(content.replace(SCI[5].astype(">f4").tobytes(), bytes(200), 1))
    assert "HDU 1 fails its DATASUM" in program("rewrite", product, "out.asdf", status=1).stderr
    with libasdf.open(product) as file, pytest.raises(libasdf.Error, match="DATASUM"):
        file.save(product.parent / "out.asdf")
    program("rewrite", product, "out.asdf", "--ignore-checksums")
    with pytest.raises(libasdf.Error, match="DATASUM"):
        libasdf.write(product.parent / "out.asdf", {"copy": libasdf.open(product)["data"]})
    program("verify-checksums", "summed.fits")
    program("--verify", "get", product, "dq")
    for words in [
        ["verify-checksums", product],
        ["--verify", "get", product, "data"],
        ["to-fits", product, "out.fits"],
    ]:
        assert "HDU 1 fails its DATASUM" in program(*words, status=1).stderr


@pytest.mark.parametrize("blank", ["", "0"])
def test_a_blank_datasum_does_not_excuse_a_wrong_checksum(blank, program, product):
    with fits.open(product) as hdus:
        hdus[1].header["DATASUM"] = blank
        hdus[1].add_checksum(override_datasum=True)
        hdus.writeto(product.parent / "summed.fits")
    assert fits.getval(product.parent / "summed.fits", "DATASUM", 1) == blank
    content = (product.parent / "summed.fits").read_bytes()
    product.write_bytes(content.replace(SCI[5].astype(">f4").tobytes(), bytes(200), 1))
    assert "HDU 1 fails" in program("verify-checksums", product, status=1).stderr
    assert "HDU 1 fails" in program("rewrite", product, "out.asdf", status=1).stderr


def test_python_is_told_what_to_do_with_a_plain_fits_file():
    with pytest.raises(libasdf.Error, match="no ASDF tree in it; `asdf from-fits`"):
        libasdf.open(CASES / "heap_gap.fits")
