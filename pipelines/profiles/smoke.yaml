# Every kind of stage on a tiny cohort, to test the plumbing. Its models are too weak to use.
simulations:
  infants: {patients: 9, sweeps: 1, voxel_mm: 0.7, doubtful: 0.05, inadequate: 0.1}
split: {folds: 2, test_share: 0.34}
methods:
  unet3d:
    task: segment
    structures: [pelvis, femoral_head]
    network: {name: unet, features: [16, 16, 16, 16, 16], patch: 2}
    size: [48, 32, 32]
    reads: prepared
    loss: dice_bce
    epochs: 60
    batch_size: 2
    learning_rate: 0.015
    crossfit_share: 0.05
    augmentation: {shift: 3, gamma: [0.7, 1.4]}
    tuning:
      trials: 2
      share: 0.02
      search:
        learning_rate: {low: 0.012, high: 0.02}
  densenet_masks:
    task: adequacy
    network: {name: densenet, blocks: [1], width: 8, growth: 8}
    size: [16, 16, 16]
    channels: [echo, pelvis, femoral_head]
    reads: masks
    loss: bce
    epochs: 2
    batch_size: 4
    learning_rate: 0.003
crossfit: [unet3d]
baselines: [shadow_peak_prior]
measurer: {adequacy: criteria}
tracking: {registered_model: coxa-smoke}
