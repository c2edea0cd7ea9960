import os

import boto3
import pytest
from moto import mock_aws

from world.office import Office

os.environ |= {
    "AWS_ACCESS_KEY_ID": "dummy",
    "AWS_SECRET_ACCESS_KEY": "dummy",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_EC2_METADATA_DISABLED": "true",
}


@pytest.fixture(scope="session")
def aws():
    """One session for all tests, since botocore takes a while to load its data."""
    return boto3.Session("dummy", "dummy", region_name="us-east-1")


@pytest.fixture
def office(aws):
    with mock_aws():
        office = Office(aws)
        yield office
        office.close()
