import os
import socket
import subprocess
import sys

from tests.helpers import ROOT

SCRIPT = """
from concurrent.futures import ThreadPoolExecutor
import numpy as np
from trail_finder_plugin.core.geodesy import to_lonlat
def longitude(_):
    return to_lonlat(np.array([(228_000.0, 893_000.0)]), "EPSG:26986")[0, 0]
with ThreadPoolExecutor(3) as pool:
    print(*pool.map(longitude, range(6)), longitude(0))
"""


def test_a_datum_grid_that_cannot_be_downloaded_is_done_without(tmp_path):
    with socket.socket() as nobody:
        nobody.bind(("127.0.0.1", 0))
        endpoint = "http://{}:{}".format(*nobody.getsockname())
        offline = {
            "PROJ_NETWORK": "ON",
            "PROJ_NETWORK_ENDPOINT": endpoint,
            "PROJ_USER_WRITABLE_DIRECTORY": str(tmp_path),
        }
        printed = subprocess.check_output([sys.executable, "-c", SCRIPT], cwd=ROOT, env=os.environ | offline, text=True)
    assert {round(float(it), 2) for it in printed.split()} == {-71.16}
