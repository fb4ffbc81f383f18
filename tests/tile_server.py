"""Serves a raster as XYZ tiles on loopback. It is a process of its own, as QGIS holds the GIL while it waits."""

import io
import subprocess
import sys
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import rasterio
from PIL import Image
from rasterio.transform import Affine
from rasterio.warp import Resampling, reproject

HALF_WORLD = 20037508.342789244


@contextmanager
def serving(image, log):
    """Gives the source of an XYZ layer. Each request is a line of the file `log`."""
    with (
        log.open("w") as errors,
        subprocess.Popen([sys.executable, __file__, image], stdout=-1, stderr=errors, text=True) as server,
    ):
        try:
            yield f"type=xyz&url=http://127.0.0.1:{server.stdout.readline().strip()}/{{z}}/{{x}}/{{y}}&zmax=19&zmin=0"
        finally:
            server.kill()


class Tiles(BaseHTTPRequestHandler):
    def do_GET(self):
        zoom, column, row = map(int, self.path.split("/")[1:])
        side, tile, body = 2 * HALF_WORLD / 2**zoom, np.zeros((3, 256, 256), "uint8"), io.BytesIO()
        grid = Affine(side / 256, 0, column * side - HALF_WORLD, 0, -side / 256, HALF_WORLD - row * side)
        reproject(
            rasterio.band(source, (1, 2, 3)),
            tile,
            dst_transform=grid,
            dst_crs="EPSG:3857",
            resampling=Resampling.bilinear,
        )
        Image.fromarray(np.dstack([*tile, 255 * tile.any(0).astype("uint8")])).save(body, "PNG")
        self.send_response(200)
        self.send_header("Content-Type", "image/png")
        self.end_headers()
        self.wfile.write(body.getvalue())


if __name__ == "__main__":
    HTTPServer.request_queue_size = 64
    with rasterio.open(sys.argv[1]) as source, HTTPServer(("127.0.0.1", 0), Tiles) as server:
        print(server.server_port, flush=True)
        server.serve_forever()
