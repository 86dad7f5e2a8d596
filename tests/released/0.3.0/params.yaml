# Every setting of the workflow. `coxa init --profile NAME` lays a profile over this file.
profile: smoke
seed: 0

study:
  table: data/simulated/infants/study.csv
  kind: volume  # or frames
  subject: hip  # or legs
  extra: []  # simulations that train beside the study, and are never tested on
  axes: xyz  # the probe's axes along the files' columns, rows and slices
  label_map: {}  # mask values other than the standard ones, such as {255: pelvis}
  ribbon_mm: 1.4  # thin bone contours are thickened to this

# Cohorts to simulate into data/simulated/NAME. Empty when the study is your own.
simulations:
  infants:
    kind: volumes  # or frames, legs
    variety: usual  # or wide: of anatomy, probes and fields of view
    patients: 9
    exams: 2  # of each hip, with the probe replaced in between
    sweeps: 1  # in each exam
    doubtful: 0.05  # the shares of sweeps that are labelled "maybe" and "no"
    inadequate: 0.1
    voxel_mm: 0.7
    head_labels: mask  # or points, as in the thesis

split:  # always by patient
  test_share: 0.34
  folds: 2
  validation_fold: 0  # kept out of final training, to set thresholds and intervals on; null trains on all

# Each method is tuned, trained, exported and scored by the same code.
methods:
  unet3d:
    task: segment
    structures: [pelvis, femoral_head]
    network:
      name: unet
      features: [16, 16, 16, 16, 16]
      patch: 2
    size: [48, 32, 32]
    reads: prepared
    loss: dice_bce
    epochs: 60
    batch_size: 2
    learning_rate: 0.015
    crossfit_share: 0.05
    augmentation:
      shift: 3
      gamma: [0.7, 1.4]
    tuning:
      trials: 2
      share: 0.02
      search:
        learning_rate: {low: 0.012, high: 0.02}
  densenet_masks:
    task: adequacy
    network:
      name: densenet
      blocks: [1]
      width: 8
      growth: 8
    size: [16, 16, 16]
    channels: [echo, pelvis, femoral_head]
    reads: masks
    loss: bce
    epochs: 2
    batch_size: 4
    learning_rate: 0.003

pretraining: {}  # encoders trained without labels, as in the semi-supervised profile
# Scored beside the methods: shadow_peak, shadow_peak_prior, csps, csps_prior, mean_sphere.
baselines: [shadow_peak_prior]
crossfit: [unet3d] # segmenters whose out-of-fold masks feed adequacy networks
tuning_workers: [0]  # [0, 1, 2] shares each method's trials among three stages

measurer:  # what `coxa measure` runs
  pelvis: unet3d
  femoral_head: unet3d
  adequacy: criteria # on the validation fold; or criteria, or the name of an adequacy method
  threshold: null  # the least adequacy that is measured; null chooses it on the validation fold

hardware:
  accelerator: auto  # or cpu, cuda
  devices: 1
  nodes: 1
  precision: auto  # or 32-true, bf16-mixed, 16-mixed
  launch: auto  # or plain; graph, a CUDA graph; compiled, by torch.compile
  checkpoint_seconds: 60

tracking:
  uri: null  # an MLflow server; by default MLFLOW_TRACKING_URI, or else mlflow.db here
  experiment: coxa
  registered_model: coxa-smoke # the measurer's name in the registry; null registers nothing

cluster:  # for `coxa compile` and `coxa submit`; the names are those of k8s/base
  namespace: coxa
  service_account: coxa-pipeline
  volume_claim: coxa-work  # shared by all pods; it holds the studies and the results
  mount_path: /workspace
  gpu_resource: nvidia.com/gpu
  cpu_pods: {image: coxa:cpu, cpu: '2', memory: 8Gi}
  gpu_pods:
    image: coxa:cuda
    cpu: '4'
    memory: 32Gi
    shared_memory: 8Gi
    node_selector: {nvidia.com/gpu.present: 'true'}
    tolerations: [{key: nvidia.com/gpu, effect: NoSchedule}]
    retries: 3  # each resumes from the last checkpoint
