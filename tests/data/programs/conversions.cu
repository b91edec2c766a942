// What processors and C libraries each do in their own way, and a replay must not.
#include <cstdio>

__global__ void cut(float* out, float x) {
  out[0] = (int)x;
  out[1] = floorf(x);
}

__global__ void nans(double* out, double zero) {
  const float single = zero / zero;
  out[0] = single;
  out[1] = -(zero / zero) + 1;
  out[2] = fmin(zero, -zero);
  out[3] = (long long)single + (unsigned)(zero - 1e30);
  printf("%f %f %g\n", out[0], out[1], out[2]);
}

__global__ void unusual_formats(void* null) {
  printf("[%p|%-8p|%20p] [%05s|%-3c|%hf] [%5-d] %.30f %.0f\n", null, null, (void*)0xABC, "ab", 'c', 1.5, 7, 0.1, 2.5);
}

template <class T>
struct Box {};
template <class T, class Function>
__device__ void call(Function function) {
  for (int i = 0; i < 9; ++i) function(i);
}
// The views name the function that a step is in.
__global__ void templates(double* out) {
  const auto first = [=](int i) { out[0] = i; };
  call<Box<Box<int>>>([=](int i) { first(i); });
}

int main() {
  double* out;
  cudaMallocManaged(&out, 4 * sizeof(double));
  cut<<<1, 1>>>((float*)out, 2.7f);
  nans<<<1, 1>>>(out, 0);
  unusual_formats<<<1, 1>>>(nullptr);
  templates<<<1, 1>>>(out);
  cudaDeviceSynchronize();
  cudaFree(out);
}
