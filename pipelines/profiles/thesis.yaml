# Every comparison of El-Hariri's thesis, at its sizes, schedules and cohort shape. Needs a GPU.
# Augmentation is the thesis's wherever none is given.
simulations:
  infants:
    {patients: 118, exams: 2, sweeps: 4, doubtful: 0.21, inadequate: 0.135, voxel_mm: 0.25, head_labels: points}
split: {test_share: 0.29, calibration_share: 0}  # 34 test infants, and no intervals
methods:
  unet2d: &unet2d  # section 3.1.2
    task: segment
    structures: [pelvis]
    network: {name: unet, features: [64, 128, 256, 512, 1024]}
    size: [250, 250]
    slices: 1
    reads: prepared
    loss: dice
    epochs: 30
    batch_size: 2
    learning_rate: 0.0001
    schedule: steps
  unet2d_features:
    <<: *unet2d
    channels: [echo, phase_symmetry, shadow]
  unet3d_pelvis: &unet3d  # section 4.1.2
    task: segment
    structures: [pelvis]
    network: {name: unet, features: [32, 64, 128, 256, 512]}
    size: [100, 100, 100]
    reads: prepared
    loss: bce
    epochs: 90
    batch_size: 1
    learning_rate: 0.001
    schedule: steps
    milestones: [30, 60]
    augmentation: {elastic: 3}
    tuning:
      trials: 4
      share: 0.1
      search:
        learning_rate: {low: 0.0001, high: 0.01}
  unet3d_head:  # section 4.2.3
    <<: *unet3d
    structures: [femoral_head]
    epochs: 30
    learning_rate: 0.0001
    milestones: [10, 20]
    augmentation: {}
    tuning: {trials: 0}
  resnet_sphere: &sphere  # section 4.2.2
    task: sphere
    network: {name: resnet}
    size: [100, 100, 100]
    reads: prepared
    loss: mse
    epochs: 210
    batch_size: 3
    learning_rate: 0.001
    schedule: steps
    milestones: [70, 140]
    tuning: {trials: 1, share: 0.1}
  densenet_sphere:
    <<: *sphere
    network: {name: densenet}
  densenet_bmode: &adequacy  # section 5.2.3
    task: adequacy
    maybe: ignore
    network: {name: densenet, dropout: 0.5}
    size: [100, 100, 100]
    reads: prepared
    loss: bce
    epochs: 150
    batch_size: 1
    learning_rate: 0.0001
    schedule: steps
  densenet_masks: &masks
    <<: *adequacy
    channels: [echo, pelvis, femoral_head]
    reads: masks
  densenet_masks_maybe:
    <<: *masks
    maybe: "no"
  squeezenet:  # Paserin et al. 2018, who give no schedule
    task: slices
    network: {name: squeezenet, pretrained: null}
    size: [227, 227]
    channels: [echo_before, echo, echo_after]
    reads: prepared
    loss: bce
    epochs: 30
    batch_size: 32
    learning_rate: 0.0003
baselines: [shadow_peak, shadow_peak_prior, csps, csps_prior, mean_sphere]
crossfit: [unet3d_pelvis, unet3d_head]
measurer: {pelvis: unet3d_pelvis, femoral_head: unet3d_head}
