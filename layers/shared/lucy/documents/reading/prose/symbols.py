"""What a symbol font shows. In Symbol the letter m is μ, so 5 μg is stored as 5 mg."""

_PRIVATE = 0xF000  # Office stores a symbol at its own code, or this much higher.
_SYMBOL = {
    **dict(enumerate(" !∀#∃%&∋()∗+,−./0123456789:;<=>?", 0x20)),
    **dict(enumerate("≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_", 0x40)),
    **dict(enumerate("‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼", 0x60)),
    **dict(enumerate("ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…", 0xA1)),
    **dict(enumerate("ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑", 0xC0)),
    **dict(enumerate("〉∫", 0xF1)),
}
_FONTS = {
    "symbol": _SYMBOL,
    "wingdings": {
        **dict(enumerate("☺😐☹", 0x4A)),
        **dict(enumerate("●❍■☐☐☐☐", 0x6C)),
        **dict(enumerate("←→↑↓", 0xDF)),
        **dict(enumerate("←→↑↓", 0xE7)),
        **dict(enumerate("✗✓☒☑", 0xFB)),
        0x28: "☎",
        0x2A: "✉",
        0x78: "☒",
        0x9F: "•",
        0xA7: "▪",
        0xA8: "☐",
        0xD8: "➢",
    },
    "wingdings 2": {**dict(enumerate("✗✓☒☑☒☒", 0x4F)), 0x2A: "☐", 0xA3: "☐"},
    "wingdings 3": {},
    "webdings": {0x61: "✓", 0x63: "☐", 0x72: "✗"},
}


def is_symbol_font(font: str) -> bool:
    return font.lower() in _FONTS


def first_family(families: str) -> str:
    return families.partition(",")[0].strip("'\" ")


def shown(text: str, font: str, *, only_private: bool = False) -> str:
    if (symbols := _FONTS.get(font.lower())) is None:
        return text

    def symbol(character: str) -> str:
        code = ord(character)
        if _PRIVATE <= code <= _PRIVATE + 0xFF:
            code -= _PRIVATE
        elif only_private or code > 0xFF:
            return character
        return chr(code) if code <= 0x20 or code == 0xA0 else symbols.get(code, "[symbol]")

    return "".join(map(symbol, text))


def bullet(text: str, font: str = "") -> str:
    """A bullet says nothing, unless it is a tick or a box."""
    symbol = shown(text, font)
    return symbol if symbol in (*"☐☑☒✓✔✗✘",) else "-"
