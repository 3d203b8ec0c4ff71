"""Gives a test another try if Mir itself crashed, which says nothing about perfstream."""

import inspect
import os
import warnings

from scenarios import MirCrashed


def pytest_pyfunc_call(pyfuncitem):
    test = pyfuncitem.obj
    arguments = {name: pyfuncitem.funcargs[name] for name in inspect.signature(test).parameters}
    try:
        test(**arguments)
    except MirCrashed as crash:
        warnings.warn(f"Mir crashed: {crash}")
        os.mkdir("again")
        os.chdir("again")
        test(**arguments)
    return True
