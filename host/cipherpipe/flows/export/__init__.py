"""`cipherpipe export`: a design as Verilog-2005, with what another project needs beside it."""
