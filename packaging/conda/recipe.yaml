# Build it with: rattler-build build --recipe packaging/conda -c conda-forge --output-dir build-package
package:
  name: graft
  version: 0.2.0

source:
  path: ../..

build:
  number: 0
  script:
    - cmake --preset default -B build-recipe ${CMAKE_ARGS} -DCMAKE_INSTALL_PREFIX="$PREFIX" -DBUILD_TESTING=OFF
    - cmake --build build-recipe --target graft --parallel "${CPU_COUNT}"
    - cmake --install build-recipe --strip

requirements:
  build:
    - ${{ compiler('cxx') }}
    - ${{ stdlib('c') }}
    - cmake >=3.25
    - ninja
    - pkg-config
  host:
    - qt6-main >=6.4
    - libgl-devel
    - graphviz
    - expat
    - libprotobuf
    - cli11
    - leveldb
    - libarchive
    - isa-l
    - mimalloc
    - zlib
  run:
    - leveldb

tests:
  - script:
      - test "$(graft --version)" = "graft $PKG_VERSION"
      - graft render "$PREFIX/share/graft/samples/convnet.pb" -o picture.json
      - test "$(grep -c '"fallback":true' picture.json)" = 0
      - graft convert "$PREFIX/share/graft/samples/shapes.zip" -o shapes.onnx

about:
  summary: A desktop editor for TensorFlow graphs
