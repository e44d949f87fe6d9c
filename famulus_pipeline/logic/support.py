"""The catalogue of the 17 kinds of support, each with an example of its simplest pattern."""

from dataclasses import dataclass

from famulus_pipeline.logic.triads import triad_label


@dataclass(frozen=True)
class Support:
    """One entry. Its label is computed from the example's impossible cells."""

    impossible: tuple[str, ...]
    meaning: str
    example: tuple[str, str, str]


_RAIN = "Am Abend regnete es."
_CLOCK = "Die Uhr ging vor."
_IN_1680 = "Der Komet erschien 1680."
_IN_NOVEMBER = "Der Komet erschien im November 1680."
_LONGER = "Das Rohr ist länger als die Latte."
_SHORTER = "Die Latte ist kürzer als das Rohr."
_CIRCLE = "Die Bahn ist ein Kreis."
_PARABOLA = "Die Bahn ist eine Parabel."

SUPPORTS = {
    triad_label(cells.split()): Support(tuple(cells.split()), meaning, example)
    for cells, meaning, example in [
        (
            "TTF",
            "A and B force C together, and neither does alone.",
            (
                "Alle Briefe im Kasten sind datiert.",
                "Dieser Brief liegt im Kasten.",
                "Dieser Brief ist datiert.",
            ),
        ),
        (
            "TTF TFF FTF",
            "Each premise forces C alone.",
            ("Anna besitzt ein Fernrohr.", "Anna besitzt eine Uhr.", "Anna besitzt ein Gerät."),
        ),
        ("TTF TFF", "A forces C alone; B does not.", (_IN_NOVEMBER, _CLOCK, _IN_1680)),
        ("TTF FTF", "B forces C alone; A does not.", (_CLOCK, _IN_NOVEMBER, _IN_1680)),
        ("TTF TFF FTT FFT", "C says the same as A.", (_LONGER, _RAIN, _SHORTER)),
        ("TTF TFT FTF FFT", "C says the same as B.", (_RAIN, _LONGER, _SHORTER)),
        (
            "FTT FFT",
            "C needs A, but the premises do not force it.",
            (_IN_1680, _CLOCK, _IN_NOVEMBER),
        ),
        (
            "TFT FFT",
            "C needs B, but the premises do not force it.",
            (_CLOCK, _IN_1680, _IN_NOVEMBER),
        ),
        (
            "TFT FTT FFT",
            "C needs both premises, but they do not force it.",
            (
                "Das Rohr ist aus Metall.",
                "Das Rohr ist länger als zwei Fuß.",
                "Das Rohr ist aus Messing und sechs Fuß lang.",
            ),
        ),
        (
            "TTT",
            "A and B rule C out together, and neither does alone.",
            (
                "Kein Brief im Kasten ist datiert.",
                "Dieser Brief liegt im Kasten.",
                "Dieser Brief ist datiert.",
            ),
        ),
        (
            "TTT TFT FTT",
            "Each premise rules C out alone.",
            ("Anna besitzt ein Fernrohr.", "Anna besitzt eine Uhr.", "Anna besitzt nichts."),
        ),
        ("TTT TFT", "A rules C out alone; B does not.", (_CIRCLE, _RAIN, _PARABOLA)),
        ("TTT FTT", "B rules C out alone; A does not.", (_RAIN, _CIRCLE, _PARABOLA)),
        (
            "TFT",
            "Only a combination with a false premise settles C, and C needs neither premise.",
            (
                "Alle Briefe im Kasten sind datiert.",
                "Dieser Brief ist datiert.",
                "Dieser Brief liegt im Kasten.",
            ),
        ),
        ("", "No combination of the premises settles C.", (_RAIN, _CLOCK, _CIRCLE)),
        (
            "TTT TFT FTT FFT",
            "C is true, or false, whatever the premises say.",
            (_RAIN, _CLOCK, "Ein Dreieck hat vier Ecken."),
        ),
        ("TTT TTF", "A and B cannot both be true.", (_CIRCLE, _PARABOLA, _RAIN)),
    ]
}
TRIAD_LABELS = tuple(SUPPORTS)
