"""The report as one HTML page that needs no other file."""

from collections.abc import Sequence
from html import escape

from cipherpipe.bench.report.conclusions import judge
from cipherpipe.bench.report.section import Section, html_picture, html_table
from cipherpipe.bench.report.study import STALE_NOTE, Study
from cipherpipe.catalogue.design import Design
from cipherpipe.catalogue.results import Result
from cipherpipe.catalogue.targets import Target, targets

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; max-width: 70em; margin: 2em auto; padding: 0 1em;
  color: #222; background: #fff }
img { width: 100% }
table { border-collapse: collapse; display: block; overflow-x: auto }
th, td { padding: .25em .7em; border-bottom: 1px solid #ddd; text-align: left; vertical-align: top;
  font-variant-numeric: tabular-nums }
"""


def render(study: Study, pictures: dict[str, str], sections: Sequence[Section] = ()) -> str:
    def picture(name: str, description: str) -> str:
        return html_picture(pictures[name], description)

    stale = [result.stale for found in study.results.values() for result in found.values()]
    stale += [result.stale for section in sections for result in section.results]
    tables = [_results(targets()[name], found) for name, found in study.results.items() if found]
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>cipherpipe: measured results</title>
<style>{_STYLE}</style>
<h1>cipherpipe: measured results</h1>
{f"<p><strong>Stale results: {sum(stale)} of {len(stale)}.</strong></p>" if any(stale) else ""}
<h2>Four architectures</h2>
<p>The study of "Fast Implementations of Secret-Key Block Ciphers Using Mixed Inner- and Outer-Round
Pipelining" (FPGA 2001), redrawn from cipherpipe's cores. Clock rates are from place and route on a
Lattice ECP5, while the boards are Xilinx. The tables below describe each lean core.</p>
{picture("architectures", "Clock, throughput, latency and area")}
<h2>The paper's conclusions, on today's parts</h2>
{html_table([conclusion.row for conclusion in judge(study)])}
{f"<p>{STALE_NOTE}</p>" if any(stale) else ""}
<p>These count LUTs alone as area. They leave out flip-flops, and multipliers, which are in DSP
blocks that the paper's parts lacked.</p>
<h2>Throughput against area</h2>
{picture("area", "Throughput against area as Unroll and Stages vary")}
<h2>Throughput against job size</h2>
<p>Unless a line says "with DMA", a card's job is timed from its first word in to its last word out.
A ratio of that to the CPU leaves out the DMA call, which others report at 25 to 60 microseconds,
the limit of the PCIe link, and all of the CPU's cores but one. The CPU's small jobs include a call
from Python.</p>
{picture("job-size", "Throughput against job size")}
{"".join(section.html for section in sections)}
{"".join(tables) or "<p>No results.</p>"}
</html>
"""


def _results(target: Target, found: dict[Design, Result]) -> str:
    rows = []
    for design, result in found.items():
        row = {
            "Design": f"{design.name} (stale)" if result.stale else design.name,
            "Key bits": ", ".join(map(str, design.key_bits)),
            "Inverse": "yes" if design.decrypt and "Decrypt" in result.parameters else "no",
            "Unroll": design.unroll,
            "Stages": design.stages,
            **{target.units[unit]: f"{amount:,.10g}" for unit, amount in result.area.items()},
            "Levels": result.logic_levels,
            "Latency": result.latency_cycles,
        }
        if result.fits is not None:
            row["MHz"] = f"{result.fmax_mhz:.0f}" if result.fits else "does not fit"
        if clocks := [mhz for mhz in result.fmax_mhz_by_seed.values() if mhz and result.fits]:
            row["MHz"] = f"{row['MHz']} ({min(clocks):.0f} to {max(clocks):.0f} by seed)"
        if result.mbit_s_per_lut:
            row["Gbit/s"] = f"{result.gbit_s:.2f}"
            row["Mbit/s per LUT"] = f"{result.mbit_s_per_lut:.2f}"
        rows.append(row)
    methods = {
        f"{result.part}, by {' and '.join(map(' '.join, result.tools.items()))}"
        for result in found.values()
    }
    return (
        f"<h2>{target.title}</h2>\n<p>{escape('; '.join(sorted(methods)))}. Each row is one core "
        "with its key schedule, or one AEAD's engine. Latency is in clocks.</p>\n"
        + html_table(rows)
    )
