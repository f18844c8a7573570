import os
import shutil
from pathlib import Path

import pytest

# Importing the package also stands in for mmcv's compiled ops, before any test imports mmdet.
from mmmetallo.synth import write_dataset


@pytest.fixture(scope="session")
def real_data():
    """The folder of public micrographs, which the project does not ship."""
    if "MMMETALLO_DATA" not in os.environ:
        pytest.skip("MMMETALLO_DATA does not name the folder of public micrographs")
    return Path(os.environ["MMMETALLO_DATA"]).resolve()


@pytest.fixture(scope="session")
def generated(tmp_path_factory):
    """A few small generated images, in the folders spmid and mpmid."""
    root = tmp_path_factory.mktemp("generated")
    for kind in ("spmid", "mpmid"):
        write_dataset(kind, root / kind, count=12, size=96, seed=0)
    return root


@pytest.fixture(scope="session")
def browser():
    """Headless Chromium, as a Selenium driver."""
    if not (driver := shutil.which("chromedriver")):
        pytest.skip("chromedriver is not on PATH")
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    for flag in ("headless", "disable-gpu", "disable-dev-shm-usage", "disable-component-update"):
        options.add_argument(f"--{flag}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Chromium has none for root
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chromium:
        yield chromium


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MMMETALLO_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield
