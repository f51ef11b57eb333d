import pytest

from tests.support.activities import started


@pytest.fixture
def agent(company):
    return started(company)
