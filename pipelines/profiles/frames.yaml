# 2D stills and cines. On simulated frames alone it learns to measure real ones.
study: {kind: frames, extra: [more_infants]}
simulations:  # so many infants leave 100 to calibrate the intervals on
  infants: {kind: frames, patients: 500, exams: 1, sweeps: 1, doubtful: 0.1, inadequate: 0.2}
  more_infants:
    {kind: frames, patients: 7000, first_patient: 10001, exams: 1, sweeps: 1, doubtful: 0.1, inadequate: 0.3}
split: {test_share: 0.4, calibration_share: 0.2}
methods:
  finder:  # looks at the whole screen in all eight orientations
    task: segment
    sees: screen
    structures: [coronal_view, transverse_view]
    network: {name: line_unet, features: [8, 24, 40, 64]}
    size: [96, 96]
    reads: prepared
    loss: own
    epochs: 3
    min_steps: 2000
    batch_size: 32
    optimizer: muon
    learning_rate: 0.008
    weight_decay: 0.05
    augmentation:
      {zoom: 0.12, stretch: 0.1, shift: 6, rotation_deg: 4, flip: [], gamma: [0.65, 1.4], gain: 0.2, black: 0.15}
  unet2d:  # looks at one hip, at the hip's own scale
    task: segment
    sees: close_up
    structures:
      [base_line, roof_line, lower_limb_spot, bony_rim_spot, turning_point_spot,
       coronal_view, off_plane_view, transverse_view,
       pelvis, femoral_head, labrum, chondro_osseous_border, synovial_fold, joint_capsule, cartilage_roof]
    network: {name: line_unet, features: [16, 32, 56, 80, 96], lines: 2}
    size: [160, 128]
    reads: prepared
    loss: own
    epochs: 9
    min_steps: 6000
    batch_size: 16
    optimizer: muon
    learning_rate: 0.008
    weight_decay: 0.05
    augmentation:
      {zoom: 0.12, stretch: 0.07, shift: 7, rotation_deg: 3, flip: [], gamma: [0.65, 1.4], gain: 0.2, black: 0.15}
baselines: []
measurer: {finder: finder, pelvis: unet2d, femoral_head: unet2d, threshold: 0.3}
tracking: {registered_model: coxa-frames}
