"""Our own sample files, and real microRTS data, which is GPL and so lives outside the project."""

from pathlib import Path

import pytest

SAMPLES = Path(__file__).with_name("samples")
SHARED = Path(__file__).resolve().parents[2] / "shared"
DATA = SHARED / "data"

needs_shared = pytest.mark.skipif(
    not DATA.is_dir(), reason="no real microRTS data beside the checkout"
)
