// The math library, the intrinsics, the narrow floating-point types and cuRAND, a line for each function and a column
// for each thread. A result that rests on an approximate instruction is printed to fewer digits than its type holds.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>
#include <curand_kernel.h>

#include <cstdio>

constexpr int threads = 8, max_rows = 400;
enum Digits { coarse = 3, single = 5, twice = 13, exact = 17, hexadecimal = 0 };

struct Row {
  char name[48];
  int digits;
  double values[threads];
};

struct Sheet {
  Row* next;
  __device__ void put(const char* name, Digits digits, double value) {
    if (threadIdx.x == 0) {
      for (int i = 0; i < 47 && name[i]; i++) next->name[i] = name[i];
      next->digits = digits;
    }
    next++->values[threadIdx.x] = value;
  }
};

__constant__ double inputs[threads] = {-0.0, 0.3, -0.72, 1.0, 2.6, -11.25, 70.1, 123456.7};

#define SHOW(digits, ...) sheet.put(#__VA_ARGS__, digits, (double)(__VA_ARGS__));
#define BOTH(name, ...) SHOW(single, name##f(__VA_ARGS__)) SHOW(twice, name(__VA_ARGS__))
#define EXACT(name, ...) SHOW(exact, name##f(__VA_ARGS__)) SHOW(exact, name(__VA_ARGS__))
#define BITS(...) sheet.put(#__VA_ARGS__, hexadecimal, (unsigned)(__VA_ARGS__));
#define HALF(...) sheet.put(#__VA_ARGS__, exact, (float)(__VA_ARGS__));

__device__ void library(Sheet& sheet, double x, double y) {
  BOTH(sin, x) BOTH(cos, x) BOTH(tan, x) BOTH(sin, x * 1e25) BOTH(sinpi, x) BOTH(cospi, x) BOTH(asin, x) BOTH(acos, x)
  BOTH(atan, x) BOTH(atan2, x, y) BOTH(sinh, x) BOTH(cosh, x) BOTH(tanh, x) BOTH(asinh, x) BOTH(acosh, x) BOTH(atanh, x)
  BOTH(exp, x) BOTH(exp2, x) BOTH(exp10, x) BOTH(expm1, x) BOTH(log, x) BOTH(log2, x) BOTH(log10, x) BOTH(log1p, x)
  BOTH(pow, x, y) BOTH(rsqrt, x) BOTH(cbrt, x) BOTH(rcbrt, x) BOTH(hypot, x, y) BOTH(rhypot, x, y) BOTH(norm3d, x, y, 2)
  BOTH(rnorm4d, x, y, 2, 3) BOTH(erf, x) BOTH(erfc, x) BOTH(erfcx, x) BOTH(erfinv, x) BOTH(erfcinv, x) BOTH(normcdf, x)
  BOTH(normcdfinv, x) BOTH(lgamma, x) BOTH(tgamma, x) BOTH(j0, x) BOTH(j1, x) BOTH(jn, 3, x) BOTH(y0, x) BOTH(y1, x)
  BOTH(yn, 2, x) BOTH(cyl_bessel_i0, x) BOTH(cyl_bessel_i1, x)
  EXACT(sqrt, x) EXACT(fmod, x, y) EXACT(remainder, x, y) EXACT(fdim, x, y) EXACT(fma, x, y, 0.1) EXACT(fmin, x, y)
  EXACT(round, x) EXACT(rint, x) EXACT(ceil, x) EXACT(llround, x) EXACT(ilogb, x) EXACT(ldexp, x, -140)
  EXACT(nextafter, x, y) EXACT(copysign, y, x)
  int exponent, quotient;
  SHOW(exact, frexp(x, &exponent)) SHOW(exact, exponent) SHOW(exact, remquof(x, y, &quotient)) SHOW(exact, quotient % 8)
}

