"""Patch-constrained robust PCA (Eq 13 of the paper), in two readings."""

import math

import cv2
import numpy as np

from mmmetallo.errors import InputError
from mmmetallo.imaging.depth import value_range
from mmmetallo.imaging.halos import as_dtype, check_grey, filter_tiles, white_level, without_halo
from mmmetallo.imaging.impulses import REACH, has_impulse_noise, suspect_impulses

MAX_EQ13_PIXELS = 2048**2
_PATCH = 64
_SPARSITY = 0.5 / math.sqrt(_PATCH)  # half the paper's lambda, for a patch
_THRESHOLDS = 1.5 * 0.7 ** np.arange(4, dtype=np.float32)  # 1 / penalty, for each ADMM iteration


def prpca(
    image: np.ndarray, reading: str = "patches", t: float = 1.0, only_if_noisy: bool = False
) -> np.ndarray:
    """Remove impulse noise from a grey image. The result has the same shape, dtype and range.

    "patches" departs from Eq 13: it minimises the sum of the nuclear norms of 64 px patches, less
    their means, plus lambda |E|_1, with E allowed only on pixels that look like impulses. Every
    other pixel is returned as it is.

    "eq13" solves the printed objective with the paper's lambda and gamma, whose constant is `t`.
    It erases the microstructure, and is here for comparison.

    `only_if_noisy` spares an image without salt and pepper, and with it any one-pixel particles.
    """
    check_grey(image)
    if reading == "eq13":
        return _printed_prpca(image, t)
    if reading != "patches":
        raise InputError(f"prpca: unknown reading {reading!r}. Choose 'patches' or 'eq13'.")
    low, high = value_range(image)
    if low == high or (only_if_noisy and not _is_noisy(image, low, high)):
        return image.copy()
    return filter_tiles(image, REACH, lambda tile: _clean_tile(tile, low, high))


def _is_noisy(image: np.ndarray, low: float, high: float) -> bool:
    gain = 255 / (high - low)
    return has_impulse_noise(cv2.convertScaleAbs(image, alpha=gain, beta=-low * gain))


def _clean_tile(tile: np.ndarray, low: float, high: float) -> np.ndarray:
    exact = np.promote_types(tile.dtype, np.float32)
    unit = ((tile.astype(exact) - low) / (high - low)).astype(np.float32)
    unit = np.fmin(np.fmax(unit, 0), 1)  # NaN counts as black, and so as an impulse if alone
    suspect = without_halo(suspect_impulses(np.rint(unit * 255).astype(np.uint8)), REACH)
    guess = without_halo(cv2.medianBlur(unit, 3), REACH)

    noisy, free, start = map(_to_patches, (without_halo(unit, REACH), suspect, guess))
    busy = free.any(axis=(2, 3))
    noise = np.zeros_like(noisy)
    noise[busy] = _sparse_part(noisy[busy], free[busy], start[busy])
    noise = noise.swapaxes(1, 2).reshape(len(noise) * _PATCH, -1)[: len(guess), : guess.shape[1]]

    result = without_halo(tile, REACH).copy()
    changed = noise != 0
    clean = (without_halo(unit, REACH)[changed] - noise[changed]).astype(np.float64)
    result[changed] = as_dtype((low + clean * (high - low)).clip(low, high), tile.dtype)
    return result


def _to_patches(tile: np.ndarray) -> np.ndarray:
    """(rows, columns, P, P). Short sides are mirrored: a repeat would add no rank."""
    height, width = tile.shape
    padded = np.pad(tile, ((0, -height % _PATCH), (0, -width % _PATCH)), "symmetric")
    return padded.reshape(len(padded) // _PATCH, _PATCH, -1, _PATCH).swapaxes(1, 2)


def _sparse_part(noisy: np.ndarray, free: np.ndarray, start: np.ndarray) -> np.ndarray:
    """E of each (P, P) patch, by a few iterations of ADMM from the guess `start`.

    As only the free pixels move, the singular vectors hardly do. They are found once, which
    replaces the nuclear norm by an upper bound that is tight at the start.
    """
    sparse = (noisy - start) * free
    data = noisy - start.mean(axis=(1, 2), keepdims=True)
    first = data - sparse
    basis = np.linalg.eigh(first.swapaxes(1, 2) @ first)[1]
    dual = np.zeros_like(data)
    for threshold in _THRESHOLDS:
        target = data + threshold * dual
        components = (target - sparse) @ basis
        strengths = np.sqrt(np.einsum("nij,nij->nj", components, components))
        components *= (1 - threshold / np.maximum(strengths, threshold))[:, None]
        residual = target - components @ basis.swapaxes(1, 2)
        sparse = _shrink(residual, _SPARSITY * threshold) * free
        dual = (residual - sparse) / threshold
    return sparse


def _printed_prpca(image: np.ndarray, t: float) -> np.ndarray:
    if not t > 0:
        raise InputError(f"prpca: t must be above 0, not {t}.")
    if image.size > MAX_EQ13_PIXELS:
        raise InputError("prpca: 'eq13' takes at most 2048 x 2048 pixels. Use 'patches', or crop.")
    root, white = math.sqrt(max(image.shape)), white_level(image)
    clean = solve_eq13(image.astype(np.float64) / white, 1 / root, 1 / math.ceil(root / t))
    return as_dtype(clean * white, image.dtype)


def solve_eq13(data: np.ndarray, lam: float, gamma: float, tolerance: float = 1e-4) -> np.ndarray:
    """The A that minimises |A|_* + lam |data - A|_1 + gamma |A|_F^2, by ADMM.

    The last term is Eq 13's sum over patches: their squared norms add up to the whole image's.
    """
    size = float(np.linalg.norm(data))
    if size == 0:
        return data.copy()
    penalty = data.size / (4 * np.abs(data).sum())
    sparse, dual = np.zeros_like(data), np.zeros_like(data)
    for _ in range(2000):
        left, values, right = np.linalg.svd(data - sparse + dual / penalty, full_matrices=False)
        clean = (left * (np.maximum(penalty * values - 1, 0) / (penalty + 2 * gamma))) @ right
        previous, sparse = sparse, _shrink(data - clean + dual / penalty, lam / penalty)
        residual = data - clean - sparse
        dual += penalty * residual
        if max(np.linalg.norm(residual), np.linalg.norm(sparse - previous)) < tolerance * size:
            break
    return clean


def _shrink(values: np.ndarray, threshold: float) -> np.ndarray:
    return values - values.clip(-threshold, threshold)
