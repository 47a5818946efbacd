"""Fit NIQE's pristine model to a folder of sharp photographs: python tools/fit_pristine.py DATA/photos"""

import sys
from pathlib import Path

from crispen.batch.inputs import find_inputs
from crispen.evaluate.niqe import OWN, fit_pristine
from crispen.images.view import view_file

if __name__ == "__main__":
    fit_pristine(view_file(item.path) for item in find_inputs([Path(sys.argv[1])], "compare", None)[0]).save(OWN)
