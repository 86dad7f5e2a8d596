# Targets: cpu and cuda run the stages; mlflow is the tracking server. `make image` builds all three.
ARG BASE=docker.io/library/python:3.14-slim-trixie

FROM ${BASE} AS base
ENV PATH=/opt/venv/bin:$PATH \
    PYTHONUNBUFFERED=1 PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 \
    DVC_NO_ANALYTICS=1 MLFLOW_DISABLE_TELEMETRY=true ORT_DISABLE_TELEMETRY=1
RUN python3 -m venv /opt/venv && useradd --uid 1000 --create-home coxa
COPY requirements.txt /opt/requirements.txt

FROM base AS mlflow
RUN pip install --constraint /opt/requirements.txt mlflow psycopg2-binary boto3
COPY mlflow/serve.sh /opt/serve.sh
USER 1000
CMD ["bash", "/opt/serve.sh"]

# Layers go from what changes least to what changes most: libraries, PyTorch, coxa.
FROM base AS libraries
RUN grep -Ev '^(torch|torchvision|triton|nvidia-.*|cuda-.*)==' /opt/requirements.txt >/opt/libraries.txt \
    && pip install --no-deps --requirement /opt/libraries.txt

FROM base AS wheel
WORKDIR /source
COPY pyproject.toml README.md LICENSE dvc.yaml params.yaml ./
COPY components components
COPY pipelines pipelines
COPY src src
RUN pip install --constraint /opt/requirements.txt setuptools \
    && pip wheel --no-deps --no-build-isolation --wheel-dir /wheel .

FROM libraries AS cpu
ARG CPU_TORCH="--index-url https://download.pytorch.org/whl/cpu torch torchvision --constraint /opt/requirements.txt"
RUN pip install --no-deps ${CPU_TORCH}
COPY --from=wheel /wheel /opt/wheel
RUN pip install --no-deps /opt/wheel/*.whl
ARG COMMIT
ENV COXA_COMMIT=${COMMIT}
USER 1000
WORKDIR /home/coxa
CMD ["coxa", "--help"]

# PyTorch's wheels carry the CUDA libraries; the node brings the driver. torch.compile needs g++.
FROM libraries AS cuda
RUN apt-get update && apt-get install --yes --no-install-recommends g++ && rm -rf /var/lib/apt/lists/*
RUN pip install --no-deps --requirement /opt/requirements.txt
COPY --from=wheel /wheel /opt/wheel
RUN pip install --no-deps /opt/wheel/*.whl
ARG COMMIT
ENV COXA_COMMIT=${COMMIT} NVIDIA_DRIVER_CAPABILITIES=compute,utility
USER 1000
WORKDIR /home/coxa
CMD ["coxa", "--help"]
