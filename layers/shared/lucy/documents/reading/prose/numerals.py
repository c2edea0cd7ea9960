"""A list's count as it is displayed. A style is named by its first label: 1, 01, a, A, i or I."""

_ROMAN = (
    *((1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc")),
    *((50, "l"), (40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i")),
)
_ALPHABETS = {
    letters[0]: letters
    for letters in (
        "abcdefghijklmnopqrstuvwxyz",
        "абвгдежзиклмнопрстуфхцчшщыэюя",
        "αβγδεζηθικλμνξοπρστυφχψω",
        "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳",
        "가나다라마바사아자차카타파하",
        "甲乙丙丁戊己庚辛壬癸",
    )
}
_HAN = ("", *"一二三四五六七八九")
_LARGEST_SPELLED = 3999


def numeral(count: int, style: str, *, repeats: bool = False) -> str:
    """After z and aa comes ab, or bb where the letter `repeats`. Any other style gives digits."""
    if not 0 < count <= _LARGEST_SPELLED:
        return str(count)
    if style.isupper():
        return numeral(count, style.lower(), repeats=repeats).upper()
    if letters := _ALPHABETS.get(style):
        return _lettered(count, letters, repeats)
    if style == "i":
        return _roman(count)
    if style == "1st":
        ending = {1: "st", 2: "nd", 3: "rd"}.get(0 if count // 10 % 10 == 1 else count % 10, "th")
        return f"{count}{ending}"
    if style == "一" and count < 100:
        tens, ones = divmod(count, 10)
        return (_HAN[tens] if tens > 1 else "") + ("十" if tens else "") + _HAN[ones]
    return str(count).zfill(len(style) if style.isdigit() else 1)


def whole(text: str | None, otherwise: int = 0) -> int:
    """An attribute as a number, if it is one."""
    try:
        return int(text or "")
    except ValueError:
        return otherwise


def _lettered(count: int, letters: str, repeats: bool) -> str:
    rounds, place = divmod(count - 1, len(letters))
    if repeats or not rounds:
        return letters[place] * (rounds + 1)
    return _lettered(rounds, letters, repeats) + letters[place]


def _roman(count: int) -> str:
    text = ""
    for value, letters in _ROMAN:
        times, count = divmod(count, value)
        text += letters * times
    return text
