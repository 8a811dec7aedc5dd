"""Our own driver for the XDMA core, over Linux's vfio-pci. docs/vfio.md is its manual.

It has run in a QEMU guest against a model of that core, and not on hardware.
"""
