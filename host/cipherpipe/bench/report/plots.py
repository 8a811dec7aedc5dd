"""The pictures of the pipelined cores, as SVG."""

import textwrap
from functools import partial
from itertools import cycle, groupby

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import LogLocator

from cipherpipe.bench.report.drawing import COLOURS, RED, log_scale, svg, title
from cipherpipe.bench.report.study import ARCHITECTURES, Study, marked
from cipherpipe.catalogue.ciphers import ciphers, ciphers_with
from cipherpipe.catalogue.results import Result

PCIE_GBIT_S = {"Gen2 x4": 16, "Gen3 x8": 63, "Gen3 x16": 126}  # each way, before packet overhead

# By the attribute of a result: the heading, and the form of a bar's label.
_PANELS = {
    "fmax_mhz": ("Clock, MHz", "{:.0f}"),
    "gbit_s": ("Throughput, Gbit/s", "{:.3g}"),
    "latency_ns": ("Latency, ns", "{:.0f}"),
    "luts": ("Area, LUT4", "{:,}"),
}


def draw_all(study: Study) -> dict[str, str]:
    pictures = {"architectures": _architectures, "area": _area, "job-size": _job_size}
    return {name: svg(partial(draw, study)) for name, draw in pictures.items()}


def _architectures(study: Study) -> Figure:
    figure = Figure(figsize=(11, 6.4), layout="constrained")
    for axes, name in zip(figure.subplots(2, 2).flat, _PANELS, strict=True):
        _plot_bars(axes, study, name)
    keys = [Patch(color=COLOURS[n], label=name) for n, name in enumerate(ARCHITECTURES)]
    figure.legend(handles=keys, loc="outside lower center", ncols=len(keys))
    title(
        figure,
        "Lean cores with their key schedules, routed on an ECP5-85F",
        study.results["ecp5"].values(),
    )
    return figure


def _plot_bars(axes: Axes, study: Study, name: str) -> None:
    studied, (heading, form) = ciphers_with("mixed-pipelining").values(), _PANELS[name]
    for slot, cipher in enumerate(studied):
        for n, architecture in enumerate(ARCHITECTURES):
            x, result = slot + 0.22 * (n - 1.5), study.lean(cipher, architecture)
            if result and result.fits:
                bar = axes.bar(x, getattr(result, name), 0.21, color=COLOURS[n])
                label = marked(form.format(getattr(result, name)), result)
                axes.bar_label(bar, [label], size=7, rotation=90, padding=2)
            else:
                why = marked("does not fit", result) if result else "not run"
                where = axes.get_xaxis_transform()
                axes.text(x, 0.02, why, transform=where, rotation=90, ha="center", size=7)
    if name == "gbit_s" and axes.patches:  # a logarithmic axis needs at least one bar
        log_scale(axes, "y")
    axes.set_xticks(range(len(studied)), [cipher.title for cipher in studied])
    axes.set(xlim=(-0.55, len(studied) - 0.45), ymargin=0.2)
    axes.set_title(heading, loc="left")
    axes.grid(axis="y")


def _area(study: Study) -> Figure:
    studied = ciphers_with("mixed-pipelining").values()
    figure = Figure(figsize=(11, 7), layout="constrained")
    columns = figure.subplots(2, len(studied), squeeze=False).T
    for column, cipher in zip(columns, studied, strict=True):
        variants = study.variants(cipher)
        for axes, unit, label in zip(column, ("luts", "ffs"), ("LUT4", "Flip-flops"), strict=True):
            _plot_variants(axes, variants, unit)
            axes.set(xlabel=f"{label}, thousands")
            _finish_panel(axes, cipher.title, legend=unit == "ffs")
    figure.supylabel("Gbit/s", size=9)
    marks = "Numbers are Stages; a ring marks the most Mbit/s per LUT4 at its Unroll"
    title(
        figure, f"Throughput against area on an ECP5-85F. {marks}", study.results["ecp5"].values()
    )
    return figure


def _plot_variants(axes: Axes, variants: dict[tuple[int, int], Result], unit: str) -> None:
    for n, unroll in enumerate(sorted({unroll for unroll, _ in variants})):
        line = {stages: result for (each, stages), result in variants.items() if each == unroll}
        points = {k: (result.area[unit] / 1000, result.gbit_s or 0) for k, result in line.items()}
        colour, name = COLOURS[(3 - n) % len(COLOURS)], f"Unroll {unroll}"
        axes.plot(*zip(*points.values(), strict=True), "o-", ms=3, color=colour, label=name)
        for place, (stages, point) in enumerate(points.items()):
            label = marked(str(stages), line[stages])
            offset = (6, 2) if place % 2 else (6, -7)  # so that neighbours do not collide
            axes.annotate(label, point, xytext=offset, textcoords="offset points", size=7)
        if len(line) > 1:
            best = max(line, key=lambda stages: line[stages].mbit_s_per_lut or 0)
            axes.plot(*points[best], "o", ms=9, mfc="none", color=RED)


def _job_size(study: Study) -> Figure:
    timed = [name for name in ciphers() if any(rate.cipher == name for rate in study.rates)]
    rows = max(1, -(-len(timed) // 3))
    figure = Figure(figsize=(11, 4 * rows), layout="constrained")
    for place, name in enumerate(timed, 1):
        axes = figure.add_subplot(rows, 3, place, xlabel="Bytes in the job", ylabel="Gbit/s")
        rates = sorted(rate for rate in study.rates if rate.cipher == name)
        cpu_styles = cycle([".-", ".--", ".:", ".-."])  # since the CPU's lines share a colour
        for n, (series, group) in enumerate(groupby(rates, lambda rate: rate.series)):
            line = list(group)
            colour = RED if line[0].on_cpu else COLOURS[(3 + n) % len(COLOURS)]
            style = next(cpu_styles) if line[0].on_cpu else ".-"
            sizes, speeds = [rate.size for rate in line], [rate.gbit_s for rate in line]
            axes.plot(sizes, speeds, style, color=colour, label=textwrap.fill(series, 50))
        for link, limit in PCIE_GBIT_S.items():
            axes.axhline(limit, color="#999999", linewidth=0.7, linestyle="--")
            axes.text(0.01, limit, link, transform=axes.get_yaxis_transform(), va="bottom", size=7)
        _finish_panel(axes, ciphers()[name].title, legend=True)
        axes.xaxis.set_major_locator(LogLocator(base=16))
    figure.suptitle(
        "Throughput against job size, beside one CPU core and the PCIe links' raw rates\n"
        'A line "without DMA" leaves out the PCIe link, and the DMA call of some 25 to 60 µs'
    )
    return figure


def _finish_panel(axes: Axes, heading: str, legend: bool) -> None:
    axes.set_title(heading, loc="left")
    if not axes.lines:
        axes.text(0.5, 0.5, "not run", transform=axes.transAxes, ha="center")
        axes.set(xticks=[], yticks=[])
        return
    log_scale(axes, "x")
    log_scale(axes, "y")
    axes.margins(0.1)
    axes.grid()
    if legend:
        axes.legend(fontsize=7, loc="upper center", bbox_to_anchor=(0.5, -0.2))
