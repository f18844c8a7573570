"""Lengths as people and instruments write them."""

import math
import re
import unicodedata

from mmmetallo.errors import InputError

_MICROMETRES = {
    "pm": 1e-6,
    "å": 1e-4,
    "angstrom": 1e-4,
    "nm": 1e-3,
    "nanometer": 1e-3,
    "nanometre": 1e-3,
    "um": 1.0,
    "micron": 1.0,
    "micrometer": 1.0,
    "micrometre": 1.0,
    "mm": 1e3,
    "millimeter": 1e3,
    "millimetre": 1e3,
    "cm": 1e4,
    "m": 1e6,
}
_LENGTH = re.compile(
    r"\+?((?:\d+[.,]?\d*|[.,]\d+)(?:e[-+]?\d+)?)\s*([^\W\d]*)(?:\s*/\s*(?:px|pixel))?"
)


def plain_text(text: str) -> str:
    """Lower case, plain spaces, and u for either micro sign."""
    return unicodedata.normalize("NFKC", text).lower().replace("μ", "u").strip()


def micrometres_in(unit: str) -> float | None:
    """The length of a unit in micrometres, or None if it is not a metric length."""
    unit = plain_text(unit)
    return _MICROMETRES.get(unit.removesuffix("s") if len(unit) > 3 else unit)


def parse_length(text: str, unit: str = "") -> float:
    """Micrometres in a positive length such as "39 nm" or "0,039um". `unit` serves bare numbers."""
    match = _LENGTH.fullmatch(plain_text(text))
    if not match:
        raise InputError(f"{text!r} is not a length. Write it like 39nm or 0.039um.")
    number, own_unit = match.groups()
    factor = micrometres_in(own_unit or unit)
    if factor is None:
        raise InputError(f"{text!r} has no known unit. Write nm, um or mm after the number.")
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", number):
        raise InputError(
            f"The comma in {text!r} may mark decimals or thousands."
            f" Write {number.replace(',', '.')} or {number.replace(',', '')}."
        )
    length = float(number.replace(",", ".")) * factor
    if not 0 < length < math.inf:
        raise InputError(f"{text!r} is not a usable length. Give one above zero.")
    return length
