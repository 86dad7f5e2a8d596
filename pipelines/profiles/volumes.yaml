# 3D sweeps of a wide range of anatomy, probes and fields of view: the start for real volumes.
study: {extra: [more_infants]}
simulations:
  infants: {variety: wide, patients: 720, exams: 1, sweeps: 1}
  more_infants: {variety: wide, patients: 460, first_patient: 10001, exams: 1, sweeps: 1}
split: {test_share: 0.1, calibration_share: 0.21}
methods:
  unet3d:
    task: segment
    structures: [pelvis, femoral_head, labrum]
    network: {name: unet, features: [24, 32, 64, 96, 128], patch: 2}
    size: [80, 64, 48]
    reads: prepared
    loss: dice_bce
    epochs: 1
    min_steps: 7000
    batch_size: 2
    learning_rate: 0.005
    weight_decay: 0.03
    augmentation: {zoom: 0.15, shift: 6, rotation_deg: 7, gamma: [0.5, 1.8], gain: 0.25}
    tuning:
      trials: 2
      share: 0.01
      search:
        learning_rate: {low: 0.003, high: 0.008}
baselines: []
