#include <cstdio>

__global__ void twice(const int* in, int* out, int n) {
  // Find the element for this thread, and fill it.
}

// The checker replaces this main with its own.
int main() {
  const int n = 20;
  int *in, *out;
  cudaMallocManaged(&in, n * sizeof(int));
  cudaMallocManaged(&out, n * sizeof(int));
  for (int i = 0; i < n; i++) in[i] = i;

  twice<<<1, 32>>>(in, out, n);
  cudaDeviceSynchronize();

  printf("last: %d\n", out[n - 1]);
  cudaFree(in);
  cudaFree(out);
}
