# Every comparison of the `thesis` profile, with narrower networks on smaller inputs, for a CPU.
simulations:
  infants: {patients: 80, exams: 2, sweeps: 2, doubtful: 0.16, inadequate: 0.2, head_labels: points}
methods:
  unet2d: &unet2d
    task: segment
    structures: [pelvis]
    network: {name: unet, features: [16, 32, 32, 64, 64], patch: 2}
    size: [96, 80]
    reads: prepared
    loss: dice_bce
    epochs: 8
    batch_size: 16
    learning_rate: 0.006
    augmentation: {shift: 6, gamma: [0.6, 1.6]}
  unet2d_features:
    <<: *unet2d
    channels: [echo, phase_symmetry, shadow]
  unet3d:
    task: segment
    structures: [pelvis, femoral_head]
    network: {name: unet, features: [16, 32, 32, 64, 64], patch: 2}
    size: [64, 56, 48]
    reads: prepared
    loss: dice_bce
    epochs: 14
    crossfit_share: 0.25
    batch_size: 2
    learning_rate: 0.006
    weight_decay: 0.01
    augmentation: {zoom: 0.15, shift: 5, rotation_deg: 7, gamma: [0.6, 1.6], gain: 0.2}
    tuning:
      trials: 3
      share: 0.04
      search:
        learning_rate: {low: 0.002, high: 0.015}
  resnet_sphere: &sphere
    task: sphere
    network: {name: resnet, blocks: [1, 1, 1, 1], width: 8, stem_kernel: 3}
    size: [40, 32, 32]
    reads: prepared
    loss: mse
    epochs: 30
    batch_size: 8
    learning_rate: 0.004
    augmentation: {stretch: 0.05, shift: 2, gamma: [0.6, 1.6]}
    tuning: {trials: 1, share: 0.2}
  densenet_sphere:
    <<: *sphere
    network: {name: densenet, blocks: [2, 2, 2], width: 16, growth: 16}
  densenet_bmode: &adequacy
    task: adequacy
    maybe: ignore
    network: {name: densenet, blocks: [2, 2], width: 16, growth: 16}
    size: [40, 32, 32]
    reads: prepared
    loss: bce
    epochs: 30
    batch_size: 8
    learning_rate: 0.003
    augmentation: {stretch: 0.05, shift: 1, rotation_deg: 3, gamma: [0.6, 1.6]}
  densenet_masks: &masks
    <<: *adequacy
    channels: [echo, pelvis, femoral_head]
    reads: masks
  densenet_masks_maybe:
    <<: *masks
    maybe: "no"
  squeezenet:
    task: slices
    network: {name: squeezenet, pretrained: null}
    size: [96, 80]
    channels: [echo_before, echo, echo_after]
    slices: 6
    reads: prepared
    loss: bce
    epochs: 10
    batch_size: 16
    learning_rate: 0.0005
    augmentation: {shift: 6, gamma: [0.6, 1.6]}
baselines: [shadow_peak, shadow_peak_prior, csps, csps_prior, mean_sphere]
crossfit: [unet3d]
