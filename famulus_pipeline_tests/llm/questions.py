"""The smallest useful request, and faults that cost a test no time."""

from operator import itemgetter

from famulus_pipeline.llm.prompts import object_schema
from famulus_pipeline.llm.request import Request
from famulus_pipeline_tests.mock_llm import Http

YES = {"true": True}
SCHEMA = object_schema(true={"type": "boolean"})
_PARSE = itemgetter("true")


def question(text=0, **options):
    defaults = {"system": "Is it true?", "schema": SCHEMA, "parse": _PARSE}
    return Request(user=str(text), **defaults | options)


def fault(status, message="scripted fault", **error):
    return Http(status, {"error": {"message": message, **error}}, {"retry-after-ms": "1"})


def answered(process):
    """How many usable answers a process of the fixture ``start`` got."""
    return int(process.communicate(timeout=60)[0].split()[0])
