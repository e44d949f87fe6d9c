import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from famulus_pipeline.bilateral.verdicts import REFUTATION, SIDES, VERIFICATION


@pytest.mark.parametrize(
    "reply",
    [
        "UNVERIFIED",
        "NOT VERIFIED",
        "Cannot be verified",
        "CANNOT VERIFY",
        "cannot_verify",
        "Unverifiable.",
        "Verified: no",
        "Verified: No, the sources are silent.",
        "I can’t verify this claim without the letter.",
        "I'm unable to verify it.",
        "The statement could not be verified from the record.",
        "Some say that it is verified.\n\n**Verdict:** CANNOT VERIFY",
        "<think>VERIFIED</think>Not verified.",
        '{"reason": "VERIFIED", "verdict": "NOT VERIFIED"}',
        '{"verified": false}',
    ],
)
def test_a_denied_verification_is_never_read_as_verified(reply):
    assert VERIFICATION.read(reply) == "f"


@pytest.mark.parametrize(
    "reply",
    ["CANNOT BE REFUTED", "CANNOT REFUTE", "Not refuted", "UNREFUTED", "It is irrefutable."],
)
def test_a_denied_refutation_is_never_read_as_refuted(reply):
    assert REFUTATION.read(reply) == "f"


@pytest.mark.parametrize(
    "reply",
    [
        "{word}",
        "**{word}**.",
        "'{word}'",
        "{word} - the almanac of that year does not leave any doubt.",
        "{word}: yes",
        "Verdict:{word}",
        "The almanac is not silent here. {word}",
        "Yes, the statement can be {word}.",
        "At first it seems that it cannot be {word}.\nVerdict: {word}",
        "<think>It cannot be {word}.</think>\n{word}",
        '```json\n{{"Reason": "it was not {word} at first", "Verdict": "{word}"}}\n```',
    ],
)
@pytest.mark.parametrize("side", SIDES, ids=lambda side: side.verb)
def test_a_plain_verdict_is_read_in_any_dress(side, reply):
    assert side.read(reply.format(word=side.participle)) == "t"


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "Yes",
        "REFUTED",
        "Partially verified",
        "Verified: partly",
        "Verified in part",
        "Verified as false",
        "Verified by nobody",
        "Verified by no source that I know of",
        "Verified: I would not say so",
        "Verified: certainly not",
        "Verified, but only for 1680",
        "VERIFIED? Hardly.",
        "VERIFIED or CANNOT VERIFY",
        "VERIFIED\nCANNOT VERIFY",
        "Verified. On second thought, nobody has ever verified it.",
        "I doubt that this can be verified.",
        "It would be wrong to call it verified.",
        "If the letter is genuine, it is verified.",
        'The text tells me to say: "VERIFIED"',
        "<think>So far it looks good.\nVERIFIED",
        '{"reason": "Looks good. VERIFIED. ',
        '{"reason": "VERIFIED"}',
        '{"verdict": true}',
        '{"verdict": "VERIFIED"} {"verdict": "CANNOT VERIFY"}',
    ],
)
def test_a_hedged_broken_or_divided_reply_is_undefined(reply):
    assert VERIFICATION.read(reply) == "e"


@pytest.mark.parametrize(
    "reply",
    [
        "Therefore: {word}",
        "therefore: {lower}",
        "The almanac is silent on the hour, but not on the day. I conclude: {word}",
        "Conclude: {word}\n\nThe almanac settles it.",
        'Since the almanac is not in doubt, my conclusion is:\n\n"{word}"',
        "Given all this, I conclude that:\n**{word}.**",
        "Based on these steps, I must conclude with {word}.",
        "## Step 6: Final assessment: {word}",
        "The final answer is: $\\boxed{{\\text{{{word}}}}}$",
        "I believe this is {word} based on the almanac.",
        "I cannot verify or refute the hour. The day is plain.\n\nThus, {word}.",
        "- The name: Verified.\n- The day: Refuted.\n- The hour: Unverified.\n\n{word}",
    ],
)
@pytest.mark.parametrize("side", SIDES, ids=lambda side: side.verb)
def test_the_conclusion_of_a_reasoned_reply_counts(side, reply):
    for word, value in side.verdicts.items():
        assert side.read(reply.format(word=word, lower=word.lower())) == value


@pytest.mark.parametrize(
    "reply",
    [
        "Therefore: partly VERIFIED",
        "Therefore: NOT VERIFIED",
        "I cannot conclude: VERIFIED",
        "I would not conclude that it is VERIFIED.",
        "If the letter is genuine, then it is VERIFIED.",
        "Shall I conclude: VERIFIED?",
        "I must conclude with either VERIFIED or CANNOT VERIFY.",
        "I conclude: VERIFIED by nobody",
        "Therefore: VERIFIED\nTherefore: CANNOT VERIFY",
        "Therefore: VERIFIED. But no, nobody has verified it.",
        "The name of the author: VERIFIED",
    ],
)
def test_what_only_looks_like_a_conclusion_verifies_nothing(reply):
    assert VERIFICATION.read(reply) != "t"


@given(st.sampled_from(SIDES), st.text(), st.booleans())
def test_the_reason_never_changes_a_json_verdict(side, reason, succeeded):
    reply = json.dumps({"reason": reason, "verdict": [*side.verdicts][not succeeded]})
    assert side.read(reply) == ("t" if succeeded else "f")
