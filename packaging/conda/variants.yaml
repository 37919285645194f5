c_stdlib:
  - sysroot
c_stdlib_version:
  - "2.28"
cxx_compiler_version:
  - "14"
