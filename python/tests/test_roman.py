"""A Roman product goes open, convert, edit, save, and is the mission's with that edit alone."""

import difflib
import shutil
import warnings

import libasdf
import numpy as np
import pytest
import roman_datamodels
from astropy import coordinates, units
from astropy.modeling import models
from astropy.time import Time
from gwcs import WCS, coordinate_frames
from support import yaml_of


@pytest.fixture(scope="module")
def product(tmp_path_factory):
    model = roman_datamodels.datamodels.ImageModel.create_fake_data(shape=(8, 8))
    sky = coordinate_frames.CelestialFrame(reference_frame=coordinates.ICRS(), name="world")
    detector = coordinate_frames.Frame2D(name="detector", unit=(units.pix, units.pix))
    model.meta.wcs = WCS([(detector, models.Shift(1) & models.Shift(2)), (sky, None)])
    model.save(path := tmp_path_factory.mktemp("roman") / "l2.asdf", all_array_compression="lz4")
    libasdf.open(path).save()
    return path


def changed_lines(before, after):
    lines = difflib.ndiff(*(yaml_of(path).splitlines() for path in (before, after)))
    return [line[1:].strip() for line in lines if line.startswith("+")]


@pytest.mark.parametrize("assigns", [False, True])
def test_an_edit_of_the_model(product, tmp_path, assigns):
    with libasdf.open(path := shutil.copy(product, tmp_path)) as file:
        model = file.convert("roman")
        assert type(model).__name__ == "WfiImage" and model.meta.wcs(0, 0) == (1, 2)
        model.meta.exposure.nresultants = 9
        model.data[2, 3] = 5
        assert not model.dq.any()
        if assigns:
            file["roman"] = model
        file.save()
    lines = changed_lines(product, path)
    assert [line for line in lines if not line.startswith(("source", "byteorder"))] == [
        "nresultants: 9"
    ]
    with warnings.catch_warnings(action="error"), roman_datamodels.open(path) as opened:
        opened.validate()
        assert opened.meta.exposure.nresultants == 9 and np.argwhere(opened.data).tolist() == [
            [2, 3]
        ]


def test_edits_by_path(product, tmp_path):
    with libasdf.open(path := shutil.copy(product, tmp_path)) as file:
        file["roman/meta/exposure/start_time"] = "2027-01-02T03:04:05.000"
        file["roman/meta/exposure/end_time"] = Time("2027-01-02T04:00:00")
        file.save()
    assert len(changed_lines(product, path)) == 2
    with warnings.catch_warnings(action="error"), roman_datamodels.open(path) as opened:
        opened.validate()
        assert (
            opened.meta.exposure.end_time - opened.meta.exposure.start_time
        ).sec == pytest.approx(3355)
