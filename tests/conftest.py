import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def real_data():
    """The folder of public micrographs, which the project does not ship."""
    if "MMMETALLO_DATA" not in os.environ:
        pytest.skip("MMMETALLO_DATA does not name the folder of public micrographs")
    return Path(os.environ["MMMETALLO_DATA"]).resolve()
