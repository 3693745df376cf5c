"""Turns the true curves of Esri JSON into straight segments. GDAL's driver for the format drops them.

Points are complex numbers here, which makes a rotation a product.
"""

import cmath
from typing import Any

import numpy as np
from numpy.typing import NDArray

STEP = np.radians(4)
"""The widest step along an arc, as GDAL takes it."""
BEZIER_STEPS = 32

Points = NDArray[np.complex128]


@np.errstate(all="ignore")
def linearise_esri(geometry: dict[str, Any]) -> dict[str, Any] | None:
    """Give a geometry of `curveRings` or `curvePaths` as one of `rings` or `paths`, or None if it is malformed."""
    key, plain = ("curveRings", "rings") if geometry.get("curveRings") else ("curvePaths", "paths")
    try:
        return {plain: [_line(segments) for segments in geometry[key]]}
    except (ArithmeticError, LookupError, TypeError, ValueError):
        return None


def _line(segments: list[Any]) -> list[tuple[float, float]]:
    points: list[complex] = []
    for segment in segments:
        match segment:
            case {"c": [end, interior]}:
                points.extend(_circular(points[-1], _point(interior), _point(end)))
            case {"a": [end, centre, minor, clockwise, *ellipse]}:
                points.extend(_elliptic(points[-1], _point(end), _point(centre), minor, clockwise, *ellipse))
            case {"b": [end, first, second]}:
                points.extend(_bezier(points[-1], _point(first), _point(second), _point(end)))
            case _:
                end = segment
        points.append(_point(end))
    return [(float(point.real), float(point.imag)) for point in points]


def _point(position: list[float]) -> complex:
    return complex(position[0], position[1])


def _turns(sweep: float) -> Points:
    """The rotations that lead to the points between an arc's ends."""
    return np.exp(1j * np.linspace(0, sweep, int(abs(sweep) / STEP) + 3)[1:-1])


def _circular(start: complex, interior: complex, end: complex) -> Points:
    if start == end:
        return _elliptic(start, end, (start + interior) / 2, minor=False, clockwise=True)
    one, other = interior - start, end - start
    turn = (one.conjugate() * other).imag
    if abs(turn) <= 1e-9 * abs(other) ** 2:
        return np.array([interior])
    centre = start + (abs(one) ** 2 * other - abs(other) ** 2 * one) / (2j * turn)
    return _elliptic(start, end, centre, minor=False, clockwise=turn < 0)


def _elliptic(
    start: complex,
    end: complex,
    centre: complex,
    minor: bool,
    clockwise: bool,
    rotation: float = 0,
    axis: float = 0,
    ratio: float = 1,
) -> Points:
    """The ellipse is stretched into a circle and back. The start point gives its size, so `axis` is not needed."""
    tilt = cmath.exp(1j * rotation)
    first, last = (complex(z.real, z.imag / ratio) for z in ((start - centre) / tilt, (end - centre) / tilt))
    direction = -1 if clockwise else 1
    sweep = (direction * cmath.phase(last / first)) % cmath.tau if start != end else cmath.tau * (not minor)
    circle = first * _turns(direction * sweep)
    return centre + tilt * (circle.real + 1j * ratio * circle.imag)


def _bezier(start: complex, first: complex, second: complex, end: complex) -> Points:
    t = np.linspace(0, 1, BEZIER_STEPS + 1, dtype=np.complex128)[1:-1]
    return (1 - t) ** 3 * start + 3 * (1 - t) ** 2 * t * first + 3 * (1 - t) * t**2 * second + t**3 * end
