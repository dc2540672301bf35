"""The two themes of our own. Textual's built-in ones work too."""

from textual.theme import Theme

DARK = Theme(
    name="studykit-dark",
    primary="#82aee8",
    secondary="#7cc7c0",
    accent="#d9a8e8",
    success="#8fcf95",
    warning="#e6c07b",
    error="#f0908c",
    foreground="#dde1e8",
    background="#171a21",
    surface="#20242e",
    panel="#2c3240",
)
LIGHT = Theme(
    name="studykit-light",
    primary="#24599e",
    secondary="#17706a",
    accent="#843f9c",
    success="#256e33",
    warning="#8a5a00",
    error="#b3312c",
    foreground="#23272f",
    background="#fbfaf6",
    surface="#f0eee6",
    panel="#dfdcd0",
    dark=False,
)
