"""The tables and figures of `dwt_dwt`, and what a reader of them must know."""

from functools import partial

import pywt

from subband.arrays import Image
from subband.papers.declaration import Exhibit
from subband.papers.dwt_dwt import grid
from subband.papers.findings import Findings, sentences
from subband.papers.lahmiri import (
    SVM_NOTE,
    normal_label,
    retina_preparation,
)
from subband.papers.measurements import Measurements
from subband.report.drawing import Figure, draw_mesh, draw_picture, new_figure, pictures
from subband.transforms.wavelets import BANDS, band, diagonal_detail


def _normal_retina(measured: Measurements) -> Image:
    normal = normal_label(measured.planner, "stare")
    return measured.example("stare", retina_preparation(measured.reading.channel, 1), normal)[1]


def figure_3(measured: Measurements) -> Figure:
    detail = diagonal_detail(_normal_retina(measured), 2, "db4")
    return pictures({f"{name} of HH2": band(detail, name) for name in BANDS}, columns=2)


def wavelet_shape(name: str, measured: Measurements) -> Figure:
    _, wavelet, position = pywt.Wavelet(name).wavefun(level=8)
    figure = new_figure(4.6, 2.8)
    axes = figure.add_subplot(xlabel="position (samples)", ylabel=f"{name} wavelet")
    axes.plot(position, wavelet)
    return figure


def figure_6(measured: Measurements) -> Figure:
    return pictures(measured.examples("stare", retina_preparation(measured.reading.channel, 1)))


def figure_7(measured: Measurements) -> Figure:
    image, figure = _normal_retina(measured), new_figure(9, 4)
    draw_picture(figure.add_subplot(1, 2, 1), image, "normal retina")
    draw_mesh(figure.add_subplot(1, 2, 2, projection="3d"), image, "as a surface", "intensity")
    return figure


def figure_8(measured: Measurements) -> Figure:
    image, figure = _normal_retina(measured), new_figure(9, 7.5)
    for place, name in enumerate(BANDS, 1):
        draw_mesh(figure.add_subplot(2, 2, place, projection="3d"), band(image, name), name, "coefficient")
    return figure


def summary(found: Findings) -> str:
    return sentences(found.numbers(), found.reasons())


EXHIBITS = {
    "table1": Exhibit("Accuracy, leaving out one image.", lambda e: e.table(grid(e.planner, e.reading))),
    "figure3": Exhibit("The second decomposition, of HH2.", figure_3, "stare"),
    "figure4": Exhibit("The Daubechies wavelet of order four.", partial(wavelet_shape, "db4")),
    "figure5": Exhibit("The Daubechies wavelet of order two.", partial(wavelet_shape, "db2")),
    "figure6": Exhibit("Retinas.", figure_6, "stare"),
    "figure7": Exhibit("A normal retina, and the same as a surface.", figure_7, "stare"),
    "figure8": Exhibit("Its four bands as surfaces.", figure_8, "stare"),
}
NOTES = (
    SVM_NOTE,
    "Trials of a single image at 80% accuracy have a standard deviation of 0.40, where Table I has 0.12. "
    "A running accuracy, taken after each image, varies about that much; its mean is one of our readings. "
    "Our standard deviations are over draws of the cohort.",
    "With no signal, pooled leave-one-out scores fall below chance: the image left out is always of the "
    "class that training has fewer of.",
)
