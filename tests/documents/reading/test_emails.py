"""EML files, with what is attached to them."""

from email.message import EmailMessage

import pytest
from PIL import Image

from lucy.documents.reading.limits import Unreadable
from world.files import read, saved


def mail(plain="Hello", html=None, subject="Hi"):
    message = EmailMessage()
    message["Subject"] = subject
    message.set_content(plain)
    if html:
        message.add_alternative(html, subtype="html")
    return message


def lines(message):
    return read("a.eml", bytes(message)).text.split("\n")


def test_headers_are_decoded_and_otherwise_left_as_written():
    assert lines(
        "From: =?iso-8859-1?q?M=FCller?= <m@example.com>\r\nCc: Lee; Bo (Sales)\r\n"
        "Date: Tuesday\r\nSubject: Größe\r\n =?utf-8?b?4oKs?=\r\n\r\nHi".encode()
    ) == [
        *("From: Müller <m@example.com>", "Cc: Lee; Bo (Sales)", "Date: Tuesday"),
        *("Subject: Größe €", "", "Hi"),
    ]


@pytest.mark.parametrize(
    ("plain", "html", "body"),
    [
        ("Now 55 48", "Now <s>55</s> 48", ["Now ~~55~~ 48"]),
        ("About 106", "About 10<sup>6</sup>", ["About 10^6"]),
        (
            "Your code is 4471",
            "Your code is here",
            ["Your code is 4471", "[Its formatted version is left out, since it says less]"],
        ),
        (
            "55 48 by the 30th",
            "<s>55</s> 48",
            ["~~55~~ 48", "[Its plain-text version is left out, and differs from this]"],
        ),
    ],
)
def test_the_version_that_keeps_more_is_read(plain, html, body):
    assert lines(mail(plain, html))[2:] == body


@pytest.mark.parametrize(
    ("kind", "content", "line"),
    [
        ("charset=iso-8859-1", b"\x80 5", "€ 5"),
        ("charset=iso-2022-jp", "日本".encode("iso-2022-jp"), "日本"),
        ("charset=ks_c_5601-1987", "똠 5".encode("cp949"), "똠 5"),
        ("charset=utf-8", "цена ".encode() * 6 + b"\xd1", "цена " * 6 + "\ufffd"),
        ("charset=unheard-of", "5 €".encode(), "5 €"),
        ("format=flowed; delsp=yes", b"12 \r\n500", "12500"),
    ],
)
def test_a_body_is_read_as_it_declares(kind, content, line):
    assert lines(f"Content-Type: text/plain; {kind}\r\n\r\n".encode() + content)[-1] == line


def test_attachments_are_named_and_read_in_their_turn():
    forwarded = mail("See the note", subject="First")
    forwarded.add_attachment("Pay 40", filename="Größe.md")
    message = mail()
    message.add_related(b"x", "image", "png", cid="<a>", filename="logo.png", disposition="inline")
    message.add_attachment(forwarded)
    assert lines(message)[2:] == [
        *("Hello", "[attached message]", "Subject: First", "", "See the note"),
        *("[end of attached message]", "[inline picture, not shown: logo.png]"),
        *("[attachment: Größe.md]", "=== Größe.md ===", "Pay 40"),
    ]


def test_deep_nesting_is_cut_or_refused():
    layer = b"Content-Type: message/rfc822\n\n"
    assert "[cut: parts that are nested over 30 deep are not read]" in lines(layer * 40)
    with pytest.raises(Unreadable, match="nested too deeply"):
        lines(layer * 2_000)


def test_what_has_no_headers_is_refused():
    with pytest.raises(Unreadable, match="not really an email"):
        lines(b"Just some words")


def test_a_header_is_read_in_the_charset_that_mail_programs_mean():
    assert lines(b"Subject: =?ISO-8859-1?Q?=80_5?=\r\n\r\nHi")[0] == "Subject: € 5"


def test_a_screenshot_in_the_body_is_looked_at():
    message, screenshot = mail(), saved(Image.new("RGB", (100, 100)).save, "bmp")
    message.add_related(screenshot, "image", "bmp", cid="<a>", disposition="inline")
    assert len(read("a.eml", bytes(message)).pictures) == 1
