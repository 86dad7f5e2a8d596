# 2D stills and cines. On simulated frames alone it learns to measure real ones.
study: {kind: frames, extra: [more_infants]}
simulations:  # so many infants leave 200 to calibrate the intervals on
  infants: {kind: frames, patients: 1100, exams: 1, sweeps: 1, doubtful: 0.08, inadequate: 0.2}
  more_infants:
    {kind: frames, patients: 2350, first_patient: 10001, exams: 1, sweeps: 1, doubtful: 0.08, inadequate: 0.25}
split: {calibration_share: 0.19}
methods:
  unet2d:
    task: segment
    structures: [pelvis, femoral_head, labrum, chondro_osseous_border]
    cutoffs: {pelvis: 0.3}  # labels of real bone vary in thickness, and too thin costs more
    network: {name: unet, features: [16, 32, 64, 96, 128], patch: 2}
    size: [256, 192]
    looks_closer: true
    reads: prepared
    loss: dice_bce
    epochs: 10
    min_steps: 2400
    batch_size: 4
    learning_rate: 0.004
    weight_decay: 0.05
    augmentation:
      {zoom: 0.3, stretch: 0.1, shift: 20, rotation_deg: 8, elastic: 3, gamma: [0.55, 1.7], gain: 0.25}
    tuning:
      trials: 2
      share: 0.02
      search:
        learning_rate: {low: 0.003, high: 0.006}
baselines: [shadow_peak_prior, csps_prior]
measurer: {pelvis: unet2d, femoral_head: unet2d, threshold: 0.3}
tracking: {registered_model: coxa-frames}
