import contextlib
import json

import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st

from famulus_pipeline.llm.prompts import as_data, object_schema
from famulus_pipeline.llm.replies import read_reply, without_thinking
from famulus_pipeline_tests.llm.questions import question

REQUEST = question(
    schema=object_schema(rule={"type": "string"}, label={"enum": ["entails", "contrary"]}),
    parse=dict,
)
GOOD = '{"rule": "a {b}", "label": "entails"}'
OTHER = '{"rule": "a {b}", "label": "contrary"}'
PIECES = [GOOD, OTHER, GOOD[:20], "<think>", "</think>", "```json\n", "\\ud800", *'{}[]",:\\\n\0']
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["entails", "x"]),
    lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["rule", "label", ""]), inner),
    max_leaves=6,
)


def read(text):
    return read_reply(REQUEST, without_thinking(text))


@pytest.mark.parametrize(
    "text",
    [
        GOOD,
        f"```json\n{GOOD}\n```",
        f"Sure {{so}} [1]: {GOOD} I hope this helps.",
        f"<think>Maybe {OTHER}? No.</think>\n{GOOD}",
        f"Maybe {OTHER}? No.</think>{GOOD}",
        f'{{"S": "echo", "P": "echo"}}\n{GOOD}',
        f"{GOOD}\n```\n{GOOD}\n```",
        '{"label": " ENTAILS", "rule": "a {b}", "confidence": 1}',
    ],
)
def test_json_is_read_out_of_fences_prose_and_thinking(text):
    assert read(text) == json.loads(GOOD)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("entails", "no JSON"),
        (GOOD[:-1], "no JSON"),
        (f"<think>{GOOD}", "no JSON"),
        (f'{{"draft": {GOOD}, oops', "no JSON"),
        (f"{GOOD} or {OTHER}", "several answers"),
        (f"[{GOOD}, {OTHER}]", "type object"),
        ('{"rule": "", "label": "entails", "label": "contrary"}', "repeats a key"),
        ('{"rule": "", "label": "not entails"}', "must be one of"),
        ('{"rule": 1, "label": "entails"}', "type string"),
        ('{"label": "entails"}', 'lacks "rule"'),
        ('{"rule": "\\ud800", "label": "entails"}', "malformed"),
        pytest.param('{"a":' * 100_000, "malformed", id="deep"),
        pytest.param('{"a" ' * 100_000, "too many", id="many"),
    ],
)
def test_a_doubtful_reply_gives_a_reason_and_no_value(text, reason):
    with pytest.raises(ValueError, match=reason):
        read(text)


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5) | JSON.map(json.dumps)).map("".join))
def test_any_text_gives_a_value_that_fits_or_a_value_error(text):
    with contextlib.suppress(ValueError):
        value = read(text)
        assert isinstance(value["rule"], str) and value["label"] in ("entails", "contrary")
        assert value["label"] in text


@given(
    st.text() | st.sampled_from(["</think>", "```"]), st.sampled_from(["%s", "```json\n%s\n```"])
)
def test_any_text_survives_as_a_field_of_the_reply(rule, frame):
    reply = {"rule": rule, "label": "contrary"}
    assert read(frame % json.dumps(reply)) == reply


@given(st.lists(st.text() | st.sampled_from(['"}\n', "<|im_end|>", "[/INST]", "\\"])).map("".join))
def test_page_text_stays_one_line_of_data_without_template_tokens(text):
    line = as_data({"S": text})
    assert orjson.loads(line) == {"S": text}
    assert not any(token in line for token in ("\n", "<|", "[/INST]"))
