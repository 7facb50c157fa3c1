"""Which of astropy's objects stand for a frame's coordinates."""

from typing import Any

from astropy import units
from astropy.coordinates import SkyCoord, SpectralCoord, StokesCoord, frame_transform_graph
from astropy.time import Time

from .wcs import Axis

# Other celestial frames need an observer or a time, which an axis does not tell.
_KNOWN_FRAMES = {
    "icrs",
    "fk5",
    "fk4",
    "fk4noeterms",
    "galactic",
    "supergalactic",
    "barycentricmeanecliptic",
    "barycentrictrueecliptic",
}


def objects(axes: tuple[Axis, ...]) -> tuple[list[Any], dict[str, Any]]:
    """`world_axis_object_components` and `world_axis_object_classes`."""
    components: list[Any] = []
    classes: dict[str, Any] = {}
    pair = [axis for kind in ("longitude", "latitude") for axis in axes if axis.kind == kind]
    for index, axis in enumerate(axes):
        unit = units.Unit(axis.unit, parse_strict="silent")
        key = axis.kind if axis.kind not in classes else f"{axis.kind}{index}"
        if axis in pair and len(pair) == 2 and axis.system in _KNOWN_FRAMES:
            components.append(("celestial", pair.index(axis), _angle(axis.kind[:3], unit)))
            classes["celestial"] = _sky(*pair)
        elif axis.kind == "time" and (epoch := _time(axis.epoch, axis.system)) is not None:
            components.append((key, 0, lambda time, e=epoch, u=unit: (time - e).to_value(u)))
            classes[key] = (
                Time,
                (),
                {},
                lambda x, e=epoch, u=unit: x if isinstance(x, Time) else e + x * u,
            )
        elif axis.kind == "stokes":
            components.append((key, 0, "value"))
            classes[key] = (StokesCoord, (), {})
        else:
            components.append((key, 0, lambda quantity, u=unit: quantity.to_value(u)))
            kind = SpectralCoord if axis.kind == "spectral" else units.Quantity
            classes[key] = (kind, (), {"unit": unit})
    return components, classes


def _angle(name: str, unit: Any) -> Any:
    return lambda position: getattr(position.spherical, name).to_value(unit)


def _sky(longitude: Axis, latitude: Axis) -> tuple[Any, ...]:
    frame = frame_transform_graph.lookup_name(longitude.system)
    has_equinox = longitude.epoch and "equinox" in frame.frame_attributes
    frame = frame(equinox=longitude.epoch) if has_equinox else frame()
    return SkyCoord, (), {"frame": frame, "unit": (longitude.unit, latitude.unit)}


def _time(text: str, scale: str) -> Any:
    """The time that `text` spells, or `None` for one such as a bare number."""
    try:
        return Time(text, scale=scale or None)
    except ValueError:
        return None
