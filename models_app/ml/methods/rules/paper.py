"""The paper's 22 rules over its 22 points, with blinks and eye closure. See language.py for the notation."""

from models_app.ml.methods.rules.language import Rule, rulebook

# Brows, lids and nostrils do not act faster than this, but a blink or a syllable tugs at their points.
SLOW = 0.25
# The paper leaves its two thresholds open.
CHEEKS_SUCKED = "70%"
JAW_STRETCHED = "120%"
EYES_SHUT = "FG below 55% and F1G1 below 55%"

# A comment marks each place where the paper's rule went wrong on real faces and was changed.
RULES = rulebook(
    Rule("1", "BD longer or B1D1 longer", shortest=SLOW),
    # The tracked eye corner sinks as the eye shuts.
    Rule("2", "AE longer or A1E1 longer", unless="43 45", shortest=SLOW),
    Rule("4", "DD1 shorter", shortest=SLOW),
    Rule("5", "FG longer or F1G1 longer", shortest=SLOW),
    Rule("6", implied_by="12 13", shortest=SLOW),
    Rule("7", "FG above 55% and GX shorter or F1G1 above 55% and G1Y shorter", unless="12", shortest=SLOW),
    # Without the parted jaw, every B and P would be 8.
    Rule("8", "KL above 30% and CK longer and CM longer", unless="12 13 15 18 20 23 24 35"),
    Rule("12", "IB shorter and CI longer or JB1 shorter and CJ longer", shortest=SLOW, checked=True),
    Rule("13", "IB shorter and CI shorter or JB1 shorter and CJ shorter", shortest=SLOW),
    # Rounding and parting the lips lower the corners too.
    Rule("15", "IB longer or JB1 longer", unless="18 25 26 27", shortest=SLOW),
    Rule("18", f"IJ above {CHEEKS_SUCKED} and IJ shorter and KL not shorter", unless="28"),
    Rule("20", "IJ longer and IB steady and JB1 steady"),
    Rule("23", "KL above 30% and KL shorter and IJ not shorter and IB not longer and JB1 not longer"),
    # The paper also asks for a narrower mouth, which pressed lips did not show.
    Rule("24", f"KL above 30% and KL shorter and IJ above {CHEEKS_SUCKED}", unless="12 13 15", shortest=0.03),
    # In 1978 a dropped jaw ruled out 25. Today they are scored together.
    Rule("25", "KL longer", shortest=0.03),
    Rule("26", "CM longer", unless="27"),
    Rule("27", f"CM above {JAW_STRETCHED}", checked=True),
    Rule("28", "KL below 30%"),
    Rule("35", f"IJ below {CHEEKS_SUCKED}", shortest=SLOW),
    # A stretched mouth widens the nose too.
    Rule("38", "HH1 longer and IJ not longer", unless="8 12 13 18 24", shortest=SLOW),
    Rule("39", "HH1 shorter", unless="8 15 18 24 28", shortest=SLOW),
    Rule(
        "41",
        "FG above 55% and FG shorter and FX shorter or F1G1 above 55% and F1G1 shorter and F1Y shorter",
        unless="7",
        shortest=SLOW,
    ),
    Rule("43", EYES_SHUT, shortest=0.5, checked=True),
    Rule("45", EYES_SHUT, unless="43", shortest=0.03, checked=True),
)
