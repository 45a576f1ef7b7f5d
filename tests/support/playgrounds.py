"""Drive a playground's controls without a browser."""

import ipywidgets as widgets


def controls(widget, kind):
    own = [widget] if isinstance(widget, kind) else []
    return own + [each for part in getattr(widget, "children", ()) for each in controls(part, kind)]


def buttons(widget, label):
    return [each for each in controls(widget, widgets.Button) if each.description == label]


def click(widget, label, which=0):
    buttons(widget, label)[which].click()


def press_enter(field, text):
    """What a browser sends: the key press first, then the text."""
    field._handle_custom_msg({"event": "submit"}, [])
    field.value = text
