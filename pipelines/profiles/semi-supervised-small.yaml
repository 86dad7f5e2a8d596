# The semi-supervised Graf paper (2024), scaled down for a CPU: its two heads with and without
# SimSiam's pretraining, as labels get few.
study: {kind: frames}
simulations:
  infants: {kind: frames, patients: 400, exams: 1, sweeps: 1, doubtful: 0, inadequate: 0.4}
split: {test_share: 0.2, calibration_share: 0, validation_fold: null}
pretraining:
  simsiam: &common
    task: pretrain
    network: {name: simsiam, backbone: resnet10t, width: 48}
    size: [160, 128]
    reads: prepared
    loss: own
    epochs: 12
    batch_size: 16
    learning_rate: 0.002
    augmentation: {zoom: 0.2, stretch: 0.05, shift: 8, gamma: [0.6, 1.6]}
methods:
  fpn: &fpn
    <<: *common
    task: segment
    structures:
      [pelvis, femoral_head, labrum, chondro_osseous_border, synovial_fold, joint_capsule, cartilage_roof]
    network: {name: fpn, backbone: resnet10t, width: 48}
    loss: dice_bce
    epochs: 1
    min_steps: 500
    batch_size: 8
    learning_rate: 0.004
  fpn_pretrained: &pretrained {<<: *fpn, reads: encoders, starts_from: simsiam}
  fpn_few: {<<: *fpn, label_share: 0.05}
  fpn_few_pretrained: {<<: *pretrained, label_share: 0.05}
  plane: &plane
    <<: *fpn
    task: adequacy
    structures: []
    network: {name: fpn_classifier, backbone: resnet10t, width: 48}
    loss: bce
    learning_rate: 0.001
  plane_pretrained: {<<: *plane, reads: encoders, starts_from: simsiam}
baselines: []
measurer: {pelvis: fpn_pretrained, femoral_head: fpn_pretrained, adequacy: plane_pretrained, threshold: 0.5}
tracking: {registered_model: null}
