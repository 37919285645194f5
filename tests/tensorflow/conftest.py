"""Fixtures for the conformance tests, which load and run what Graft saves in real TensorFlow."""

import pytest
from support import Graft


@pytest.fixture
def graft(tmp_path):
    return Graft(tmp_path)
