# Results are the same at every width. Never add -mfma or -march=native: g++ then fuses operations in spite of
# -ffp-contract=off.
include(CheckCXXSourceRuns)
if(NOT DEFINED SCREE_SIMD_WIDTH)
  check_cxx_source_runs("int main() { return __builtin_cpu_supports(\"avx2\") ? 0 : 1; }" SCREE_HOST_HAS_AVX2)
endif()
if(SCREE_HOST_HAS_AVX2)
  set(widest 8)
else()
  set(widest 4)
endif()
set(SCREE_SIMD_WIDTH ${widest} CACHE STRING "Lanes of the cpu back end: 8 (needs AVX2) or 4")

if(SCREE_SIMD_WIDTH EQUAL 8)
  # g++ does not flatten the clones that IPA-SRA makes, and they would call each operation of simd_512.h.
  set(SCREE_SIMD_FLAGS -mavx2 $<$<CXX_COMPILER_ID:GNU>:-fno-ipa-sra>)
elseif(NOT SCREE_SIMD_WIDTH EQUAL 4)
  message(FATAL_ERROR "SCREE_SIMD_WIDTH is ${SCREE_SIMD_WIDTH}; it must be 4 or 8")
endif()
