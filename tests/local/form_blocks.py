"""A form in Slack's input blocks."""


def plain(text):
    return {"type": "plain_text", "text": text}


def option(text, value=None):
    return {"text": plain(text), "value": value or text.lower()}


def field(label, kind, **element):
    element |= {"type": kind, "action_id": "it"}
    return {"type": "input", "block_id": label.lower(), "label": plain(label), "element": element}


OAK, ELM = option("Oak"), option("Elm")
SEATS = field("Seats", "plain_text_input", initial_value="4")
ROOM = field("Room", "static_select", options=[OAK, ELM])
SPARES = field("Spares", "multi_static_select", options=[OAK, ELM])
SEND = {"type": "actions", "elements": [{"type": "button", "text": plain("Send"), "value": "v"}]}
