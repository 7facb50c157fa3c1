"""Holds times against astropy, both ways."""

import json
import random

import asdf
import astropy.units as u
import numpy as np
import pytest
from astropy.coordinates import EarthLocation
from astropy.time import Time
from astropy.utils import iers
from test_tree import HEAD

pytestmark = [
    pytest.mark.filterwarnings("ignore:ERFA function"),
    pytest.mark.filterwarnings("error::asdf.exceptions.AsdfWarning"),
]
iers.conf.auto_download = False

SCALES = ["utc", "tai", "tt", "tcg", "tdb", "tcb"]
NUMERIC = ["jd", "mjd", "byear", "jyear", "decimalyear"]
NUMERIC += ["unix", "unix_tai", "gps", "cxcsec", "galexsec"]
SPELLED = ["iso", "isot", "yday", "fits", "byear_str", "jyear_str"]
INDIRECT = ["datetime", "datetime64", "ymdhms", "plot_date"]
DATES = ["2000-01-01 12:00", "2024-02-29 23:59:59.25", "2016-12-31 18:00", "1969-12-31 23:59:59"]
DATES += ["1500-03-01 06:00", "1963-06-01", "1968-05-01", "1999-01-01 00:00:10", "2400-02-01"]
PLACE = (-70.7366, -30.2407, 2715.5)


@pytest.fixture
def times(build, tmp_path):
    """Runs times.c on `times.asdf`, far from Greenwich."""

    def run(mode, *words, **options):
        done = build("times.c").run(
            mode, "times.asdf", *words, cwd=tmp_path, env={"TZ": "NZST-12"}, **options
        )
        return [json.loads(line) for line in done.stdout.splitlines()]

    return run


@pytest.fixture
def read(times, tmp_path):
    """Reads times from their YAML."""

    def run(nodes, **options):
        items = "".join(f"- !time/time-1.4.0 {node}\n" for node in nodes)
        (tmp_path / "times.asdf").write_text(f"{HEAD.format('1.6.0', '1.1.0')}times:\n{items}...\n")
        return times("read", **options)

    return run


def assert_same_date(got, time, tolerance=1e-4):
    year, month, day, hour, minute, second = time.ymdhms
    days = np.datetime64(f"{year:04}-{month:02}-{day:02}").astype(int)
    whole = int(days) * 86400 + int(hour) * 3600 + int(minute) * 60
    assert got["parsed"], got
    assert abs(got["seconds"] - whole + got["nanos"] / 1e9 - second) < tolerance, (got, time.isot)


def in_format(time, name):
    return time.replicate(format=name)


@pytest.mark.parametrize("scale", [None, *SCALES])
def test_numbers_give_astropys_date_in_every_scale(read, scale):
    chance = random.Random(7)
    moments = [Time(date) for date in DATES]
    moments += [Time(chance.uniform(36000, 62000), format="mjd") for _ in range(24)]
    cases = [(float(moment.to_value(name)), name) for moment in moments for name in NUMERIC]
    stated = f", scale: {scale}" if scale else ""
    results = read(f"{{value: {value!r}, format: {name}{stated}}}" for value, name in cases)
    for got, (value, name) in zip(results, cases, strict=True):
        assert (got["value"], got["format"], got["scale"]) == (repr(value), name, scale or "utc")
        # Only the main terms of TDB are reckoned with, and they drift over the centuries.
        tolerance = 3e-4 if scale in ("tdb", "tcb") else 1e-4
        assert_same_date(got, Time(value, format=name, scale=scale), tolerance)


def test_what_python_writes_is_read(times, tmp_path):
    place = EarthLocation.from_geodetic(*PLACE)
    written = [
        in_format(Time(date, scale=scale, location=location), name)
        for date in DATES[:4]
        for name in NUMERIC + SPELLED + INDIRECT
        for scale, location in [("utc", None), ("tt", place), ("tai", place.to(u.km))]
    ]
    asdf.AsdfFile({"times": written}).write_to(tmp_path / "times.asdf")
    expected = asdf.load(tmp_path / "times.asdf")["times"]
    for got, time in zip(times("read"), expected, strict=True):
        assert_same_date(got, time)
        assert got["location"] == pytest.approx([0, 0, 0] if time.location is None else PLACE)


