# Hu et al. (2022) and their ablation at full size, for a GPU, beside a U-Net.
# It downloads the encoder's ImageNet weights from the Hugging Face hub.
study: {kind: frames}
simulations:
  infants: {kind: frames, patients: 1200, exams: 1, sweeps: 1, doubtful: 0, inadequate: 0}
split: {test_share: 0.2, calibration_share: 0, validation_fold: null}
methods:
  hu: &hu
    task: segment
    structures:
      [flat_ilium, bony_roof, labrum, chondro_osseous_border, bony_rim_spot, lower_limb_spot, labrum_spot]
    network: &network {name: mask_rcnn, backbone: timm/resnet101.a1_in1k, width: 256, proposals: 256}
    size: [512, 384]
    reads: prepared
    loss: own
    epochs: 60
    batch_size: 4
    learning_rate: 0.0003
    augmentation: {zoom: 0.15, stretch: 0.05, shift: 20, gamma: [0.6, 1.6]}
  hu_without_rim_loss: {<<: *hu, network: {<<: *network, rim_weight: 0}}
  hu_without_landmarks: &masks_only
    <<: *hu
    structures: [flat_ilium, bony_roof, labrum, chondro_osseous_border]
  mask_rcnn: {<<: *masks_only, network: {<<: *network, shape_weight: 0}}
  unet2d:
    <<: *hu
    structures: [pelvis, femoral_head, labrum]
    network: {name: unet, features: [64, 128, 256, 512, 1024]}
    loss: dice_bce
    learning_rate: 0.001
baselines: []
measurer: {pelvis: unet2d, femoral_head: unet2d, threshold: 0.3}
tracking: {registered_model: null}
