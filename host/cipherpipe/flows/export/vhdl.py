"""The VHDL package that declares the exported module as a component."""

from collections.abc import Sequence

from cipherpipe.flows.export.verilog import Port

_PACKAGE = """\
library ieee;
use ieee.std_logic_1164.all;

-- The component binds by its name to the module in {name}.v.
package {name}_pkg is
  component {name} is
    port (
{ports}
    );
  end component;
end package;
"""


def package(name: str, ports: Sequence[Port]) -> str:
    width = max(len(port.name) for port in ports)
    lines = (
        f"      {port.name:{width}} : {'in ' if port.is_input else 'out'} {_type(port)}"
        for port in ports
    )
    return _PACKAGE.format(name=name, ports=";\n".join(lines))


def _type(port: Port) -> str:
    return f"std_logic_vector({port.high} downto {port.low})" if port.range else "std_logic"
