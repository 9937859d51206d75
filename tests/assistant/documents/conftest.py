from contextlib import closing

import pytest

from assistant.documents.reading import Reader


@pytest.fixture(scope="package")
def reader():
    with closing(Reader()) as started:
        yield started
