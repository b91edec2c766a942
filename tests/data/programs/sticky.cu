#include <cstdio>

__global__ void number(int* cells) { cells[threadIdx.x] = threadIdx.x * 3; }
__global__ void announce() { printf("kernel\n"); }

int main() {
  int* cells;
  cudaMalloc(&cells, 64 * sizeof(int));
  number<<<1, 64>>>(cells);
  announce<<<1, 1>>>();
  printf("host\n");
  cudaDeviceSynchronize();
  number<<<1, 64>>>(nullptr);
  printf("after the launch %d\n", cudaGetLastError());
  printf("after the wait %d\n", cudaDeviceSynchronize());
  printf("collected %d", cudaGetLastError());
  printf(" then %d\n", cudaGetLastError());
  printf("later %d\n", cudaFree(cells));
}
