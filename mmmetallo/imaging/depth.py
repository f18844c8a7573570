"""Bringing stored values of any depth to 8 bits, so that one picture gives the same pixels."""

import numpy as np

from mmmetallo.imaging.stored import row_bands

_SENSOR_BITS = (8, 10, 12, 14, 16)
_FEWEST_LEVELS = 32


def value_range(values: np.ndarray) -> tuple[float, float]:
    """The least and greatest finite value; zeros if there is none."""
    low, high = np.inf, -np.inf
    for band in row_bands(*values.shape[:2]):
        part = values[band]
        if part.dtype.kind == "f":
            part = part[np.isfinite(part)]
        if part.size:
            low, high = min(low, float(part.min())), max(high, float(part.max()))
    return (low, high) if low <= high else (0.0, 0.0)


def to_uint8(values: np.ndarray) -> np.ndarray:
    """Map the range that the values were recorded in to 0..255. NaN becomes black.

    That range is 0..1 for floats within it, else the smallest of 8, 10, 12, 14 and 16 bits that
    holds them. Values that fit none, or would lose their contrast in it, are stretched instead.
    """
    if values.dtype == np.uint8:
        return values
    low, high = value_range(values)
    mapping = _nominal_mapping(low, high, values.dtype.kind == "f")
    if mapping is None or _loses_contrast(values, high - low, *mapping):
        mapping = (low, 255 / (high - low) if high > low else 0.0)
    return _apply(values, *mapping)


def _nominal_mapping(low: float, high: float, is_float: bool) -> tuple[float, float] | None:
    """(black, gain) such that the 8-bit value is (value - black) * gain, rounded."""
    if low < 0 or high >= 2 ** _SENSOR_BITS[-1]:
        return None
    if is_float and high <= 1:
        return 0.0, 255.0
    step = next(2 ** (bits - 8) for bits in _SENSOR_BITS if high < 2**bits)
    return (step - 1) / 2, 1 / step  # keeps the top 8 bits: right for both v << 8 and v * 257


def _loses_contrast(values: np.ndarray, span: float, black: float, gain: float) -> bool:
    if span * gain >= _FEWEST_LEVELS:
        return False
    sample = values[:: values.shape[0] // 512 + 1, :: values.shape[1] // 512 + 1]
    distinct = np.unique(sample[np.isfinite(sample)])[:, None]
    return np.unique(_apply(distinct, black, gain)).size < distinct.size


def _apply(values: np.ndarray, black: float, gain: float) -> np.ndarray:
    result = np.empty(values.shape, np.uint8)
    exact = np.promote_types(values.dtype, np.float32)
    for band in row_bands(*values.shape[:2]):
        with np.errstate(invalid="ignore"):
            scaled = (values[band].astype(exact) - black) * gain
        result[band] = np.rint(np.fmin(np.fmax(scaled, 0), 255))  # fmax turns NaN into 0
    return result
