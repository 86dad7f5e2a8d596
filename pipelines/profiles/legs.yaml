# Lower-limb alignment on long-leg radiographs: detect ten regions, then segment each.
study: {table: data/simulated/patients/study.csv, kind: frames, subject: legs, extra: [more_patients]}
simulations:
  infants: null
  patients: {kind: legs, patients: 80, inadequate: 0.1, pixel_mm: 0.7}
  more_patients: {kind: legs, patients: 240, first_patient: 10001, inadequate: 0.2, pixel_mm: 0.8}
split: {test_share: 0.4, calibration_share: 0, validation_fold: null}
methods:
  detector:  # it draws each region's box as a mask
    task: segment
    structures:
      - right_femur_box
      - right_tibia_box
      - right_hip_box
      - right_knee_box
      - right_ankle_box
      - left_femur_box
      - left_tibia_box
      - left_hip_box
      - left_knee_box
      - left_ankle_box
    network: {name: unet, features: [24, 32, 48, 64, 96], patch: 2}
    size: [96, 192]
    reads: prepared
    loss: dice_bce
    epochs: 1
    min_steps: 3000
    batch_size: 6
    learning_rate: 0.005
    weight_decay: 0.05
    augmentation:
      {zoom: 0.4, stretch: 0.1, shift: 12, rotation_deg: 6, flip: [], gamma: [0.5, 1.8], gain: 0.2}
  segmenter:
    task: segment
    sees: regions
    structures: [femoral_head, femur, tibia, talus]
    channels: [clahe]
    network: {name: unet, features: [24, 32, 48, 64, 96], patch: 2}
    size: [128, 128]  # the paper has 512
    reads: prepared
    loss: dice_bce
    epochs: 1
    min_steps: 8000
    batch_size: 8
    learning_rate: 0.005
    weight_decay: 0.05
    augmentation:
      {zoom: 0.18, stretch: 0.08, shift: 9, rotation_deg: 8, flip: [], elastic: 1, gamma: [0.6, 1.6], gain: 0.2}
    tuning:
      trials: 2
      share: 0.01
      search:
        learning_rate: {low: 0.003, high: 0.008}
baselines: []
measurer: {pelvis: null, femoral_head: null, regions: detector, bones: segmenter, threshold: 0}
tracking: {registered_model: coxa-legs}
