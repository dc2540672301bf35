"""A figure, drawn by textual-plot. Importing this module loads numpy, so only `page` does, in a thread."""

import numpy as np
from textual_plot import HiResMode, NumericAxisFormatter, PlotWidget

from studykit.expr.figure import Figure, Layer

# More strokes than a terminal has columns of braille dots.
SHADING_STROKES = 400
SHADING_COLOUR = 3


class FewTicks(NumericAxisFormatter):
    """The library's nine ticks on eight rows overwrite one another, which makes the scale look uneven."""

    def get_ticks(self, min_: float, max_: float, max_ticks: int = 5) -> list[float]:
        return super().get_ticks(min_, max_, min(max_ticks, 5))


class Plot(PlotWidget, can_focus=False):
    """Labels are left to the caption: the library would read them as markup."""

    def __init__(self, figure: Figure, colours: list[str]) -> None:
        super().__init__(allow_pan_and_zoom=False, disabled=True)
        self._figure = figure
        self._colours = colours

    def on_mount(self) -> None:
        # The base class clears the plot when it is mounted, which is after this handler.
        self.call_later(self._draw)

    def _draw(self) -> None:
        self.margin_top, self.margin_bottom, self.margin_left = 0, 1, 8
        self.set_y_formatter(FewTicks())
        layers = self._figure.layers
        xs = [x for layer in layers for x in layer.x] or [0.0, 1.0]
        # A cell has one colour, so a thin tail shows only if it is drawn last, and unlike its curve.
        for layer in sorted(layers, key=lambda layer: layer.kind == "area"):
            shading = layer.kind == "area" and not (layer.label or layer.colour)
            number = SHADING_COLOUR if shading else layer.colour
            self._draw_layer(layer, self._colours[number % len(self._colours)], min(xs), max(xs))
        if any(layer.kind == "points" for layer in layers):
            # Points on the very edge would be lost in the frame.
            self.set_xlimits(*_padded(xs))
            self.set_ylimits(*_padded([y for layer in layers for y in layer.y] or [0.0, 1.0]))

    def _draw_layer(self, layer: Layer, colour: str, left: float, right: float) -> None:
        x, y = np.array(layer.x), np.array(layer.y)
        if layer.kind == "vline":
            for position in layer.x:
                self.add_v_line(position, colour)
        elif layer.kind == "hline":
            for height in layer.y:
                self.plot([left, right], [height, height], colour, HiResMode.BRAILLE)
        elif not layer.x:
            return
        elif layer.kind == "bars":
            self.bar(x, y, bar_style=colour, hires_mode=HiResMode.BRAILLE)
        elif layer.kind == "points":
            self.scatter(x, y, marker="•", marker_style=colour)
        elif layer.kind == "steps":
            self.plot(np.repeat(x, 2)[1:], np.repeat(y, 2)[:-1], colour, HiResMode.BRAILLE)
        elif layer.kind == "area":
            strokes = max(2, round(SHADING_STROKES * np.ptp(x) / (right - left or 1)))
            across = np.linspace(x.min(), x.max(), strokes)
            zigzag = np.column_stack([np.zeros(strokes), np.interp(across, x, y)]).ravel()
            self.plot(np.repeat(across, 2), zigzag, colour, HiResMode.BRAILLE)
        else:
            self.plot(x, y, colour, HiResMode.BRAILLE)


def _padded(values: list[float]) -> tuple[float, float]:
    margin = (max(values) - min(values)) * 0.05 or max(abs(values[0]) * 0.05, 1.0)
    return min(values) - margin, max(values) + margin
