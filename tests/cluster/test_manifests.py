import itertools
import json
import socket
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path

import pytest
import yaml

from coxa.pipelines.argo import compile_argo
from coxa.pipelines.bundle import Pipeline
from coxa.pipelines.kubeflow_run import _lacks_audience
from coxa.workspace.create import create_workspace

pytestmark = pytest.mark.cluster

K8S = Path(__file__).parents[2] / "k8s"


@pytest.fixture(scope="module")
def kubectl(tmp_path_factory):
    """A real API server on loopback, with no nodes."""
    folder = tmp_path_factory.mktemp("kubernetes")
    with ExitStack() as probes:
        client, peer, api = (
            probes.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
            for _ in range(3)
        )
    (folder / "tokens.csv").write_text("test,admin,1,system:masters\n")
    subprocess.run(["openssl", "genrsa", "-out", folder / "sa.key", "2048"], check=True)
    store = f"http://127.0.0.1:{client}"
    commands = [
        f"etcd --listen-client-urls {store} --advertise-client-urls {store} --listen-peer-urls http://127.0.0.1:{peer}",
        f"kube-apiserver --etcd-servers={store} --bind-address=127.0.0.1 "
        "--advertise-address=127.0.0.1 "
        f"--endpoint-reconciler-type=none --secure-port={api} --cert-dir=certs "
        "--token-auth-file=tokens.csv --authorization-mode=RBAC "
        "--service-account-key-file=sa.key --service-account-signing-key-file=sa.key "
        "--service-account-issuer=coxa",
    ]
    servers = [
        subprocess.Popen(line.split(), cwd=folder, stderr=subprocess.DEVNULL) for line in commands
    ]

    def run(*arguments, text=None, token="test"):
        login = [
            "--kubeconfig=/dev/null",
            f"--server=https://127.0.0.1:{api}",
            f"--token={token}",
            "--certificate-authority=certs/apiserver.crt",
        ]
        return subprocess.run(
            ["kubectl", *login, *arguments], cwd=folder, input=text, capture_output=True, text=True
        )

    try:
        assert any(
            time.sleep(1) or run("get", "--raw", "/readyz").returncode == 0 for _ in range(90)
        )
        # Under the strictest pod policy, so that a lax security context shows as a warning.
        run("create", "namespace", "coxa", "--save-config")
        run("label", "namespace", "coxa", "pod-security.kubernetes.io/warn=restricted")
        run("create", "serviceaccount", "default", "--namespace=coxa")
        yield run
    finally:
        for server in servers:
            server.kill()
            server.wait()


@pytest.mark.parametrize("engine", ["argo", "kubeflow"])
def test_the_manifests_pass_a_dry_run_and_expose_nothing(kubectl, engine):
    built = kubectl("kustomize", K8S / "overlays" / engine).stdout
    built += "---\n" + (K8S / "shuttle.yaml").read_text()

    done = kubectl("apply", "--dry-run=server", "--validate=strict", "-f", "-", text=built)

    assert (done.returncode, done.stderr) == (0, "")
    objects = list(yaml.safe_load_all(built))
    assert not {item["kind"] for item in objects} & {
        "Secret",
        "Ingress",
        "ClusterRole",
        "ClusterRoleBinding",
    }
    assert [item["spec"].get("type") for item in objects if item["kind"] == "Service"] == [None] * 3


def test_the_pod_of_an_argo_task_passes_a_dry_run(kubectl, tmp_path):
    create_workspace(tmp_path)
    spec = compile_argo(Pipeline.of(tmp_path))["spec"]
    (task,) = (item for item in spec["templates"] if item["name"] == "run-train-unet3d")
    pod = {
        "containers": [task["container"] | {"name": "main"}],
        "volumes": spec["volumes"] + task["volumes"],
        "securityContext": spec["securityContext"],
        **{key: task[key] for key in ("nodeSelector", "tolerations")},
    }
    manifest = {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": "a", "namespace": "coxa"},
        "spec": pod,
    }

    done = kubectl(
        "apply", "--dry-run=server", "--validate=strict", "-f", "-", text=json.dumps(manifest)
    )

    assert (done.returncode, done.stderr) == (0, "")


