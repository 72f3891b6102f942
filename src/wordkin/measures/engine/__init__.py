"""The kernels and the exact search that every measure runs on."""
