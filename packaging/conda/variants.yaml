c_stdlib:
  - sysroot
c_stdlib_version:
  - "2.28"
cxx_compiler_version:
  - "14"
# That of conda-forge's TensorFlow 2.19, or the two could not share an environment.
libprotobuf:
  - "6.31.1"
