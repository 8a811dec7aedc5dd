"""The loops that are too slow in Python, compiled from the C files here. See __init__.pyi."""

import ctypes
import sys

from cipherpipe.native import library

# PyDLL keeps the GIL during the call, and raises whatever exception the call has set.
ctypes.PyDLL(str(library.find())).add_functions(ctypes.py_object(sys.modules[__name__]))
