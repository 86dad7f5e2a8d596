# The one description of the workflow. Each stage runs the module of its name in components/,
# and lists the code that it uses, so that a change reruns just what it affects.
# On a cluster, a stage with `meta.gpus` gets that many GPUs.
vars:
  - code: .coxa/code
  - coxa: env PATH=".coxa:$PATH" coxa

stages:
  simulate:
    foreach: ${simulations}
    do:
      cmd: ${coxa} stage simulate ${key}
      deps:
        - ${code}/components/simulate.py
        - ${code}/core
        - ${code}/io
        - ${code}/settings/cohort.py
        - ${code}/simulate
      params: [seed, 'simulations.${key}']
      outs: ['data/simulated/${key}']

  check:
    cmd: ${coxa} stage check
    deps:
      - ${study.table}
      - data/simulated
      - ${code}/components/check.py
      - ${code}/anatomy
      - ${code}/cohort
      - ${code}/core
      - ${code}/inference/card.py
      - ${code}/io
    params:
      - params.yaml: null # all of it: every setting is checked here, before any work
    outs: [data/checked.json]

  prepare:
    cmd: ${coxa} stage prepare
    deps:
      - data/checked.json
      - ${code}/components/prepare.py
      - ${code}/anatomy
      - ${code}/cohort
      - ${code}/core
      - ${code}/io
    params: [seed, study, split]
    outs: [data/prepared]

  pretrain:
    foreach: ${pretraining}
    do:
      cmd: ${coxa} stage pretrain ${key}
      deps:
        - data/prepared
        - ${code}/components/pretrain.py
        - ${code}/anatomy
        - ${code}/cohort
        - ${code}/core
        - ${code}/inference
        - ${code}/measurement
        - ${code}/nets
        - ${code}/settings/method.py
        - ${code}/training
      params: [seed, hardware.precision, 'pretraining.${key}']
      outs: ['data/encoders/${key}.pt']
      meta: {gpus: 1}

  sample:
    foreach: ${methods}
    do:
      cmd: ${coxa} stage sample ${key}
      deps:
        - data/prepared
        - data/${item.reads}
        - ${code}/components/sample.py
        - ${code}/anatomy
        - ${code}/cohort
        - ${code}/core
        - ${code}/inference
        - ${code}/measurement
        - ${code}/nets
        - ${code}/settings/method.py
      params: [seed, 'methods.${key}']
      outs: ['data/samples/${key}']

  tune:
    matrix:
      method: ${methods}
      worker: ${tuning_workers}
    cmd: ${coxa} stage tune ${item.method} ${item.worker}
    deps:
      - data/samples/${item.method}
      - ${code}/components/tune.py
      - ${code}/cohort/samples.py
      - ${code}/core
      - ${code}/inference/card.py
      - ${code}/nets
      - ${code}/settings/method.py
      - ${code}/training
    params: [seed, tuning_workers, hardware.precision, 'methods.${item.method}']
    outs: ['results/trials/${item.method}/${item.worker}.json']
    meta: {gpus: 1}

  train:
    foreach: ${methods}
    do:
      cmd: ${coxa} stage train ${key}
      deps:
        - data/checked.json
        - data/samples/${key}
        - results/trials/${key}
        - ${code}/components/train.py
        - ${code}/cohort/samples.py
        - ${code}/core
        - ${code}/evaluation/trials.py
        - ${code}/inference/card.py
        - ${code}/nets
        - ${code}/settings/method.py
        - ${code}/training
      params: [seed, split, hardware.precision, hardware.devices, hardware.nodes, 'methods.${key}']
      outs: ['models/${key}', 'results/curves/${key}.csv']
      meta: {gpus: '${hardware.devices}'}

  crossfit:
    foreach: ${crossfit}
    do:
      cmd: ${coxa} stage crossfit ${item}
      deps:
        - data/prepared
        - data/samples/${item}
        - results/trials/${item}
        - models/${item}
        - ${code}/components/crossfit.py
        - ${code}/anatomy/head.py
        - ${code}/anatomy/islands.py
        - ${code}/cohort
        - ${code}/core
        - ${code}/evaluation/trials.py
        - ${code}/inference
        - ${code}/nets
        - ${code}/settings/method.py
        - ${code}/training
      outs: ['data/masks/${item}']
      meta: {gpus: 1}

  evaluate:
    foreach: ${methods}
    do:
      cmd: ${coxa} stage evaluate ${key}
      deps:
        - data/prepared
        - data/${item.reads}
        - models/${key}
        - ${code}/components/evaluate.py
        - ${code}/anatomy
        - ${code}/cohort
        - ${code}/core
        - ${code}/evaluation
        - ${code}/inference
        - ${code}/measurement
        - ${code}/metrics
        - ${code}/nets
        - ${code}/report/overlay.py
        - ${code}/settings/method.py
      outs: ['results/scores/${key}']

  baseline:
    foreach: ${baselines}
    do:
      cmd: ${coxa} stage evaluate ${item}
      deps:
        - data/prepared
        - ${code}/components/evaluate.py
        - ${code}/anatomy
        - ${code}/cohort
        - ${code}/core
        - ${code}/evaluation
        - ${code}/inference
        - ${code}/measurement
        - ${code}/metrics
        - ${code}/nets
        - ${code}/report/overlay.py
        - ${code}/settings/method.py
      outs: ['results/scores/${item}']

  measure:
    cmd: ${coxa} stage measure
    deps: ['models/${measurer.pelvis}', 'models/${measurer.femoral_head}', data/prepared, '${code}/components/measure.py', '${code}/anatomy', '${code}/cohort/case.py', '${code}/cohort/prepared.py', '${code}/core', '${code}/evaluation/sweeps.py', '${code}/inference', '${code}/measurement', '${code}/metrics/distance.py', '${code}/report/overlay.py']
    params: [measurer.pelvis, measurer.femoral_head]
    outs: [results/sweeps]

  adequacy:
    cmd: ${coxa} stage adequacy
    deps:
      - data/checked.json
      - results/scores
      - results/sweeps
      - ${code}/components/adequacy.py
      - ${code}/anatomy
      - ${code}/cohort/case.py
      - ${code}/core
      - ${code}/evaluation
      - ${code}/inference
      - ${code}/measurement
      - ${code}/metrics/conformal.py
      - ${code}/metrics/significance.py
    params: [measurer, methods, study.kind]
    outs: [models/measurer.json, results/adequacy.json]

  compare:
    cmd: ${coxa} stage compare
    deps:
      - results/scores
      - results/trials
      - ${code}/components/compare.py
      - ${code}/anatomy/head.py
      - ${code}/anatomy/islands.py
      - ${code}/cohort/case.py
      - ${code}/core
      - ${code}/evaluation
      - ${code}/inference
      - ${code}/metrics/detection.py
      - ${code}/metrics/significance.py
      - ${code}/nets
      - ${code}/settings/method.py
    params: [methods, baselines, tuning_workers]
    outs: [results/comparisons.json]

  clinical:
    cmd: ${coxa} stage clinical
    deps:
      - results/adequacy.json
      - results/sweeps
      - ${code}/components/clinical.py
      - ${code}/anatomy
      - ${code}/cohort/case.py
      - ${code}/core
      - ${code}/evaluation/clinical.py
      - ${code}/evaluation/sweeps.py
      - ${code}/inference
      - ${code}/measurement
      - ${code}/metrics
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
      - ${code}/components/report.py
      - ${code}/anatomy
      - ${code}/cohort
      - ${code}/core
      - ${code}/evaluation
      - ${code}/inference
      - ${code}/measurement
      - ${code}/metrics
      - ${code}/nets
      - ${code}/report
      - ${code}/settings/method.py
    params:
      - params.yaml: null
    outs:
      - reports/index.html: {cache: false}
      - reports/sweeps.csv: {cache: false}
    metrics:
      - reports/metrics.json: {cache: false}

  register:
    cmd: ${coxa} stage register
    deps:
      - models/measurer.json
      - reports/index.html
      - ${code}/components/register.py
      - ${code}/anatomy
      - ${code}/cohort/case.py
      - ${code}/cohort/prepared.py
      - ${code}/core
      - ${code}/evaluation/sweeps.py
      - ${code}/evaluation/trials.py
      - ${code}/inference
      - ${code}/measurement
      - ${code}/metrics
      - ${code}/nets
      - ${code}/report/blocks.py
      - ${code}/report/outcome.py
      - ${code}/review
      - ${code}/settings/method.py
    params:
      - params.yaml: null
    outs:
      - reports/registry.json: {cache: false}

plots:
  - results/curves: {x: epoch, y: loss, title: Training loss}
  - reports/sweeps.csv: {template: scatter, x: fhc_percent, y: alpha_deg, title: Test sweeps}