__device__ void intrinsics(Sheet& sheet, float x, float y, unsigned a, unsigned b) {
  SHOW(coarse, __sinf(y)) SHOW(coarse, __cosf(y)) SHOW(coarse, __tanf(y)) SHOW(coarse, __expf(x)) SHOW(coarse, __logf(y))
  SHOW(coarse, __powf(y, x)) SHOW(single, __fdividef(x, y)) SHOW(exact, __frsqrt_rn(x)) SHOW(exact, __fmaf_rd(x, y, x))
  SHOW(exact, __drcp_ru(x)) SHOW(exact, __dsqrt_rz(y)) SHOW(exact, __saturatef(x))
  BITS(__vadd4(a, b)) BITS(__vaddss2(a, b)) BITS(__vsubus4(a, b)) BITS(__vabsdiffu4(a, b)) BITS(__vabsdiffs2(a, b))
  BITS(__vsadu4(a, b)) BITS(__vsadu2(a, b)) BITS(__vavgs4(a, b)) BITS(__vcmpgts4(a, b)) BITS(__vmaxu2(a, b))
  BITS(__vimax3_s32(a, b, 7)) BITS(__viaddmin_s16x2_relu(a, b, 0x40004000)) BITS(__dp4a((int)a, (int)b, 1))
  BITS(__dp2a_hi(a, b, 1u)) BITS(__fns(a, 3, 4)) BITS(__mul24(a, b)) BITS(__sad(a, b, 1)) BITS(__rhadd(a, b))
  BITS(__funnelshift_l(a, b, 9)) BITS(__match_any_sync(0xFF, a % 3))
}

template <class Half, class Pair>
__device__ void halves(Sheet& sheet, Half x, Half y, Pair p, Pair q) {
  HALF(x) HALF(x + y) HALF(x - y) HALF(x * y) HALF(x / y) HALF(-x) HALF(__habs(x)) HALF(__hmax(x, y))
  HALF(__hmin_nan(x, y)) HALF(__hadd_sat(x, y)) HALF(hrint(x)) HALF(hfloor(x)) HALF(hsqrt(x)) HALF(hrsqrt(x))
  HALF(hrcp(x)) HALF(hexp(x)) HALF(hexp2(x)) HALF(hlog(x)) HALF(hlog10(x)) HALF(hsin(y)) HALF(hcos(y))
  HALF((p + q).x) HALF((p * q).y) HALF(__hneg2(p).y) HALF(__hgt2(p, q).x) HALF(h2exp(p).y) HALF(h2log2(p).x)
  HALF(Half(1001 * (int)threadIdx.x)) SHOW(exact, (int)x) SHOW(exact, x < y) SHOW(exact, __hisinf(x))
  BITS(__hle2_mask(p, q)) HALF(__shfl_xor_sync(0xFF, x, 1))
}

template <class State>
__device__ State generator(Sheet& sheet) {
  State state;
  curand_init(1234, threadIdx.x, 5, &state);
  BITS(curand(&state)) SHOW(exact, curand_uniform(&state)) SHOW(exact, curand_uniform_double(&state))
  return state;
}

__device__ void distributions(Sheet& sheet, curandState state) {
  SHOW(coarse, curand_normal(&state)) SHOW(twice, curand_normal_double(&state))
  SHOW(coarse, curand_log_normal(&state, 1, 0.5f)) SHOW(exact, curand_poisson(&state, 4 + 30 * threadIdx.x))
}

__global__ void sweep(Row* rows) {
  Sheet sheet{rows};
  double x = inputs[threadIdx.x], y = 0.4 + 0.8 * threadIdx.x;
  library(sheet, x, y);
  intrinsics(sheet, x, y, 0x9E3779B9u * (threadIdx.x + 1), 0x7F4A7C15u * (threadIdx.x + 3));
  halves<__half>(sheet, x, y, __floats2half2_rn(x, y), __floats2half2_rn(y, -x));
  halves<__nv_bfloat16>(sheet, x, y, __floats2bfloat162_rn(x, y), __floats2bfloat162_rn(y, -x));
  HALF(__hfma(__half(x), __half(y), __half(0.1))) HALF(__float2half_ru(x)) HALF(__nv_fp8_e4m3(x)) HALF(__nv_fp8_e5m2(x))
  distributions(sheet, generator<curandState>(sheet));
  generator<curandStatePhilox4_32_10_t>(sheet);
  generator<curandStateMRG32k3a>(sheet);
}

int main() {
  static Row rows[max_rows];
  Row* on_device;
  cudaMalloc(&on_device, sizeof rows);
  cudaMemset(on_device, 0, sizeof rows);
  sweep<<<1, threads>>>(on_device);
  cudaError_t status = cudaMemcpy(rows, on_device, sizeof rows, cudaMemcpyDeviceToHost);
  for (const Row* row = rows; row->name[0]; row++) {
    printf("%s:", row->name);
    for (double value : row->values) {
      if (row->digits == hexadecimal) printf(" %x", (unsigned)value);
      else printf(" %.*g", row->digits, value);
    }
    printf("\n");
  }
  printf("%s\n", cudaGetErrorName(status));
  cudaFree(on_device);
}
