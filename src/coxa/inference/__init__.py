"""Running exported networks. Nothing here imports PyTorch."""
