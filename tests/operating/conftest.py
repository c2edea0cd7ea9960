import json

import pytest

from lucy.store.pages import Bucket


@pytest.fixture
def bucket(office, lucy, aws):
    """The stack that `lucy` acts on has Spaces."""
    formation = aws.client("cloudformation")
    body = formation.get_template(StackName="lucy")["TemplateBody"]
    declared = {"Type": "AWS::S3::Bucket", "Properties": {"BucketName": "pages"}}
    body["Resources"]["SpacesBucket"] = declared
    formation.delete_stack(StackName="lucy")
    formation.create_stack(StackName="lucy", TemplateBody=json.dumps(body))
    office.configure(LUCY_SPACES_URL="https://spaces.example/spaces", LUCY_SPACES_BUCKET="pages")
    return Bucket(lambda: aws.client("s3"), "pages")
