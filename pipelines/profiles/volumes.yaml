# The demo's segmenter, on more infants and for longer: the starting point for real volumes.
simulations:
  infants: {patients: 240, sweeps: 1}
methods:
  unet3d:
    task: segment
    structures: [pelvis, femoral_head]
    network: {name: unet, features: [16, 32, 64, 96, 128], patch: 2}
    size: [80, 64, 56]
    reads: prepared
    loss: dice_bce
    epochs: 1
    least_steps: 8000
    batch_size: 2
    learning_rate: 0.005
    weight_decay: 0.02
    augmentation: {zoom: 0.25, shift: 8, rotation_deg: 10, elastic: 1, gamma: [0.4, 2.0], gain: 0.25}
    tuning:
      trials: 3
      share: 0.02
      search:
        learning_rate: {low: 0.002, high: 0.012}
baselines: []