def test_the_job_that_owns_the_volume_is_within_the_baseline_policy(kubectl):
    spec = yaml.safe_load((K8S / "own-volume.yaml").read_text())["spec"]["template"]["spec"]
    pod = {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": "a", "namespace": "coxa"},
        "spec": spec,
    }
    kubectl("label", "namespace", "coxa", "pod-security.kubernetes.io/enforce=baseline")

    for text in ((K8S / "own-volume.yaml").read_text(), json.dumps(pod)):
        done = kubectl("apply", "--dry-run=server", "--validate=strict", "-f", "-", text=text)
        assert done.returncode == 0, done.stderr


# What each engine's source asks of an account, as "verb group/resource [name]".
EXECUTOR = {"create argoproj.io/workflowtaskresults", "patch argoproj.io/workflowtaskresults"}
ASKED = {
    ("argo", "coxa-pipeline"): EXECUTOR,
    ("argo", "coxa-submitter"): {
        *(
            f"{verb} argoproj.io/{kind}"
            for verb in ("create", "get")
            for kind in ("workflows", "workflowtemplates")
        ),
        *("list /pods", "get /pods/log"),
    },
    ("kubeflow", "coxa-pipeline"): EXECUTOR
    | {"get /configmaps kfp-launcher", "get /secrets mlpipeline-minio-artifact"},
    ("kubeflow", "coxa-submitter"): {
        *(f"{verb} pipelines.kubeflow.org/experiments" for verb in ("create", "list")),
        *(f"{verb} pipelines.kubeflow.org/runs" for verb in ("create", "get", "readLog")),
        "use /serviceaccounts coxa-pipeline",
    },
}


def review(kubectl, kind, spec, token="test", group="authorization.k8s.io"):
    request = json.dumps({"apiVersion": f"{group}/v1", "kind": kind, "spec": spec})
    path = f"/apis/{group}/v1/{kind.lower()}s"
    return json.loads(
        kubectl("create", "--raw", path, "-f", "-", text=request, token=token).stdout
    )["status"]


def rights(kubectl, account, namespace):
    token = kubectl("create", "token", account, "--namespace=coxa").stdout.strip()
    status = review(kubectl, "SelfSubjectRulesReview", {"namespace": namespace}, token)
    return {
        f"{verb} {group}/{resource} {name}".strip()
        for rule in status["resourceRules"]
        for verb, group, resource, name in itertools.product(
            rule["verbs"], rule["apiGroups"], rule["resources"], rule.get("resourceNames", [""])
        )
    }


@pytest.mark.parametrize(("engine", "account"), ASKED)
def test_each_account_may_do_what_its_engine_asks_and_nothing_more(kubectl, engine, account):
    assert kubectl("apply", "--kustomize", K8S / "overlays" / engine).returncode == 0

    anybodys = rights(kubectl, "default", "coxa")

    assert rights(kubectl, account, "coxa") - anybodys == ASKED[engine, account]
    assert rights(kubectl, account, "kube-system") == anybodys


def test_kubeflow_can_authenticate_the_documented_token_and_knows_the_namespace(kubectl):
    kubectl("apply", "--kustomize", K8S / "overlays/kubeflow")
    audience = "pipelines.kubeflow.org"

    for options, is_meant in (([], False), (["--audience", audience], True)):
        token = kubectl(
            "create", "token", "coxa-submitter", "--namespace=coxa", *options
        ).stdout.strip()
        spec = {"token": token, "audiences": [audience]}
        status = review(kubectl, "TokenReview", spec, group="authentication.k8s.io")
        assert status.get("authenticated", False) == is_meant != _lacks_audience(token)
    profiles = kubectl(
        "get", "namespaces", "-l", "app.kubernetes.io/part-of=kubeflow-profile", "-o", "name"
    )
    assert profiles.stdout == "namespace/coxa\n"
