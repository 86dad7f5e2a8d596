# The one description of the workflow. Each stage runs the module of its name in components/.
# On a cluster, a stage with `meta.gpus` gets that many GPUs.
vars:
  - code: src/coxa
  - coxa: env PATH=".venv/bin:$PATH" coxa

stages:
  code:  # hashes the modules that each stage imports, so that an edit reruns just those stages
    cmd: ${coxa} stage code
    deps: ["${code}", "${code}/components"]
    params: [study.subject]
    outs: [data/code]

  simulate:
    foreach: ${simulations}
    do:
      cmd: ${coxa} stage simulate ${key}
      deps: [data/code/simulate]
      params: [seed, "simulations.${key}"]
      outs: ["data/simulated/${key}"]

  check:
    cmd: ${coxa} stage check
    deps: ["${study.table}", data/simulated, data/code/check]
    params:
      - params.yaml:  # all of it: every setting is checked here, before any work
    outs: [data/checked.json]

  prepare:
    cmd: ${coxa} stage prepare
    deps: [data/checked.json, data/code/prepare]
    params: [seed, study, split]
    outs: [data/prepared]

  pretrain:
    foreach: ${pretraining}
    do:
      cmd: ${coxa} stage pretrain ${key}
      deps: [data/prepared, data/code/pretrain]
      params: [seed, study.subject, hardware.precision, "pretraining.${key}"]
      outs: ["data/encoders/${key}.pt"]
      meta: {gpus: 1}

  sample:
    foreach: ${methods}
    do:
      cmd: ${coxa} stage sample ${key}
      deps: [data/prepared, "data/${item.reads}", data/code/sample]
      params: [seed, study.subject, measurer.pelvis, measurer.femoral_head, "methods.${key}"]
      outs: ["data/samples/${key}"]

  tune:
    matrix:
      method: ${methods}
      worker: ${tuning_workers}
    cmd: ${coxa} stage tune ${item.method} ${item.worker}
    deps: ["data/samples/${item.method}", data/code/tune]
    params: [seed, split.folds, tuning_workers, hardware.precision, "methods.${item.method}"]
    outs: ["results/trials/${item.method}/${item.worker}.json"]
    meta: {gpus: 1}

  train:
    foreach: ${methods}
    do:
      cmd: ${coxa} stage train ${key}
      deps: [data/checked.json, "data/samples/${key}", "results/trials/${key}", data/code/train]
      params: [seed, split, tuning_workers, hardware.precision, hardware.devices, hardware.nodes, "methods.${key}"]
      outs: ["models/${key}", "data/weights/${key}.pt", "results/curves/${key}.csv"]
      meta: {gpus: "${hardware.devices}"}

  crossfit:
    foreach: ${crossfit}
    do:
      cmd: ${coxa} stage crossfit ${item}
      deps:
        - data/prepared
        - data/samples/${item}
        - results/trials/${item}
        - models/${item}
        - data/code/crossfit
      params: [seed, study.subject, split, tuning_workers, hardware.precision, "methods.${item}"]
      outs: ["data/masks/${item}"]
      meta: {gpus: 1}

  evaluate:
    foreach: ${methods}
    do:
      cmd: ${coxa} stage evaluate ${key}
      deps: [data/prepared, "data/${item.reads}", "models/${key}", data/code/evaluate]
      params: [study.subject, study.ribbon_mm, measurer.pelvis, measurer.femoral_head, "methods.${key}"]
      outs: ["results/scores/${key}"]
      meta: {gpus: 1}

  baseline:
    foreach: ${baselines}
    do:
      cmd: ${coxa} stage evaluate ${item}
      deps: [data/prepared, data/code/evaluate]
      params: [study.subject, study.ribbon_mm]
      outs: ["results/scores/${item}"]

  measure:
    cmd: ${coxa} stage measure
    deps:
      - data/prepared
      - models/${measurer.pelvis}
      - models/${measurer.femoral_head}
      - data/code/measure
    params: [study.kind, study.subject, measurer.pelvis, measurer.femoral_head]
    outs: [results/sweeps]
    meta: {gpus: 1}

  adequacy:
    cmd: ${coxa} stage adequacy
    deps: [data/checked.json, results/scores, results/sweeps, data/code/adequacy]
    params: [measurer, methods, study.kind, study.subject]
    outs: [models/measurer.json, results/adequacy.json]

  compare:
    cmd: ${coxa} stage compare
    deps: [results/scores, results/trials, data/code/compare]
    params: [methods, baselines, tuning_workers]
    outs: [results/comparisons.json]

  clinical:
    cmd: ${coxa} stage clinical
    deps: [results/adequacy.json, results/sweeps, data/code/clinical]
    params: [study.subject]
    outs: [results/clinical.json]

  report:
    cmd: ${coxa} stage report
    deps:
      - data/prepared
      - results/adequacy.json
      - results/clinical.json
      - results/comparisons.json
      - results/curves
      - results/scores
      - results/sweeps
      - results/trials
      - data/code/report
    params:
      - params.yaml:
    outs:
      - reports/index.html: {cache: false}
      - reports/sweeps.csv: {cache: false}
    metrics:
      - reports/metrics.json: {cache: false}

  register:
    cmd: ${coxa} stage register
    deps: [models/measurer.json, reports/index.html, data/code/register]
    params:
      - params.yaml:
    outs:
      - reports/registry.json: {cache: false}

plots:
  - results/curves: {x: epoch, y: loss, title: Training loss}
  - reports/sweeps.csv: {template: scatter, x: fhc_percent, y: alpha_deg, title: Test sweeps}
