cmake_minimum_required(VERSION 3.26)
project(workbench LANGUAGES C)

option(WB_WERROR "Treat warnings as errors" OFF)
option(WB_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(WB_FUZZ "Build the libFuzzer target, which needs Clang" OFF)
option(WB_EMULATE_AVX512 "Build the 64-byte kernels from AVX2 instructions, to test them anywhere" OFF)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
find_package(Threads REQUIRED)

# No fast-math, which would turn off subnormals for the whole process, and no -march=native.
add_library(wb_settings INTERFACE)
target_include_directories(wb_settings INTERFACE kernels_c kernels_c/include)
target_compile_definitions(wb_settings INTERFACE _GNU_SOURCE _FILE_OFFSET_BITS=64)
target_compile_options(wb_settings INTERFACE
  -Wall -Wextra -Wshadow -Wvla -Wstrict-prototypes -Wmissing-prototypes -Wno-unused-parameter
  -fno-math-errno -fno-trapping-math $<$<BOOL:${WB_WERROR}>:-Werror>)
target_link_libraries(wb_settings INTERFACE Threads::Threads m)
if(WB_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  target_compile_options(wb_settings INTERFACE ${sanitizers} -fno-omit-frame-pointer)
  target_link_options(wb_settings INTERFACE ${sanitizers})
endif()
if(WB_FUZZ)
  target_compile_options(wb_settings INTERFACE -fsanitize=fuzzer-no-link)
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS kernels_c/*.c)
list(FILTER sources EXCLUDE REGEX "/kernels_c/bindings/")
set(vector_sources ${sources})
list(FILTER vector_sources INCLUDE REGEX "\\.simd\\.c$")
list(FILTER sources EXCLUDE REGEX "\\.simd\\.c$")

# Compensated sums and the number parser rely on each operation being rounded on its own.
add_library(wb_core STATIC ${sources})
target_compile_options(wb_core PRIVATE -ffp-contract=off)
target_link_libraries(wb_core PUBLIC wb_settings)

function(add_instruction_set name vector_bytes)
  add_library(wb_${name} OBJECT ${vector_sources})
  target_compile_definitions(wb_${name} PRIVATE WB_ISA_NAME=${name} WB_VECTOR_BYTES=${vector_bytes})
  target_compile_options(wb_${name} PRIVATE -ffp-contract=fast ${ARGN})
  target_link_libraries(wb_${name} PRIVATE wb_settings)
  target_sources(wb_core PRIVATE $<TARGET_OBJECTS:wb_${name}>)
endfunction()

add_instruction_set(baseline 16)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  target_compile_definitions(wb_settings INTERFACE WB_HAVE_X86_VARIANTS)
  set(avx2_flags -mavx2 -mfma -mbmi -mbmi2 -mpopcnt)
  add_instruction_set(avx2 32 ${avx2_flags})
  if(WB_EMULATE_AVX512)
    target_compile_definitions(wb_settings INTERFACE WB_EMULATE_AVX512)
    add_instruction_set(avx512 64 ${avx2_flags} -Wno-psabi)
  else()
    add_instruction_set(avx512 64 ${avx2_flags} -mavx512f -mavx512bw -mavx512dq -mavx512vl)
  endif()
endif()

if(SKBUILD)
  find_package(Python REQUIRED COMPONENTS Interpreter Development.SABIModule)
  file(GLOB headers CONFIGURE_DEPENDS kernels_c/include/*.h kernels_c/bindings/*.h)
  set(generator ${PROJECT_SOURCE_DIR}/kernels_c/bindings/generate.py)
  add_custom_command(
    OUTPUT _core.c
    COMMAND Python::Interpreter ${generator} ${PROJECT_BINARY_DIR}/_core.c
    DEPENDS ${generator} ${headers}
    VERBATIM)
  python_add_library(_core MODULE USE_SABI 3.11 WITH_SOABI
    ${PROJECT_BINARY_DIR}/_core.c kernels_c/bindings/python.c)
  set_source_files_properties(${PROJECT_BINARY_DIR}/_core.c PROPERTIES COMPILE_OPTIONS -w)
  target_include_directories(_core PRIVATE kernels_c/bindings)
  target_link_libraries(_core PRIVATE wb_core)
  install(TARGETS _core LIBRARY DESTINATION workbench/_native)
  install(FILES kernels_c/include/wb_host.h DESTINATION workbench/_native)
  install(DIRECTORY widgets/voila/
    DESTINATION ${SKBUILD_DATA_DIR}/share/jupyter/voila/templates/workbench)
  install(DIRECTORY widgets/lab/prebuilt/
    DESTINATION ${SKBUILD_DATA_DIR}/share/jupyter/labextensions/jupyterlab-workbench)
else()
  enable_testing()
  add_subdirectory(tests/c)
endif()
