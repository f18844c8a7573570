"""Print the mean circularity and roundness of digitised shapes at random angles and offsets."""

import numpy as np

from mmmetallo.measure import measure_particles

# Whether a point lies in the shape whose equivalent diameter is 1.
SHAPES = {
    "disc": lambda u, v: u**2 + v**2 <= 1 / 4,
    "2:1 ellipse": lambda u, v: u**2 / 2 + 2 * v**2 <= 1 / 4,
    "square": lambda u, v: np.maximum(abs(u), abs(v)) <= np.sqrt(np.pi) / 4,
}


def main() -> None:
    rng = np.random.default_rng(0)
    for name, inside in SHAPES.items():
        for diameter in (10, 20, 50):
            tiles = []
            for angle in rng.random(200) * np.pi:
                y, x = (np.mgrid[-40:40, -40:40] + rng.random((2, 1, 1))) / diameter
                cos, sin = np.cos(angle), np.sin(angle)
                tiles.append(inside(x * cos + y * sin, y * cos - x * sin))
            table = measure_particles(np.hstack(tiles))
            means = (f"{key} {table[key].mean():.2f}" for key in ("circularity", "roundness"))
            print(f"{name}, {diameter} px:", *means)


if __name__ == "__main__":
    main()
