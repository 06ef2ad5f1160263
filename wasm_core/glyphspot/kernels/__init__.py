"""ctypes bindings of the C library, and the network inference and resampling built on them."""
