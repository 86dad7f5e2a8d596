import base64
import json

import av
import numpy as np
import pandas as pd
import pytest

import coxa
from coxa.io.mlflow_store import connect
from coxa.tracking.registry import register


@pytest.fixture(scope="module")
def post(frames_workspace, tmp_path_factory):
    """Send records to a registered model, through the code of MLflow's own server."""
    import mlflow.pyfunc
    from mlflow.pyfunc import scoring_server

    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("store"))
        client, measurer = connect(), coxa.Measurer(frames_workspace / "models")
        register(client, client.create_run("0").info.run_id, "hips", measurer, None)
        model = mlflow.pyfunc.load_model("models:/hips@champion")

    def run(*records):
        encoded = [own | {"content": base64.b64encode(own["content"]).decode()} for own in records]
        body, schema = json.dumps({"dataframe_records": encoded}), model.metadata.get_input_schema()
        reply = scoring_server.invocations(body, "application/json", model, schema)
        return json.loads(reply.response)["predictions"]

    return run


@pytest.fixture
def cine(tmp_path):
    with av.open(tmp_path / "a.avi", "w") as video:
        stream = video.add_stream("ffv1", 25, width=96, height=64, pix_fmt="gray")
        for _ in range(2):
            video.mux(stream.encode(av.VideoFrame.from_ndarray(np.zeros((64, 96), "u1"), "gray")))
        video.mux(stream.encode())
    return {"name": "a.avi", "content": (tmp_path / "a.avi").read_bytes()}


@pytest.mark.parametrize("spacing", [0.07, 2, "0.07", "0.07,0.08", [0.07, 0.08]])
def test_a_spacing_is_a_number_a_list_or_text(post, cine, spacing):
    (line,) = post(cine | {"spacing_mm": spacing, "age_days": 50})

    assert len(line["results"]) == 2


def test_a_cine_has_its_summary_and_says_what_the_model_was_tried_on(post, cine):
    line, wrong = post(cine, cine | {"spacing_mm": -1})

    assert line["summary"]["graf_type"] is None
    assert "simulated" in line["tried_on"]
    assert "spacing_mm" in wrong["error"]


def test_a_request_past_the_limits_is_refused(frames_workspace):
    from coxa.tracking.requests import MAX_FILE_BYTES, MAX_SCANS

    contents = [bytes(MAX_FILE_BYTES + 1), *[b"junk"] * MAX_SCANS]
    request = pd.DataFrame({"name": "a.png", "content": contents})

    first, *_, last = coxa.answer_request(coxa.Measurer(frames_workspace / "models"), request)

    assert "too large" in first["error"] and "past the limit" in last["error"]
