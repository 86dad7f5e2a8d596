"""Running exported networks and hand-crafted filters. Nothing here imports PyTorch."""
