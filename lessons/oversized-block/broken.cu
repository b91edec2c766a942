#include <cstdio>
#include <vector>

#define TO_GPU cudaMemcpyHostToDevice
#define TO_CPU cudaMemcpyDeviceToHost

__global__ void add(const float* a, const float* b,
                    float* c, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  int i = y * n + x;
  if (x < n && y < n) c[i] = a[i] + b[i];
}

int main() {
  const int n = 1024;
  size_t bytes = n * n * sizeof(float);
  std::vector<float> a(n * n), b(n * n), c(n * n);
  for (int i = 0; i < n * n; i++) {
    a[i] = i % n + 1;  // The column, from 1.
    b[i] = i / n + 1;  // The row, from 1.
  }

  float *d_a, *d_b, *d_c;
  cudaMalloc(&d_a, bytes);
  cudaMalloc(&d_b, bytes);
  cudaMalloc(&d_c, bytes);
  if (cudaMemcpy(d_a, a.data(), bytes, TO_GPU))
    return 1;
  if (cudaMemcpy(d_b, b.data(), bytes, TO_GPU))
    return 1;

  dim3 block(n, n), grid(1, 1);
  add<<<grid, block>>>(d_a, d_b, d_c, n);

  if (cudaMemcpy(c.data(), d_c, bytes, TO_CPU))
    return 1;
  printf("first %g, last %g\n", c[0], c.back());
  cudaFree(d_a);
  cudaFree(d_b);
  cudaFree(d_c);
}
