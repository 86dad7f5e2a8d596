"""Where and how the stages run on Kubernetes."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, StringConstraints

from coxa.settings.section import Section

# These go into manifests as they are, so none may hold anything that an engine would expand.
Label = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9._/-]*$")]
ObjectName = Annotated[str, StringConstraints(pattern=r"^[a-z0-9]([a-z0-9.-]*[a-z0-9])?$")]
Quantity = Annotated[str, StringConstraints(pattern=r"^\d+(\.\d+)?(m|[KMGT]i?)?$")]


class Toleration(Section):
    """Which taint a pod accepts.

    Attributes:
        key, operator, value, effect: As in Kubernetes.
    """

    key: Label
    operator: Literal["Exists", "Equal"] = "Exists"
    value: Label | None = None
    effect: Literal["NoSchedule", "PreferNoSchedule", "NoExecute"] | None = None


class Pool(Section):
    """One kind of pod: its image, what it asks for, and the nodes that may take it.

    Attributes:
        cpu, memory, node_selector, tolerations: As in a pod's manifest. Requests are also limits.
    """

    image: str = Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9._/:@-]*$")
    cpu: Quantity = Field(coerce_numbers_to_str=True)
    memory: Quantity
    shared_memory: Quantity = "1Gi"
    node_selector: dict[Label, Label] = {}
    tolerations: list[Toleration] = []
    retries: NonNegativeInt = 3


class Cluster(Section):
    namespace: ObjectName
    service_account: ObjectName
    volume_claim: ObjectName
    mount_path: str = Field(pattern=r"^/[A-Za-z0-9._/-]+$")
    gpu_resource: Label
    cpu_pods: Pool
    gpu_pods: Pool
