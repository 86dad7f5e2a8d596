# 2D stills and cines.
study: {kind: frames}
simulations:
  infants: {kind: frames, patients: 60, sweeps: 2}
split: {validation_fold: null}  # 2D studies are often small, so every infant outside the test trains
methods:
  unet2d:
    task: segment
    structures: [pelvis, femoral_head]
    cutoffs: {pelvis: 0.3}  # labels of real bone vary in thickness, and too thin costs more
    network: {name: unet, features: [16, 32, 64, 96, 128], patch: 2}
    size: [256, 192]
    reads: prepared
    loss: dice_bce
    epochs: 1
    least_steps: 2400
    batch_size: 4
    learning_rate: 0.004
    weight_decay: 0.05
    augmentation:
      {zoom: 0.4, stretch: 0.1, shift: 28, rotation_deg: 12, elastic: 4, gamma: [0.55, 1.7], gain: 0.25}
    tuning:
      trials: 3
      share: 0.05
      search:
        learning_rate: {low: 0.002, high: 0.008}
baselines: [shadow_peak_prior, csps_prior]
measurer: {pelvis: unet2d, femoral_head: unet2d}
tracking: {registered_model: coxa-frames}
