"""`coxa submit` against stand-ins on loopback, which answer as the engines' sources say."""

import base64
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

import pytest

from coxa.workspace.create import create_workspace

AWKWARD = 'it\'s a "{{workflow.name}}" $(HOME) python3'
LOG = [f"line {number}" for number in range(30)] + ["Error: \x1b[2Jthe training diverged"]
ARGO_RUN, KFP_RUN = "/api/v1/workflows/coxa/r1", "/apis/v2beta1/runs/r1"
STARTS = {"argo": "POST /api/v1/workflows/coxa/submit", "kfp": "POST /apis/v2beta1/runs"}


class Engine(HTTPServer):
    """Gives each call its reply: a body, a status with one, or a list of these to give in turn."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.host, self.received = f"http://127.0.0.1:{self.server_port}", {}
        self.replies = {
            "GET /api/v1/version": {"version": "v3.7.2"},
            "POST /api/v1/workflow-templates/coxa": (409, {}),
            STARTS["argo"]: {"metadata": {"name": "r1"}},
            "GET /apis/v2beta1/healthz": {"tag_name": "2.18.2", "multi_user": True},
            "GET /apis/v2beta1/experiments": {},
            "POST /apis/v2beta1/experiments": {"experiment_id": "e1"},
            STARTS["kfp"]: {"run_id": "r1"},
        }


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        address = urlsplit(self.path)
        call, body = (
            f"{self.command} {address.path}",
            self.rfile.read(int(self.headers.get("Content-Length", 0))),
        )
        self.server.received[call] = (
            self.headers["Authorization"],
            json.loads(body) if body else parse_qs(address.query),
        )
        replies = self.server.replies
        reply = replies.get(call, replies.get(call.rpartition("/")[0] + "/*", (404, {})))
        reply = reply.pop(0) if isinstance(reply, list) else reply
        status, content = reply if isinstance(reply, tuple) else (200, reply)
        self.send_response(status)
        self.end_headers()
        self.wfile.write((content if isinstance(content, str) else json.dumps(content)).encode())

    do_GET = do_POST = answer

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    create_workspace(folder := tmp_path_factory.mktemp("a b"), "smoke")
    return folder


@pytest.fixture
def engine():
    with Engine() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def submit(workspace, engine, coxa_command, monkeypatch):
    monkeypatch.chdir(workspace)
    monkeypatch.setenv("COXA_CLUSTER_TOKEN", "abc")
    monkeypatch.setattr("coxa.pipelines.following._POLL_S", 0)
    return lambda to, *more: coxa_command("submit", "--to", to, "--host", engine.host, *more)


@pytest.mark.parametrize(
    ("to", "link"), [("argo", "/workflows/coxa/r1"), ("kfp", "/#/runs/details/r1")]
)
def test_it_sends_the_study_as_text_and_links_to_the_run(submit, engine, to, link):
    command = (to, "--study", AWKWARD, "--set", "seed=3", "--json")

    assert submit(*command, "--dry-run").lines[0]["link"] is None
    assert not engine.received
    assert submit(*command).lines[0]["link"] == engine.host + link

    token, request = engine.received[STARTS[to]]
    sent = (
        request["runtime_config"]["parameters"]
        if to == "kfp"
        else dict(item.split("=", 1) for item in request["submitOptions"]["parameters"])
    )
    assert (token, unquote(sent["study"]), sent["overrides"]) == ("Bearer abc", AWKWARD, "seed=3")
    assert not any(part in sent["study"] for part in ("{{", "$(", '"', "python3"))


def test_more_devices_reach_the_pod(submit, engine):
    submit("argo", "--set", "hardware.devices=4")

    _, request = engine.received["POST /api/v1/workflow-templates/coxa"]
    pods = {own["name"]: own for own in request["template"]["spec"]["templates"]}
    assert pods["run-train-unet3d"]["container"]["resources"]["limits"]["nvidia.com/gpu"] == "4"


def test_it_says_when_the_cluster_is_out_of_reach_or_a_setting_is_wrong(submit, unused_port):
    unreachable = submit("argo", "--host", f"http://127.0.0.1:{unused_port}")
    misspelt = submit("argo", "--set", "sead=3")

    assert (unreachable.status, misspelt.status) == (2, 2)
    assert "out of reach" in unreachable.err
    assert "sead: is not a setting" in misspelt.err


@pytest.mark.parametrize(
    ("to", "replies", "cause"),
    [
        ("argo", {"GET /api/v1/version": {"version": "v3.3.9"}}, "needs 3.4 or later"),
        ("argo", {"GET /api/v1/version": (401, {})}, "a valid token"),
        ("argo", {"GET /api/v1/version": "<html>"}, "is not the engine's API"),
        (
            "argo",
            {
                "GET /api/v1/workflows/coxa/*": (403, {}),
                "POST /api/v1/workflow-templates/coxa": (403, {}),
            },
            "may not get workflows or create workflowtemplates",
        ),
        ("kfp", {"GET /apis/v2beta1/healthz": {"tag_name": "2.5.0"}}, "needs 2.16 or later"),
        ("kfp", {"GET /apis/v2beta1/experiments": (403, {})}, "may not list experiments"),
    ],
)
def test_what_is_missing_is_named_before_anything_starts(submit, engine, to, replies, cause):
    engine.replies |= replies

    outcome = submit(to)

    assert outcome.status == 2
    assert cause in outcome.err
    assert STARTS[to] not in engine.received


@pytest.mark.parametrize(("audience", "status"), [("kubernetes", 2), ("pipelines.kubeflow.org", 0)])
def test_kubeflow_needs_its_audience(submit, monkeypatch, audience, status):
    claims = json.dumps({"sub": "system:serviceaccount:coxa:coxa-submitter", "aud": [audience]})
    encoded = base64.urlsafe_b64encode(claims.encode()).decode().rstrip("=")
    monkeypatch.setenv("COXA_CLUSTER_TOKEN", f"head.{encoded}.signature")

    outcome = submit("kfp")

    assert outcome.status == status
    assert ("--audience pipelines.kubeflow.org" in outcome.err) == bool(status)


def test_kubeflows_list_of_service_accounts_is_named(submit, engine):
    engine.replies[STARTS["kfp"]] = (
        400,
        {"message": 'service account "coxa-pipeline" is not allowed'},
    )

    assert "ALLOWEDSERVICEACCOUNTS" in submit("kfp").err


@pytest.mark.filterwarnings("ignore:before Kubeflow")
@pytest.mark.parametrize(("version", "has_policy"), [("2.17.3", False), ("unknown", True)])
def test_an_older_kubeflow_gets_no_field_that_it_would_refuse(submit, engine, version, has_policy):
    engine.replies["GET /apis/v2beta1/healthz"] = {"tag_name": version}

    assert submit("kfp").status == 0
    assert ("POLICY_ALWAYS" in json.dumps(engine.received[STARTS["kfp"]])) == has_policy


def argo_status(run, task, *attempts):
    pods = {
        f"r1-{n}": {"displayName": f"train-unet3d({n})", "type": "Pod"} | pod
        for n, pod in enumerate(attempts)
    }
    nodes = {
        "r1-8": {"displayName": "code", "type": "Retry", "phase": "Succeeded"},
        "r1-9": {
            "displayName": "train-unet3d",
            "type": "Retry",
            "phase": task,
            "children": [*pods],
        },
    }
    return {"status": {"phase": run, "nodes": nodes | pods}}


def test_waiting_on_argo_shows_each_change_and_a_failed_stages_last_lines(submit, engine):
    lost = {"phase": "Error"}
    engine.replies[f"GET {ARGO_RUN}"] = [
        {"status": {}},
        argo_status("Running", "Running", {"phase": "Pending", "message": "Unschedulable"}),
        (503, {}),
        *[argo_status("Running", "Running", lost, {"phase": "Running"})] * 2,
        argo_status("Failed", "Failed", lost, {"phase": "Failed"}),
    ]
    lines = (json.dumps({"result": {"content": line}}) for line in LOG)
    engine.replies[f"GET {ARGO_RUN}/log"] = "\n".join(lines)

    outcome = submit("argo", "--wait", "--json")

    assert outcome.status == 1
    assert [tuple(change.values()) for change in outcome.lines[1:]] == [
        ("code", "succeeded", []),
        ("train@unet3d", "pending: Unschedulable", []),
        ("train@unet3d", "running, attempt 2", []),
        ("train@unet3d", "failed", LOG[-20:]),
        (None, "failed", []),
    ]
    _, query = engine.received[f"GET {ARGO_RUN}/log"]
    assert query["selector"] == ["app.kubernetes.io/component=train-unet3d"]


def test_waiting_on_kubeflow_reads_the_last_attempts_pod(submit, engine):
    def node(name, state, pod, *children):
        below = [{"pod_name": f"r1-{child}"} for child in children]
        return {"display_name": name, "state": state, "pod_name": pod, "child_tasks": below}

    nodes = [
        node("train-unet3d-driver", "SUCCEEDED", "r1-driver-1", 2),
        node("train-unet3d", "FAILED", "r1-executor-2", 3),
        node("executor", "FAILED", "r1-impl-3", 4, 5),
        node("executor(1)", "FAILED", "r1-impl-5"),
        node("executor(0)", "FAILED", "r1-impl-4"),
    ]
    engine.replies[f"GET {KFP_RUN}"] = [
        {"state": "PENDING"},
        {"state": "FAILED", "run_details": {"task_details": nodes}},
    ]
    engine.replies["GET /apis/v1alpha1/runs/r1/nodes/r1-impl-5/log"] = "\n".join(LOG)

    outcome = submit("kfp", "--wait")

    assert outcome.status == 1
    assert "train@unet3d: failed\n    | line 11\n" in outcome.out
    assert "the training diverged" in outcome.out and "\x1b" not in outcome.out


@pytest.mark.parametrize(
    ("to", "call", "reply", "status", "said"),
    [
        ("argo", ARGO_RUN, argo_status("Succeeded", "Succeeded"), 0, "The run: succeeded"),
        ("argo", ARGO_RUN, argo_status("Error", "Error"), 1, "Its log cannot be read"),
        ("kfp", KFP_RUN, {"state": "SUCCEEDED"}, 0, "The run: succeeded"),
        ("kfp", KFP_RUN, {"state": "CANCELED"}, 1, "The run: canceled"),
        ("kfp", KFP_RUN, (401, {}), 2, "The run itself goes on"),
        ("kfp", KFP_RUN, (503, {}), 2, "The run itself goes on"),
    ],
)
def test_waiting_ends_with_the_runs_status(submit, engine, to, call, reply, status, said):
    engine.replies[f"GET {call}"] = reply

    outcome = submit(to, "--wait")

    assert outcome.status == status
    assert said in outcome.out + outcome.err