@pytest.mark.parametrize("standard", ["1.5.0", "1.6.0"])
def test_python_reads_what_is_written(times, tmp_path, standard):
    moment = Time("2024-02-29 10:20:30.5")
    cases = [(str(moment.to_value(name)), name, name) for name in NUMERIC + SPELLED]
    cases += [(moment.isot, name, "isot") for name in ["iso", "mjd", *INDIRECT]]
    cases += [("J2000.5", "jyear", "jyear_str"), ("B1950.0", "byear", "byear_str")]
    cases += [("1e9", "unix", "unix"), ("060000", "mjd", "mjd"), ("2000.5", "jyear_str", "jyear")]
    if standard == "1.5.0":
        cases = [case for case in cases if case[1] not in ("unix_tai", "galexsec")]
    cases = [(*case, *rest) for case in cases for rest in [("utc", (0, 0, 0)), ("tt", PLACE)]]
    asdf.AsdfFile(version=standard).write_to(tmp_path / "times.asdf")
    words = [word for value, name, _, scale, at in cases for word in (value, name, scale, *at)]
    results = times("write", *words, valgrind=True)
    loaded = asdf.load(tmp_path / "times.asdf")["times"]
    for got, time, (value, _, spelled, scale, place) in zip(results, loaded, cases, strict=True):
        value = float(value) if spelled in NUMERIC else value
        expected = Time(value, format=spelled, scale=None if scale == "utc" else scale)
        assert_same_date(got, expected)
        assert_same_date(got, time)
        assert (got["reparsed"], tuple(got["location"])) == (got["seconds"], place)
        if any(place):
            assert [part.value for part in time.location.geodetic] == pytest.approx(place)


def test_dates_in_every_spelling(read):
    cases = {
        "J2000.0": "2000-01-01 12:00",
        "{value: 51589.0, format: mjd}": "2000-02-15",
        "2031-05-06": "2031-05-06",
        "'2031:126'": "2031-05-06",
        "2031-05-06 07:08": "2031-05-06 07:08",
        "1969-12-31T23:59:59": "1969-12-31 23:59:59",
        "{value: -86400.25, format: unix}": "1969-12-30 23:59:59.75",
        "{value: 1700000000.1, format: unix}": "2023-11-14 22:13:20.1",
        "2031-05-06T07:08:09.123456789Z": "2031-05-06 07:08:09.123456789",
        "2031-05-06T07:08:09+0230": "2031-05-06 04:38:09",
        "2031-05-06 07:08:09 -02:30": "2031-05-06 09:38:09",
        "2031-05-06t07:08:09-02": "2031-05-06 09:08:09",
        "2016-12-31T23:59:60.5": "2017-01-01 00:00:00.5",
        "'+12031-05-06T07:08:09'": "+12031-05-06T07:08:09",
        "{value: 86400, format: utime}": "1979-01-02",
        "{value: 86400, format: tai_seconds}": "1958-01-02",
        "{value: 730120.25, format: plot_date}": "2000-01-01 06:00",
    }
    for got, date in zip(read(cases), cases.values(), strict=True):
        assert_same_date(got, Time(date), tolerance=1e-9)


def test_a_plot_date_is_written_as_its_date(times):
    (got,) = times("write", "730120.25", "plot_date", "utc", 0, 0, 0)
    assert (got["value"], got["format"]) == ("2000-01-01T06:00:00", "plot_date")


def test_a_location_in_the_older_forms(read):
    x, y, z = (part.to_value(u.km) for part in EarthLocation.from_geodetic(*PLACE).geocentric)
    places = [f"x: {x}, y: {y}, z: {z}, unit: km"]
    places += ["longitude: {}, latitude: {}, height: {}".format(*PLACE)]
    for got in read(f"{{value: J2000.0, location: {{{place}}}}}" for place in places):
        assert got["location"] == pytest.approx(PLACE)


def test_bad_times_are_refused_or_left_unparsed(read):
    refused = ["yesterday", "12.5", "[J2000.0]", "{format: jd}", "{value: [1], format: jd}"]
    refused += ["{value: 1, format: weeks}", "{value: 2000.0, format: jyear_str}"]
    refused += ["{value: J2000.0, scale: 3}"]
    assert read(refused, valgrind=True) == [None] * len(refused)

    unparsed = ["2031-02-30", "2031-05-06T25:00:00", "2031-05-06 at noon", "J2000x"]
    unparsed += [f"{{value: {value}, format: jd}}" for value in ("soon", ".nan", "9.0e+14", "é")]
    results = read(unparsed, valgrind=True)
    assert [(got["parsed"], got["seconds"]) for got in results] == [(0, 0)] * len(unparsed)

    (got,) = read(["{value: J2000.0, scale: local, base_format: weeks, location: here}"])
    assert (got["parsed"], got["format"], got["scale"]) == (1, "jyear", "utc")
