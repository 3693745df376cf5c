"""A real MapServer on loopback, serving one file as a WFS 2.0 layer."""

import os
import shutil
import subprocess
import tempfile
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

CONFIG = 'CONFIG ENV MS_MAP_NO_PATH "1" END MAPS "m" "{mapfile}" END END'
MAPFILE = """
MAP
  EXTENT 0 5800000 1200000 6600000
  PROJECTION "init=epsg:25832" END
  OUTPUTFORMAT
    NAME "geojson" DRIVER "OGR/GEOJSON" MIMETYPE "application/json"
    FORMATOPTION "STORAGE=stream" FORMATOPTION "FORM=SIMPLE"
  END
  WEB METADATA
    "wfs_title" "test" "wfs_enable_request" "*" "wfs_srs" "EPSG:25832 EPSG:4326"
    "wfs_onlineresource" "{url}&" "wfs_maxfeatures" "{cap}"
  END END
  LAYER
    NAME "{name}" TYPE POLYGON STATUS ON TEMPLATE "none"
    {connection}
    PROJECTION "init=epsg:25832" END
    METADATA
      "wfs_title" "{name}" "gml_include_items" "all" "gml_types" "auto"
      "wfs_use_default_extent_for_getfeature" "false"
      {metadata}
    END
  END
END
"""


@contextmanager
def mapserver(tmp_path, data_file, layer_name, cap=30, *, feature_id=None, json=False, encoding=None):
    """Yields the URL. `data_file` is a shapefile or a one-layer GeoPackage of polygons in EPSG:25832.

    The layer is offered as `ms:<layer_name>`. Its features have ids only if `feature_id` names an attribute.
    `encoding` is that of a shapefile's text, such as "LATIN1". MapServer cannot sort a shapefile.
    """
    program = shutil.which("mapserv")
    if program is None:
        pytest.skip("MapServer is not installed (Debian: cgi-mapserver)")
    folder = Path(tempfile.mkdtemp(prefix="mapserver-", dir=tmp_path))

    class Gateway(BaseHTTPRequestHandler):
        def do_GET(self):
            request = {"REQUEST_METHOD": "GET", "QUERY_STRING": self.path.partition("?")[2]}
            environment = {**os.environ, **request, "MAPSERVER_CONFIG_FILE": str(folder / "config")}
            output = subprocess.run([program], env=environment, capture_output=True, check=False).stdout
            head, _, body = output.partition(b"\r\n\r\n")
            headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
            self.send_response(int(headers.get("Status", "200").split()[0]))
            self.send_header("Content-Type", headers["Content-Type"])
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Gateway) as server:
        url = f"http://127.0.0.1:{server.server_port}/wfs?map=m"
        is_shapefile = Path(data_file).suffix == ".shp"
        connection = f'DATA "{data_file}"' if is_shapefile else f'CONNECTIONTYPE OGR CONNECTION "{data_file}"'
        connection += f' ENCODING "{encoding}"' if encoding else ""
        metadata = f'"gml_featureid" "{feature_id}"' if feature_id else ""
        metadata += ' "wfs_getfeature_formatlist" "geojson"' if json else ""
        (folder / "m.map").write_text(
            MAPFILE.format(url=url, cap=cap, name=layer_name, connection=connection, metadata=metadata)
        )
        (folder / "config").write_text(CONFIG.format(mapfile=folder / "m.map"))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield url
        finally:
            server.shutdown()
