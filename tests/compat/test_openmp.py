import subprocess
import sys

import pytest


@pytest.mark.skipif(sys.platform != "linux", reason="finds OpenMP among torch's libraries")
def test_opencv_does_not_let_openmp_drop_torch_s_threads(monkeypatch):
    """conda's build would. Pip's has no OpenMP."""
    monkeypatch.delenv("OPENCV_FOR_OPENMP_DYNAMIC_DISABLE")
    code = (
        "import mmmetallo, cv2, ctypes, torch;"
        "print(ctypes.CDLL(torch._C.__file__).omp_get_dynamic())"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "0"
