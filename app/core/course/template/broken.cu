#include <cstdio>

__global__ void square(int* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = i * i;
}

int main() {
  const int n = 20;
  int* squares;
  cudaMallocManaged(&squares, n * sizeof(int));

  square<<<(n + 7) / 8, 8>>>(squares, n);
  cudaDeviceSynchronize();

  printf("last: %d\n", squares[n - 1]);
  cudaFree(squares);
}
