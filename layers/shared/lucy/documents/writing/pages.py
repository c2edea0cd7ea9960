"""Pages that typeset lines can be drawn on, and the PDF file that holds them (ISO 32000-1)."""

import zlib
from collections import defaultdict

import uharfbuzz as hb

from lucy.documents.writing import fonts
from lucy.documents.writing.typesetting import Line, Run

WIDTH, HEIGHT = 595, 842  # A4, in points.
INK, LINK = "0.12 0.16 0.2", "0.1 0.36 0.7"


class Pages:
    """The pages of one PDF, counted from 0. Positions are points from the top left corner."""

    def __init__(self) -> None:
        self._marks: dict[int, list[str]] = defaultdict(list)
        self._links: dict[int, list[str]] = defaultdict(list)
        self._glyphs: dict[str, dict[int, str]] = defaultdict(dict)
        self._objects: list[bytes] = []

    def box(self, page: int, x: float, y: float, width: float, height: float, colour: str) -> None:
        area = f"{x:.2f} {HEIGHT - y - height:.2f} {width:.2f} {height:.2f}"
        self._marks[page].append(f"{colour} rg {area} re f")

    def write(self, page: int, line: Line, x: float, baseline: float, colour: str = INK) -> None:
        for run in line.runs:
            ink, left, y = LINK if run.span.link else colour, x + run.x, HEIGHT - baseline
            shown = self._show(run, line.size, x, y)
            self._marks[page].append(f"BT {ink} rg /{run.face} {line.size} Tf {shown} ET")
            if run.span.is_struck:
                self.box(page, left, baseline - 0.3 * line.size, run.width, 0.6, ink)
            if run.span.link:
                area = f"{left:.2f} {y - 3:.2f} {left + run.width:.2f} {y + line.size:.2f}"
                self._links[page].append(
                    f"<</Type/Annot/Subtype/Link/Rect[{area}]/Border[0 0 0]"
                    f"/A<</S/URI/URI<{run.span.link.encode().hex()}>>>>>"
                )

    def _show(self, run: Run, size: float, x: float, y: float) -> str:
        font, known = fonts.load(run.face), self._glyphs[run.face]
        parts, pen, rise = [f"1 0 0 1 {x + run.x:.2f} {y:.2f} Tm 0 Ts ["], run.x, 0.0
        for glyph in run.glyphs:
            known[glyph.id] = known.get(glyph.id) or glyph.text
            if glyph.y != rise:
                rise = glyph.y
                parts.append(f"] TJ {rise:.2f} Ts [")
            kern = round((pen - glyph.x) * 1000 / size)
            parts.append(f"{kern or ''}<{glyph.id:04x}>")
            pen = glyph.x + font.get_glyph_h_advance(glyph.id) * size / 1000
        return "".join(parts) + "] TJ"

    def pdf(self, title: str) -> bytes:
        self._objects = [b"<</Type/Catalog/Pages 2 0 R>>", b""]
        faces = "".join(f"/{face} {self._font(face)}" for face in self._glyphs)
        kids = [
            self._add(
                f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 {WIDTH} {HEIGHT}]"
                f"/Resources<</Font<<{faces}>>>>"
                f"/Annots[{' '.join(map(self._add, self._links[page]))}]"
                f"/Contents {self._stream(' '.join(marks).encode())}>>"
            )
            for page, marks in sorted(self._marks.items())
        ]
        self._objects[1] = f"<</Type/Pages/Count {len(kids)}/Kids[{' '.join(kids)}]>>".encode()
        about = self._add(f"<</Title<feff{title.encode('utf-16-be').hex()}>/Producer(Lucy)>>")
        out, size = bytearray(b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n"), len(self._objects) + 1
        index = f"xref\n0 {size}\n0000000000 65535 f \n"
        for number, body in enumerate(self._objects, 1):
            index += f"{len(out):010} 00000 n \n"
            out += b"%d 0 obj\n%b\nendobj\n" % (number, body)
        trailer = f"trailer\n<</Size {size}/Root 1 0 R/Info {about}>>\nstartxref\n{len(out)}\n"
        return bytes(out) + f"{index}{trailer}%%EOF\n".encode()

    def _add(self, body: str | bytes) -> str:
        self._objects.append(body.encode() if isinstance(body, str) else body)
        return f"{len(self._objects)} 0 R"

    def _stream(self, data: bytes, more: str = "") -> str:
        packed = zlib.compress(data)
        head = f"<</Length {len(packed)}/Filter/FlateDecode{more}>>\nstream\n"
        return self._add(head.encode() + packed + b"\nendstream")

    def _font(self, face: str) -> str:
        """Embed the glyphs in use and return the font's reference. They keep their ids."""
        font, glyphs, wanted = fonts.load(face), self._glyphs[face], hb.SubsetInput()
        wanted.glyph_set.update(set(glyphs))
        wanted.flags = hb.SubsetFlags.RETAIN_GIDS | hb.SubsetFlags.NO_LAYOUT_CLOSURE
        data = hb.subset(font.face, wanted).blob.data
        if data.startswith(b"OTTO"):
            kind, program = "CIDFontType0", f"FontFile3 {self._stream(data, '/Subtype/OpenType')}"
        else:
            kind = "CIDFontType2/CIDToGIDMap/Identity"
            program = f"FontFile2 {self._stream(data, f'/Length1 {len(data)}')}"
        descriptor = self._add(
            f"<</Type/FontDescriptor/FontName/SUBSET+{face}/Flags 4/ItalicAngle 0/StemV 80"
            f"/FontBBox[-1000 -500 2000 1200]/Ascent 935/Descent -265/CapHeight 690/{program}>>"
        )
        widths = " ".join(f"{each}[{font.get_glyph_h_advance(each)}]" for each in sorted(glyphs))
        inner = self._add(
            f"<</Type/Font/Subtype/{kind}/BaseFont/SUBSET+{face}/FontDescriptor {descriptor}"
            f"/CIDSystemInfo<</Registry(Adobe)/Ordering(Identity)/Supplement 0>>/W[{widths}]>>"
        )
        return self._add(
            f"<</Type/Font/Subtype/Type0/BaseFont/SUBSET+{face}/Encoding/Identity-H"
            f"/DescendantFonts[{inner}]/ToUnicode {self._stream(_meanings(glyphs))}>>"
        )


def _meanings(glyphs: dict[int, str]) -> bytes:
    """Return the ToUnicode map from glyphs to text, which lets a viewer search and copy."""
    pairs = "".join(
        f"1 beginbfchar\n<{glyph:04x}> <{text.encode('utf-16-be').hex() or '200b'}>\nendbfchar\n"
        for glyph, text in glyphs.items()
    )
    return (
        "/CIDInit /ProcSet findresource begin 12 dict begin begincmap\n"
        "/CMapName /Adobe-Identity-UCS def /CMapType 2 def\n"
        f"1 begincodespacerange\n<0000> <ffff>\nendcodespacerange\n{pairs}"
        "endcmap CMapName currentdict /CMap defineresource pop end end"
    ).encode()
