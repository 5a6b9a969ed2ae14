"""Where a torch module runs: devices, CUDA graphs and the inference server."""
