# A short run on simulated volumes: params.yaml as it is.
