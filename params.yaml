# The demo's settings; docs/settings.md lists them all.
# `coxa init --profile NAME` lays a profile over this file.
format: 2  # of the workspace; `coxa upgrade` raises it
profile: demo  # only a name, for runs and reports
seed: 0  # of the simulation, the split and the training

study:
  table: data/simulated/infants/study.csv  # the study table
  kind: volume  # of the scans: volume or frames
  subject: hip  # the body part: hip or legs
  extra: []  # simulations that train beside the study, and are never tested on
  axes: xyz  # the probe's axes along the files' columns, rows and slices
  label_map: {}  # mask values other than the standard ones, such as {255: pelvis}
  ribbon_mm: 1.4  # thin bone contours are thickened to this

simulations:  # cohorts to simulate into data/simulated/NAME; empty when the study is your own
  infants:
    kind: volumes  # or frames, legs
    variety: usual  # or wide: of anatomy, probes and fields of view
    patients: 150  # each with two hips, or up to two legs
    exams: 2  # of each hip, with the probe replaced in between
    sweeps: 1  # in each exam
    doubtful: 0.12  # the shares of sweeps that are labelled "maybe" and "no"
    inadequate: 0.15
    voxel_mm: 0.4375
    head_labels: mask  # or points, as in the thesis

split:  # always by patient
  test_share: 0.25  # of the patients
  calibration_share: 0.2  # they only set the intervals; none are set aside if they would be under 19
  folds: 4  # for cross-validation
  validation_fold: 0  # kept out of final training, to choose the threshold and the champion; null trains on all

methods:  # each is tuned, trained, exported and scored by the same code
  unet3d:
    task: segment  # or sphere, adequacy, slices
    structures: [pelvis, femoral_head]
    network: {name: unet, features: [16, 32, 32, 64, 64], patch: 2}
    size: [64, 56, 48]  # x, y, z; the scan is fitted inside without stretching
    channels: [echo]
    reads: prepared  # `masks` if a channel is a structure
    loss: dice_bce
    epochs: 11
    min_steps: 1000  # a small study gets more epochs
    batch_size: 2
    learning_rate: 0.006
    weight_decay: 0.01
    schedule: cosine  # or steps: the rate falls by `decay` at each epoch of `milestones`
    augmentation:  # the largest change of each kind
      zoom: 0.15
      stretch: 0.1
      shift: 5  # voxels
      rotation_deg: 7
      flip: [z]
      elastic: 0  # voxels
      gamma: [0.6, 1.6]
      gain: 0.2
    tuning:  # Optuna, over cross-validation on the folds
      trials: 3
      share: 0.04  # of the training's steps, on each fold
      search:
        learning_rate: {low: 0.002, high: 0.015}
  unet2d:  # slice by slice; it also drafts labels
    task: segment
    structures: [pelvis]
    network: {name: unet, features: [16, 32, 32, 64, 64], patch: 2}
    size: [96, 80]
    slices: 6  # drawn from each volume
    reads: prepared
    loss: dice_bce
    epochs: 4
    batch_size: 16
    learning_rate: 0.006
    augmentation: {shift: 6, gamma: [0.6, 1.6]}
  resnet_sphere:
    task: sphere
    network: {name: resnet, blocks: [1, 1, 1, 1], width: 8, stem_kernel: 3}
    size: [40, 32, 32]
    reads: prepared
    loss: mse
    epochs: 22
    batch_size: 8
    learning_rate: 0.006
    augmentation: {stretch: 0.05, shift: 2, gamma: [0.6, 1.6]}
  densenet_adequacy:
    task: adequacy
    maybe: ignore  # or "no": learn doubtful sweeps as inadequate
    network: {name: densenet, blocks: [2, 2], width: 16, growth: 16}
    size: [40, 32, 32]
    reads: prepared
    loss: bce
    epochs: 18
    batch_size: 8
    learning_rate: 0.003
    augmentation: {stretch: 0.05, shift: 1, rotation_deg: 3, gamma: [0.6, 1.6]}

pretraining: {}  # encoders trained without labels, as in the semi-supervised profile
baselines: [mean_sphere]  # scored beside the methods, with no training
crossfit: []  # segmenters whose out-of-fold masks feed adequacy networks
tuning_workers: [0]  # [0, 1, 2] shares each method's trials among three stages

measurer:  # what `coxa measure` runs
  pelvis: unet3d  # the method that segments it
  femoral_head: unet3d  # the method that segments it
  adequacy: best  # on the validation fold; or criteria, or the name of an adequacy method
  threshold: null  # the least adequacy that is measured; null chooses it on the validation fold

hardware:
  accelerator: auto  # auto takes a GPU if there is one
  devices: 1  # on each node
  nodes: 1  # above 1, start the stage on each yourself
  precision: auto  # auto is mixed where the processor has it
  launch: auto  # how a step runs: plain; graph, a CUDA graph; compiled, by torch.compile
  checkpoint_seconds: 60  # the least time between two checkpoints

tracking:
  uri: null  # an MLflow server; by default MLFLOW_TRACKING_URI, or else mlflow.db here
  experiment: coxa  # its name in MLflow
  registered_model: coxa  # the measurer's name in the registry; null registers nothing

cluster:  # for `coxa compile` and `coxa submit`; the names are those of k8s/base
  namespace: coxa  # of the pods
  service_account: coxa-pipeline  # of the pods
  volume_claim: coxa-work  # shared by all pods; it holds the studies and the results
  mount_path: /workspace  # where the pods mount the volume
  gpu_resource: nvidia.com/gpu  # what Kubernetes calls a GPU
  cpu_pods: {image: "coxa:cpu", cpu: "2", memory: 8Gi}
  gpu_pods:
    image: "coxa:cuda"  # as `make image` prints it
    cpu: "4"
    memory: 32Gi
    shared_memory: 8Gi  # the size of /dev/shm
    node_selector: {nvidia.com/gpu.present: "true"}
    tolerations: [{key: nvidia.com/gpu, effect: NoSchedule}]
    retries: 10  # each resumes from the last checkpoint
