import base64
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
import requests
from servers import first_reply, running

from coxa.io.mlflow_store import connect
from coxa.tracking.comparison import compare_runs

pytestmark = pytest.mark.cluster

SCRIPT = Path(__file__).parents[2] / "mlflow" / "local.sh"
PORT = 5870


@pytest.fixture
def server(monkeypatch):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)  # PostgreSQL may run as another user
        with running(SCRIPT, folder, str(PORT), stdout=subprocess.PIPE) as process:
            monkeypatch.setenv(
                "MLFLOW_TRACKING_URI", process.stdout.readline().strip().partition("=")[2]
            )
            assert os.environ["MLFLOW_TRACKING_URI"]
            yield Path(folder)


def test_a_run_reaches_postgresql_and_s3_and_its_champion_is_served(
    trained, tmp_path, server, dvc, unused_port
):
    copy = shutil.copytree(trained, tmp_path / "copy", symlinks=True)
    scan = next((copy / "data/simulated/infants/scans").iterdir())

    for _ in range(2):
        dvc(copy, "repro", "--force", "--single-item", "register")

    client = connect()
    champion = client.get_model_version_by_alias("coxa-smoke", "champion")
    assert champion.version == "2"
    assert (
        "metrics are the same" in client.get_run(champion.run_id).data.tags["mlflow.note.content"]
    )
    first = client.get_model_version("coxa-smoke", "1").run_id
    compared = compare_runs(client, first, champion.run_id).differences
    assert "unet3d.pelvis.dice" in {own.metric for own in compared}
    assert sum(path.stat().st_size for path in (server / "s3").glob("mlflow_*.dat")) > 100_000
    assert requests.get(f"http://127.0.0.1:{PORT + 2}/mlflow", timeout=5).status_code == 403

    address = "models:/coxa-smoke@champion"
    expected = json.loads(
        subprocess.check_output(["coxa", "measure", scan, "--models", address, "--json"])
    )
    request = {
        "dataframe_records": [
            {"name": scan.name, "content": base64.b64encode(scan.read_bytes()).decode()}
        ]
    }
    with running(
        "mlflow", "models", "serve", "-m", address, "--env-manager=local", f"--port={unused_port}"
    ):
        invocations = f"http://127.0.0.1:{unused_port}/invocations"
        reply = first_reply("POST", invocations, within_s=90, json=request, timeout=60)
    assert reply.json()["predictions"][0]["results"] == expected["results"]
